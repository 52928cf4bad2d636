/* Sums n floats into *sum. Each thread of a first launch sums every PARTS-th element, and one thread then
 * sums their results.
 *
 * The pointers are to the GPU's memory. Launch on context->stream, do not wait for it, and leave the
 * input as it is.
 *
 *     gpubench verify reduction --source=THIS_FILE
 *     gpubench run reduction --source=THIS_FILE
 */
#include <gpubench.h>

const size_t PARTS = 16384;

__global__ void sum_parts(const float *in, float *out, size_t n, size_t parts) {
    size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
    float total = 0, lost = 0; /* Kahan's method: `lost` is what rounding has left out of the total */
    for (size_t at = i; at < n; at += parts) {
        float term = in[at] + lost, next = total + term;
        lost = term - (next - total);
        total = next;
    }
    out[i] = total;
}

void solve(gpubench_context *context, const float *in, float *sum, size_t n) {
    unsigned threads = context->block ? context->block : 256;
    float *parts = (float *)gpubench_scratch(context, PARTS * sizeof(float));
    sum_parts<<<PARTS / threads, threads, 0, context->stream>>>(in, parts, n, PARTS);
    sum_parts<<<1, 1, 0, context->stream>>>(parts, sum, PARTS, 1);
}

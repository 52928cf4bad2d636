/* c[i] = a[i] + b[i].
 *
 * The pointers are to the GPU's memory. Launch on context->stream, do not wait for it, and leave the
 * input as it is.
 *
 *     gpubench verify vector --source=THIS_FILE
 *     gpubench run vector --source=THIS_FILE
 */
#include <gpubench.h>

__global__ void add(const float *a, const float *b, float *c, size_t n) {
    size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        c[i] = a[i] + b[i];
}

void solve(gpubench_context *context, const float *a, const float *b, float *c, size_t n) {
    unsigned threads = context->block ? context->block : 256;
    if (n > 0)
        add<<<(n + threads - 1) / threads, threads, 0, context->stream>>>(a, b, c, n);
}

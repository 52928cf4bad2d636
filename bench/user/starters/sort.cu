/* Sorts n keys into rising order. This is a bitonic network, with a launch for each step. A merge's first
 * step compares mirrored places, so that every comparison puts the smaller key first and n need not be a
 * power of two.
 *
 * The pointers are to the GPU's memory. Launch on context->stream, do not wait for it, and leave the
 * input as it is.
 *
 *     gpubench verify sort --source=THIS_FILE
 *     gpubench run sort --source=THIS_FILE
 */
#include <gpubench.h>

__global__ void compare(uint32_t *keys, size_t n, size_t run, size_t stride) {
    size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
    size_t other = stride == run ? i ^ (2 * run - 1) : i ^ stride;
    if (i < other && other < n && keys[other] < keys[i]) {
        uint32_t key = keys[i];
        keys[i] = keys[other];
        keys[other] = key;
    }
}

void solve(gpubench_context *context, const uint32_t *in, uint32_t *out, size_t n) {
    unsigned threads = context->block ? context->block : 256;
    cudaMemcpyAsync(out, in, n * sizeof *out, cudaMemcpyDeviceToDevice, context->stream);
    for (size_t run = 1; run < n; run *= 2)
        for (size_t stride = run; stride > 0; stride /= 2)
            compare<<<(n + threads - 1) / threads, threads, 0, context->stream>>>(out, n, run, stride);
}

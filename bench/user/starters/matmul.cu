/* C = A x B, where A is m x k and B is k x n. All three are row-major. A thread computes one entry of C.
 *
 * The pointers are to the GPU's memory. Launch on context->stream, do not wait for it, and leave the
 * input as it is.
 *
 *     gpubench verify matmul --source=THIS_FILE
 *     gpubench run matmul --source=THIS_FILE
 */
#include <gpubench.h>

__global__ void multiply(const float *a, const float *b, float *c, size_t m, size_t n, size_t k) {
    size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= m * n)
        return;
    size_t row = i / n, column = i % n;
    float sum = 0;
    for (size_t l = 0; l < k; l++)
        sum += a[row * k + l] * b[l * n + column];
    c[i] = sum;
}

void solve(gpubench_context *context, const float *a, const float *b, float *c, size_t m, size_t n,
           size_t k) {
    unsigned threads = context->block ? context->block : 256;
    multiply<<<(m * n + threads - 1) / threads, threads, 0, context->stream>>>(a, b, c, m, n, k);
}

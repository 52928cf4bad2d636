/* C = A x B, where A is m x k and B is k x n. All three are row-major. A thread computes one entry of C.
 *
 * This file is compiled twice: as C for the host, with GPUBENCH_HOST defined, and for the device. With
 * gpubench_dialect.h the kernels run on CUDA and OpenCL; without it they are plain OpenCL C. The host's
 * pointers only name the device's buffers, so it cannot read through them.
 *
 *     gpubench verify matmul --source=THIS_FILE
 *     gpubench run matmul --source=THIS_FILE
 */
#ifdef GPUBENCH_HOST
#include <gpubench.h>

static gpubench_grid covering(const gpubench_context *context, size_t items) {
    unsigned threads = context->block ? context->block : 64;
    return (gpubench_grid){{(items + threads - 1) / threads}, {threads}};
}

void solve(gpubench_context *context, const float *a, const float *b, float *c, size_t m, size_t n,
           size_t k) {
    gpubench_launch(context, "multiply", covering(context, m * n), a, b, c, m, n, k);
}

#else
#include <gpubench_dialect.h>

KERNEL void multiply(const GLOBAL float *a, const GLOBAL float *b, GLOBAL float *c, u64 m, u64 n, u64 k) {
    u64 i = (u64)BLOCK_X * THREADS_X + THREAD_X;
    if (i >= m * n)
        return;
    u64 row = i / n, column = i % n;
    float sum = 0;
    for (u64 l = 0; l < k; l++)
        sum += a[row * k + l] * b[l * n + column];
    c[i] = sum;
}

#endif

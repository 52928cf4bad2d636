/* c[i] = a[i] + b[i].
 *
 * This file is compiled twice: as C for the host, with GPUBENCH_HOST defined, and for the device. With
 * gpubench_dialect.h the kernels run on CUDA and OpenCL; without it they are plain OpenCL C. The host's
 * pointers only name the device's buffers, so it cannot read through them.
 *
 *     gpubench verify vector --source=THIS_FILE
 *     gpubench run vector --source=THIS_FILE
 */
#ifdef GPUBENCH_HOST
#include <gpubench.h>

static gpubench_grid covering(const gpubench_context *context, size_t items) {
    unsigned threads = context->block ? context->block : 64;
    return (gpubench_grid){{(items + threads - 1) / threads}, {threads}};
}

void solve(gpubench_context *context, const float *a, const float *b, float *c, size_t n) {
    gpubench_launch(context, "add", covering(context, n), a, b, c, n);
}

#else
#include <gpubench_dialect.h>

KERNEL void add(const GLOBAL float *a, const GLOBAL float *b, GLOBAL float *c, u64 n) {
    u64 i = (u64)BLOCK_X * THREADS_X + THREAD_X;
    if (i < n)
        c[i] = a[i] + b[i];
}

#endif

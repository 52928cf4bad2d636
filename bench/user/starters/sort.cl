/* Sorts n keys into rising order. This is a bitonic network, with a launch for each step. A merge's first
 * step compares mirrored places, so that every comparison puts the smaller key first and n need not be a
 * power of two.
 *
 * This file is compiled twice: as C for the host, with GPUBENCH_HOST defined, and for the device. With
 * gpubench_dialect.h the kernels run on CUDA and OpenCL; without it they are plain OpenCL C. The host's
 * pointers only name the device's buffers, so it cannot read through them.
 *
 *     gpubench verify sort --source=THIS_FILE
 *     gpubench run sort --source=THIS_FILE
 */
#ifdef GPUBENCH_HOST
#include <gpubench.h>

static gpubench_grid covering(const gpubench_context *context, size_t items) {
    unsigned threads = context->block ? context->block : 64;
    return (gpubench_grid){{(items + threads - 1) / threads}, {threads}};
}

void solve(gpubench_context *context, const uint32_t *in, uint32_t *out, size_t n) {
    gpubench_launch(context, "copy", covering(context, n), in, out, n);
    for (size_t run = 1; run < n; run *= 2)
        for (size_t stride = run; stride > 0; stride /= 2)
            gpubench_launch(context, "compare", covering(context, n), out, n, run, stride);
}

#else
#include <gpubench_dialect.h>

KERNEL void copy(const GLOBAL u32 *in, GLOBAL u32 *out, u64 n) {
    u64 i = (u64)BLOCK_X * THREADS_X + THREAD_X;
    if (i < n)
        out[i] = in[i];
}

KERNEL void compare(GLOBAL u32 *keys, u64 n, u64 run, u64 stride) {
    u64 i = (u64)BLOCK_X * THREADS_X + THREAD_X;
    u64 other = stride == run ? i ^ (2 * run - 1) : i ^ stride;
    if (i < other && other < n && keys[other] < keys[i]) {
        u32 key = keys[i];
        keys[i] = keys[other];
        keys[other] = key;
    }
}

#endif

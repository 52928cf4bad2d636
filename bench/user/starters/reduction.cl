/* Sums n floats into *sum. Each thread of a first launch sums every PARTS-th element, and one thread then
 * sums their results.
 *
 * This file is compiled twice: as C for the host, with GPUBENCH_HOST defined, and for the device. With
 * gpubench_dialect.h the kernels run on CUDA and OpenCL; without it they are plain OpenCL C. The host's
 * pointers only name the device's buffers, so it cannot read through them.
 *
 *     gpubench verify reduction --source=THIS_FILE
 *     gpubench run reduction --source=THIS_FILE
 */
#ifdef GPUBENCH_HOST
#include <gpubench.h>

static const size_t PARTS = 16384;
static const gpubench_grid ONE_THREAD = {{1}, {1}};

static gpubench_grid covering(const gpubench_context *context, size_t items) {
    unsigned threads = context->block ? context->block : 64;
    return (gpubench_grid){{(items + threads - 1) / threads}, {threads}};
}

void solve(gpubench_context *context, const float *in, float *sum, size_t n) {
    float *parts = gpubench_scratch(context, PARTS * sizeof(float));
    gpubench_launch(context, "sum_parts", covering(context, PARTS), in, parts, n, PARTS);
    gpubench_launch(context, "sum_parts", ONE_THREAD, parts, sum, PARTS, (size_t)1);
}

#else
#include <gpubench_dialect.h>

KERNEL void sum_parts(const GLOBAL float *in, GLOBAL float *out, u64 n, u64 parts) {
    u64 i = (u64)BLOCK_X * THREADS_X + THREAD_X;
    float total = 0, lost = 0; /* Kahan's method: `lost` is what rounding has left out of the total */
    for (u64 at = i; at < n; at += parts) {
        float term = in[at] + lost, next = total + term;
        lost = term - (next - total);
        total = next;
    }
    out[i] = total;
}

#endif

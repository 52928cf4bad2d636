/* CUB's rung of ../scan.cl. */
#include <gpubench.h>

#include <cub/device/device_scan.cuh>

void solve(gpubench_context *context, const uint32_t *in, uint32_t *out, size_t n) {
    size_t bytes = 0;
    cub::DeviceScan::InclusiveSum(nullptr, bytes, in, out, n, context->stream);
    cub::DeviceScan::InclusiveSum(gpubench_scratch(context, bytes), bytes, in, out, n, context->stream);
}

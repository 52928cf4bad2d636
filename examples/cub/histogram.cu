/* CUB's rung of ../histogram.cl. */
#include <gpubench.h>

#include <cub/device/device_histogram.cuh>

void solve(gpubench_context *context, const uint8_t *in, uint32_t *counts, size_t n, size_t data) {
    size_t bytes = 0;
    auto count = [&](void *scratch) {
        /* 257 edges make 256 bins, from 0 up to 256. */
        cub::DeviceHistogram::HistogramEven(scratch, bytes, in, counts, 257, 0, 256, (int64_t)n,
                                            context->stream);
    };
    count(nullptr);
    count(gpubench_scratch(context, bytes));
}

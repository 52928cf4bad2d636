/* Cold caches. */
#include "backends/backend.h"

extern const Module backends_evict_module;

uint64_t device_last_cache_bytes(const DeviceInfo *info) {
    /* OpenCL drivers for GPUs report the first-level caches, so assume the largest last level that cards
     * have. */
    bool unknown = info->is_gpu && info->backend == BACKEND_OPENCL;
    return unknown ? size_max(info->cache_bytes, 128 << 20) : info->cache_bytes;
}

static uint64_t evictor_bytes(const DeviceInfo *info) {
    uint64_t bytes = 2 * device_last_cache_bytes(info);
    return size_round_up(size_min(size_max(bytes, 1 << 20), info->max_buffer_bytes / 2), 64);
}

static void evict_on_host(const uint64_t *words, uint64_t count) {
    uint64_t seen = 0;
#pragma omp parallel for reduction(| : seen) schedule(static)
    for (uint64_t i = 0; i < count; i += 8)
        seen |= words[i];
    __asm__ volatile("" : : "r"(seen));
}

void queue_evict_cache(Queue *queue) {
    Device *device = queue->device;
    if (!device->evictor.buffer && device_ok(device)) {
        device->evictor = device_allocate_own(device, evictor_bytes(&device->info));
        queue_fill(queue, device->evictor, 0);
    }
    if (!device_ok(device))
        return;
    if (!device->backend->launch) {
        evict_on_host(span_native(device->evictor), device->evictor.bytes / sizeof(uint64_t));
        return;
    }
    if (device->backend->release_cache)
        device->backend->release_cache(device);
    Kernel *kernel = device_kernel(device, &backends_evict_module, "evict_cache", "");
    uint32_t threads = kernel && kernel->max_block < 256 ? (uint32_t)kernel->max_block : 256;
    uint64_t vectors = device->evictor.bytes / 16;
    Grid grid = {{size_divide_up(vectors, UINT64_C(4) * threads)}, {threads}};
    QUEUE_LAUNCH(queue, kernel, grid, ARG_SPAN(device->evictor), ARG_U64(vectors));
}

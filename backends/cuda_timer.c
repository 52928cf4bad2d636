/* The CUDA backend's timer: two events, behind a blocking kernel (blocking.cu) that keeps the host's launch
 * time out. */
#include "backends/cuda_shared.h"

#include "base/memory.h"

#include <stdlib.h>

extern const Module backends_blocking_module;

enum { HOLD_TIMEOUT_NS = 20 * 1000 * 1000 };

typedef struct Timer {
    cudaEvent_t start, stop;
    Pinned flags;
    uint32_t ticket;
} Timer;

void cuda_open_timer(Queue *queue) {
    Timer *timer = queue->timer = memory_new(1, sizeof *timer);
    cuda_check(queue->device, cudaEventCreate(&timer->start), "making an event");
    cuda_check(queue->device, cudaEventCreate(&timer->stop), "making an event");
}

void cuda_close_timer(Queue *queue) {
    Timer *timer = queue->timer;
    if (timer->start)
        cudaEventDestroy(timer->start);
    if (timer->stop)
        cudaEventDestroy(timer->stop);
    device_unpin(queue->device, timer->flags);
    free(timer);
}

static void hold_stream(Queue *queue, Timer *timer) {
    if (!timer->flags.data) {
        timer->flags = device_pin(queue->device, 2 * sizeof(uint32_t));
        for (int i = 0; i < 2 && timer->flags.data; i++)
            ((uint32_t *)timer->flags.data)[i] = 0;
    }
    Kernel *blocker = device_kernel(queue->device, &backends_blocking_module, "hold_stream", "");
    QUEUE_LAUNCH(queue, blocker, ((Grid){{1}, {1}}), ARG_STRUCT(timer->flags.data), ARG_U32(timer->ticket),
                 ARG_U64(HOLD_TIMEOUT_NS));
}

void cuda_start_timer(Queue *queue, bool hold) {
    Timer *timer = queue->timer;
    timer->ticket++;
    cuda_select(queue->device);
    if (hold)
        hold_stream(queue, timer);
    cuda_check(queue->device, cudaEventRecord(timer->start, queue->native), "timing");
}

double cuda_stop_timer(Queue *queue, bool *hold_failed) {
    Timer *timer = queue->timer;
    Device *device = queue->device;
    volatile uint32_t *flags = timer->flags.data;
    if (device_ok(device))
        cuda_check(device, cudaEventRecord(timer->stop, queue->native), "timing");
    if (flags)
        flags[0] = timer->ticket;
    float milliseconds = 0;
    if (device_ok(device) && cuda_check(device, cudaEventSynchronize(timer->stop), "running"))
        cuda_check(device, cudaEventElapsedTime(&milliseconds, timer->start, timer->stop), "timing");
    *hold_failed = flags && flags[1] == timer->ticket;
    return milliseconds * 1e6;
}

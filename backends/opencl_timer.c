/* The OpenCL backend's timer: two markers round the work, as CUDA has two events.
 *
 * OpenCL has no portable way for a kernel to wait for the host. So a GPU's queue is held by a delay, which
 * grows whenever it ends before the work is queued. A CPU device is not held: its work and the host's
 * launches share the same cores anyway. */
#include "backends/opencl_shared.h"

#include "base/memory.h"

/* On a GPU, about 100 us and 20 ms. */
enum { LEAST_STEPS = 1 << 14, MOST_STEPS = 1 << 22 };

typedef struct Timer {
    Event *start;
    bool is_held;
    uint32_t steps;
} Timer;

void opencl_open_timer(Queue *queue) {
    Timer *timer = queue->timer = memory_new(1, sizeof *timer);
    timer->steps = LEAST_STEPS;
}

void opencl_start_timer(Queue *queue, bool hold) {
    Timer *timer = queue->timer;
    timer->is_held = hold && queue->device->info.is_gpu;
    if (timer->is_held)
        queue_delay(queue, timer->steps);
    timer->start = queue_stamp(queue);
}

double opencl_stop_timer(Queue *queue, bool *hold_failed) {
    Timer *timer = queue->timer;
    Event *stop = queue_stamp(queue);
    *hold_failed = timer->is_held && stop && event_is_done(timer->start);
    if (timer->is_held)
        timer->steps = (uint32_t)(*hold_failed ? size_min(16 * (uint64_t)timer->steps, MOST_STEPS)
                                               : size_max(timer->steps - timer->steps / 8, LEAST_STEPS));
    queue_finish(queue);
    double nanoseconds = event_time_since(stop, timer->start);
    event_free(stop);
    event_free(timer->start);
    timer->start = NULL;
    return nanoseconds;
}

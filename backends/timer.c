/* The front's timer: the device's own clock where that works, and else the host's. */
#include "backends/backend.h"

#include "base/system.h"

extern const Module backends_delay_module;

void queue_delay(Queue *queue, uint32_t steps) {
    Device *device = queue->device;
    if (!device->backend->launch)
        return;
    Kernel *kernel = device_kernel(device, &backends_delay_module, "delay", "");
    QUEUE_LAUNCH(queue, kernel, ((Grid){{1}, {1}}), ARG_SPAN(device_own_word(device)), ARG_U32(steps),
                 ARG_U32(0));
}

/* Times ever longer delays by both clocks, until they agree. A busy host adds to its own time, so it takes
 * several long delays to show that they do not. */
static bool clock_works(Queue *queue) {
    const Backend *backend = queue->device->backend;
    queue_delay(queue, 1);
    queue_finish(queue);
    int misses = 0;
    for (uint32_t steps = 1 << 14; steps && misses < 3 && device_ok(queue->device); steps *= 2) {
        double start = system_now_ns();
        backend->start_timer(queue, false);
        queue_delay(queue, steps);
        double device_ns = backend->stop_timer(queue, &(bool){0}), host_ns = system_now_ns() - start;
        if (device_ns > 0.8 * host_ns && device_ns < 1.02 * host_ns)
            return true;
        misses += host_ns > 100e6;
    }
    return false;
}

void queue_start_timer(Queue *queue, bool hold) {
    Device *device = queue->device;
    if (queue->native && device->clock == CLOCK_UNTESTED && device_ok(device)) {
        bool works = clock_works(queue);
        device->clock = works ? CLOCK_WORKING : device_ok(device) ? CLOCK_BROKEN : CLOCK_UNTESTED;
    }
    if (device->clock != CLOCK_WORKING) {
        queue_finish(queue);
        queue->started_ns = system_now_ns();
    } else if (device_ok(device)) {
        device->backend->start_timer(queue, hold);
    }
}

double queue_stop_timer(Queue *queue, bool *hold_failed) {
    *hold_failed = false;
    /* Also after an error, which must not leave the queue held. */
    if (queue->device->clock == CLOCK_WORKING)
        return queue->device->backend->stop_timer(queue, hold_failed);
    queue_finish(queue);
    return system_now_ns() - queue->started_ns;
}

/* What a backend implements. The front (device.c, queue.c, timer.c, kernel.c) validates first: a backend is
 * called only with no error pending, with spans that are in range and not empty, and with grids inside the
 * limits. Only the freeing calls, `finish` and `stop_timer` are also made after an error. */
#pragma once

#include "backends/device.h"

struct Buffer {
    Device *device;
    uint64_t bytes; /* guards included; a Span's offset counts from the first guard */
    uint64_t guard;
    void *native;
};

struct Queue {
    Device *device;
    void *native, *timer;
    double started_ns; /* the timer of a device that has no working clock */
};

struct Event {
    Device *device;
    void *native;
    bool is_stamp;
    double host_ns; /* the stamp of a backend that has no clock of its own */
};

/* One specialisation of a module, built for one device. */
struct Program {
    Device *device;
    const Module *module;
    char *defines;
    void *native;
    double build_ns;
    Kernel *kernels;
    Program *next;
};

/* The host backends leave out what is marked optional. */
struct Backend {
    int (*count)(Error *why);
    void (*describe)(int index, DeviceInfo *info);
    /* Lowers device->budget to what is free. */
    void (*open)(Device *device);
    void (*close)(Device *device); /* optional */

    void (*allocate)(Buffer *buffer);
    void (*release)(Buffer *buffer);
    void *(*span_native)(Span span);
    Pinned (*pin)(Device *device, uint64_t bytes);
    void (*unpin)(Device *device, Pinned pinned);

    void (*upload)(Queue *queue, Span to, const void *from);
    void (*download)(Queue *queue, void *to, Span from);
    void (*copy)(Queue *queue, Span to, Span from);
    void (*fill)(Queue *queue, Span to, uint8_t byte);

    /* Optional, as a group: without them every call is done when it returns. */
    void (*open_queue)(Queue *queue);
    void (*close_queue)(Queue *queue);
    void (*finish)(Queue *queue);
    void (*record)(Queue *queue, Event *event);
    void (*wait)(Queue *queue, Event *event);
    bool (*poll)(Event *event, bool blocks); /* whether it is done */
    double (*time_since)(const Event *event, const Event *earlier);
    void (*free_event)(Event *event);
    void (*start_timer)(Queue *queue, bool hold);
    double (*stop_timer)(Queue *queue, bool *hold_failed);

    void (*finish_all)(Device *device);    /* optional: waits for queues that others made, too */
    void (*release_cache)(Device *device); /* optional: ends any hold that a kernel has on cache lines */

    /* Optional, as a group. */
    void (*build)(Program *program);
    void (*free_program)(Program *program);
    void (*find_kernel)(Kernel *kernel);
    int (*occupancy)(const Kernel *kernel, int threads, uint64_t shared_bytes);
    void (*launch)(Queue *queue, Kernel *kernel, Grid grid, const Argument arguments[], size_t count);

    TensorMap (*map_tensor)(Span span, TensorLayout layout); /* optional */

    /* Optional, as a pair, for a backend whose devices share one address space. Enabling twice is no error.
     */
    bool (*can_reach)(Device *device, const Device *peer);
    void (*enable_reach)(Device *device, const Device *peer);
    /* Optional. Sets the view's `native` to what a kernel needs for reading `pinned` in place. */
    void (*map_pinned)(Buffer *view, void *pinned);
};

extern const Backend host_backend, cuda_backend, opencl_backend;

/* For use inside the front. */
const Backend *backend_find(BackendId backend);
Device *device_open_with(const Backend *backend, const DeviceInfo *info);
void programs_free(Device *device);
/* Memory that is no part of any problem, and so is not charged to --max-memory. */
Span device_allocate_own(Device *device, uint64_t bytes);
/* Eight such bytes, for the front's own kernels. */
Span device_own_word(Device *device);
bool span_check(Device *device, Span span);

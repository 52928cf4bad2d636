/* The front's devices and memory. */
#include "backends/backend.h"

#include "backends/nvml.h"
#include "backends/threads.h"
#include "base/memory.h"
#include "base/system.h"

#include <stdlib.h>
#include <string.h>

/* As a float the guard byte is about -1e38, so a stray read spoils the answer as surely as a stray write
 * spoils the guard. */
enum { GUARD_BYTES = 4096, GUARD_BYTE = 0xfe };

Device *device_open(BackendId backend, int index) {
    threads_initialise();
    DeviceInfo info = backend_describe(backend, index);
    return device_open_with(backend_find(backend), &info);
}

Device *device_open_with(const Backend *backend, const DeviceInfo *info) {
    Device *device = memory_new(1, sizeof *device);
    device->backend = backend;
    device->info = *info;
    device->budget = device->info.memory_bytes;
    device->backend->open(device);
    device_queue(device, 0);
    device->lost = !device_ok(device);
    return device;
}

void device_close(Device *device) { // NOLINT(misc-no-recursion): a peer has no peer
    if (!device)
        return;
    device_settle(device, &(Error){0});
    if (device->on_close)
        device->on_close();
    device_close(device->peer);
    device_free(device->evictor);
    device_free(device->own_word);
    programs_free(device);
    for (int i = 0; i < DEVICE_QUEUES; i++) {
        if (device->queues[i] && device->queues[i]->native)
            device->backend->close_queue(device->queues[i]);
        free(device->queues[i]);
    }
    if (device->backend->close)
        device->backend->close(device);
    free(device);
}

void device_wait(Device *device) {
    for (int i = 0; i < DEVICE_QUEUES && !device->lost; i++)
        if (device->queues[i] && device->queues[i]->native)
            device->backend->finish(device->queues[i]);
    if (device->backend->finish_all && !device->lost)
        device->backend->finish_all(device);
}

bool device_settle(Device *device, Error *error) { // NOLINT(misc-no-recursion): a peer has no peer
    /* A lost peer is reported once, so that it does not fail the cases that do without it. */
    if (device->peer && (!device->peer->lost || !device->peer_reported)) {
        device_settle(device->peer, &device->error);
        device->peer_reported = device->peer->lost;
    }
    device_wait(device);
    if (device_ok(device))
        return true;
    error_set(error, device->error.kind, "%s", device->error.text);
    if (!device->lost)
        device->error.kind = ERROR_NONE;
    return false;
}

void device_enter(Device *device, int threads) {
    if (device->info.backend != BACKEND_OPENMP && device->info.uses_host_memory)
        threads_stop_idle();
    if ((1 << device->info.backend) & ON_HOST)
        threads_pin(threads);
    if (!device->info.is_gpu)
        device->throttles_seen = system_cgroup_throttles();
}

void device_leave(Device *device) {
    if ((1 << device->info.backend) & ON_HOST)
        threads_unpin();
}

const char *device_throttling(Device *device) {
    if (device->info.is_gpu)
        return nvml_throttling(device->info.id);
    return system_cgroup_throttles() != device->throttles_seen ? "the cgroup's CPU quota" : NULL;
}

static bool has_room(Device *device, uint64_t bytes) {
    Error *error = &device->error;
    if (bytes > device->info.max_buffer_bytes)
        return error_set(error, ERROR_LIMIT, "needs a buffer of %s, and the device's largest is %s",
                         label_bytes((double)bytes).text,
                         label_bytes((double)device->info.max_buffer_bytes).text);
    if (device->used + bytes > device->budget)
        return error_set(
            error, ERROR_LIMIT, "needs at least %s of memory, and %s is free or allowed (--max-memory)",
            label_bytes((double)(device->used + bytes)).text, label_bytes((double)device->budget).text);
    return device_ok(device) && (!device->info.uses_host_memory || memory_check(bytes, error));
}

static Span guard_of(Buffer *buffer, int side) {
    return (Span){buffer, side ? buffer->bytes - buffer->guard : 0, buffer->guard};
}

static uint64_t payload_of(const Buffer *buffer) {
    return buffer->bytes - 2 * buffer->guard;
}

Span device_allocate(Device *device, uint64_t bytes) {
    if (!has_room(device, bytes))
        return (Span){0};
    uint64_t guard = size_max(GUARD_BYTES, device->info.alignment);
    /* A buffer of exactly the largest size is worth more than its guards. */
    if (device->unguarded || bytes + 2 * guard > device->info.max_buffer_bytes)
        guard = 0;
    Buffer *buffer = memory_new(1, sizeof *buffer);
    *buffer = (Buffer){.device = device, .bytes = size_max(bytes, 1) + 2 * guard, .guard = guard};
    device->backend->allocate(buffer);
    if (!buffer->native) {
        free(buffer);
        return (Span){0};
    }
    device->used += payload_of(buffer);
    Span span = {buffer, guard, bytes};
    span_reset_guards(span);
    return span;
}

Span device_allocate_own(Device *device, uint64_t bytes) {
    device->budget += bytes;
    Span span = device_allocate(device, bytes);
    if (!span.buffer)
        device->budget -= bytes;
    return span;
}

Span device_own_word(Device *device) {
    if (!device->own_word.buffer)
        device->own_word = device_allocate_own(device, sizeof(uint64_t));
    return device->own_word;
}

void span_reset_guards(Span span) {
    for (int side = 0; side < 2 && span.buffer; side++)
        queue_fill(span.buffer->device->queues[0], guard_of(span.buffer, side), GUARD_BYTE);
}

void device_free(Span span) {
    if (!span.buffer)
        return;
    Device *device = span.buffer->device;
    device->used -= payload_of(span.buffer);
    device->backend->release(span.buffer);
    free(span.buffer);
}

bool span_guards_intact(Span span) {
    if (!span.buffer)
        return true;
    Queue *queue = span.buffer->device->queues[0];
    uint64_t guard = span.buffer->guard;
    uint8_t *bytes = memset(memory_new(2, guard), GUARD_BYTE, 2 * guard);
    for (int side = 0; side < 2; side++)
        queue_download(queue, bytes + (side ? guard : 0), guard_of(span.buffer, side));
    queue_finish(queue);
    uint64_t intact = 0;
    while (intact < 2 * guard && bytes[intact] == GUARD_BYTE)
        intact++;
    free(bytes);
    return intact == 2 * guard;
}

Span span_part(Span span, uint64_t offset, uint64_t bytes) {
    return (Span){span.buffer, span.offset + offset, bytes};
}

bool span_check(Device *device, Span span) {
    bool valid = span.buffer && span.buffer->device == device && span.offset <= span.buffer->bytes &&
                 span.bytes <= span.buffer->bytes - span.offset;
    return valid || error_set(&device->error, ERROR_SYSTEM, "internal error: a span is outside its buffer");
}

void *span_native(Span span) {
    return span.buffer ? span.buffer->device->backend->span_native(span) : NULL;
}

Pinned device_pin(Device *device, uint64_t bytes) {
    memory_check(bytes, &device->error);
    return device_ok(device) ? device->backend->pin(device, size_max(bytes, 1)) : (Pinned){0};
}

void device_unpin(Device *device, Pinned pinned) {
    if (pinned.data)
        device->backend->unpin(device, pinned);
}

/* The front's queues and events. */
#include "backends/backend.h"

#include "base/memory.h"
#include "base/system.h"

#include <stdlib.h>

Queue *device_queue(Device *device, int index) {
    if (index < 0 || index >= DEVICE_QUEUES) {
        error_set(&device->error, ERROR_LIMIT, "a device has at most %d queues", DEVICE_QUEUES);
        index = 0;
    }
    if (!device->queues[index]) {
        device->queues[index] = memory_new(1, sizeof(Queue));
        device->queues[index]->device = device;
    }
    Queue *queue = device->queues[index];
    if (!queue->native && device->backend->open_queue && device_ok(device))
        device->backend->open_queue(queue);
    return queue;
}

void *queue_native(const Queue *queue) {
    return queue->native;
}

static bool has_work(const Queue *queue, Span span) {
    return device_ok(queue->device) && span.bytes && span_check(queue->device, span);
}

void queue_upload(Queue *queue, Span to, const void *from) {
    if (has_work(queue, to))
        queue->device->backend->upload(queue, to, from);
}

void queue_download(Queue *queue, void *to, Span from) {
    if (has_work(queue, from))
        queue->device->backend->download(queue, to, from);
}

void queue_copy(Queue *queue, Span to, Span from) {
    if (to.bytes != from.bytes)
        error_set(&queue->device->error, ERROR_SYSTEM, "internal error: a copy between spans of two sizes");
    if (has_work(queue, to) && has_work(queue, from))
        queue->device->backend->copy(queue, to, from);
}

void queue_fill(Queue *queue, Span to, uint8_t byte) {
    if (has_work(queue, to))
        queue->device->backend->fill(queue, to, byte);
}

void queue_finish(Queue *queue) {
    /* Also after an error: the caller is about to reuse memory that queued copies may still touch. */
    if (queue->native && !queue->device->lost)
        queue->device->backend->finish(queue);
}

static Event *new_event(Queue *queue, bool is_stamp) {
    if (!device_ok(queue->device))
        return NULL;
    Event *event = memory_new(1, sizeof *event);
    *event = (Event){queue->device, .is_stamp = is_stamp, .host_ns = is_stamp ? system_now_ns() : 0};
    if (queue->native)
        queue->device->backend->record(queue, event);
    return event;
}

Event *queue_record(Queue *queue) {
    return new_event(queue, false);
}

Event *queue_stamp(Queue *queue) {
    return new_event(queue, true);
}

static bool poll_event(Event *event, bool blocks) {
    return !event || !event->native || !device_ok(event->device) ||
           event->device->backend->poll(event, blocks);
}

void event_wait(Event *event) {
    poll_event(event, true);
}

bool event_is_done(Event *event) {
    return poll_event(event, false);
}

double event_time_since(const Event *event, const Event *earlier) {
    if (!event || !earlier || !device_ok(event->device))
        return 0;
    return event->native ? event->device->backend->time_since(event, earlier)
                         : event->host_ns - earlier->host_ns;
}

void queue_wait(Queue *queue, Event *event) {
    if (event && event->device != queue->device)
        error_set(&queue->device->error, ERROR_SYSTEM, "internal error: a wait for another device's event");
    if (event && event->native && device_ok(queue->device))
        queue->device->backend->wait(queue, event);
}

void event_free(Event *event) {
    if (event && event->native)
        event->device->backend->free_event(event);
    free(event);
}

#include "src/schedule/graph.h"

#include "base/memory.h"
#include "base/system.h"

#include <stdlib.h>

struct Mark {
    Device *device;
    Queue *queue;
    Event *event;
    int users;
};

/* A traced task. The host's times are in the trace event already. */
struct Stamps {
    TraceEvent event;
    Device *device;
    Event *start, *end;
    bool is_open;
};

static void mark_drop(Mark *mark) {
    if (mark && --mark->users == 0) {
        event_free(mark->event);
        free(mark);
    }
}

static void mark_replace(Mark **place, Mark *mark) {
    if (mark)
        mark->users++;
    mark_drop(*place);
    *place = mark;
}

void datum_clear(Datum *datum) {
    mark_drop(datum->writer);
    for (size_t i = 0; i < datum->reader_count; i++)
        mark_drop(datum->readers[i]);
    free(datum->readers);
    *datum = (Datum){0};
}

/* A queue runs in order, so its last reader stands for its earlier ones. */
static void add_reader(Datum *datum, Mark *mark) {
    size_t at = 0;
    while (at < datum->reader_count && datum->readers[at]->queue != mark->queue)
        at++;
    mark_replace(at < datum->reader_count ? &datum->readers[at]
                                          : MEMORY_APPEND(datum->readers, datum->reader_count),
                 mark);
}

static void depend(const Task *task, Queue *queue, const Mark *mark) {
    if (!mark || mark->queue == queue)
        return;
    if (mark->device == task->device)
        queue_wait(queue, mark->event);
    else if (device_ok(mark->device))
        event_wait(mark->event);
    else
        queue_finish(mark->queue); /* what was queued before the error may still be running */
}

static void trace_start(Graph *graph, const Task *task, Queue *queue) {
    if (!graph->is_traced || graph->stamp_count == TIMELINE_LIMIT)
        return;
    TraceEvent event = {task->name, task->chunk, graph->device_number, queue ? task->queue : -1,
                        system_now_ns()};
    *MEMORY_APPEND(graph->stamps, graph->stamp_count) =
        (Stamps){event, task->device, queue ? queue_stamp(queue) : NULL, .is_open = true};
}

static void trace_end(Graph *graph, Queue *queue) {
    Stamps *stamps = graph->stamp_count ? &graph->stamps[graph->stamp_count - 1] : NULL;
    if (!stamps || !stamps->is_open)
        return;
    stamps->is_open = false;
    stamps->event.end_ns = system_now_ns();
    stamps->end = queue ? queue_stamp(queue) : NULL;
}

static Queue *queue_of(const Task *task) {
    return task->device ? device_queue(task->device, task->queue) : NULL;
}

Queue *graph_begin(Graph *graph, const Task *task) {
    Queue *queue = queue_of(task);
    for (int i = 0; i < TASK_DATA; i++) {
        const Datum *read = task->reads[i], *written = task->writes[i];
        depend(task, queue, read ? read->writer : NULL);
        /* Readers have waited for the writer. */
        depend(task, queue, written && !written->reader_count ? written->writer : NULL);
        for (size_t r = 0; written && r < written->reader_count; r++)
            depend(task, queue, written->readers[r]);
    }
    trace_start(graph, task, queue);
    return queue;
}

void graph_end(Graph *graph, const Task *task) {
    Queue *queue = queue_of(task);
    trace_end(graph, queue);
    /* The host's work is done by now, and leaves nothing to wait for. */
    Mark *mark = NULL;
    if (queue) {
        *(mark = memory_new(1, sizeof *mark)) = (Mark){task->device, queue, queue_record(queue)};
        add_reader(&graph->all, mark);
    }
    for (int i = 0; i < TASK_DATA && mark; i++)
        if (task->reads[i])
            add_reader(task->reads[i], mark);
    for (int i = 0; i < TASK_DATA; i++) {
        if (task->writes[i]) {
            datum_clear(task->writes[i]);
            mark_replace(&task->writes[i]->writer, mark);
        }
    }
}

bool graph_is_done(const Graph *graph) {
    for (size_t i = 0; i < graph->all.reader_count; i++)
        if (!event_is_done(graph->all.readers[i]->event))
            return false;
    return true;
}

/* A device's clock is set against the host's by a stamp whose time both have seen. */
void graph_read_trace(Graph *graph, Timeline *timeline) {
    Device *device = NULL;
    Event *anchor = NULL;
    double anchor_ns = 0;
    for (size_t i = 0; i < graph->stamp_count; i++) {
        Stamps *stamps = &graph->stamps[i];
        if (stamps->device && stamps->device != device) {
            event_free(anchor);
            device = stamps->device;
            event_wait(anchor = queue_stamp(device_queue(device, 0)));
            anchor_ns = system_now_ns();
        }
        if (stamps->device) {
            stamps->event.start_ns = anchor_ns - event_time_since(anchor, stamps->start);
            stamps->event.end_ns = anchor_ns - event_time_since(anchor, stamps->end);
        }
        *MEMORY_APPEND(timeline->events, timeline->count) = stamps->event;
        event_free(stamps->start);
        event_free(stamps->end);
    }
    event_free(anchor);
    free(graph->stamps);
    graph->stamps = NULL;
    graph->stamp_count = 0;
}

void graph_finish(Graph *graph) {
    for (size_t i = 0; i < graph->all.reader_count; i++)
        queue_finish(graph->all.readers[i]->queue);
    datum_clear(&graph->all);
}

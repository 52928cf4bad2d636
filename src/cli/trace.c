#include "src/cli/trace.h"

#include "backends/threads.h"
#include "base/file.h"
#include "src/cli/select.h"
#include "src/records/json.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Viewers slow to a crawl not far past this. */
enum { TRACE_BYTE_LIMIT = 256 << 20, TRACKS = THREADS_LIMIT + DEVICE_QUEUES };

/* Frees the event. */
static void add_event(Trace *trace, json_t *event) {
    char *text = json_dumps(event, JSON_COMPACT | JSON_REAL_PRECISION(12));
    text_append_item(&trace->events, ",\n", text ? text : "{}");
    free(text);
    json_decref(event);
}

static void add_name(Trace *trace, const char *what, int process, int track, const char *name) {
    add_event(trace, json_pack("{ss ss si si s{so}}", "name", what, "ph", "M", "pid", process, "tid", track,
                               "args", "name", json_text(name)));
}

static void name_processes(Trace *trace, const Group *group, const Case *one, int count) {
    for (int i = 0; i < count; i++) {
        Text name = {0};
        if (count > 1)
            text_append(&name, "%s:%d in ", backend_name(group_devices(group)[i].backend),
                        group_devices(group)[i].index);
        select_describe(&name, group, one);
        add_name(trace, "process_name", trace->processes + 1 + i, 0, name.data);
        text_free(&name);
    }
}

void trace_add(Trace *trace, const Group *group, const Case *one, const Timeline *timeline) {
    if (!timeline->count || trace->events.length > TRACE_BYTE_LIMIT)
        return;
    int devices = group_device_count(group);
    name_processes(trace, group, one, devices);
    const TraceEvent *end = timeline->events + timeline->count;
    double first_ns = INFINITY, last_ns = 0;
    for (const TraceEvent *event = timeline->events; event < end; event++) {
        first_ns = fmin(first_ns, event->start_ns);
        last_ns = fmax(last_ns, event->end_ns);
    }
    bool is_named[MOST_GROUP_DEVICES][TRACKS + 1] = {{0}};
    for (const TraceEvent *event = timeline->events; event < end; event++) {
        int process = trace->processes + 1 + event->device_number;
        int track = event->track < 0 ? DEVICE_QUEUES - event->track : 1 + event->track;
        if (!is_named[event->device_number][track])
            add_name(trace, "thread_name", process, track,
                     (event->track < 0 ? label_printf("host thread %d", -1 - event->track)
                                       : label_printf("queue %d", event->track))
                         .text);
        is_named[event->device_number][track] = true;
        add_event(trace,
                  json_pack("{ss ss si si sf sf s{sI}}", "name", event->name, "ph", "X", "pid", process,
                            "tid", track, "ts", round(trace->clock_ns + event->start_ns - first_ns) / 1e3,
                            "dur", round(fmax(event->end_ns - event->start_ns, 0)) / 1e3, "args", "chunk",
                            (json_int_t)event->chunk));
    }
    trace->processes += devices;
    trace->clock_ns += 1.1 * (last_ns - first_ns);
}

static bool write_events(FILE *file, const void *context, Error *error) {
    (void)error;
    fprintf(file, "{\"displayTimeUnit\":\"ns\",\"traceEvents\":[\n%s\n]}\n", text_string(context));
    return true;
}

bool trace_finish(Trace *trace, const char *path, Error *error) {
    if (trace->events.length > TRACE_BYTE_LIMIT)
        fprintf(stderr, "gpubench: warning: the trace stops at %d MiB; select fewer cases\n",
                TRACE_BYTE_LIMIT >> 20);
    bool written = !trace->events.length || file_write_atomic(path, write_events, &trace->events, error);
    text_free(&trace->events);
    return written;
}

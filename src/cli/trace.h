/* --trace: the timelines of end-to-end runs, in the Chrome trace format that Perfetto opens. */
#pragma once

#include "src/measure/sampler.h"

/* Starts zeroed. */
typedef struct Trace {
    Text events;
    int processes;
    double clock_ns; /* where the next case starts */
} Trace;

/* Each device of a case is a process, and each of its queues and host threads a track. */
void trace_add(Trace *trace, const Group *group, const Case *one, const Timeline *timeline);
/* Writes atomically, unless there is nothing to write, and frees the trace. */
bool trace_finish(Trace *trace, const char *path, Error *error);

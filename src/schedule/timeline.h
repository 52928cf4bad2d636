/* What ran when and where, as measured. */
#pragma once

#include "base/size.h"

#include <stddef.h>

/* Of each worker of one run; a viewer could not show more. */
enum { TIMELINE_LIMIT = 4000 };

typedef struct TraceEvent {
    const char *name; /* static */
    uint64_t chunk;
    int device_number;       /* which of the problem's devices */
    int track;               /* the queue's number, or for the host -1 less the thread's */
    double start_ns, end_ns; /* by system_now_ns */
} TraceEvent;

/* Starts zeroed; free `events`. */
typedef struct Timeline {
    TraceEvent *events;
    size_t count;
} Timeline;

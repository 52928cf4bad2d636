/* Linux's performance counters, for all the threads that this process has, in user mode. */
#pragma once

#include "base/error.h"

#include <stddef.h>

typedef enum PerfEvent {
    PERF_BUSY_NS, /* the kernel keeps this one itself, so a virtual machine has it too */
    PERF_INSTRUCTIONS,
    PERF_CYCLES,
    PERF_BRANCH_MISSES,
    PERF_L1_LOADS,
    PERF_L1_MISSES,
    PERF_CACHE_MISSES, /* of the last level, on most CPUs */
    PERF_EVENT_COUNT
} PerfEvent;

typedef struct PerfEvents {
    int (*files)[PERF_EVENT_COUNT]; /* for each thread; -1 for one that it lacks, and -2 if it has ended */
    size_t threads;
} PerfEvents;

/* If instructions cannot be counted, `why` gets ERROR_LIMIT, the cause and the fix. The others may still
 * work. */
PerfEvents perf_events_open(Error *why);
/* Each takes the PerfEvents. The counts add up over several spans. */
void perf_events_start(void *events), perf_events_stop(void *events);
/* NAN for what was not counted. */
void perf_events_close(PerfEvents *events, double counts[PERF_EVENT_COUNT]);

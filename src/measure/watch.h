/* What a worker process is doing, in memory that its supervisor reads (src/cli/isolation.h). The fixture
 * keeps it up to date, with plain stores and never inside a timed span. */
#pragma once

#include "src/measure/cases.h"

#include <stdatomic.h>

typedef struct Watch {
    const Case *cases; /* of the group in hand; others, such as a ceiling's probes, are not watched */
    _Atomic size_t case_number; /* 1 for the first of those; 0 between cases */
    _Atomic uint64_t steps;     /* rises whenever the case makes progress */
    _Atomic bool is_checking;   /* the time is the checker's, and not the variant's */
    _Atomic bool is_filling;    /* a user's code is making an input, or its reference answer */
    Shape shape;                /* that the case runs at, which is smaller in a forecast's trial */
    Error loss;                 /* what the device said, if the case killed its context */
} Watch;

/* Each of these does nothing if `watch` is NULL. */
void watch_enter(Watch *watch, const Group *group, const Case *one);
void watch_step(Watch *watch);
void watch_set_checking(Watch *watch, bool is_checking);
/* Round a workload's `fill`, with the problem and then with NULL. */
void watch_set_filling(Watch *watch, const Problem *problem);
/* Ends the process if a watched case has lost the device, since only a new process can have it back. */
void watch_end_if_lost(Watch *watch, const Device *device);
void watch_leave(Watch *watch);

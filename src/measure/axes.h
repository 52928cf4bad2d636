/* The cases of one problem on one device: each variant, times the sweep axes (threads, block size,
 * instruction set, configuration, cache state and end-to-end settings). */
#pragma once

#include "src/measure/cases.h"

/* How much `verify` sweeps where the user selected nothing. */
typedef enum Breadth {
    BREADTH_FULL,
    BREADTH_NO_BLOCKS, /* block sizes are swept at a type's first settings only */
    BREADTH_HUGE,      /* nothing is swept, and CPU devices run only the tuned variant */
} Breadth;

/* Checks the values of --threads and --block. */
bool axes_check(Selection *selection, Error *error);
/* Gives the group the selected cases. `texts` keeps the names of their configurations. */
void axes_add_cases(Group *group, Selection *selection, Breadth breadth, Words *texts);

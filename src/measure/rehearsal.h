/* Finds the CUDA kernels that cases will need, by preparing each on a stand-in for its card, so that they can
 * be compiled side by side before any timing. A kernel that this misses, such as one for a chunk's size, is
 * compiled when its case is prepared. */
#pragma once

#include "backends/stand_in.h"
#include "src/measure/cases.h"

typedef struct Rehearsal {
    bool is_timed;     /* the cases will need the timer's kernels, and trials of smaller sizes */
    bool has_ceilings; /* and the probes of their ceilings */
    bool launches;     /* also launch each case, to test its shared memory */

    Binaries binaries; /* that were asked for; free the array */
    Error misfit;      /* of the first case whose own choice of kernel needs too much shared memory */
} Rehearsal;

/* Passes over groups that are not on CUDA. */
void rehearsal_add_cases(Rehearsal *rehearsal, const CaseList *list);
void rehearsal_add_probes(Rehearsal *rehearsal, const DeviceInfo *card);
/* Compiles those of its binaries that are not in the cache. */
void rehearsal_compile(const Rehearsal *rehearsal, BinaryProgress *progress, void *context);

/* The host's side of fold.cl.h: kernels that reduce a whole input to one small result. */
#pragma once

#include "bench/job.h"

typedef struct Fold {
    uint32_t partial_bytes; /* set before fold_prepare, if a Partial has more than 16 */
    Kernel *kernel, *finish;
    Grid grid;
    Span slots;
    uint32_t ticket;
    uint32_t tiles_per_block;
} Fold;

/* Plans kernel `name`, in which each thread takes `items_per_thread` of the `items` from every tile. */
void fold_prepare(Fold *fold, Job *job, const Module *module, const char *name, const char *set,
                  uint64_t items, uint32_t items_per_thread);

/* Launches it on the job's inputs, with FOLD_PARAMETERS; `count` is passed through. */
void fold_run(Fold *fold, Job *job, uint64_t count);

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
void fold_prepare(Fold *fold, Job *job, const Module *module, const char *name, const char *defines,
                  uint64_t items, uint32_t items_per_thread);

/* The configurations of a tuned kernel that reads 16-byte vectors: its loads in flight, and its grid. */
extern const ConfigList fold_configs;

/* fold_prepare for a variant that has fold_configs. It adds the define LOADS: the vectors that each thread
 * takes from a tile, which is at most 8. */
void fold_prepare_tuned(Fold *fold, Job *job, const Module *module, const char *name, const char *defines,
                        uint64_t vectors);

/* Has fewer blocks take more tiles, if each takes under this many. */
void fold_widen_blocks(Fold *fold, uint32_t least_tiles);

/* Launches it on the job's inputs, with FOLD_PARAMETERS; `count` is passed through. */
void fold_run(Fold *fold, Job *job, uint64_t count);

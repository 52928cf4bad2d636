/* What the rows of end-to-end runs say: where the time goes, what the pipeline gains, and whether the GPU is
 * worth it.
 */
#pragma once

#include "base/text.h"
#include "src/records/row.h"

/* The stage that takes longest, or NULL if the row has none but computing. */
const char *overlap_limit(const Row *row);
/* Where the row's input came from, such as "pinned memory". */
const char *overlap_memory(const Row *row);
/* The `ok` row without the pipeline that `row` should be compared with, or NULL. */
const Row *overlap_baseline(const Row *row, const Row rows[], size_t count);
/* Appends what staging and overlap each gained for a pipelined row, or why they could not. `baseline` may be
 * NULL. */
void overlap_explain(Text *text, const Row *row, const Row *baseline);

/* The fastest runs of one size. Either may be NULL. */
typedef struct Heat {
    const Row *gpu, *cpu;
} Heat;

/* One problem at all its sizes, from one kind of host memory. CUDA and OpenCL count as the GPU's side. */
typedef struct Race {
    Heat *heats; /* by rising size */
    size_t count;
} Race;

/* Borrows the rows. */
Race *overlap_races(const Row *const rows[], size_t count, size_t *race_count);
void overlap_free_races(Race *races, size_t count);
/* The first heat from which the GPU wins every one that both ran, or NULL. */
const Heat *race_turning_point(const Race *race);
/* Appends the problem's name, without its size. */
void race_name(Text *text, const Race *race);
/* Appends a sentence or two. */
void race_verdict(Text *text, const Race *race);

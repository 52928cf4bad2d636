/* Whether the GPU is worth its transfers: its end-to-end runs against the CPU's. */
#pragma once

#include "base/text.h"
#include "src/records/row.h"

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
Race *races_find(const Row *const rows[], size_t count, size_t *race_count);
void races_free(Race *races, size_t count);
/* The first heat from which the GPU wins every one that both ran, or NULL. */
const Heat *race_turning_point(const Race *race);
/* Appends the problem's name, without its size. */
void race_name(Text *text, const Race *race);
/* Appends a sentence or two. */
void race_verdict(Text *text, const Race *race);
/* Where the row's input came from, such as "pinned memory". */
const char *race_memory(const Row *row);

/* What the GPU's teaching rungs share on the host. A rung's `prepare` makes a list of launches, each reading
 * what the one before wrote, and its `run` goes down the list. */
#pragma once

#include "bench/fft/fft.h"

enum { LAUNCH_NUMBERS = 4 };

/* A launch of kernel(from, to, numbers...). */
typedef struct Launch {
    Kernel *kernel;
    Grid grid;
    uint32_t numbers[LAUNCH_NUMBERS];
    size_t number_count;
    bool in_place;   /* `from` is `to` */
    bool ends_stage; /* of the filter: the transform, the mask, or the transform back */
    Span from, to;
} Launch;

/* For a Launch's initialiser, after its grid. */
#define NUMBERS(...) {__VA_ARGS__}, COUNT_OF(((uint32_t[]){__VA_ARGS__}))

typedef struct Ladder {
    Job *job;
    const char *type; /* the kernels' TYPE */
    uint32_t points;  /* in the whole batch */
    uint64_t bytes;   /* of that many complex numbers */
    Launch *launches;
    size_t launch_count;
    void *host; /* for `roundtrip` */
} Ladder;

/* All that differs between rungs: adds the launches that transform every row of `length` points, forward. */
typedef void AddRows(Ladder *ladder, uint32_t length);

/* Makes job->state a Ladder, with the launches of the whole problem. */
void ladder_prepare(Job *job, AddRows *add_rows);
void ladder_add(Ladder *ladder, Launch launch);
/* At least that many threads. */
Grid ladder_grid(const Ladder *ladder, const Kernel *kernel, uint32_t threads);
void ladder_launch(Job *job, const Launch *launch);

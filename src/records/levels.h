/* The levels of a device's memory, read off the rows of a sweep of the memory workload. */
#pragma once

#include "src/records/row.h"

enum { MOST_LEVELS = 6 };

/* What is unknown is NAN. */
typedef struct Level {
    Label name;         /* L1, L2, ..., memory */
    bool is_memory;     /* and not a cache */
    double bytes;       /* the largest footprint of which it serves most loads, if the sweep went past that */
    double first, last; /* the footprints between which the latency is level */
    double read_bytes;  /* the largest footprint whose bandwidth stands for it */
    const Row *latency, *bandwidth; /* the rows that stand for it; the second may be NULL */
} Level;

typedef struct Levels {
    Level items[MOST_LEVELS];
    int count;
} Levels;

/* From those of the rows that ran on the same device and threads as `like`. There are none unless their
 * latencies start at 16 KiB or less, and go up by steps of at most two. */
Levels levels_find(const Row *const rows[], size_t count, const Row *like);

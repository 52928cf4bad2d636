/* Keys without values, of which a few thousand make up much of the input, as under Zipf's law. Those are
 * the small numbers, or else are found in a sample. They are counted and not moved. Only the rest need
 * sorting. */
#pragma once

#include "bench/sort/cpu/sift.h"

typedef struct Frequent {
    Format format;
    KeyOrder order;
    Isa isa;
    uint32_t count, rest_count; /* of the runs below, and of the keys that are in none */
    struct {
        uint64_t key;
        uint32_t length, rest_before;
    } runs[MOST_FREQUENT]; /* in order */
} Frequent;

/* Counts the frequent keys, and leaves the rest at the start of `rest`, which is one of the two `buffers`. Or
 * soon finds that this would not pay, and returns false. There is a workspace for each thread. */
bool frequent_set_aside(Frequent *frequent, const BucketSteps *steps, Items input, uint32_t count,
                        const Items buffers[2], Items *rest, Workspace *workspaces, int threads);
/* Merges the runs with the rest, once that is sorted. */
void frequent_merge(Frequent *frequent, Items rest, Items output, int threads);

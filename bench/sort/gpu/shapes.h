/* Sizes on which the tuned kernels and their launch code agree. */
#pragma once

enum {
    FUSED = 3,             /* steps of the network that a thread takes in registers */
    HELD = 1 << FUSED,     /* the items that they need */
    PLACING_THREADS = 256, /* the most in a block of rank_all or merge_tiles */
    LOADS = 8,             /* that a thread of rank_all has in flight */
    SEARCHES = 4,          /* tiles that a thread of merge_tiles searches at once */
    BYTE_BITS = 8,
    BYTE_VALUES = 1 << BYTE_BITS,
    RUNS_THREADS = BYTE_VALUES,
    SCAN_GROUP = 16,
    SCAN_WORDS = RUNS_THREADS + RUNS_THREADS / SCAN_GROUP + 2, /* of shared memory, for a block's scan */
    ONESWEEP_COUNT_THREADS = 1024,
};

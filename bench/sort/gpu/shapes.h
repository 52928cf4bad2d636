/* Sizes on which the tuned kernels and their launch code agree. */
#pragma once

enum {
    FUSED = 3,         /* steps of the network that a thread takes in registers */
    HELD = 1 << FUSED, /* the items that they need */
    BYTE_BITS = 8,
    BYTE_VALUES = 1 << BYTE_BITS,
    RUNS_THREADS = BYTE_VALUES,
    SCAN_GROUP = 16,
    SCAN_WORDS = RUNS_THREADS + RUNS_THREADS / SCAN_GROUP + 2, /* of shared memory, for a block's scan */
    ONESWEEP_COUNT_THREADS = 1024,
};

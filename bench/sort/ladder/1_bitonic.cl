/* Rung 1, `bitonic`: Batcher's bitonic sorting network, in place, with a launch for each step.
 *
 * This is the starting point. A sorting network is a fixed list of comparisons, each of which swaps two items
 * if they are out of order. They do not depend on the data, and those of one step touch different items, so
 * each can have a thread. The cost is a pass over device memory for each of log2(n) * (log2(n) + 1) / 2
 * steps: 351 for 2^26 keys.
 *
 * Sorted runs are merged in pairs until one is left. Merging two of length r takes steps of stride r, r / 2
 * ... 1, where the stride is the distance between the items compared. The textbook sorts every other run
 * downwards. Here a merge's first step compares mirrored positions instead, so every comparison puts the
 * smaller item first. Items past the end then act as the largest and never move, and any count works.
 *
 * An item is a key, with a value if PAIRS is set. `encode`, in keys.cl.h, makes keys of any type compare as
 * unsigned integers. KERNEL, THREAD_X and the like stand for CUDA's __global__, threadIdx.x and so on: see
 * backends/dialect.h. */
#include "bench/sort/keys.cl.h"

KERNEL void bitonic_step(GLOBAL Key *keys, GLOBAL u32 *values, u32 count, KeyOrder order, u32 run,
                         u32 stride) {
    u32 pair = BLOCK_X * THREADS_X + THREAD_X;
    u32 low = 2 * pair - (pair & (stride - 1));
    u32 high = stride == run ? low ^ (2 * run - 1) : low + stride;
    if (high >= count)
        return;
    Key a = keys[low], b = keys[high];
    /* A network is not stable, so values break ties. */
    if (encode(b, order) < encode(a, order) || (PAIRS && a == b && values[high] < values[low])) {
        keys[low] = b;
        keys[high] = a;
        if (PAIRS) {
            u32 value = values[low];
            values[low] = values[high];
            values[high] = value;
        }
    }
}

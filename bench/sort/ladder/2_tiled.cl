/* Rung 2, `tiled`: the same network, with the steps of short stride done in shared memory.
 *
 * A tile is TILE consecutive items, and a step whose stride is under TILE compares items only within tiles.
 * So a block can load a tile once, take all such steps with a barrier between them in place of a launch, and
 * store it once. For 2^26 keys that leaves 136 passes over device memory, where `bitonic` makes 351. */
#include "bench/sort/keys.cl.h"

enum { TILE = 2048 }; /* 2_tiled.c agrees */

/* One comparison of a step. OpenCL needs a copy of it for each kind of memory. */
#define DEFINE_COMPARE(name, SPACE)                                                                          \
    DEVICE void name(SPACE Key *keys, SPACE u32 *values, u32 count, KeyOrder order, u32 run, u32 stride,     \
                     u32 pair) {                                                                             \
        u32 low = 2 * pair - (pair & (stride - 1));                                                          \
        u32 high = stride == run ? low ^ (2 * run - 1) : low + stride;                                       \
        if (high >= count)                                                                                   \
            return;                                                                                          \
        Key a = keys[low], b = keys[high];                                                                   \
        if (encode(b, order) < encode(a, order) || (PAIRS && a == b && values[high] < values[low])) {        \
            keys[low] = b;                                                                                   \
            keys[high] = a;                                                                                  \
            if (PAIRS) {                                                                                     \
                u32 value = values[low];                                                                     \
                values[low] = values[high];                                                                  \
                values[high] = value;                                                                        \
            }                                                                                                \
        }                                                                                                    \
    }
DEFINE_COMPARE(compare_global, GLOBAL)
DEFINE_COMPARE(compare_shared, LOCAL)

/* A step whose stride is TILE or more, as in rung 1. */
KERNEL void long_step(GLOBAL Key *keys, GLOBAL u32 *values, u32 count, KeyOrder order, u32 run, u32 stride) {
    compare_global(keys, values, count, order, run, stride, BLOCK_X * THREADS_X + THREAD_X);
}

/* The shorter steps of `merges` merges, the first of which joins runs of length `run`. */
KERNEL void short_steps(GLOBAL Key *keys, GLOBAL u32 *values, u32 count, KeyOrder order, u32 run,
                        u32 merges) {
    SHARED Key tile_keys[TILE];
    SHARED u32 tile_values[PAIRS ? TILE : 1];
    u32 first = BLOCK_X * TILE, size = min(count - first, (u32)TILE), pairs = min(size, (u32)TILE / 2);
    for (u32 i = THREAD_X; i < size; i += THREADS_X) {
        tile_keys[i] = keys[first + i];
        if (PAIRS)
            tile_values[i] = values[first + i];
    }
    BARRIER();
    for (u32 merge = 0; merge < merges; merge++, run *= 2) {
        for (u32 stride = min(run, (u32)TILE / 2); stride > 0; stride /= 2) {
            for (u32 pair = THREAD_X; pair < pairs; pair += THREADS_X)
                compare_shared(tile_keys, tile_values, size, order, run, stride, pair);
            BARRIER();
        }
    }
    for (u32 i = THREAD_X; i < size; i += THREADS_X) {
        keys[first + i] = tile_keys[i];
        if (PAIRS)
            values[first + i] = tile_values[i];
    }
}

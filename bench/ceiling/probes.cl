/* The portable ceiling probes. Their sizes are whole numbers of tiles. */

#include "bench/ceiling/count.cl.h"

#define LOADS 4  /* vectors per thread and tile; the host agrees on all four */
#define CHAINS 8 /* independent multiply-adds, which hide their latency */
#define STEPS 128
#define SIZE_BITS 40

#if TYPE == F32
typedef f32 Real;
#else
typedef f64 Real;
#endif

/* The low bits of `count` are the size of the input, and the rest are the number of passes over it. */
KERNEL void probe_read(FOLD_PARAMETERS) {
    u64 passes = count >> SIZE_BITS, vectors = (count - (passes << SIZE_BITS)) / 16;
    u64 at = (u64)BLOCK_X * tiles * LOADS * THREADS_X % vectors;
    u32 sum = 0;
    for (u32 left = tiles_here(tiles, passes * vectors / (LOADS * THREADS_X)); left > 0; left--) {
        const GLOBAL Input *next = input + at + THREAD_X;
        at = at + LOADS * THREADS_X < vectors ? at + LOADS * THREADS_X : 0;
        UNROLL
        for (u32 i = 0; i < LOADS; i++) {
            Input vector = next[i * THREADS_X];
            sum += vector.x + vector.y + vector.z + vector.w;
        }
    }
    FOLD_GRID(sum);
}

/* Each row of the grid is one pass. */
KERNEL void probe_copy(GLOBAL uint4 *RESTRICT to, const GLOBAL uint4 *RESTRICT from) {
    u64 index = (u64)BLOCK_X * THREADS_X + THREAD_X;
    to[index] = from[index];
}

KERNEL void probe_launch(GLOBAL u64 *launches) {
    *launches = 1;
}

/* Each chain counts its own steps, with a 1 that the compiler cannot see. */
KERNEL void probe_fma(FOLD_PARAMETERS) {
    Real one = count > 0, chain[CHAINS];
    UNROLL
    for (u32 c = 0; c < CHAINS; c++)
        chain[c] = c;
    for (u32 left = tiles_here(tiles, count / (CHAINS * STEPS * THREADS_X)); left > 0; left--) {
        UNROLL
        for (u32 step = 0; step < STEPS; step++) {
            UNROLL
            for (u32 c = 0; c < CHAINS; c++)
                chain[c] = chain[c] * one + 1;
        }
    }
    u64 done = 0;
    UNROLL
    for (u32 c = 0; c < CHAINS; c++)
        done += (u32)chain[c] - c;
    FOLD_GRID(done);
}

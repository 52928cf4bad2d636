/* Two ways to read the same words slowly. In both, neighbouring threads are `stride` words apart. */

#include "bench/ceiling/count.cl.h"

/* The host agrees on all of these. `count` also carries the stride, and the logarithm of a number of words.
 */
#define ITEMS_OF(count) ((count) & (((u64)1 << 40) - 1))
#define STRIDE_OF(count) ((u32)((count) >> 40) & 255)
#define WORDS_OF(count) (1U << ((count) >> 48))
#define LOADS 8 /* per thread and tile */
#define MOST_WORDS 4096

/* Sums the words of device memory, in `stride` sweeps. At a stride of 1 a warp's 32 loads coalesce into four
 * sectors of 32 bytes. From 8 on, each takes a sector of its own and uses an eighth of it. */
KERNEL void read_strided(FOLD_PARAMETERS) {
    const GLOBAL u32 *words = (const GLOBAL u32 *)input;
    u64 all = ITEMS_OF(count), stride = STRIDE_OF(count);
    u64 travelled = ((u64)BLOCK_X * tiles * LOADS * THREADS_X + THREAD_X) * stride;
    u64 at = travelled % all + travelled / all;
    u32 sum = 0;
    for (u32 left = tiles_here(tiles, all / (LOADS * THREADS_X)); left > 0; left--) {
        UNROLL
        for (u32 i = 0; i < LOADS; i++) {
            sum += words[at];
            at += THREADS_X * stride;
            at -= at >= all ? all - 1 : 0; /* the next sweep starts one word further on */
        }
    }
    FOLD_GRID(sum);
}

#define RUN 16 /* words that a thread reads from one computed address */

/* Each item is one thread's sum of an array in shared memory. Word i is in bank i % 32, and a bank serves one
 * word a cycle. So a warp's load takes one cycle at an odd stride, and 32 at a stride of 32. */
KERNEL void read_banks(FOLD_PARAMETERS) {
    SHARED u32 words[MOST_WORDS + RUN];
    u32 all = WORDS_OF(count), first = THREAD_X * STRIDE_OF(count);
    for (u32 i = THREAD_X; i < all + RUN; i += THREADS_X)
        words[i] = ((const GLOBAL u32 *)input)[i & (all - 1)];
    BARRIER();
    u32 sum = 0;
    for (u32 left = tiles_here(tiles, ITEMS_OF(count) / THREADS_X); left > 0; left--) {
        for (u32 done = 0; done < all; done += RUN) {
            /* Volatile, so that every word is one 4-byte load, in every pass. */
            volatile LOCAL u32 *next = words + ((first + done) & (all - 1));
            UNROLL
            for (u32 i = 0; i < RUN; i++)
                sum += next[i];
        }
    }
    FOLD_GRID(sum);
}

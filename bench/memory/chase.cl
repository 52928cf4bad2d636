/* The latency of a load: one thread follows a chain, so no load can start before the last has come back. */

#include "bench/memory/chain.cl.h"

KERNEL void chase(const GLOBAL u32 *chain, GLOBAL u64 *end, u32 word, u32 loads) {
    for (u32 done = 0; done + 16 <= loads; done += 16) {
        UNROLL
        for (u32 i = 0; i < 16; i++)
            word = chain[word];
    }
    for (u32 i = 0; i < loads % 16; i++)
        word = chain[word];
    *end = word;
}

/* Leaves the caches as a chase to the end of the chain would, with a whole block's loads in flight. */
KERNEL void chase_warm(const GLOBAL u32 *chain, GLOBAL u64 *end, u32 first, u32 lines, u32 key) {
    u32 seen = 0;
    for (u32 position = first + THREAD_X; position < lines; position += THREADS_X)
        seen |= chain[chain_line(position, lines, key) * LINE_WORDS];
    if (seen % LINE_WORDS)
        *end = seen; /* never, but the compiler cannot know */
}

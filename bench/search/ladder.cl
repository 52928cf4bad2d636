/* The search's lower rungs.
 *
 *     positions   a thread per position
 *     pairs       a thread per position and pattern byte */
#include "bench/search/common.cl.h"

#define MOST_THREADS 1024

/* Each block takes one range of the positions. */
DEVICE u64 block_edge(Search search, u32 block) {
    u64 edge = (search.positions / BLOCKS_X / 32 + 1) * 32 * block;
    return edge < search.positions ? edge : search.positions;
}

KERNEL void search_positions(FOLD_PARAMETERS) {
    Search search = search_of(input, second_input, count);
    Partial mine = partial_none();
    for (u64 at = block_edge(search, BLOCK_X) + THREAD_X, end = block_edge(search, BLOCK_X + 1); at < end;
         at += THREADS_X)
        mine = try_position(mine, search, at);
    FOLD_GRID(mine);
}

/* A group of threads shares each position, and meets in shared memory. */
KERNEL void search_pairs(FOLD_PARAMETERS) {
    SHARED u8 differs[MOST_THREADS];
    Search search = search_of(input, second_input, count);
    u32 group = search.length < THREADS_X ? search.length : THREADS_X, groups = THREADS_X / group;
    Partial mine = partial_none();
    for (u64 first = block_edge(search, BLOCK_X), end = block_edge(search, BLOCK_X + 1); first < end;
         first += groups) {
        u64 at = first + THREAD_X / group;
        bool is_real = THREAD_X / group < groups && at < end, is_match = is_real;
        for (u32 i = THREAD_X % group; is_real && i < search.length; i += group)
            is_match &= search.text[at + i] == search.pattern[i];
        differs[THREAD_X] = !is_match;
        BARRIER();
        is_match &= THREAD_X % group == 0;
        for (u32 i = 1; is_match && i < group; i++)
            is_match = !differs[THREAD_X + i];
        if (is_match)
            mine = add_match(mine, at);
        BARRIER();
    }
    FOLD_GRID(mine);
}

/* The search's kernels. All end in the same fold.
 *
 *     positions   a thread per position
 *     pairs       a thread per position and pattern byte
 *     tuned       16 bytes per load: `aligned` for a pattern of 7 bytes or more, else `shifted` */

#define MOST_THREADS 1024

typedef uint4 Input;
typedef struct {
    u64 count, first;
} Partial;
typedef Partial Result;

DEVICE Partial partial_none(void) {
    Partial none = {0, ~(u64)0};
    return none;
}

DEVICE Partial partial_join(Partial a, Partial b) {
    a.count += b.count;
    a.first = b.first < a.first ? b.first : a.first;
    return a;
}

DEVICE Result partial_result(Partial total, u64 count) {
    return total;
}

#include "bench/fold.cl.h"

typedef struct {
    const GLOBAL u8 *text, *pattern;
    u64 positions; /* at which a match could start */
    u32 length;
} Search;

/* The second input is the pattern's length, then its bytes. */
DEVICE Search search_of(const GLOBAL Input *input, const GLOBAL Input *second_input, u64 count) {
    u32 length = *(const GLOBAL u32 *)second_input;
    Search search = {(const GLOBAL u8 *)input, (const GLOBAL u8 *)second_input + 4,
                     count < length ? 0 : count - length + 1, length};
    return search;
}

DEVICE Partial add_match(Partial mine, u64 at) {
    Partial one = {1, at};
    return partial_join(mine, one);
}

/* An `at` that has wrapped below 0 is past the positions too. */
DEVICE Partial try_position(Partial mine, Search search, u64 at) {
    if (at >= search.positions)
        return mine;
    NO_UNROLL
    for (u32 i = 0; i < search.length; i++)
        if (search.text[at + i] != search.pattern[i])
            return mine;
    return add_match(mine, at);
}

#ifndef LOADS /* which only `tuned` defines */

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

#else

/* The four bytes that start `shift` bytes into `low`, on a little-endian device. */
DEVICE u32 word_at(u32 low, u32 high, u32 shift) {
    return (u32)(((u64)high << 32 | low) >> 8 * shift);
}

/* Bit 4 * w + shift tells that word w holds the pattern's bytes from `shift` on. */
DEVICE u32 sift_aligned(Input vector, const u32 *keys, bool only_whether) {
    u32 words[4] = {vector.x, vector.y, vector.z, vector.w}, hits = 0;
    bool any = false;
    UNROLL
    for (u32 i = 0; i < 16; i++) {
        any |= words[i / 4] == keys[i % 4];
        hits |= (u32)(words[i / 4] == keys[i % 4]) << i;
    }
    return only_whether ? any : hits;
}

DEVICE u32 lowest_bit(u32 bits) {
    return POPCOUNT((bits & -bits) - 1);
}

/* Wherever a pattern of 7 bytes starts, one of its first four bytes starts an aligned word that it fills. So
 * the text needs no shifting, and a thread no neighbour. */
KERNEL void search_aligned(FOLD_PARAMETERS) {
    Search search = search_of(input, second_input, count);
    const GLOBAL u32 *head = (const GLOBAL u32 *)search.pattern;
    u32 keys[4];
    UNROLL
    for (u32 shift = 0; shift < 4; shift++)
        keys[shift] = word_at(head[0], head[1], shift);
    u64 vectors = count / 16, index = (u64)BLOCK_X * tiles * LOADS * THREADS_X + THREAD_X;
    Partial mine = partial_none();

    NO_UNROLL
    for (u32 tile = 0; tile < tiles && index < vectors; tile++, index += LOADS * THREADS_X) {
        /* Past the end a thread reads its first vector again, so that no branch parts the loads. */
        Input vector[LOADS];
        UNROLL
        for (u32 i = 0; i < LOADS; i++)
            vector[i] = input[index + i * THREADS_X < vectors ? index + i * THREADS_X : index];
        bool any = false;
        UNROLL
        for (u32 i = 0; i < LOADS; i++)
            any |= sift_aligned(vector[i], keys, true);
        NO_UNROLL
        for (u64 at = index; any && at < vectors && at < index + LOADS * THREADS_X; at += THREADS_X)
            for (u32 hits = sift_aligned(input[at], keys, false); hits; hits &= hits - 1)
                mine = try_position(mine, search, 16 * at + lowest_bit(hits) / 4 * 4 - lowest_bit(hits) % 4);
    }

    if (BLOCK_X == 0)
        for (u64 at = (vectors ? 16 * vectors - 3 : 0) + THREAD_X; at < search.positions; at += THREADS_X)
            mine = try_position(mine, search, at);
    FOLD_GRID(mine);
}

/* Compares the first four bytes at each of 16 positions with the pattern's. That settles a pattern of up to
 * four bytes. */
KERNEL void search_shifted(FOLD_PARAMETERS) {
    Search search = search_of(input, second_input, count);
    u32 key = *(const GLOBAL u32 *)search.pattern,
        mask = search.length < 4 ? (1U << 8 * search.length) - 1 : ~0U;
    /* The last vector has no word after it. */
    u64 vectors = count < 32 ? 0 : count / 16 - 1,
        index = (u64)BLOCK_X * tiles * LOADS * THREADS_X + THREAD_X;
    Partial mine = partial_none();

    NO_UNROLL
    for (u32 tile = 0; tile < tiles && index < vectors; tile++, index += LOADS * THREADS_X) {
        Input vector[LOADS];
        u32 next[LOADS];
        UNROLL
        for (u32 i = 0; i < LOADS; i++) {
            u64 at = index + i * THREADS_X < vectors ? index + i * THREADS_X : index;
            vector[i] = input[at];
            next[i] = *(const GLOBAL u32 *)(input + at + 1);
        }
        UNROLL
        for (u32 i = 0; i < LOADS; i++) {
            u32 words[5] = {vector[i].x, vector[i].y, vector[i].z, vector[i].w, next[i]}, hits = 0;
            u64 at = index + i * THREADS_X;
            UNROLL
            for (u32 b = 0; b < 16; b++)
                hits |= (u32)((word_at(words[b / 4], words[b / 4 + 1], b % 4) & mask) == key) << b;
            hits = at < vectors ? hits : 0;
            if (hits && search.length <= 4) {
                Partial found = {(u64)POPCOUNT(hits), 16 * at + lowest_bit(hits)};
                mine = partial_join(mine, found);
            } else {
                for (; hits; hits &= hits - 1)
                    mine = try_position(mine, search, 16 * at + lowest_bit(hits));
            }
        }
    }

    if (BLOCK_X == 0)
        for (u64 at = 16 * vectors + THREAD_X; at < search.positions; at += THREADS_X)
            mine = try_position(mine, search, at);
    FOLD_GRID(mine);
}

#endif

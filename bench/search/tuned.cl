/* The tuned search, with 16 bytes for each load: `aligned` for a pattern of 7 bytes or more, else `shifted`.
 * Both sift the text for the pattern's window, the part of it that is likely the rarest, and then confirm
 * each hit. */
#include "bench/search/common.cl.h"

/* The four bytes that start `shift` bytes into `low`, on a little-endian device. */
DEVICE u32 word_at(u32 low, u32 high, u32 shift) {
    return (u32)(((u64)high << 32 | low) >> 8 * shift);
}

DEVICE u32 pattern_word(Search search, u32 offset) {
    const GLOBAL u32 *words = (const GLOBAL u32 *)search.pattern + offset / 4;
    return word_at(words[0], words[1], offset % 4);
}

DEVICE u32 lowest_bit(u32 bits) {
    return POPCOUNT((bits & -bits) - 1);
}

/* try_position a word at a time, which adds their number to `work`. Near the text's end a word could pass it.
 */
DEVICE Partial confirm(Partial mine, Search search, u64 at, u32 *work) {
    if (at >= search.positions || at + 8 > search.positions) {
        *work += 1;
        return try_position(mine, search, at);
    }
    const GLOBAL u32 *text = (const GLOBAL u32 *)search.text + at / 4,
                     *pattern = (const GLOBAL u32 *)search.pattern;
    u32 low = text[0], done = 0, differences = 0;
    NO_UNROLL
    for (; !differences && done < search.length; done += 4) {
        u32 high = text[done / 4 + 1], left = search.length - done;
        differences =
            (word_at(low, high, (u32)at % 4) ^ pattern[done / 4]) & (left < 4 ? (1U << 8 * left) - 1 : ~0U);
        low = high;
    }
    *work += done / 4 + 1;
    return differences ? mine : add_match(mine, at);
}

/* Knuth, Morris and Pratt's search of positions [begin, end), which reads no byte twice. */
DEVICE Partial search_linearly(Search search, u64 begin, u64 end) {
    const GLOBAL u16 *borders = (const GLOBAL u16 *)(search.pattern + (search.length + 3) / 4 * 4 + 8);
    Partial mine = partial_none();
    u32 known = 0;
    NO_UNROLL
    for (u64 next = begin; next - known < end; next++) {
        u8 byte = search.text[next];
        while (known && search.pattern[known] != byte)
            known = borders[known];
        known += search.pattern[known] == byte;
        if (known < search.length)
            continue;
        mine = add_match(mine, next + 1 - known);
        known = borders[known];
    }
    return mine;
}

/* Bit 4 * w + shift tells that word w holds the window's bytes from `shift` on. */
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

/* The first position whose hit lies in this vector or a later one. */
DEVICE u64 first_position(Search search, u64 vector, u32 window) {
    return 16 * vector < window + 3 ? 0 : min(16 * vector - (window + 3), search.positions);
}

/* Wherever a window of 7 bytes starts, one of its first four bytes starts an aligned word that it fills. So
 * the text needs no shifting, and a thread no neighbour.
 *
 * Confirming could cost the text's length times the pattern's. So a thread has a budget, and if any runs out,
 * the block starts again with a method that is slower as a rule, but linear. */
KERNEL void search_aligned(FOLD_PARAMETERS) {
    SHARED u32 is_overrun;
    Search search = search_of(input, second_input, count);
    u32 window = ((const GLOBAL Pattern *)second_input)->window, keys[4];
    UNROLL
    for (u32 shift = 0; shift < 4; shift++)
        keys[shift] = pattern_word(search, window + shift);
    u64 vectors = count / 16, block_first = (u64)BLOCK_X * tiles * LOADS * THREADS_X,
        index = block_first + THREAD_X;
    Partial mine = partial_none();
    u32 work = 0; /* the words compared, less what the tiles so far have paid for */

    NO_UNROLL
    for (u32 tile = 0; tile < tiles && index < vectors; tile++, index += LOADS * THREADS_X) {
        /* Past the end a thread reads its first vector again, so that no branch parts the loads. */
        Input vector[LOADS];
        UNROLL
        for (u32 i = 0; i < LOADS; i++)
            vector[i] = input[index + i * THREADS_X < vectors ? index + i * THREADS_X : index];
        u32 flagged = 0;
        UNROLL
        for (u32 i = 0; i < LOADS; i++)
            flagged |= sift_aligned(vector[i], keys, true) << i;
        NO_UNROLL
        for (; flagged; flagged &= flagged - 1) {
            u64 at = index + lowest_bit(flagged) * THREADS_X;
            u32 hits = at < vectors ? sift_aligned(input[at], keys, false) : 0;
            for (; hits && work <= search.length + 32 * LOADS; hits &= hits - 1)
                mine = confirm(mine, search,
                               16 * at + lowest_bit(hits) / 4 * 4 - lowest_bit(hits) % 4 - window, &work);
        }
        if (work > search.length + 32 * LOADS)
            break;
        work -= min(work, 16U * LOADS);
    }

    if (THREAD_X == 0)
        is_overrun = 0;
    BARRIER();
    if (work > search.length + 32 * LOADS)
        ATOMIC_ADD(&is_overrun, 1U);
    BARRIER();
    if (is_overrun) {
        u64 share = (u64)tiles * LOADS, first = block_first + THREAD_X * share;
        mine = search_linearly(search, first_position(search, min(first, vectors), window),
                               first_position(search, min(first + share, vectors), window));
    }

    if (BLOCK_X == 0)
        for (u64 at = first_position(search, vectors, window) + THREAD_X; at < search.positions;
             at += THREADS_X)
            mine = try_position(mine, search, at);
    FOLD_GRID(mine);
}

/* Compares the four bytes at each of 16 places with the window. That settles a pattern of up to four bytes.
 */
KERNEL void search_shifted(FOLD_PARAMETERS) {
    Search search = search_of(input, second_input, count);
    u32 window = ((const GLOBAL Pattern *)second_input)->window, key = pattern_word(search, window),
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
                    mine = try_position(mine, search, 16 * at + lowest_bit(hits) - window);
            }
        }
    }

    if (BLOCK_X == 0)
        for (u64 at = (vectors ? 16 * vectors - window : 0) + THREAD_X; at < search.positions;
             at += THREADS_X)
            mine = try_position(mine, search, at);
    FOLD_GRID(mine);
}

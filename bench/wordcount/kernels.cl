/* WordCount's kernels. Both end in the same fold, so they differ only in how they read and classify.
 *
 *     plain   a byte per load
 *     tuned   16 bytes per load, and four bytes per 32-bit operation */

#define PLAIN_LOADS 16 /* per thread and tile; gpu.c agrees */

typedef uint4 Input;
typedef struct {
    u64 lines, words;
} Partial;
typedef Partial Result;

DEVICE Partial partial_none(void) {
    Partial none = {0, 0};
    return none;
}

DEVICE Partial partial_join(Partial a, Partial b) {
    a.lines += b.lines;
    a.words += b.words;
    return a;
}

DEVICE Result partial_result(Partial total, u64 count) {
    return total;
}

#include "bench/fold.cl.h"

DEVICE bool is_space(u32 byte) {
    return byte == ' ' || byte - '\t' <= '\r' - '\t';
}

DEVICE Partial count_byte(const GLOBAL u8 *text, u64 index) {
    Partial counts = {text[index] == '\n',
                      !is_space(text[index]) && (index == 0 || is_space(text[index - 1]))};
    return counts;
}

#ifndef LOADS /* which only `tuned` defines */

KERNEL void count_plain(FOLD_PARAMETERS) {
    u64 index = (u64)BLOCK_X * tiles * PLAIN_LOADS * THREADS_X + THREAD_X;
    Partial mine = partial_none();
    for (u64 i = 0; i < (u64)tiles * PLAIN_LOADS && index < count; i++, index += THREADS_X)
        mine = partial_join(mine, count_byte((const GLOBAL u8 *)input, index));
    FOLD_GRID(mine);
}

#else

#define EACH_BYTE(value) ((value)*0x01010101U)

/* With the top bits masked off, adding 128 - n to each byte carries into its top bit exactly when the byte is
 * at least n, and never into the next byte. */
DEVICE u32 at_least(u32 low_bits, u32 n) {
    return low_bits + EACH_BYTE(128 - n);
}

/* Adds four bytes to tallies that count in each byte lane. `before` has its top bit set if the byte before
 * them is part of a word, and the result says the same for each of the four. */
DEVICE u32 tally_four(u32 bytes, u32 before, u32 *lines, u32 *words) {
    u32 low = bytes & EACH_BYTE(0x7f);
    u32 is_control = at_least(low, '\t') & ~at_least(low, '\r' + 1);
    u32 is_blank = at_least(low, ' ') & ~at_least(low, ' ' + 1);
    u32 in_word = (bytes | ~(is_control | is_blank)) & EACH_BYTE(0x80);
    *lines += (~(at_least(low ^ EACH_BYTE('\n'), 1) | bytes) & EACH_BYTE(0x80)) >> 7;
    *words += (in_word & ~(in_word << 8 | before >> 24)) >> 7;
    return in_word;
}

DEVICE u32 sum_of_lanes(u32 tallies) {
    return tallies * EACH_BYTE(1) >> 24;
}

KERNEL void count_tuned(FOLD_PARAMETERS) {
    const GLOBAL u8 *text = (const GLOBAL u8 *)input;
    u64 vectors = count / 16, index = (u64)BLOCK_X * tiles * LOADS * THREADS_X + THREAD_X;
    Partial mine = partial_none();

    NO_UNROLL
    for (u32 tile = 0; tile < tiles && index < vectors; tile++, index += LOADS * THREADS_X) {
        /* All loads come first. The byte before a vector is in a cache line that a neighbour loads anyway. */
        Input vector[LOADS];
        u32 previous[LOADS], lines = 0, words = 0;
        UNROLL
        for (u32 i = 0; i < LOADS; i++) {
            u64 at = index + i * THREADS_X;
            vector[i] = at < vectors
                            ? input[at]
                            : MAKE(uint4)(EACH_BYTE(' '), EACH_BYTE(' '), EACH_BYTE(' '), EACH_BYTE(' '));
            previous[i] = at < vectors && (i > 0 || at > 0) ? text[16 * at - 1] : ' ';
        }
        UNROLL
        for (u32 i = 0; i < LOADS; i++) {
            u32 before = is_space(previous[i]) ? 0 : 0x80000000U;
            before = tally_four(vector[i].x, before, &lines, &words);
            before = tally_four(vector[i].y, before, &lines, &words);
            before = tally_four(vector[i].z, before, &lines, &words);
            tally_four(vector[i].w, before, &lines, &words);
        }
        mine.lines += sum_of_lanes(lines);
        mine.words += sum_of_lanes(words);
    }

    if (BLOCK_X == 0)
        for (u64 i = 16 * vectors + THREAD_X; i < count; i += THREADS_X)
            mine = partial_join(mine, count_byte(text, i));
    FOLD_GRID(mine);
}

#endif

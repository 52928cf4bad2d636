/* Rung 3, `radix`: a least-significant-digit radix sort, four bits a pass.
 *
 * It compares nothing, so its work is linear: 8 passes for 32-bit keys, however many there are, where `tiled`
 * makes 136 for 2^26. A digit is four bits of a key. A pass moves the items into order by one digit, and
 * keeps those with equal digits in the order that they had.
 *
 * Each block owns a segment of the input, and a pass is three launches: count each segment's digits, scan the
 * counts (a running sum), and scatter the items to their places. The counts are in `table`, which has a row
 * for each digit and a column for each block. Read row by row, it is in the order of the output, so the sum
 * of the counts before a cell is the place where that block's items with that digit start. */
#include "bench/sort/keys.cl.h"

enum { DIGITS = 16, ITEMS = 8, PITCH = DIGITS + 2, MOST_THREADS = 1024 }; /* 3_radix.c agrees */

DEVICE u32 digit_of(Key key, KeyOrder order, u32 shift) {
    return (u32)(encode(key, order) >> shift) % DIGITS;
}

KERNEL void radix_count(const GLOBAL Key *keys, u32 count, KeyOrder order, u32 shift, u32 segment,
                        GLOBAL u32 *table) {
    SHARED u32 bins[DIGITS];
    u32 begin = BLOCK_X * segment, end = begin + min(segment, count - begin);
    for (u32 digit = THREAD_X; digit < DIGITS; digit += THREADS_X)
        bins[digit] = 0;
    BARRIER();
    for (u32 i = begin + THREAD_X; i < end; i += THREADS_X)
        ATOMIC_ADD(&bins[digit_of(keys[i], order, shift)], 1U);
    BARRIER();
    for (u32 digit = THREAD_X; digit < DIGITS; digit += THREADS_X)
        table[digit * BLOCKS_X + BLOCK_X] = bins[digit];
}

/* One block replaces each count by the sum of those before it: an exclusive scan. */
KERNEL void radix_scan(GLOBAL u32 *table, u32 cells) {
    SHARED u32 sums[MOST_THREADS];
    u32 share = (cells + THREADS_X - 1) / THREADS_X, begin = THREAD_X * share,
        end = min(begin + share, cells);
    u32 sum = 0, place = 0;
    for (u32 i = begin; i < end; i++)
        sum += table[i];
    sums[THREAD_X] = sum;
    BARRIER();
    for (u32 thread = 0; thread < THREAD_X && begin < end; thread++)
        place += sums[thread];
    for (u32 i = begin; i < end; i++) {
        u32 found = table[i];
        table[i] = place;
        place += found;
    }
}

/* The block takes its segment a tile at a time, ITEMS consecutive items to a thread, and repeats the same
 * three steps among its threads. Each has a row of `counters`; PITCH staggers the rows over the banks. */
KERNEL void radix_scatter(MOVE_PARAMETERS, u32 shift, u32 segment,
                          GLOBAL u32 *table SHARED_PARAMETER(u16, counters)) {
    SHARED_OPEN(u16, counters);
    SHARED u32 starts[DIGITS]; /* where this tile's items with each digit go */
    LOCAL u16 *mine = counters + THREAD_X * PITCH;
    u32 begin = BLOCK_X * segment, end = begin + min(segment, count - begin);
    for (u32 tile = begin; tile < end; tile += ITEMS * THREADS_X) {
        u32 first = tile + THREAD_X * ITEMS;
        Key held[ITEMS];
        for (u32 i = 0; i < ITEMS; i++)
            held[i] = first + i < end ? keys[first + i] : 0;
        for (u32 digit = 0; digit < DIGITS; digit++)
            mine[digit] = 0;
        for (u32 i = 0; i < ITEMS; i++)
            mine[digit_of(held[i], order, shift)] += first + i < end;
        BARRIER();

        for (u32 digit = THREAD_X; digit < DIGITS; digit += THREADS_X) {
            u32 sum = 0;
            for (u32 thread = 0; thread < THREADS_X; thread++) {
                u32 found = counters[thread * PITCH + digit];
                counters[thread * PITCH + digit] = (u16)sum;
                sum += found;
            }
            starts[digit] = table[digit * BLOCKS_X + BLOCK_X];
            table[digit * BLOCKS_X + BLOCK_X] += sum;
        }
        BARRIER();

        /* Neighbouring threads write far apart, which is what gpu/runs.cl mends. */
        for (u32 i = 0; i < ITEMS; i++) {
            u32 digit = digit_of(held[i], order, shift), place = starts[digit] + mine[digit]++;
            if (first + i < end)
                keys_out[place] = held[i];
            if (PAIRS && first + i < end)
                values_out[place] = values[first + i];
        }
    }
}

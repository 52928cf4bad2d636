/* `tuned` on OpenCL, and `runs` on CUDA: ladder/3_radix.cl with half the passes and coalesced writes.
 *
 * A pass takes eight bits, and is still three launches: count the digits in each block's segment, scan the
 * counts, scatter. The scatter first puts each tile in order in shared memory, four bits at a time, so that
 * neighbouring threads write runs of neighbouring places. This is the reduce-then-scan radix sort, which
 * needs no progress between blocks. `counts` has a row for each digit and a column for each block. */
#include "bench/sort/gpu/shapes.h"
#include "bench/sort/keys.cl.h"

enum {
    TILE = ITEMS * RUNS_THREADS,
    COUNT_LOADS = 8,
    NIBBLE_BITS = 4,
    NIBBLES = 1 << NIBBLE_BITS,
    COUNTER_ROWS = NIBBLES / 2 + 1, /* words of counters a thread: two in each, and one word to be odd */
};

DEVICE u32 digit_of(Key code, u32 shift, u32 digits) {
    return (u32)(code >> shift) & (digits - 1);
}

DEVICE u32 segment_end(u32 count, u32 segment) {
    return BLOCK_X + 1 == BLOCKS_X ? count : (BLOCK_X + 1) * segment;
}

/* The sum of `mine` over earlier threads. A barrier must come before `words` is used again. Each group is
 * scanned by one thread, and has its total in the word after it. */
DEVICE u32 scan_block(u32 mine, LOCAL u32 *words, u32 threads, u32 *total) {
    u32 size = min(threads, (u32)SCAN_GROUP), groups = threads / size, group = THREAD_X / SCAN_GROUP;
    words[THREAD_X + group] = mine;
    BARRIER();
    if (THREAD_X < groups) {
        u32 sum = 0;
        for (u32 i = 0; i < size; i++) {
            u32 word = words[THREAD_X * (size + 1) + i];
            words[THREAD_X * (size + 1) + i] = sum;
            sum += word;
        }
        words[THREAD_X * (size + 1) + size] = sum;
    }
    BARRIER();
    u32 before = words[THREAD_X + group], sum = 0;
    for (u32 i = 0; i < groups; i++) {
        u32 word = words[i * (size + 1) + size];
        before += i < group ? word : 0;
        sum += word;
    }
    *total = sum;
    return before;
}

KERNEL void runs_count(const GLOBAL Key *RESTRICT keys, u32 count, KeyOrder order, u32 shift, u32 segment,
                       GLOBAL u32 *RESTRICT counts) {
    SHARED u32 bins[BYTE_VALUES];
    for (u32 digit = THREAD_X; digit < BYTE_VALUES; digit += THREADS_X)
        bins[digit] = 0;
    BARRIER();
    u32 end = segment_end(count, segment), index = BLOCK_X * segment + THREAD_X;
    for (; index + (COUNT_LOADS - 1) * THREADS_X < end; index += COUNT_LOADS * THREADS_X) {
        Key loaded[COUNT_LOADS];
        UNROLL
        for (u32 i = 0; i < COUNT_LOADS; i++)
            loaded[i] = keys[index + i * THREADS_X];
        UNROLL
        for (u32 i = 0; i < COUNT_LOADS; i++)
            ATOMIC_ADD(&bins[digit_of(encode(loaded[i], order), shift, BYTE_VALUES)], 1U);
    }
    for (; index < end; index += THREADS_X)
        ATOMIC_ADD(&bins[digit_of(encode(keys[index], order), shift, BYTE_VALUES)], 1U);
    BARRIER();
    for (u32 digit = THREAD_X; digit < BYTE_VALUES; digit += THREADS_X)
        counts[digit * BLOCKS_X + BLOCK_X] = bins[digit];
}

/* Turns each row of counts into the sums before them, and notes its total. */
KERNEL void runs_scan(GLOBAL u32 *counts, GLOBAL u32 *totals, u32 columns) {
    SHARED u32 words[SCAN_WORDS];
    u32 share = (columns + THREADS_X - 1) / THREADS_X;
    u32 begin = THREAD_X * share, end = min(begin + share, columns);
    for (u32 row = BLOCK_X; row < BYTE_VALUES; row += BLOCKS_X) {
        GLOBAL u32 *cells = counts + row * columns;
        u32 sum = 0, total;
        for (u32 i = begin; i < end; i++)
            sum += cells[i];
        sum = scan_block(sum, words, THREADS_X, &total);
        for (u32 i = begin; i < end; i++) {
            u32 cell = cells[i];
            cells[i] = sum;
            sum += cell;
        }
        if (THREAD_X == 0)
            totals[row] = total;
        BARRIER();
    }
}

/* The same memory is seen as counters, pairs of them, and keys. Barriers are not enough to make that safe,
 * since a compiler for CPUs removes them. */
typedef u16 __attribute__((may_alias)) Counter;
typedef u32 __attribute__((may_alias)) CounterPair;

/* A thread's own 16-bit counter for a nibble. Nibbles n and n + 8 share a word. */
DEVICE LOCAL Counter *counter_of(LOCAL CounterPair *counters, u32 nibble) {
    return (LOCAL Counter *)(counters + nibble % 8 * RUNS_THREADS + THREAD_X) + nibble / 8;
}

/* Each thread holds ITEMS consecutive codes of a tile. Gives their places in the tile's stable order by the
 * nibble at `shift`. */
DEVICE void rank_tile(const Key *codes, u32 *ranks, u32 shift, LOCAL CounterPair *counters,
                      LOCAL u32 *words) {
    UNROLL
    for (u32 row = 0; row < COUNTER_ROWS; row++)
        counters[row * RUNS_THREADS + THREAD_X] = 0;
    UNROLL
    for (u32 i = 0; i < ITEMS; i++)
        ranks[i] = (*counter_of(counters, digit_of(codes[i], shift, NIBBLES)))++;
    BARRIER();

    u32 held[COUNTER_ROWS], sum = 0, total;
    UNROLL
    for (u32 i = 0; i < COUNTER_ROWS; i++)
        sum += held[i] = counters[THREAD_X * COUNTER_ROWS + i];
    sum = scan_block(sum, words, RUNS_THREADS, &total);
    sum += total << 16; /* the upper halves come after all the lower ones */
    UNROLL
    for (u32 i = 0; i < COUNTER_ROWS; i++) {
        counters[THREAD_X * COUNTER_ROWS + i] = sum;
        sum += held[i];
    }
    BARRIER();
    UNROLL
    for (u32 i = 0; i < ITEMS; i++)
        ranks[i] += *counter_of(counters, digit_of(codes[i], shift, NIBBLES));
}

/* Puts a tile in stable order by one nibble. While the items are in registers, their room holds counters. */
DEVICE void reorder_tile(LOCAL Key *tile, LOCAL u32 *tile_values, u32 shift, LOCAL u32 *words) {
    Key codes[ITEMS];
    u32 ranks[ITEMS], values[ITEMS];
    UNROLL
    for (u32 i = 0; i < ITEMS; i++)
        codes[i] = tile[THREAD_X * ITEMS + i];
    BARRIER();
    rank_tile(codes, ranks, shift, (LOCAL CounterPair *)tile, words);
    UNROLL
    for (u32 i = 0; i < ITEMS; i++)
        values[i] = PAIRS ? tile_values[THREAD_X * ITEMS + i] : 0;
    BARRIER();
    UNROLL
    for (u32 i = 0; i < ITEMS; i++) {
        tile[ranks[i]] = codes[i];
        if (PAIRS)
            tile_values[ranks[i]] = values[i];
    }
    BARRIER();
}

/* Thread d tracks where the next item with digit d goes. The last tile is padded with the largest key, which
 * a stable order leaves at its end. */
KERNEL BOUNDS(RUNS_THREADS, 3) void runs_scatter(MOVE_PARAMETERS, u32 shift, u32 segment,
                                                 const GLOBAL u32 *RESTRICT counts,
                                                 const GLOBAL u32 *RESTRICT totals) {
    SHARED Key tile[TILE];
    SHARED u32 tile_values[PAIRS ? TILE : 1], bins[BYTE_VALUES], words[SCAN_WORDS];
    u32 end = segment_end(count, segment), total;
    u32 next = scan_block(totals[THREAD_X], words, RUNS_THREADS, &total);
    next += counts[THREAD_X * BLOCKS_X + BLOCK_X];
    for (u32 first = BLOCK_X * segment; first < end; first += TILE) {
        Key codes[ITEMS];
        /* Reading the last item again, in place of a branch, lets all the loads be in flight at once. */
        UNROLL
        for (u32 i = 0; i < ITEMS; i++) {
            u32 slot = i * RUNS_THREADS + THREAD_X, index = min(first + slot, end - 1);
            codes[i] = keys[index];
            if (PAIRS)
                tile_values[slot] = values[index];
        }
        bins[THREAD_X] = 0;
        BARRIER();
        UNROLL
        for (u32 i = 0; i < ITEMS; i++) {
            u32 slot = i * RUNS_THREADS + THREAD_X;
            Key code = tile[slot] = slot < end - first ? encode(codes[i], order) : LARGEST_KEY;
            ATOMIC_ADD(&bins[digit_of(code, shift, BYTE_VALUES)], 1U);
        }
        BARRIER();
        u32 found = bins[THREAD_X];
        bins[THREAD_X] = next - scan_block(found, words, RUNS_THREADS, &total); /* from a slot to a place */
        next += found;
        NO_UNROLL
        for (u32 bit = 0; bit < BYTE_BITS; bit += NIBBLE_BITS)
            reorder_tile(tile, tile_values, shift + bit, words);
        UNROLL
        for (u32 i = 0; i < ITEMS; i++) {
            u32 slot = i * RUNS_THREADS + THREAD_X;
            Key code = tile[slot];
            u32 place = bins[digit_of(code, shift, BYTE_VALUES)] + slot;
            if (slot < end - first)
                keys_out[place] = decode(code, order);
            if (PAIRS && slot < end - first)
                values_out[place] = tile_values[slot];
        }
        BARRIER();
    }
}

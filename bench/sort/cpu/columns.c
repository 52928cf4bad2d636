/* The sort of columns.h. A table has a column for each stretch of the keys' range, and each key drops into
 * the next free row of its own. A row of neighbouring columns is a vector, so one network sorts them all at
 * once, without a shuffle. */
#include "bench/sort/cpu/columns.h"

#include "bench/sort/cpu/lanes.h"

#if SIMD_BYTES >= 32

#define LANES LANES_OF_F32 /* words, for EXCHANGE */

enum {
    SORTED_ROWS = 16,
    MOST_ROWS = LEAST_NETWORK_KEYS, /* the few columns that reach past SORTED_ROWS take a network each */
    COLUMN_KEYS = 9,                /* on average, so about one column in a hundred is tall */
    LEAST_KEYS = 128,
    SHARE_BITS = 19, /* of a key, that choose its column */
    BATCH = 256,
};

typedef struct Table {
    Items cells;
    uint32_t columns, pitch;
    uint32_t *next;  /* for each column, its free cell */
    uint64_t invert; /* what to flip in the keys, for them to compare as unsigned numbers */
} Table;

SIMD_INLINE uint32_t lanes_of(Format format) {
    return SIMD_BYTES / format.key_size;
}

SIMD_INLINE KeyWords *row_of(Format format, Table table, uint32_t row, uint32_t column) {
    return items_from(format, table.cells, row * table.pitch + column).keys;
}

SIMD_INLINE void clear(Format format, Table table) {
    for (uint32_t column = 0; column < table.columns; column++)
        table.next[column] = column;
    for (KeyWords *cells = table.cells.keys; cells < row_of(format, table, SORTED_ROWS, 0); cells++)
        *cells = lanes_repeat(format, ~table.invert);
}

SIMD_INLINE uint32_t column_of(Format format, Table table, uint64_t key, int bits) {
    uint32_t share = format.key_size == 4
                         ? ((uint32_t)key ^ (uint32_t)table.invert) << (32 - bits) >> (32 - SHARE_BITS)
                         : (uint32_t)((key ^ table.invert) << (64 - bits) >> (64 - SHARE_BITS));
    return share * table.columns >> SHARE_BITS;
}

/* False if a column overflows. The columns are worked out a batch ahead, in vectors. */
SIMD_INLINE bool drop_keys(Format format, Table table, Items from, uint32_t count, int bits) {
    for (uint64_t first = 0; first < count; first += BATCH) {
        Items batch = items_from(format, from, first);
        uint32_t columns[BATCH];
        uint64_t size = size_min(count - first, BATCH);
        for (uint64_t i = 0; i < BATCH; i += SIMD_LINE / format.key_size)
            simd_prefetch(simd_address_after(batch.keys, i * format.key_size));
        for (uint64_t i = 0; i < size; i++)
            columns[i] = column_of(format, table, items_key(format, batch, i), bits);
#pragma GCC unroll 8
        for (uint64_t i = 0; i < size; i++) {
            uint32_t *next = table.next + columns[i], cell = *next;
            if (__builtin_expect(cell >= MOST_ROWS * table.pitch, 0))
                return false;
            *next = cell + table.pitch;
            items_scatter(format, table.cells, cell, items_get(format, batch, i));
        }
    }
    return true;
}

/* Batcher's odd-even merges. */
SIMD_INLINE void sort_down(Format format, KeyWords rows[SORTED_ROWS]) {
#pragma GCC unroll 4
    for (int merge = 0; merge < size_log2(SORTED_ROWS); merge++) {
#pragma GCC unroll 4
        for (int level = merge; level >= 0; level--) {
#pragma GCC unroll 16
            for (int low = 0; low < SORTED_ROWS; low++) {
                int high = low + (1 << level);
                if ((low >> level & 1) != (level < merge) || (low ^ high) >> merge > 1)
                    continue;
                KeyWords least = words_pick(format, rows[low], rows[high], 0);
                rows[high] = words_pick(format, rows[low], rows[high], UINT32_MAX);
                rows[low] = least;
            }
        }
    }
}

/* Transposes each square of keys. */
SIMD_INLINE void turn(Format format, KeyWords rows[SORTED_ROWS]) {
#define ROUND(words)                                                                                         \
    _Pragma("GCC unroll 16") for (int i = 0, step = 4 * (words) / format.key_size; i < SORTED_ROWS;          \
                                  i++) if (step && (words) < LANES && !(i & step))                           \
        EXCHANGE(rows[i], rows[i + step], words)
    ROUND(1);
    ROUND(2);
    ROUND(4);
    ROUND(8);
#undef ROUND
}

/* Writes a vector of columns, once turned, and gives the number of their keys. If `to` `has_room`, whole
 * vectors are stored, which is faster, and each column overwrites the spare lanes of the one before. */
SIMD_INLINE uint32_t write_columns(Format format, const KeyWords rows[SORTED_ROWS], const uint32_t *heights,
                                   Items to, bool has_room) {
    uint32_t lanes = lanes_of(format), key_words = format.key_size / 4, place = 0;
#pragma GCC unroll 16
    for (uint32_t lane = 0; lane < lanes; place += heights[lane++]) {
#pragma GCC unroll 4
        for (uint32_t part = 0; part * lanes < SORTED_ROWS; part++)
            words_store(items_from(format, to, place + part * lanes).keys,
                        has_room ? UINT32_MAX : words_present(1, (int)part, heights[lane] * key_words),
                        rows[part * lanes + lane]);
    }
    return place;
}

/* Adds the keys past SORTED_ROWS to those columns that have any, and sorts them again. */
static __attribute__((noinline)) void mend_tall(Format format, KeyOrder order, const Table *table,
                                                uint32_t first, const uint32_t *heights, Items to) {
    for (uint32_t lane = 0; lane < lanes_of(format); to = items_from(format, to, heights[lane++])) {
        if (heights[lane] <= SORTED_ROWS)
            continue;
        for (uint32_t row = SORTED_ROWS; row < heights[lane]; row++)
            items_put(format, to, row, items_get(format, table->cells, row * table->pitch + first + lane));
        FOR_FORMAT(format, network_sort, order, to, heights[lane], to);
    }
}

/* Sorts a vector of columns into `to`, which has `room` for that many keys, and gives their number. */
SIMD_INLINE uint32_t finish_columns(Format format, KeyOrder order, Table table, uint32_t first,
                                    const uint32_t *heights, Items to, uint32_t room) {
    KeyWords rows[SORTED_ROWS], flip = words_bias(format) ^ lanes_repeat(format, table.invert);
#pragma GCC unroll 16
    for (int row = 0; row < SORTED_ROWS; row++)
        rows[row] = *row_of(format, table, row, first) ^ flip;
    sort_down(format, rows);
    turn(format, rows);
#pragma GCC unroll 16
    for (int row = 0; row < SORTED_ROWS; row++)
        rows[row] ^= flip;
    uint32_t count = room >= lanes_of(format) * MOST_ROWS ? write_columns(format, rows, heights, to, true)
                                                          : write_columns(format, rows, heights, to, false);
    uint32_t spare_rows = 0;
    for (uint32_t lane = 0; lane < lanes_of(format); lane++)
        spare_rows |= SORTED_ROWS - heights[lane];
    if ((int32_t)spare_rows < 0)
        mend_tall(format, order, &table, first, heights, to);
    return count;
}

SIMD_INLINE bool sort_columns(Format format, KeyOrder order, Items from, uint32_t count, Items to, int bits,
                              Workspace *work) {
    uint32_t lanes = lanes_of(format), line = SIMD_LINE / format.key_size;
    Table table = {{work->keys}, (uint32_t)size_round_up(count / COLUMN_KEYS, lanes), .next = work->values};
    table.pitch =
        (uint32_t)(size_divide_up(table.columns, line) | 1) * line; /* spreads a column over the cache */
    if (!network_serves(format) || count < LEAST_KEYS || (order.if_negative && bits == 8 * format.key_size) ||
        (uint64_t)MOST_ROWS * table.pitch * format.key_size > sizeof work->keys)
        return false;
    table.invert = sort_flips(format, items_key(format, from, 0), order);
    clear(format, table);
    if (!drop_keys(format, table, from, count, bits))
        return false;
    /* A product divides by the pitch, exactly for so few rows. */
    uint32_t *heights = table.next, inverse = (1U << 20) / table.pitch + 1;
    for (uint32_t column = 0; column < table.columns; column++)
        heights[column] = (table.next[column] - column) * inverse >> 20;
    for (uint32_t first = 0, place = 0; first < table.columns; first += lanes)
        place += finish_columns(format, order, table, first, heights + first, items_from(format, to, place),
                                count - place);
    return true;
}

bool SIMD(sort_columns)(Format format, KeyOrder order, Items from, uint32_t count, Items to, int bits,
                        Workspace *work) {
    return FOR_FORMAT(format, sort_columns, order, from, count, to, bits, work);
}

#else

bool SIMD(sort_columns)(Format format, KeyOrder order, Items from, uint32_t count, Items to, int bits,
                        Workspace *work) {
    (void)format, (void)order, (void)from, (void)count, (void)to, (void)bits, (void)work;
    return false;
}

#endif

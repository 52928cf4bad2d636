/* The single-threaded steps of the CPU's tuned sort, built for each instruction set. They count and scatter
 * by the keys' plain bits; the type decides only the order in which the bins are laid out. */
#pragma once

#include "base/random.h"
#include "bench/sort/items.h"

enum {
    MOST_DIGIT_BITS = 11,
    MOST_BINS = 1 << MOST_DIGIT_BITS,
    BUFFER_ITEMS = 32,       /* in a scatter's buffer for one bin; twice that of narrow keys alone */
    CACHED_ITEMS = 40 << 10, /* the largest bucket that is finished in cache */
};

/* A key in this cell has the bin `base + (code >> shift)`. */
typedef struct Cell {
    uint32_t base, shift;
} Cell;

/* What gives a key's bin: `bits` of its bits, from `shift` up; or, if there are `cells`, a look-up
 * (splitters.h). */
typedef struct Digit {
    int shift, bits;
    const Cell *cells;
    KeyOrder order;
    uint64_t prefix; /* the high bits that all the codes share */
    bool by_length;
} Digit;

SIMD_INLINE uint64_t digit_code(Format format, Digit digit, uint64_t key) {
    return sort_encode(format, key, digit.order) ^ digit.prefix;
}

SIMD_INLINE uint64_t digit_cell(Digit digit, uint64_t code) {
    return digit.by_length ? (uint64_t)size_log2(code | 1) : code >> digit.shift;
}

SIMD_INLINE uint32_t digit_look_up(Format format, Digit digit, uint64_t key) {
    uint64_t code = digit_code(format, digit, key);
    Cell cell = digit.cells[digit_cell(digit, code)];
    return cell.base + (uint32_t)(code >> cell.shift);
}

/* Key `index` of so many `samples`: one from each stretch of the items, at no regular place in it. */
SIMD_INLINE uint64_t items_sample(Format format, Items items, uint32_t count, uint32_t samples,
                                  uint64_t index) {
    uint64_t stretch = count / samples;
    return items_key(format, items, index * stretch + ((random_mix(index) >> 32) * stretch >> 32));
}

/* One thread's own. */
typedef struct Workspace {
    _Alignas(
        SIMD_LINE) uint64_t keys[MOST_BINS * BUFFER_ITEMS]; /* a scatter's buffers, or a copy of a bucket */
    uint32_t values[MOST_BINS * BUFFER_ITEMS];
    uint32_t bins[MOST_BINS], bounds[MOST_BINS + 2];
} Workspace;

/* How many low bits it takes to cover all that are set. */
static inline int bit_length(uint64_t bits) {
    return bits ? size_log2(bits) + 1 : 0;
}

/* The bin that comes at `rank`, for keys that agree with `sample` above the digit. */
static inline uint32_t bin_of_rank(Format format, uint32_t rank, Digit digit, uint64_t sample,
                                   KeyOrder order) {
    uint64_t mask = ((UINT64_C(1) << digit.bits) - 1) << digit.shift;
    uint64_t code = (sort_encode(format, sample, order) & ~mask) | (uint64_t)rank << digit.shift;
    return (uint32_t)((sort_decode(format, code, order) & mask) >> digit.shift);
}

typedef struct BucketSteps {
    /* The low bits that cover all differences from `sample`. There are known to be at most `most`. */
    int (*varying_bits)(Format format, Items items, uint64_t count, uint64_t sample, int most);
    /* Counts into work->bins. */
    void (*count)(Format format, Items items, uint64_t count, Digit digit, Workspace *work);
    /* Moves items to the places in work->bins; past the cache, if the bins are many. `to` starts a cache
     * line. */
    void (*scatter)(Format format, Items from, uint64_t count, Items to, Digit digit, Workspace *work);
    /* Sorts up to CACHED_ITEMS that differ only in their low `bits`. `from` may be `to`. */
    void (*finish)(Format format, KeyOrder order, Items from, uint32_t count, Items to, int bits,
                   Workspace *work);
} BucketSteps;

SIMD_DECLARE(const BucketSteps, sort_bucket_steps);

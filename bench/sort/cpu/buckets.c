/* The steps of buckets.h. */
#include "bench/sort/cpu/buckets.h"

#include "bench/sort/cpu/columns.h"
#include "bench/sort/cpu/network.h"
#include "bench/sort/cpu/quick.h"

#if SIMD_INTRINSICS
#include <immintrin.h>
#endif

enum {
    INSERTION_ITEMS = 24,
    LEAST_QUICKSORTED = 5,
    SURVEY_ITEMS = 64,
    BIN_KEYS = 6,
    STEP = 16,
    COUNT_COPIES = 4
};
enum { MOST_DIRECT_BITS = 8, CACHE_SETS = 64, CACHE_WAYS = 12 };

SIMD_INLINE uint32_t digit_of(Format format, uint64_t key, Digit digit) {
    if (!digit.cells)
        return (uint32_t)(key >> digit.shift) & ((1U << digit.bits) - 1);
    return digit_look_up(format, digit, key);
}

SIMD_INLINE int survey(Format format, Items items, uint64_t count, uint64_t sample, int most) {
    uint64_t differences = count ? items_key(format, items, count - 1) ^ sample : 0;
    for (uint64_t first = 0; first < count && bit_length(differences) < most; first += SURVEY_ITEMS)
        for (uint64_t i = first; i < size_min(first + SURVEY_ITEMS, count); i++)
            differences |= items_key(format, items, i) ^ sample;
    return bit_length(differences);
}

static int varying_bits(Format format, Items items, uint64_t count, uint64_t sample, int most) {
    return FOR_FORMAT(format, survey, items, count, sample, most);
}

/* Each count of a bin waits for the one before, so neighbouring keys can count in different `copies` of the
 * bins, which are added up at the end. */
SIMD_INLINE void count_digits(Format format, Items items, uint64_t count, Digit digit, int copies,
                              uint32_t *bins) {
    size_t stride = MOST_BINS / copies;
    for (int copy = 0; copy < copies; copy++)
        memset(bins + copy * stride, 0, sizeof *bins << digit.bits);
    uint64_t first = 0;
    for (; first + STEP <= count; first += STEP) {
        simd_prefetch(items_from(format, items, first).keys);
#pragma GCC unroll 16
        for (int i = 0; i < STEP; i++)
            bins[i % copies * stride + digit_of(format, items_key(format, items, first + i), digit)]++;
    }
    for (; first < count; first++)
        bins[digit_of(format, items_key(format, items, first), digit)]++;
    for (int copy = 1; copy < copies; copy++)
        for (uint32_t bin = 0; bin < 1U << digit.bits; bin++)
            bins[bin] += bins[copy * stride + bin];
}

static void count_any(Format format, Items items, uint64_t count, Digit digit, Workspace *work) {
    Digit plain = {digit.shift, digit.bits};
    if (digit.cells)
        FOR_FORMAT(format, count_digits, items, count, digit, 1, work->bins);
    else if (COUNT_COPIES << digit.bits <= MOST_BINS)
        FOR_FORMAT(format, count_digits, items, count, plain, COUNT_COPIES, work->bins);
    else
        FOR_FORMAT(format, count_digits, items, count, plain, 1, work->bins);
}

/* A longer buffer is flushed less often, and each flush is a mispredicted branch; but all must stay in cache.
 */
SIMD_INLINE uint32_t buffer_items(Format format) {
    return format.key_size == 4 && !format.has_values ? 2 * BUFFER_ITEMS : BUFFER_ITEMS;
}

/* Whole lines need not be read before they are written. */
SIMD_INLINE void stream_lines(void *to, const void *from, size_t bytes) {
#if SIMD_BYTES == 64
    for (size_t i = 0; i < bytes / sizeof(__m512i); i++)
        _mm512_stream_si512((__m512i *)to + i, _mm512_load_si512((const __m512i *)from + i));
#elif SIMD_INTRINSICS
    for (size_t i = 0; i < bytes / sizeof(__m128i); i++)
        _mm_stream_si128((__m128i *)to + i, _mm_load_si128((const __m128i *)from + i));
#else
    memcpy(to, from, bytes);
#endif
}

/* Writes a bin's buffered items up to place `end`. The bin's places, which start at `begin`, may share their
 * first and last lines with other bins and threads. */
SIMD_INLINE void flush(Format format, Items buffer, Items to, uint32_t begin, uint32_t end) {
    uint32_t first = (end - 1) / buffer_items(format) * buffer_items(format);
    if (first >= begin && end % buffer_items(format) == 0) {
        stream_lines(items_from(format, to, first).keys, buffer.keys, buffer_items(format) * format.key_size);
        if (format.has_values)
            stream_lines(to.values + first, buffer.values, buffer_items(format) * sizeof(uint32_t));
        return;
    }
    for (uint32_t place = first > begin ? first : begin; place < end; place++)
        items_put(format, to, place, items_get(format, buffer, place % buffer_items(format)));
}

SIMD_INLINE void scatter_buffered(Format format, Items from, uint64_t count, Items to, Digit digit,
                                  Workspace *work) {
    uint32_t *places = work->bins, *begins = work->bounds;
    Items buffers = {work->keys, work->values};
    memcpy(begins, places, sizeof(uint32_t) << digit.bits);
#pragma GCC unroll 4
    for (uint64_t i = 0; i < count; i++) {
        Item item = items_get(format, from, i);
        uint32_t bin = digit_of(format, item.key, digit), place = places[bin]++;
        items_scatter(format, buffers, bin * buffer_items(format) + place % buffer_items(format), item);
        if (__builtin_expect((place + 1) % buffer_items(format) == 0, 0))
            flush(format, items_from(format, buffers, bin * buffer_items(format)), to, begins[bin],
                  place + 1);
    }
    for (uint32_t bin = 0; bin < 1U << digit.bits; bin++)
        if (places[bin] % buffer_items(format))
            flush(format, items_from(format, buffers, bin * buffer_items(format)), to, begins[bin],
                  places[bin]);
#if SIMD_INTRINSICS
    _mm_sfence();
#endif
}

SIMD_INLINE void prefetch_next_line(const void *address) {
    __builtin_prefetch(simd_address_after(address, SIMD_LINE), 1);
}

/* Few bins need no buffers: the cache holds each one's current line, and its next. */
SIMD_INLINE void scatter_direct(Format format, Items from, uint64_t count, Items to, Digit digit,
                                uint32_t *places) {
#pragma GCC unroll 4
    for (uint64_t i = 0; i < count; i++) {
        Item item = items_get(format, from, i);
        uint32_t place = places[digit_of(format, item.key, digit)]++;
        prefetch_next_line(items_from(format, to, place).keys);
        if (format.has_values)
            prefetch_next_line(to.values + place);
        items_put(format, to, place, item);
    }
}

/* Bins of exactly equal sizes, as those of a permutation, start in the same few sets of the first-level
 * cache, and would evict each other. */
static bool starts_collide(size_t item_size, const uint32_t *places, uint32_t bins) {
    uint32_t crowds[CACHE_SETS] = {0};
    for (uint64_t bin = 0, previous = UINT64_MAX; bin < bins; bin++) {
        uint64_t line = places[bin] * item_size / SIMD_LINE;
        if (line != previous && ++crowds[line % CACHE_SETS] > CACHE_WAYS)
            return true;
        previous = line;
    }
    return false;
}

static void scatter_any(Format format, Items from, uint64_t count, Items to, Digit digit, Workspace *work) {
    bool is_direct =
        digit.bits <= MOST_DIRECT_BITS && !starts_collide(format.key_size, work->bins, 1U << digit.bits);
    /* Each call is compiled for what it knows of the digit. */
    Digit plain = {digit.shift, digit.bits};
    if (is_direct && digit.cells)
        FOR_FORMAT(format, scatter_direct, from, count, to, digit, work->bins);
    else if (is_direct)
        FOR_FORMAT(format, scatter_direct, from, count, to, plain, work->bins);
    else if (digit.cells)
        FOR_FORMAT(format, scatter_buffered, from, count, to, digit, work);
    else
        FOR_FORMAT(format, scatter_buffered, from, count, to, plain, work);
}

SIMD_INLINE void insertion_sort(Format format, KeyOrder order, Items from, uint32_t count, Items to) {
    for (uint32_t i = 0; i < count; i++) {
        Item item = items_get(format, from, i);
        uint64_t code = sort_encode(format, item.key, order);
        uint32_t place = i;
        for (; place > 0 && code < sort_encode(format, items_key(format, to, place - 1), order); place--)
            items_put(format, to, place, items_get(format, to, place - 1));
        items_put(format, to, place, item);
    }
}

/* Turns counts into first places. With a `group_keys`, also lists in `ends` the ends of groups: neighbouring
 * bins of one sign that hold no more than that, or one bin alone. */
SIMD_INLINE void lay_out(Format format, uint32_t *bins, Digit digit, uint64_t sample, KeyOrder order,
                         uint32_t group_keys, uint32_t *ends) {
    /* Each half of the bins is in rising or in falling order. */
    uint32_t half = 1U << (digit.bits - 1), place = 0;
    for (uint32_t rank = 0; rank <= half; rank += half) {
        uint32_t first = bin_of_rank(format, rank, digit, sample, order), limit = place + group_keys;
        for (uint32_t i = 0; i < half; i++) {
            uint32_t next = place + bins[first ^ i];
            bins[first ^ i] = place;
            if (group_keys) {
                *ends = place;
                ends += next > limit;
                limit = next > limit ? place + group_keys : limit;
            }
            place = next;
        }
        if (group_keys)
            *ends++ = place;
    }
}

/* Leaves the groups' ends in work->bounds. */
SIMD_INLINE void sort_digit(Format format, KeyOrder order, Items from, uint32_t count, Items to, Digit digit,
                            uint32_t group_keys, Workspace *work) {
    count_digits(format, from, count, digit, 1, work->bins);
    lay_out(format, work->bins, digit, items_key(format, from, 0), order, group_keys, work->bounds);
#pragma GCC unroll 4
    for (uint32_t i = 0; i < count; i++) {
        Item item = items_get(format, from, i);
        items_scatter(format, to, work->bins[digit_of(format, item.key, digit)]++, item);
    }
}

/* Sorts by the top two digits of the low `bits`, and gives the number of bits below them. */
SIMD_INLINE int sort_top_digits(Format format, KeyOrder order, Items from, uint32_t count, Items to, int bits,
                                Workspace *work) {
    int width = (int)size_min(size_log2(count), MOST_DIGIT_BITS);
    Digit high = {.bits = (int)size_min(width, (bits + 1) / 2)}, low = {0};
    high.shift = bits - high.bits;
    /* Floats of both signs have no one order for a lower digit. */
    low.bits = order.if_negative && bits == 8 * format.key_size ? 0 : (int)size_min(width, high.shift);
    low.shift = high.shift - low.bits;
    Items copy = {work->keys, work->values};
    if (low.bits)
        sort_digit(format, order, from, count, copy, low, 0, work);
    else
        items_copy(format, copy, from, count);
    sort_digit(format, order, copy, count, to, high, 0, work);
    return low.shift;
}

/* Keys that differ only in their lowest digit can be written out from its counts. */
SIMD_INLINE void finish_by_counts(Format format, KeyOrder order, Items from, uint32_t count, Items to,
                                  int bits, Workspace *work) {
    Digit digit = {0, bits};
    uint64_t sample = items_key(format, from, 0), flip = bin_of_rank(format, 0, digit, sample, order);
    count_digits(format, from, count, digit, 1, work->bins);
    for (uint64_t rank = 0, place = 0; place < count; rank++)
        for (uint64_t end = place + work->bins[rank ^ flip]; place < end; place++)
            items_put(format, to, place, (Item){sample >> bits << bits | (rank ^ flip)});
}

static void finish_any(Format format, KeyOrder order, Items from, uint32_t count, Items to, int bits,
                       Workspace *work);

// NOLINTBEGIN(misc-no-recursion): each level takes bits off the keys

/* Sorts a run in place by the quicksort, if there is one. Pairs go through it as tags: the low `bits` of the
 * key, and then the place in the run, which keeps them stable. */
SIMD_INLINE bool quicksort_run(Format format, KeyOrder order, Items run, uint32_t count, int bits,
                               Workspace *work) {
    if (SIMD_BYTES < 32 || count < LEAST_QUICKSORTED)
        return false;
    Items copy = {work->keys, work->values};
    if (!format.has_values)
        return SIMD(sort_quick)(format, order, run, copy, count, run);
    int place_bits = bit_length(count - 1);
    if (2 * count > COUNT_OF(work->keys) || bits + place_bits > 64)
        return false;
    uint64_t *tags = work->keys + count;
    for (uint32_t i = 0; i < count; i++)
        tags[i] = sort_encode(format, items_key(format, run, i), order) << (64 - bits) | i;
    SIMD(sort_quick)((Format){sizeof *tags}, (KeyOrder){0}, (Items){tags}, copy, count, (Items){tags});
    items_copy(format, copy, run, count);
    for (uint32_t i = 0; i < count; i++)
        items_put(format, run, i, items_get(format, copy, tags[i] & ((1U << place_bits) - 1)));
    return true;
}

/* Sorts in place a run whose keys differ only in the low `bits`. */
SIMD_INLINE void finish_run(Format format, KeyOrder order, Items run, uint32_t count, int bits,
                            Workspace *work) {
    if (!quicksort_run(format, order, run, count, bits, work))
        finish_any(format, order, run, count, run, bits, work);
}

/* Two digits tell most keys apart, and leave runs that agree in both. */
SIMD_INLINE void finish_by_digits(Format format, KeyOrder order, Items from, uint32_t count, Items to,
                                  int bits, Workspace *work) {
    int rest = sort_top_digits(format, order, from, count, to, bits, work);
    for (uint32_t end = 1; rest && end < count; end++) {
        uint32_t first = end - 1;
        while (end < count && (items_key(format, to, first) ^ items_key(format, to, end)) >> rest == 0)
            end++;
        if (end - first > 1)
            finish_run(format, order, items_from(format, to, first), end - first, rest, work);
    }
}

/* One digit cuts the keys into bins that mostly fit a network. Fuller bins wait until `work` is free. */
SIMD_INLINE void finish_by_networks(Format format, KeyOrder order, Items from, uint32_t count, Items to,
                                    int bits, Workspace *work) {
    Digit digit = {.bits = (int)size_min(size_min(bit_length(count / BIN_KEYS), MOST_DIGIT_BITS), bits)};
    digit.shift = bits - digit.bits;
    Items copy = {work->keys};
    const uint32_t *ends = work->bounds;
    sort_digit(format, order, from, count, copy, digit, network_keys(format) / 2, work);

    struct {
        uint16_t first, count;
    } full[CACHED_ITEMS / LEAST_NETWORK_KEYS], *last = full;
    for (uint32_t rank = 0, first = 0; first < count; first = ends[rank++]) {
        Items bin = items_from(format, copy, first), place = items_from(format, to, first);
        uint32_t size = ends[rank] - first;
        if (size > network_keys(format)) {
            items_copy(format, place, bin, size);
            last->first = (uint16_t)first;
            last++->count = (uint16_t)size;
        } else if (size) {
            network_sort(format, order, bin, size, place);
        }
    }
    while (digit.shift && last != full) {
        Items run = items_from(format, to, (--last)->first);
        finish_run(format, order, run, last->count, digit.shift, work);
    }
}

SIMD_INLINE void finish(Format format, KeyOrder order, Items from, uint32_t count, Items to, int bits,
                        Workspace *work) {
    if (count <= INSERTION_ITEMS) {
        insertion_sort(format, order, from, count, to);
        return;
    }
    bits = survey(format, from, count, items_key(format, from, 0), bits);
    if (bits && !format.has_values && bits <= MOST_DIGIT_BITS && bits <= bit_length(count))
        finish_by_counts(format, order, from, count, to, bits, work);
    else if (bits && network_serves(format)) {
        if (!SIMD(sort_columns)(format, order, from, count, to, bits, work))
            finish_by_networks(format, order, from, count, to, bits, work);
    } else if (bits)
        finish_by_digits(format, order, from, count, to, bits, work);
    else if (from.keys != to.keys)
        items_copy(format, to, from, count);
}

static void finish_any(Format format, KeyOrder order, Items from, uint32_t count, Items to, int bits,
                       Workspace *work) {
    FOR_FORMAT(format, finish, order, from, count, to, bits, work);
}
// NOLINTEND(misc-no-recursion)

const BucketSteps SIMD(sort_bucket_steps) = {varying_bits, count_any, scatter_any, finish_any};

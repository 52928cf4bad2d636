/* The quicksort of quick.h. Each partition moves keys to the other array, and only counts those that equal
 * the pivot, so repeated keys drop out early. */
#include "bench/sort/cpu/quick.h"

#include "base/random.h"
#include "bench/sort/cpu/lanes.h"

#if SIMD_BYTES >= 32

typedef struct Side {
    Items from, other, to;
    uint32_t count;
} Side;

/* The keys before the pivot are at [0, `front`), and those after it from `back` on. */
typedef struct Gap {
    uint32_t front, back;
} Gap;

/* The median of a key from each of a few stretches. A short side does not repay more than three. */
SIMD_INLINE uint64_t choose_pivot(Format format, KeyOrder order, Side side) {
    enum { SAMPLES = 15, SHORT = 1024 };
    uint64_t keys[SAMPLES], stretch = side.count / SAMPLES;
    uint64_t first = (random_mix(side.count) >> 32) * stretch >> 32;
    if (side.count < SHORT) {
        for (int i = 0; i < 3; i++)
            keys[i] = items_key(format, side.from, first + (2 + 5 * i) * stretch);
        return size_max(size_min(keys[0], keys[1]), size_min(size_max(keys[0], keys[1]), keys[2]));
    }
    Items samples = {keys};
    for (int i = 0; i < SAMPLES; i++)
        items_put((Format){format.key_size}, samples, i,
                  (Item){items_key(format, side.from, first + i * stretch)});
    network_sort(format, order, samples, SAMPLES, samples);
    return items_key(format, samples, SAMPLES / 2);
}

/* Moves `count` keys, at most a vector; they compare with `pivot` once `flip` is applied. While the gap
 * `has_room` for two vectors, whole ones are stored, which is faster; their spare lanes fall into it. */
SIMD_INLINE void partition_vector(Format format, Side side, uint32_t first, uint32_t count, bool has_room,
                                  KeyWords pivot, KeyWords flip, Gap *gap) {
    KeyWords keys =
        words_load(items_from(format, side.from, first).keys, first_words(format, count), (KeyWords){0});
    uint32_t before = lanes_under(format, count, keys ^ flip, pivot);
    uint32_t after = lanes_under(format, count, pivot, keys ^ flip);
    KeyWords low = lanes_pack(format, before, keys), high = lanes_pack(format, after, keys);
    uint32_t lows = has_room ? count : lanes_count(format, before);
    uint32_t highs = has_room ? count : lanes_count(format, after);
    if (has_room)
        high = words_permute(high, WORD_NUMBERS ^ (VECTOR_WORDS - format.key_size / 4));
    words_store(items_from(format, side.other, gap->front).keys, first_words(format, lows), low);
    words_store(items_from(format, side.other, gap->back - highs).keys, first_words(format, highs), high);
    gap->front += lanes_count(format, before);
    gap->back -= lanes_count(format, after);
}

SIMD_INLINE Gap partition(Format format, KeyOrder order, Side side) {
    uint64_t key = choose_pivot(format, order, side);
    KeyWords flip = words_bias(format) ^ network_inversion(format, order, side.from);
    KeyWords pivot = lanes_repeat(format, key) ^ flip;
    uint32_t lanes = SIMD_BYTES / format.key_size, first = side.count % lanes;
    Gap gap = {0, side.count};
    partition_vector(format, side, 0, first, false, pivot, flip, &gap);
    for (; side.count - first > lanes; first += lanes)
        partition_vector(format, side, first, lanes, true, pivot, flip, &gap);
    partition_vector(format, side, first, lanes, false, pivot, flip, &gap);
    items_put(format, side.to, gap.front, (Item){key}); /* mostly the only one */
    for (uint64_t place = gap.front + 1; place < gap.back; place++)
        items_put(format, side.to, place, (Item){key});
    return gap;
}

/* A side, by where it lies in the whole. */
typedef struct Waiting {
    uint32_t first, count;
    bool is_moved;
} Waiting;

SIMD_INLINE bool quicksort(Format format, KeyOrder order, Side whole) {
    if (format.has_values)
        return false;
    Waiting waiting[32], next = {0, whole.count}; /* the smaller side goes first, so few wait */
    for (int depth = 0;;) {
        Side side = {items_from(format, next.is_moved ? whole.other : whole.from, next.first),
                     items_from(format, next.is_moved ? whole.from : whole.other, next.first),
                     items_from(format, whole.to, next.first), next.count};
        if (side.count > 2 * network_keys(format)) {
            Gap gap = partition(format, order, side);
            Waiting low = {next.first, gap.front, !next.is_moved};
            Waiting high = {next.first + gap.back, side.count - gap.back, !next.is_moved};
            waiting[depth++] = low.count < high.count ? high : low;
            next = low.count < high.count ? low : high;
            continue;
        }
        if (side.count)
            network_sort_long(format, order, side.from, side.count, side.to);
        if (depth == 0)
            return true;
        next = waiting[--depth];
    }
}

bool SIMD(sort_quick)(Format format, KeyOrder order, Items from, Items other, uint32_t count, Items to) {
    return FOR_FORMAT(format, quicksort, order, (Side){from, other, to, count});
}

#else

bool SIMD(sort_quick)(Format format, KeyOrder order, Items from, Items other, uint32_t count, Items to) {
    (void)format, (void)order, (void)from, (void)other, (void)count, (void)to;
    return false;
}

#endif

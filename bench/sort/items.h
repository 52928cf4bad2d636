/* Keys and their values in host memory. Code over them is written once, in inline functions that take a
 * Format, and FOR_FORMAT compiles it for each. */
#pragma once

#include "bench/sort/sort.h"

#include <string.h>

typedef struct Format {
    int key_size;
    bool has_values;
} Format;

typedef struct Items {
    void *keys;
    uint32_t *values; /* NULL if there are none */
} Items;

typedef struct Item {
    uint64_t key;
    uint32_t value;
} Item;

/* Calls `function` with a constant equal to `format`, and then the other arguments. */
#define FOR_FORMAT(format, function, ...)                                                                    \
    ((format).key_size == 4 ? (format).has_values ? function((Format){4, true}, __VA_ARGS__)                 \
                                                  : function((Format){4, false}, __VA_ARGS__)                \
     : (format).has_values ? function((Format){8, true}, __VA_ARGS__)                                        \
                            : function((Format){8, false}, __VA_ARGS__))

static inline Format format_of(const Problem *problem) {
    return (Format){(int)type_size(problem->type), sort_has_values(problem)};
}

/* The bits in which a key and its code differ. Only the key's sign matters. */
SIMD_INLINE uint64_t sort_flips(Format format, uint64_t key, KeyOrder order) {
    if (format.key_size == 4)
        return (uint32_t)((int32_t)key >> 31 & order.if_negative) | order.always;
    return (uint64_t)((int64_t)key >> 63 & order.if_negative) | (uint64_t)order.always << 32;
}

SIMD_INLINE uint64_t sort_encode(Format format, uint64_t key, KeyOrder order) {
    return key ^ sort_flips(format, key, order);
}

SIMD_INLINE uint64_t sort_decode(Format format, uint64_t code, KeyOrder order) {
    return code ^ sort_flips(format, ~code, order);
}

SIMD_INLINE bool sort_is_negative(Format format, uint64_t key) {
    return key >> (8 * format.key_size - 1) & 1;
}

/* Of a key that is a float. */
static inline double sort_float_value(Format format, uint64_t key) {
    float narrow;
    double wide;
    memcpy(&narrow, &(uint32_t){(uint32_t)key}, sizeof narrow);
    memcpy(&wide, &key, sizeof wide);
    return format.key_size == 4 ? narrow : wide;
}

static inline Items items_of(const Span ports[]) {
    return (Items){span_native(ports[0]), span_native(ports[1])};
}

static inline Items items_scratch(Job *job, uint64_t count) {
    Format format = format_of(job->problem);
    Items items = {span_native(job_scratch(job, count * format.key_size))};
    items.values = format.has_values ? span_native(job_scratch(job, count * sizeof(uint32_t))) : NULL;
    return items;
}

SIMD_INLINE Items items_from(Format format, Items items, uint64_t first) {
    return (Items){(char *)items.keys + first * format.key_size,
                   format.has_values ? items.values + first : NULL};
}

SIMD_INLINE uint64_t items_key(Format format, Items items, uint64_t index) {
    return format.key_size == 4 ? ((uint32_t *)items.keys)[index] : ((uint64_t *)items.keys)[index];
}

SIMD_INLINE Item items_get(Format format, Items items, uint64_t index) {
    return (Item){items_key(format, items, index), format.has_values ? items.values[index] : 0};
}

SIMD_INLINE void items_put(Format format, Items items, uint64_t index, Item item) {
    if (format.key_size == 4)
        ((uint32_t *)items.keys)[index] = (uint32_t)item.key;
    else
        ((uint64_t *)items.keys)[index] = item.key;
    if (format.has_values)
        items.values[index] = item.value;
}

/* Sets the keys from `first` up to `end`. A long run's vector stores should not straddle cache lines. */
SIMD_INLINE void items_fill(Format format, Items items, uint64_t first, uint64_t end, uint64_t key) {
    Format keys_alone = {format.key_size};
    uint64_t line = SIMD_LINE / format.key_size;
    for (; first + 16 * line < end && first % line; first++)
        items_put(keys_alone, items, first, (Item){key});
    for (; first < end; first++)
        items_put(keys_alone, items, first, (Item){key});
}

/* Stores reach the cache one by one, each waiting out its own miss; prefetches of their lines overlap. */
SIMD_INLINE void items_scatter(Format format, Items to, uint32_t place, Item item) {
    __builtin_prefetch(items_from(format, to, place).keys, 1);
    if (format.has_values)
        __builtin_prefetch(to.values + place, 1);
    items_put(format, to, place, item);
}

SIMD_INLINE void items_copy(Format format, Items to, Items from, uint64_t count) {
    memcpy(to.keys, from.keys, count * format.key_size);
    if (from.values && to.values)
        memcpy(to.values, from.values, count * sizeof(uint32_t));
}

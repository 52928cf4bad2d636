/* Parts keys into those that a small table holds, which are only counted, and the rest. See frequent.h. */
#pragma once

#include "bench/sort/cpu/buckets.h"

enum { MOST_FREQUENT_BITS = 14, MOST_FREQUENT = 1 << MOST_FREQUENT_BITS };

/* A hash table in a workspace, with a key and its count in each slot. Keys that collide are not chained: one
 * has the slot, and the others go with the rest. A slot that no key has holds 0, which hashes to slot 0. */
typedef struct Table {
    Items keys;
    uint32_t *counts;
    int bits;
    bool is_direct; /* it holds all the keys below 2^bits, each in the slot of that number, and has no `keys`
                     */
} Table;

#define NARROW_MULTIPLIER 0x9e3779b1U

SIMD_INLINE uint32_t slot_of(Format format, Table table, uint64_t key) {
    if (table.is_direct)
        return (uint32_t)key & ((1U << table.bits) - 1);
    uint32_t hash = format.key_size == 4 ? (uint32_t)key * NARROW_MULTIPLIER
                                         : (uint32_t)(key * UINT64_C(0x9e3779b97f4a7c15) >> 32);
    return hash >> (32 - table.bits);
}

SIMD_INLINE uint64_t key_in(Format format, Table table, uint32_t slot) {
    return table.is_direct ? slot : items_key(format, table.keys, slot);
}

#define FOR_KEYS(format, function, ...)                                                                      \
    ((format).key_size == 4 ? function((Format){4}, __VA_ARGS__) : function((Format){8}, __VA_ARGS__))

/* Adds to the table's counts, copies the other keys to `rest`, and gives their number. `rest` has room for
 * all. */
typedef uint32_t Sift(Format format, Table table, Items input, uint64_t count, Items rest);
SIMD_DECLARE(Sift, sort_sift);

/* Bitonic sort, in place.
 *
 *     bitonic   bitonic_step: a launch for each step of the network
 *     tiled     bitonic_tile for all strides inside a tile, and bitonic_fused for three longer ones at a time
 *
 * A merge's first step compares mirrored positions, so every comparison puts the smaller item first. Items
 * past the end then act as the largest and never move, and any count works. Values break ties. */
#include "bench/sort/keys.cl.h"

enum { FUSED = 3, HELD = 1 << FUSED }; /* steps taken in registers, and the items that they need */

typedef struct Item {
    Key code;
    u32 value;
} Item;

#define ARRAY_PARAMETERS GLOBAL Key *keys, GLOBAL u32 *values, u32 count, KeyOrder order
#define ARRAY keys, values, count, order

DEVICE Item load(ARRAY_PARAMETERS, u32 index) {
    Item item = {LARGEST_KEY, ~0U};
    if (index < count) {
        item.code = encode(keys[index], order);
        item.value = PAIRS ? values[index] : 0;
    }
    return item;
}

DEVICE void store(ARRAY_PARAMETERS, u32 index, Item item) {
    if (index < count) {
        keys[index] = decode(item.code, order);
        if (PAIRS)
            values[index] = item.value;
    }
}

DEVICE void compare(Item *low, Item *high) {
    Item a = *low, b = *high;
    bool swap = b.code < a.code || (PAIRS && b.code == a.code && b.value < a.value);
    low->code = swap ? b.code : a.code;
    low->value = swap ? b.value : a.value;
    high->code = swap ? a.code : b.code;
    high->value = swap ? a.value : b.value;
}

/* Where member `member` of a group of 2^bits items lies, when the group's longest stride is 2^(level-1). */
DEVICE u32 position(u32 group, u32 member, u32 bits, u32 level, u32 mirrored) {
    u32 shift = level - bits, below = (1U << shift) - 1;
    u32 low = mirrored && member >> (bits - 1) ? ~group : group;
    return (group & ~below) << bits | member << shift | (low & below);
}

KERNEL void bitonic_step(ARRAY_PARAMETERS, u32 level, u32 mirrored) {
    u32 group = BLOCK_X * THREADS_X + THREAD_X;
    u32 low = position(group, 0, 1, level, mirrored), high = position(group, 1, 1, level, mirrored);
    if (high < count) {
        Item a = load(ARRAY, low), b = load(ARRAY, high);
        compare(&a, &b);
        store(ARRAY, low, a);
        store(ARRAY, high, b);
    }
}

/* One step among a thread's items: each meets the one whose number differs by `flip`. */
DEVICE void step_held(Item *held, int flip) {
    UNROLL
    for (int i = 0; i < HELD; i++)
        if (i < (i ^ flip))
            compare(&held[i], &held[i ^ flip]);
}

DEVICE void merge_held(Item *held, u32 steps, u32 mirrored) {
    if (mirrored)
        step_held(held, 7);
    else
        step_held(held, 4);
    if (steps > 1)
        step_held(held, 2);
    if (steps > 2)
        step_held(held, 1);
}

KERNEL void bitonic_fused(ARRAY_PARAMETERS, u32 level, u32 mirrored, u32 steps) {
    u32 group = BLOCK_X * THREADS_X + THREAD_X;
    Item held[HELD];
    UNROLL
    for (u32 i = 0; i < HELD; i++)
        held[i] = load(ARRAY, position(group, i, FUSED, level, mirrored));
    merge_held(held, steps, mirrored);
    UNROLL
    for (u32 i = 0; i < HELD; i++)
        store(ARRAY, position(group, i, FUSED, level, mirrored), held[i]);
}

/* A tile has a spare slot after every HELD, which spreads short strides over the banks. Values follow keys.
 */
DEVICE LOCAL u32 *tile_values(LOCAL Key *tile) {
    return (LOCAL u32 *)(tile + (HELD + 1) * THREADS_X);
}

DEVICE Item tile_get(LOCAL Key *tile, u32 index) {
    Item item = {tile[index + index / HELD], PAIRS ? tile_values(tile)[index + index / HELD] : 0};
    return item;
}

DEVICE void tile_put(LOCAL Key *tile, u32 index, Item item) {
    tile[index + index / HELD] = item.code;
    if (PAIRS)
        tile_values(tile)[index + index / HELD] = item.value;
}

/* With `whole`, sorts each tile of 2^tile_level items. Without, ends a merge whose long strides are done. */
KERNEL void bitonic_tile(ARRAY_PARAMETERS, u32 tile_level, u32 whole SHARED_PARAMETER(Key, tile)) {
    SHARED_OPEN(Key, tile);
    u32 first = BLOCK_X << tile_level;
    Item held[HELD];
    UNROLL
    for (u32 i = 0; i < HELD; i++)
        held[i] = load(ARRAY, first + i * THREADS_X + THREAD_X);
    UNROLL
    for (u32 i = 0; i < HELD; i++)
        tile_put(tile, i * THREADS_X + THREAD_X, held[i]);
    BARRIER();

    for (u32 merge = whole ? FUSED : tile_level, level = merge; merge <= tile_level;) {
        u32 steps = (level - 1) % FUSED + 1, mirrored = whole && level == merge;
        UNROLL
        for (u32 i = 0; i < HELD; i++)
            held[i] = tile_get(tile, position(THREAD_X, i, FUSED, level, mirrored));
        if (whole && merge == FUSED) { /* the merges into twos and fours */
            step_held(held, 1);
            step_held(held, 3);
            step_held(held, 1);
        }
        merge_held(held, steps, mirrored);
        UNROLL
        for (u32 i = 0; i < HELD; i++)
            tile_put(tile, position(THREAD_X, i, FUSED, level, mirrored), held[i]);
        BARRIER();
        level = level > steps ? level - steps : ++merge;
    }
    UNROLL
    for (u32 i = 0; i < HELD; i++)
        store(ARRAY, first + i * THREADS_X + THREAD_X, tile_get(tile, i * THREADS_X + THREAD_X));
}

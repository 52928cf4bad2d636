/* The tuned sorts' kernels for small inputs, which cost a GPU little but their launches.
 *
 *     network   ladder/2_tiled.cl, with three steps at a time in registers: bitonic_tile for all strides
 *               inside a tile, and bitonic_fused for longer ones
 *     rank      rank_all: a rank sort, in one launch */
#include "bench/sort/gpu/shapes.h"
#include "bench/sort/keys.cl.h"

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

/* Where member `member` of a group of HELD items lies, when the group's longest stride is 2^(level-1). */
DEVICE u32 position(u32 group, u32 member, u32 level, u32 mirrored) {
    u32 shift = level - FUSED, below = (1U << shift) - 1;
    u32 low = mirrored && member >> (FUSED - 1) ? ~group : group;
    return (group & ~below) << FUSED | member << shift | (low & below);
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
        held[i] = load(ARRAY, position(group, i, level, mirrored));
    merge_held(held, steps, mirrored);
    UNROLL
    for (u32 i = 0; i < HELD; i++)
        store(ARRAY, position(group, i, level, mirrored), held[i]);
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
            held[i] = tile_get(tile, position(THREAD_X, i, level, mirrored));
        if (whole && merge == FUSED) { /* the merges into twos and fours */
            step_held(held, 1);
            step_held(held, 3);
            step_held(held, 1);
        }
        merge_held(held, steps, mirrored);
        UNROLL
        for (u32 i = 0; i < HELD; i++)
            tile_put(tile, position(THREAD_X, i, level, mirrored), held[i]);
        BARRIER();
        level = level > steps ? level - steps : ++merge;
    }
    UNROLL
    for (u32 i = 0; i < HELD; i++)
        store(ARRAY, first + i * THREADS_X + THREAD_X, tile_get(tile, i * THREADS_X + THREAD_X));
}

/* An item's place is the number of items that belong before it. */
KERNEL void rank_all(MOVE_PARAMETERS) {
    u32 index = BLOCK_X * THREADS_X + THREAD_X, place = 0;
    if (index >= count)
        return;
    Key mine = encode(keys[index], order);
    for (u32 i = 0; i < count; i++) {
        Key other = encode(keys[i], order);
        place += other < mine || (other == mine && i < index);
    }
    keys_out[place] = keys[index];
    if (PAIRS)
        values_out[place] = values[index];
}

/* The tuned sorts' kernels for small inputs, which cost a GPU little but their launches. Both methods put an
 * item in its place by counting the items that belong before it, and share that count among several threads.
 *
 *     rank    rank_all compares each item with every other, in one launch
 *     merge   sort_tiles orders each tile, by the network of ladder/2_tiled.cl with three steps at a time in
 *             registers. Then merge_tiles finds each item's place by a binary search in every other tile */
#include "bench/sort/gpu/shapes.h"
#include "bench/sort/keys.cl.h"

typedef struct Item {
    Key code;
    u32 value;
} Item;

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

/* Writes whole tiles of 2^tile_level codes. The last is padded with items that stay at its end. */
KERNEL void sort_tiles(MOVE_PARAMETERS, u32 tile_level SHARED_PARAMETER(Key, tile)) {
    SHARED_OPEN(Key, tile);
    u32 first = (BLOCK_X << tile_level) + THREAD_X;
    Item held[HELD];
    UNROLL
    for (u32 i = 0; i < HELD; i++) {
        u32 index = first + i * THREADS_X;
        held[i].code = index < count ? encode(keys[index], order) : LARGEST_KEY;
        held[i].value = PAIRS && index < count ? values[index] : ~0U;
    }
    step_held(held, 1);
    step_held(held, 3);
    step_held(held, 1);
    merge_held(held, FUSED, true);
    UNROLL
    for (u32 i = 0; i < HELD; i++)
        tile_put(tile, THREAD_X * HELD + i, held[i]);
    BARRIER();

    /* Merge number m makes sorted runs of 2^m items. */
    for (u32 merge = FUSED + 1, level = merge; merge <= tile_level;) {
        u32 steps = (level - 1) % FUSED + 1, mirrored = level == merge;
        UNROLL
        for (u32 i = 0; i < HELD; i++)
            held[i] = tile_get(tile, position(THREAD_X, i, level, mirrored));
        merge_held(held, steps, mirrored);
        UNROLL
        for (u32 i = 0; i < HELD; i++)
            tile_put(tile, position(THREAD_X, i, level, mirrored), held[i]);
        BARRIER();
        level = level > steps ? level - steps : ++merge;
    }
    UNROLL
    for (u32 i = 0; i < HELD; i++) {
        Item item = tile_get(tile, i * THREADS_X + THREAD_X);
        keys_out[first + i * THREADS_X] = item.code;
        if (PAIRS)
            values_out[first + i * THREADS_X] = item.value;
    }
}

/* Equal keys keep their order. */
DEVICE bool precedes(Key other, Key mine, bool is_earlier) {
    return (other < mine) | ((other == mine) & is_earlier);
}

/* A block places `group` items, and thread t counts for item t % group. Each of the first `group` threads
 * gets the sum for its item. */
DEVICE u32 add_up(LOCAL u32 *counts, u32 counted, u32 group) {
    counts[THREAD_X] = counted;
    BARRIER();
    if (THREAD_X < group)
        for (u32 thread = THREAD_X + group; thread < THREADS_X; thread += group)
            counted += counts[thread];
    return counted;
}

KERNEL void rank_all(MOVE_PARAMETERS, u32 group) {
    SHARED u32 counts[PLACING_THREADS];
    u32 index = BLOCK_X * group + THREAD_X % group, parts = THREADS_X / group, place = 0;
    Key key = keys[min(index, count - 1)], mine = encode(key, order);
    u32 value = PAIRS ? values[min(index, count - 1)] : 0;
    for (u32 first = THREAD_X / group; first < count; first += parts * LOADS) {
        UNROLL
        for (u32 i = 0; i < LOADS; i++) {
            u32 other = first + i * parts;
            place += precedes(other < count ? encode(keys[other], order) : LARGEST_KEY, mine, other < index);
        }
    }
    place = add_up(counts, place, group);
    if (THREAD_X < group && index < count) {
        keys_out[place] = key;
        if (PAIRS)
            values_out[place] = value;
    }
}

/* Takes what sort_tiles wrote. A thread searches several tiles at once, so that their loads overlap. */
KERNEL void merge_tiles(MOVE_PARAMETERS, u32 group, u32 tile_level) {
    SHARED u32 counts[PLACING_THREADS];
    u32 index = BLOCK_X * group + THREAD_X % group, parts = THREADS_X / group, place = 0;
    u32 own = index >> tile_level, last = (count - 1) >> tile_level, within = (1U << tile_level) - 1;
    Key mine = keys[index];
    u32 value = PAIRS ? values[index] : 0;
    for (u32 first = THREAD_X / group * SEARCHES; first <= last; first += parts * SEARCHES) {
        u32 at[SEARCHES];
        UNROLL
        for (u32 i = 0; i < SEARCHES; i++)
            at[i] = min(first + i, last) << tile_level;
        for (u32 step = (within + 1) / 2; step; step /= 2) {
            UNROLL
            for (u32 i = 0; i < SEARCHES; i++)
                at[i] += precedes(keys[at[i] + step - 1], mine, first + i < own) ? step : 0;
        }
        UNROLL
        for (u32 i = 0; i < SEARCHES; i++) {
            u32 before = (at[i] & within) + precedes(keys[at[i]], mine, first + i < own);
            place += first + i <= last && first + i != own ? before : 0;
        }
    }
    place = add_up(counts, place, group) + (index & within);
    if (THREAD_X < group && index < count) {
        keys_out[place] = decode(mine, order);
        if (PAIRS)
            values_out[place] = value;
    }
}

/* Kernel code that folds one Partial per thread into one Result for the grid, always in the same order, so
 * that floats repeat bit for bit. bench/fold.h launches it. The including file first defines:
 *
 *     Input, Result
 *     Partial                                     up to 32 bytes, in whole words
 *     Partial partial_none(void)
 *     Partial partial_join(Partial a, Partial b)
 *     Result partial_result(Partial total, u64 count)
 *
 * and then writes a kernel that takes FOLD_PARAMETERS, in which block b covers tiles [b * tiles, (b + 1) *
 * tiles) and every thread ends with FOLD_GRID(its partial). */

#define FOLD_PARAMETERS                                                                                      \
    const GLOBAL Input *RESTRICT input, const GLOBAL Input *RESTRICT second_input, u64 count,                \
        GLOBAL Result *result, GLOBAL Slot *slots, u32 tiles, u32 ticket SHARED_PARAMETER(Partial, shared)

#define FOLD_GRID(mine)                                                                                      \
    SHARED_OPEN(Partial, shared);                                                                            \
    fold_grid(mine, shared, slots, ticket, result, count)

#if IS_CUDA

enum { PARTIAL_WORDS = sizeof(Partial) / sizeof(u32) };

union PartialWords {
    Partial partial;
    u32 word[PARTIAL_WORDS];
};

/* Each word of a block's partial travels with the launch's ticket in one 8-byte store, which cannot tear. A
 * reader that sees the ticket has the word too, so there is no fence, no atomic and no counter to clear. */
struct Slot {
    u64 tagged[PARTIAL_WORDS];
};

DEVICE Partial fold_warp(Partial mine) {
    UNROLL
    for (int distance = 16; distance > 0; distance /= 2) {
        PartialWords other = {mine};
        UNROLL
        for (int i = 0; i < PARTIAL_WORDS; i++)
            other.word[i] = __shfl_down_sync(~0U, other.word[i], distance);
        mine = partial_join(mine, other.partial);
    }
    return mine;
}

/* The block's total, in thread 0. */
DEVICE Partial fold_block(Partial mine, Partial *shared) {
    mine = fold_warp(mine);
    if (THREAD_X % 32 == 0)
        shared[THREAD_X / 32] = mine;
    BARRIER();
    if (IN_FIRST_WARP)
        mine = fold_warp(THREAD_X < THREADS_X / 32 ? shared[THREAD_X] : partial_none());
    return mine;
}

/* Adds the other blocks' partials to the last block's, several loads in flight at a time. */
DEVICE Partial collect_slots(Partial mine, const volatile Slot *slots, u32 ticket) {
    enum { BATCH = 8 / PARTIAL_WORDS };
    NO_UNROLL
    for (u32 first = THREAD_X; first < BLOCK_X; first += BATCH * THREADS_X) {
        PartialWords other[BATCH];
        for (bool waiting = true; waiting;) {
            waiting = false;
            UNROLL
            for (int b = 0; b < BATCH; b++) {
                UNROLL
                for (int i = 0; i < PARTIAL_WORDS; i++) {
                    u32 slot = first + b * THREADS_X;
                    u64 tagged = slot < BLOCK_X ? slots[slot].tagged[i] : (u64)ticket << 32;
                    other[b].word[i] = (u32)tagged;
                    waiting |= (u32)(tagged >> 32) != ticket;
                }
            }
        }
        UNROLL
        for (int b = 0; b < BATCH; b++)
            if (first + b * THREADS_X < BLOCK_X)
                mine = partial_join(mine, other[b].partial);
    }
    return mine;
}

/* One launch does it all: the last block waits for the others. They wait for nothing, so this cannot deadlock
 * on a device that holds two blocks at once. */
DEVICE void fold_grid(Partial mine, Partial *shared, volatile Slot *slots, u32 ticket, Result *result,
                      u64 count) {
    bool is_last = BLOCK_X == BLOCKS_X - 1;
    if (is_last)
        mine = collect_slots(mine, slots, ticket);
    PartialWords total = {fold_block(mine, shared)};
    if (THREAD_X != 0)
        return;
    if (is_last) {
        *result = partial_result(total.partial, count);
    } else {
        UNROLL
        for (int i = 0; i < PARTIAL_WORDS; i++)
            slots[BLOCK_X].tagged[i] = (u64)ticket << 32 | total.word[i];
    }
}

#else

typedef Partial Slot;

/* The block's total, in thread 0. Each level adds 16 at a time, since a barrier costs more than a few
 * additions. */
DEVICE Partial fold_block(Partial mine, LOCAL Partial *shared) {
    enum { FAN = 16 };
    shared[THREAD_X] = mine;
    for (u32 count = THREADS_X, next; count > 1; count = next) {
        next = (count + FAN - 1) / FAN;
        BARRIER();
        if (THREAD_X < next) {
            UNROLL
            for (u32 i = 1; i < FAN; i++)
                mine = partial_join(mine, i * next < count ? shared[THREAD_X + i * next] : partial_none());
            shared[THREAD_X] = mine;
        }
    }
    return mine;
}

/* OpenCL promises no progress between blocks, so a grid of several needs a second launch: fold_finish. */
DEVICE void fold_grid(Partial mine, LOCAL Partial *shared, GLOBAL Slot *slots, u32 ticket,
                      GLOBAL Result *result, u64 count) {
    Partial total = fold_block(mine, shared);
    if (THREAD_X == 0 && BLOCKS_X == 1)
        *result = partial_result(total, count);
    else if (THREAD_X == 0)
        slots[BLOCK_X] = total;
}

KERNEL void fold_finish(u64 count, GLOBAL Result *result, GLOBAL Slot *slots,
                        u32 blocks SHARED_PARAMETER(Partial, shared)) {
    Partial mine = partial_none();
    for (u32 slot = THREAD_X; slot < blocks; slot += THREADS_X)
        mine = partial_join(mine, slots[slot]);
    fold_grid(mine, shared, slots, 0, result, count);
}

#endif

/* Which work a block gets. Tiles go round the blocks in waves. A last wave that is partly empty would waste
 * multiprocessors, so a kernel that STREAMS lays the K iterations of that wave's tiles end to end, and gives
 * each block an equal `share` of them (stream-K).
 *
 * A block takes its share from the end. So it first hands over its sums for a tile that a later block ends,
 * and only then waits for the earlier blocks' sums of the tile that it ends itself. A card starts blocks in
 * order, so those are running. The blocks of a cluster count as one. */
#pragma once

/* K iterations `begin` to `end` of the tile whose first column and row are `corner`. */
struct Piece {
    uint2 corner;
    u32 begin, end;
    u32 first_giver; /* if `begin` is not 0: the block that has the tile's first iteration */
};

struct Pieces {
    u32 down, across, iterations; /* the tiles, and the K iterations of each */
    u32 workers, next, whole;     /* tiles from `whole` on are streamed */
    u32 share, from, to;          /* what is left of this block's share */

    __device__ bool remain() const {
        return next < whole || (STREAMS && from < to);
    }
    __device__ uint2 corner(u32 index) const {
        uint2 tile = tile_at(index, down, across, 2048 / (BLOCKS_DOWN * TILE_M));
        return make_uint2((tile.x * BLOCKS_ACROSS + BLOCK_X % BLOCKS_ACROSS) * TILE_N,
                          (tile.y * BLOCKS_DOWN + BLOCK_X % BLOCKS_DOWN) * TILE_M);
    }
    __device__ Piece take() {
        if (!STREAMS || next < whole) {
            next += workers;
            return {corner(next - workers), 0, iterations};
        }
        u32 tile = (to - 1) / iterations, start = tile * iterations, end = to - start;
        to = max(from, start);
        return {corner(whole + tile), to - start, end, start / share * CLUSTER + BLOCK_X % CLUSTER};
    }
};

DEVICE Pieces pieces_of(u32 m, u32 n, u32 iterations, u32 sharers, u32 share) {
    u32 down = (m - 1) / (BLOCKS_DOWN * TILE_M) + 1, across = (n - 1) / (BLOCKS_ACROSS * TILE_N) + 1;
    u32 worker = BLOCK_X / (CLUSTER * sharers), workers = BLOCKS_X / (CLUSTER * sharers);
    u32 streamed = STREAMS ? down * across % workers : 0;
    return {down,    across,         iterations,
            workers, worker,         down * across - streamed,
            share,   worker * share, min((worker + 1) * share, streamed * iterations)};
}

enum { SUM_COUNT = sizeof(Sums) / sizeof(Sum) };

/* Each block has a tile's room in `parts`, and a flag that is 1 while its sums wait there. */
DEVICE void hand_over(const Sums &sums, Sum *parts, u32 *flags) {
    parts += (u64)BLOCK_X * SUM_COUNT * CONSUMERS + THREAD_X;
    UNROLL
    for (int i = 0; i < SUM_COUNT; i++)
        __stcg(parts + i * CONSUMERS, ((const Sum *)&sums)[i]);
    named_barrier(1, CONSUMERS);
    if (THREAD_X == 0)
        counter_raise(flags + BLOCK_X);
}

DEVICE void take_over(Sums &sums, u32 giver, const Sum *parts, u32 *flags) {
    if (THREAD_X == 0) {
        counter_await(flags + giver, 1);
        flags[giver] = 0;
    }
    named_barrier(1, CONSUMERS);
    parts += (u64)giver * SUM_COUNT * CONSUMERS + THREAD_X;
    UNROLL
    for (int i = 0; i < SUM_COUNT; i++)
        ((Sum *)&sums)[i] += __ldcg(parts + i * CONSUMERS);
}

/* The kernel of Hopper's three families: persistent, and warp-specialised. Each block stays on its
 * multiprocessor and works through tiles of C, while the loads of ring.cu.h run ahead.
 *
 * Where C has few tiles, the blocks of a cluster share one, each with a part of K. They add up their products
 * through each other's shared memory, in a fixed order, so no second kernel is needed.
 *
 * The includer defines:
 *
 *     Sum, Sums       the type of C, and a consumer thread's part of a tile
 *     SumRun          the neighbours in a row that it has
 *     multiply_tile   adds the products of some K iterations to them
 *     each_run        calls a function with each SumRun, and with its row and column in the tile
 *     send_tile       if C is MAPPED: stores them by tensor copies */
#pragma once

#include "bench/matmul/gpu/hopper/pieces.cu.h"

template <int LENGTH> DEVICE void store_run(Sum *c, u32 m, u32 n, u32 row, u32 column, Run<Sum, LENGTH> run) {
    if (row >= m || column >= n)
        return;
    Sum *to = c + (u64)row * n + column;
    if (n % LENGTH == 0) {
        *(Run<Sum, LENGTH> *)to = run;
        return;
    }
    UNROLL
    for (u32 i = 0; i < LENGTH; i++)
        if (column + i < n)
            to[i] = run.of[i];
}

/* Each block lays its sums over its ring, and then adds up one part of the tile from all the blocks. */
DEVICE void add_across_cluster(const Sums &sums, u32 sharers, Sum *c, u32 m, u32 n, uint2 corner) {
    enum { LANES = 16 / sizeof(Sum), PITCH = TILE_N * sizeof(Sum) + 16, RUNS = TILE_N / LANES };
    enum { MOST_SHARERS = 8 / CLUSTER, BATCH = 3 * CLUSTER };
    static_assert(TILE_M * PITCH <= BARRIERS_START, "the sums fit");
    named_barrier(1, CONSUMERS);
    each_run(sums, [](u32 row, u32 column, SumRun run) {
        shared_store(ring_start() + row * PITCH + column * sizeof(Sum), run);
    });
    cluster_barrier();
    u32 runs = min(max(m, corner.y) - corner.y, (u32)TILE_M) * RUNS, stride = sharers * CONSUMERS;
    NO_UNROLL
    for (u32 first = cluster_rank() / CLUSTER * CONSUMERS + THREAD_X; first < runs; first += BATCH * stride) {
        Run<Sum, LANES> parts[BATCH][MOST_SHARERS] = {};
        UNROLL
        for (u32 i = 0; i < BATCH * MOST_SHARERS; i++) {
            u32 at = first + i % BATCH * stride, sharer = i / BATCH;
            u32 theirs = cluster_address(ring_start(), sharer * CLUSTER + BLOCK_X % CLUSTER);
            if (at < runs && sharer < sharers)
                parts[i % BATCH][sharer] =
                    shared_load<Run<Sum, LANES>, true>(theirs + at / RUNS * PITCH + at % RUNS * 16);
        }
        UNROLL
        for (u32 i = 0, at = first; i < BATCH; i++, at += stride) {
            UNROLL
            for (u32 j = LANES; j < MOST_SHARERS * LANES; j++)
                parts[i][0].of[j % LANES] += parts[i][j / LANES].of[j % LANES];
            if (at < runs)
                store_run(c, m, n, corner.y + at / RUNS, corner.x + at % RUNS * LANES, parts[i][0]);
        }
    }
}

/* Unless a block is small and alone, the producer's group gives most of its registers to the consumers. */
enum {
    TRADES_REGISTERS = THREADS * OCCUPANCY > 2 * GROUP,
    PRODUCER_REGISTERS = 40,
    CONSUMER_REGISTERS = (512 / OCCUPANCY - PRODUCER_REGISTERS) / (CONSUMERS / GROUP) / 8 * 8,
};

/* If the cluster SHARES a tile, K is split among its `sharers`, and else along the grid's y (split_k.cl).
 * The last three parameters are for pieces.cu.h. */
KERNEL BOUNDS(THREADS, OCCUPANCY) void matmul_hopper(const __grid_constant__ TensorMap a_map,
                                                     const __grid_constant__ TensorMap b_map,
                                                     const __grid_constant__ TensorMap c_map, Sum *c, u32 m,
                                                     u32 n, u32 k, u32 split_length, u32 sharers, u32 share,
                                                     Sum *parts, u32 *flags) {
    if (THREAD_X == CONSUMERS) {
        map_prefetch(&a_map);
        map_prefetch(&b_map);
    }
    if (!SHARES)
        sharers = 1;
    Ring ring = {};
    u32 begin = (SHARES ? cluster_rank() / CLUSTER : BLOCK_Y) * split_length;
    Pieces pieces = pieces_of(m, n, (min(split_length, k - begin) - 1) / TILE_K + 1, sharers, share);
    ring_create();
    AWAIT_EARLIER_KERNEL();

    /* The shuffle tells the compiler that the whole warp agrees. */
    if (__shfl_sync(~0U, THREAD_X / 32, 0) >= CONSUMERS / 32) {
        if constexpr (TRADES_REGISTERS)
            asm volatile("setmaxnreg.dec.sync.aligned.u32 %0;" ::"n"(+PRODUCER_REGISTERS));
        while (THREAD_X == CONSUMERS && pieces.remain()) {
            Piece piece = pieces.take();
            NO_UNROLL
            for (u32 i = piece.begin; i < piece.end; i++, ring.advance())
                ring_load(ring, &a_map, &b_map, piece.corner, m, begin + i * TILE_K);
        }
        __syncwarp();
        if (SHARES)
            cluster_barrier();
    } else {
        if constexpr (TRADES_REGISTERS)
            asm volatile("setmaxnreg.inc.sync.aligned.u32 %0;" ::"n"(+CONSUMER_REGISTERS));
        if (MAPPED && THREAD_X == 0)
            map_prefetch(&c_map);
        c += (u64)BLOCK_Y * m * n;
        while (pieces.remain()) {
            Piece piece = pieces.take();
            uint2 corner = piece.corner;
            Sums sums = {};
            multiply_tile(sums, ring, piece.end - piece.begin);
            if (STREAMS && piece.end < pieces.iterations) {
                hand_over(sums, parts, flags);
                continue;
            }
            NO_UNROLL
            for (u32 giver = piece.first_giver; STREAMS && piece.begin && giver < BLOCK_X; giver += CLUSTER)
                take_over(sums, giver, parts, flags);
#if SHARES
            add_across_cluster(sums, sharers, c, m, n, corner);
#elif MAPPED
            send_tile(sums, &c_map, corner);
#else
            each_run(sums, [=](u32 row, u32 column, SumRun run) {
                store_run(c, m, n, corner.y + row, corner.x + column, run);
            });
#endif
        }
        if (MAPPED)
            box_wait_stores<0>();
    }
    /* A block's shared memory must outlive the others' use of it. */
    if (CLUSTER > 1 || SHARES)
        cluster_barrier_unordered();
}

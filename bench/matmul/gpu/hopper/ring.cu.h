/* The ring of stages in shared memory. One thread, the producer, keeps it full by tensor copies (TMA), which
 * read zeros past the edges. The other warps, the consumers, multiply what lands there.
 *
 * A stage holds one K iteration: B's tile, in boxes of BOX_N columns, and then A's tile, whose rows are
 * swizzled. CLUSTER blocks of a cluster share loads. If their tiles are STACKED, each loads a part of their
 * common tile of B for all. If they are side by side, it is A's.
 *
 * The includer defines Element, PIECES and IS_8_BIT, as tensor.cu.h does. */
#pragma once

#include "bench/matmul/gpu/hopper/instructions.cu.h"
#include "bench/matmul/gpu/tiles.cu.h"

/* launch.c agrees. */
enum {
    GROUP = 128, /* threads. The block's last group has the producer */
    CONSUMERS = THREADS - GROUP,
    BLOCKS_DOWN = STACKED ? CLUSTER : 1,
    BLOCKS_ACROSS = CLUSTER / BLOCKS_DOWN,
    ROW_BYTES = TILE_K * sizeof(Element),
    BOX_BYTES = BOX_N * ROW_BYTES,
    A_START = TILE_N * ROW_BYTES,
    PIECE_BYTES = A_START + TILE_M * ROW_BYTES,
    STAGE_BYTES = PIECES * PIECE_BYTES,
    RING_BYTES = STAGES * STAGE_BYTES,
    BARRIERS_START = RING_BYTES + STAGING_BYTES,
};
static_assert(ROW_BYTES == (PIECES == 1 ? 128 : 64), "a row of A's tile is one swizzle wide");

DEVICE u32 ring_start() {
    extern __shared__ __align__(1024) u8 block_memory[]; /* swizzles repeat every 1024 bytes */
    return shared_address(block_memory);
}

/* A place in the ring. A stage is full when its copies have landed, and empty when every consumer warp of the
 * cluster has done with it. */
struct Ring {
    u32 stage, parity;

    __device__ u32 data() const {
        return ring_start() + stage * STAGE_BYTES;
    }
    __device__ u32 full() const {
        return ring_start() + BARRIERS_START + stage * 16;
    }
    __device__ u32 empty() const {
        return full() + 8;
    }
    __device__ void advance() {
        stage = stage + 1 == STAGES ? 0 : stage + 1;
        parity ^= stage == 0;
    }
};

/* The rank in the cluster of the first of the blocks that share this one's loads. */
DEVICE u32 first_partner() {
    return SHARES ? cluster_rank() / CLUSTER * CLUSTER : 0;
}

/* Called by every thread. */
DEVICE void ring_create() {
    if (THREAD_X == 0) {
        UNROLL
        for (u32 stage = 0; stage < STAGES; stage++) {
            barrier_create(Ring{stage}.full(), 1);
            barrier_create(Ring{stage}.empty(), CLUSTER * CONSUMERS / 32);
        }
        asm volatile("fence.mbarrier_init.release.cluster;" ::: "memory");
    }
    if (CLUSTER > 1)
        cluster_barrier_unordered();
    else
        BARRIER();
}

/* If it is shared, this block loads a part of the box of `lines` rows, for all. */
template <bool IS_SHARED>
DEVICE void load_box(u32 to, const TensorMap *map, u32 x, u32 y, u32 lines, u32 line_bytes, u32 piece,
                     u32 full) {
    u32 first = BLOCK_X % CLUSTER * (lines / CLUSTER);
    if (IS_SHARED)
        box_broadcast(to + first * line_bytes, map, x, y + first, piece, full,
                      ((1 << CLUSTER) - 1) << first_partner());
    else
        box_load(to, map, x, y, piece, full);
}

/* Unless it is shared, A's box has just the `m` rows if they are less than a tile, since reading zeros is
 * slow. What the other rows of the stage hold reaches only sums that are never stored. */
DEVICE void ring_load(Ring ring, const TensorMap *a, const TensorMap *b, uint2 corner, u32 m, u32 done) {
    constexpr bool SHARES_A = CLUSTER > 1 && !STACKED;
    constexpr u32 B_LINES = IS_8_BIT ? BOX_N : TILE_K;
    barrier_wait(ring.empty(), ring.parity ^ 1);
    barrier_expect(ring.full(), PIECES * ((SHARES_A ? TILE_M : min(m, (u32)TILE_M)) + TILE_N) * ROW_BYTES);
    UNROLL
    for (u32 piece = 0; piece < PIECES; piece++) {
        u32 to = ring.data() + piece * PIECE_BYTES;
        load_box<SHARES_A>(to + A_START, a, done, corner.y, TILE_M, ROW_BYTES, piece, ring.full());
        UNROLL
        for (u32 box = 0; box < TILE_N / BOX_N; box++) {
            u32 column = corner.x + box * BOX_N;
            load_box<STACKED>(to + box * BOX_BYTES, b, IS_8_BIT ? done : column, IS_8_BIT ? column : done,
                              B_LINES, BOX_BYTES / B_LINES, piece, ring.full());
        }
    }
}

/* Called by a whole consumer warp. */
DEVICE void ring_release(u32 empty) {
    __syncwarp();
    if (CLUSTER == 1 && THREAD_X % 32 == 0)
        barrier_arrive(empty);
    if (CLUSTER > 1 && THREAD_X % 32 < CLUSTER)
        barrier_arrive_remote(cluster_address(empty, first_partner() + THREAD_X % 32));
}

/* For a warp that has read the stage itself. Its loads may still be queued, and without the fence the next
 * tensor copy could overtake them. */
DEVICE void ring_release_after_loads(u32 empty) {
    fence_tensor_copies();
    ring_release(empty);
}

/* The tuned product by Hopper's warp-group instructions, which four warps issue together.
 *
 * An instruction's first operand has 64 lines, and its second any number up to 256. Here the first is a slab
 * of 64 columns of B, and the second is the rows of A, so a tile can be as short as A is. The instruction
 * reads 16-bit operands either way round, and in the 8-bit types B comes transposed. In tf32, the threads
 * read B into registers themselves. Sums leave through shared memory, by tensor copies. */
// cuda: 90a

#include "bench/matmul/gpu/tensor.cu.h"

#include "bench/matmul/gpu/hopper/ring.cu.h"

#include "bench/matmul/gpu/hopper/wgmma_instruction.cu.h"

enum {
    SLAB_BYTES = 64 * ROW_BYTES,
    STEPS = ROW_BYTES / 32,
    /* Two warps have 32 columns of a slab, and send them off 16 rows at a time. launch.c agrees. */
    PART_BYTES = 16 * 32 * sizeof(Sum),
    BUFFERS = STAGING_BYTES / (CONSUMERS / 64) / PART_BYTES,
};

static_assert(TILE_N == CONSUMERS / GROUP * 64, "each group has one slab");

typedef Run<Sum, 1> SumRun;
typedef Sum Sums[TILE_M / 2];

/* Which of its pair of warps' 32 columns a thread has, as its first or `second`. In tf32 the choice is ours,
 * and this one has no bank conflicts, either as B is read or as the sums are written. */
DEVICE u32 column_in_pair(u32 second) {
    u32 line = THREAD_X % 32 / 4, quarter = THREAD_X / 32 % 2 * 2 + second;
    return TYPE == TF32 ? (line / 4 * 5 ^ quarter) * 4 + line % 4 : quarter * 8 + line;
}

/* Of a word in swizzled rows of 32. */
DEVICE u32 swizzled_offset(u32 row, u32 column) {
    return row * 128 + (column * 4 ^ row % 8 * 16);
}

DEVICE uint4 read_tf32(u32 slab, u32 step) {
    u32 box = slab + THREAD_X / 64 % 2 * BOX_BYTES, words[4];
    UNROLL
    for (int i = 0; i < 4; i++)
        words[i] = shared_load<u32>(box + swizzled_offset(THREAD_X % 4 + i / 2 * 4, column_in_pair(i % 2)) +
                                    step * 8 * 128);
    return make_uint4(words[0], words[1], words[2], words[3]);
}

/* Starts this group's products for one stage. Unless it `adds`, they replace the sums. */
DEVICE void start_stage(Sums &sums, u32 stage, u32 slab, bool adds) {
    constexpr int B_STEP = IS_8_BIT ? 32 : 16 * 128;
    u64 a = describe(stage + A_START, ROW_BYTES), b = describe(stage + slab, 128);
    uint4 held[STEPS] = {};
    UNROLL
    for (int step = 0; TYPE == TF32 && step < STEPS; step++)
        held[step] = read_tf32(stage + slab, step);
    pin_sums(sums);
    asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
    UNROLL
    for (int rank = PIECES - 1; rank >= 0; rank--) {
        UNROLL
        for (int i = 0; i < (rank + 1) * STEPS; i++, adds = true) {
            int piece = i / STEPS, step = i % STEPS;
            start_product(sums, held[step], b + ((rank - piece) * PIECE_BYTES + step * B_STEP) / 16,
                          a + (piece * PIECE_BYTES + step * 32) / 16, adds);
        }
    }
    asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory");
}

DEVICE void finish_products(Sums &sums) {
    asm volatile("wgmma.wait_group.sync.aligned 0;" ::: "memory");
    pin_sums(sums);
}

DEVICE void multiply_tile(Sums &sums, Ring &ring, u32 iterations) {
    /* The shuffle tells the compiler that the whole warp agrees. */
    u32 slab = __shfl_sync(~0U, THREAD_X / GROUP, 0) * SLAB_BYTES;
#if HAS_PARTIAL_SUMS || TYPE == TF32
    /* The products need the threads' registers until they finish. Another group works meanwhile. */
    Sums partial = {};
    NO_UNROLL
    for (; iterations > 0; iterations--, ring.advance()) {
        barrier_wait(ring.full(), ring.parity);
        start_stage(HAS_PARTIAL_SUMS ? partial : sums, ring.data(), slab, !HAS_PARTIAL_SUMS);
        finish_products(HAS_PARTIAL_SUMS ? partial : sums);
        ring_release(ring.empty());
        UNROLL
        for (int i = 0; HAS_PARTIAL_SUMS && i < TILE_M / 2; i++)
            sums[i] += partial[i];
    }
#else
    u32 last = 0; /* a stage is released once the next one's products are under way */
    NO_UNROLL
    for (u32 i = 0; i < iterations; i++, ring.advance()) {
        barrier_wait(ring.full(), ring.parity);
        start_stage(sums, ring.data(), slab, i > 0);
        asm volatile("wgmma.wait_group.sync.aligned 1;" ::: "memory");
        if (i > 0)
            ring_release(last);
        last = ring.empty();
    }
    finish_products(sums);
    ring_release(last);
#endif
}

DEVICE u32 row_of_sum(u32 i) {
    return i / 4 * 8 + THREAD_X % 4 * 2 + i % 2;
}

template <typename Use> DEVICE void each_run(const Sums &sums, Use use) {
    UNROLL
    for (int i = 0; i < TILE_M / 2; i++)
        use(row_of_sum(i), THREAD_X / 64 * 32 + column_in_pair(i / 2 % 2), SumRun{{sums[i]}});
}

/* Before each barrier, the pair's first thread makes sure that the next buffer is free. */
DEVICE void send_tile(const Sums &sums, const TensorMap *c, uint2 corner) {
    u32 pair = THREAD_X / 64, buffers = ring_start() + RING_BYTES + pair * BUFFERS * PART_BYTES;
    bool sends = THREAD_X % 64 == 0;
    if (sends)
        box_wait_stores<0>();
    named_barrier(2 + pair, 64);
    UNROLL
    for (int part = 0; part < TILE_M / 16; part++) {
        u32 buffer = buffers + part % BUFFERS * PART_BYTES;
        UNROLL
        for (int i = 0; i < 8; i++)
            shared_store(buffer + swizzled_offset(row_of_sum(i % 4), column_in_pair(i / 2 % 2)) +
                             i / 4 * 8 * 128,
                         sums[part * 8 + i]);
        fence_tensor_copies();
        if (sends && part + 1 >= BUFFERS)
            box_wait_stores<BUFFERS - 2>();
        named_barrier(2 + pair, 64);
        if (sends)
            box_store(c, corner.x + pair * 32, corner.y + part * 16, BLOCK_Y, buffer);
    }
}

#include "bench/matmul/gpu/hopper/kernel.cu.h"

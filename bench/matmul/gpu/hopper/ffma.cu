/* The tuned f32 product on Hopper. The arithmetic is that of fma.cl, but tensor copies do all the loading, so
 * the consumers issue little else than multiply-adds. A is read in vectors along K, and needs no transposing.
 *
 * The consumer warps lie in two rows, and a warp's threads in eight. */
// cuda: 90a

typedef f32 Element, Sum;
enum { PIECES = 1, IS_8_BIT = 0 };

#include "bench/matmul/gpu/hopper/ring.cu.h"

enum {
    WARPS_ACROSS = CONSUMERS / 64,
    ROWS = TILE_M / 16,                /* of a thread, 8 apart */
    RUNS = TILE_N / WARPS_ACROSS / 16, /* in each of them, 16 columns apart */
    CHUNKS = TILE_K / 4,
    UNROLLED_CHUNKS = ROWS * RUNS > 8 ? 2 : 4, /* the loop must fit in the cache */
};
static_assert(BOX_N == TILE_N, "B's tile is one box, which is not swizzled");

typedef Run<f32, 4> Four, SumRun;
struct Sums {
    Four of[ROWS][RUNS];
};

/* Threads pair up on B and alternate on A: shared memory serves such reads at twice the rate. */
DEVICE u32 first_row() {
    return THREAD_X / 32 / WARPS_ACROSS * (TILE_M / 2) + THREAD_X / 4 % 4 * 2 + THREAD_X % 2;
}

DEVICE u32 first_column() {
    return THREAD_X / 32 % WARPS_ACROSS * (TILE_N / WARPS_ACROSS) + THREAD_X / 16 % 2 * 8 +
           THREAD_X / 2 % 2 * 4;
}

/* Four steps along K. Odd rows go backwards, so that each multiply-add shares an operand with the last. */
DEVICE void multiply_chunk(Sums &sums, u32 a_start, u32 b_start) {
    Four a[ROWS], b[RUNS];
    UNROLL
    for (int row = 0; row < ROWS; row++)
        a[row] = shared_load<Four>(a_start + row * 8 * ROW_BYTES);
    UNROLL
    for (int step = 0; step < 4; step++) {
        UNROLL
        for (int run = 0; run < RUNS; run++)
            b[run] = shared_load<Four>(b_start + (step * TILE_N + run * 16) * sizeof(f32));
        UNROLL
        for (int i = 0; i < ROWS * RUNS * 4; i++) {
            int row = i / (RUNS * 4), column = row % 2 ? RUNS * 4 - 1 - i % (RUNS * 4) : i % (RUNS * 4);
            sums.of[row][column / 4].of[column % 4] += a[row].of[step] * b[column / 4].of[column % 4];
        }
    }
}

DEVICE void multiply_tile(Sums &sums, Ring &ring, u32 iterations) {
    u32 a = A_START + first_row() * ROW_BYTES + first_row() % 8 * 16, b = first_column() * sizeof(f32);
    NO_UNROLL
    for (; iterations > 0; iterations--, ring.advance()) {
        barrier_wait(ring.full(), ring.parity);
#pragma unroll UNROLLED_CHUNKS
        for (u32 chunk = 0; chunk < CHUNKS; chunk++)
            multiply_chunk(sums, (ring.data() + a) ^ chunk * 16,
                           ring.data() + b + chunk * 4 * TILE_N * sizeof(f32));
        ring_release_after_loads(ring.empty());
    }
}

/* Adding 0 copies each sum. Storing the sums themselves would tie them to registers in the banks of the
 * values that they are multiplied with. */
template <typename Use> DEVICE void each_run(const Sums &sums, Use use) {
    UNROLL
    for (int i = 0; i < ROWS * RUNS; i++) {
        const f32 *run = sums.of[i / RUNS][i % RUNS].of;
        use(first_row() + i / RUNS * 8, first_column() + i % RUNS * 16,
            Four{{run[0] + 0, run[1] + 0, run[2] + 0, run[3] + 0}});
    }
}

#include "bench/matmul/gpu/hopper/kernel.cu.h"

/* The tuned f64 product on Hopper, by warp-level tensor instructions, since wgmma has no f64.
 *
 * An instruction takes 16 columns of B, as its first operand, and 8 rows of A. It does not care which columns
 * those are, or which 8 steps of K, so they are chosen for each thread to read whole 16-byte vectors, with no
 * bank conflicts. The consumer warps lie in two rows. */
// cuda: 90a

typedef f64 Element, Sum;
enum { PIECES = 1, IS_8_BIT = 0 };

#include "bench/matmul/gpu/hopper/ring.cu.h"

enum {
    WARPS_ACROSS = CONSUMERS / 64,
    DOWN = TILE_M / 2 / 8, /* a warp's instructions */
    ACROSS = TILE_N / WARPS_ACROSS / 16,
};
static_assert(BOX_N == 16, "an instruction takes one box, whose rows are swizzled");

typedef Run<f64, 2> Two, SumRun;
struct Sums {
    f64 of[DOWN][ACROSS][4];
};

DEVICE u32 warp_top() {
    return THREAD_X / 32 / WARPS_ACROSS * (TILE_M / 2);
}

DEVICE u32 warp_left() {
    return THREAD_X / 32 % WARPS_ACROSS * (TILE_N / WARPS_ACROSS);
}

/* One of the two halves of a stage. A thread has one row of A, two columns of B, and two steps of K. */
DEVICE void multiply_half(Sums &sums, u32 stage, u32 half) {
    u32 line = THREAD_X % 32 / 4, chunk = THREAD_X % 4 + (THREAD_X + half) % 2 * 4;
    Two b[ACROSS][2];
    UNROLL
    for (int i = 0; i < 2 * ACROSS; i++) {
        u32 step = 2 * chunk + i % 2;
        b[i / 2][i % 2] = shared_load<Two>(stage + warp_left() * ROW_BYTES + step * 128 +
                                           (line ^ step % 8) * 16 + i / 2 * BOX_BYTES);
    }
    UNROLL
    for (int y = 0; y < DOWN; y++) {
        Two a = shared_load<Two>(stage + A_START + (warp_top() + line) * ROW_BYTES + (chunk ^ line) * 16 +
                                 y * 8 * ROW_BYTES);
        UNROLL
        for (int x = 0; x < ACROSS; x++) {
            f64(&d)[4] = sums.of[y][x];
            asm("mma.sync.aligned.m16n8k8.row.col.f64.f64.f64.f64"
                " {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
                : "+d"(d[0]), "+d"(d[1]), "+d"(d[2]), "+d"(d[3])
                : "d"(b[x][0].of[0]), "d"(b[x][0].of[1]), "d"(b[x][1].of[0]), "d"(b[x][1].of[1]),
                  "d"(a.of[0]), "d"(a.of[1]));
        }
    }
}

DEVICE void multiply_tile(Sums &sums, Ring &ring, u32 iterations) {
    NO_UNROLL
    for (; iterations > 0; iterations--, ring.advance()) {
        barrier_wait(ring.full(), ring.parity);
        multiply_half(sums, ring.data(), 0);
        multiply_half(sums, ring.data(), 1);
        ring_release_after_loads(ring.empty());
    }
}

template <typename Use> DEVICE void each_run(const Sums &sums, Use use) {
    UNROLL
    for (int i = 0; i < 2 * DOWN * ACROSS; i++) {
        int y = i / ACROSS, x = i % ACROSS;
        const f64 *d = sums.of[y / 2][x] + y % 2;
        use(warp_top() + y / 2 * 8 + THREAD_X % 4 * 2 + y % 2, warp_left() + x * 16 + THREAD_X % 32 / 4 * 2,
            Two{{d[0], d[2]}});
    }
}

#include "bench/matmul/gpu/hopper/kernel.cu.h"

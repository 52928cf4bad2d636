/* The tuned product by warp-level tensor instructions. What it adds to the `tensor` rung:
 *
 *     a multistage pipeline: asynchronous copies (cp.async) of 16 bytes run STAGES - 1 K iterations ahead
 *     ldmatrix reads a whole fragment from shared memory in one instruction
 *     tiles are taken in an order that shares their operands in the L2 cache
 *
 * A block is two rows of warps. WIDE is for Hopper's larger f64 instruction. */
// cuda: 80

#include "bench/matmul/gpu/tensor.cu.h"
#include "bench/matmul/gpu/tiles.cu.h"

/* Lengths are in elements. The pitches put the rows that a warp reads at once in different banks.
 * mma.c agrees. */
enum {
    WARPS_ACROSS = THREADS / 32 / 2,
    DOWN = TILE_M / 2 / 16, /* a warp's tiles of 16 x 8 */
    ACROSS = TILE_N / WARPS_ACROSS / 8,
    LANES = 16 / sizeof(Element),
    STEP = IS_8_BIT               ? 32
           : sizeof(Element) == 2 ? 16
                                  : 8, /* of K, per instruction */
    A_PITCH = TILE_K + (sizeof(Element) == 8 ? 4 : LANES),
    B_PITCH = IS_8_BIT ? A_PITCH : TILE_N + (sizeof(Element) == 8 ? 4 : 8),
    B_NEXT_K = IS_8_BIT ? 1 : B_PITCH, /* from one entry of B's tile to its neighbours */
    B_NEXT_N = IS_8_BIT ? B_PITCH : 1,
    B_START = TILE_M * A_PITCH,
    PIECE = B_START + (IS_8_BIT ? TILE_N : TILE_K) * B_PITCH,
    STAGE = PIECES * PIECE,
};

#if TYPE == F64
typedef f64 Register;
#else
typedef u32 Register;
#endif

/* Its rows are whole vectors of 16 bytes, unless ANY_ROW. */
struct Matrix {
    const Element *data;
    u64 rows, pitch;
};

/* Fills in zeros instead, unless `exists`. Only whole vectors can bypass the first-level cache. */
template <int BYTES> DEVICE void copy_bytes(Element *to, const Element *from, bool exists) {
    if (BYTES == 16)
        asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(shared_address(to)), "l"(from),
                     "r"(exists ? 16 : 0)
                     : "memory");
    else
        asm volatile("cp.async.ca.shared.global [%0], [%1], %2, %3;" ::"r"(shared_address(to)), "l"(from),
                     "n"(BYTES), "r"(exists ? BYTES : 0)
                     : "memory");
}

/* Starts the block's copy of the HEIGHT x WIDTH entries at (top, left), with zeros past the edges, GRAIN
 * entries at a time. */
template <int HEIGHT, int WIDTH, int PITCH, int GRAIN>
DEVICE void copy_grains(Element *tile, Matrix matrix, u64 top, u64 left) {
    constexpr int GRAINS = WIDTH / GRAIN, LINES = THREADS / GRAINS;
    static_assert(HEIGHT % LINES == 0, "every thread copies as much");
    u32 y = THREAD_X / GRAINS, x = THREAD_X % GRAINS * GRAIN;
    const Element *from = matrix.data + (top + y) * matrix.pitch + left + x;
    u32 rows_left = left + x < matrix.pitch ? (u32)min(matrix.rows - top, (u64)HEIGHT) : 0;
    UNROLL
    for (int line = 0; line < HEIGHT; line += LINES) {
        UNROLL
        for (int piece = 0; piece < PIECES; piece++)
            copy_bytes<GRAIN * sizeof(Element)>(tile + piece * PIECE + (y + line) * PITCH + x,
                                                from + (piece * matrix.rows + line) * matrix.pitch,
                                                y + line < rows_left);
    }
}

template <int HEIGHT, int WIDTH, int PITCH>
DEVICE void copy_tile(Element *tile, Matrix matrix, u64 top, u64 left) {
    constexpr int LEAST_GRAIN = ANY_ROW ? 1 : LANES;
    if (LEAST_GRAIN == LANES || matrix.pitch % LANES == 0)
        copy_grains<HEIGHT, WIDTH, PITCH, LANES>(tile, matrix, top, left);
    else
        copy_grains<HEIGHT, WIDTH, PITCH, LEAST_GRAIN>(tile, matrix, top, left);
}

/* From `end` on it commits an empty group, so that groups and K iterations keep in step. */
DEVICE void copy_stage(Element *stage, Matrix a, Matrix b, u64 top, u64 left, u64 done, u64 end) {
    if (done < end) {
        copy_tile<TILE_M, TILE_K, A_PITCH>(stage, a, top, done);
#if IS_8_BIT
        copy_tile<TILE_N, TILE_K, B_PITCH>(stage + B_START, b, left, done);
#else
        copy_tile<TILE_K, TILE_N, B_PITCH>(stage + B_START, b, done, left);
#endif
    }
    asm volatile("cp.async.commit_group;" ::: "memory");
}

DEVICE Register rounded(Register bits) {
    /* The tf32 instruction drops the low 13 bits, so half a unit ahead of that rounds to nearest. */
    return TYPE == TF32 ? bits + 0x1000 : bits;
}

DEVICE void read_a(Register (&a)[4], const Element *corner, u32 lane) {
#if TYPE == F64
    UNROLL
    for (int i = 0; i < 4; i++)
        a[i] = corner[(lane / 4 + i % 2 * 8) * A_PITCH + lane % 4 + i / 2 * 4];
#else
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0,%1,%2,%3}, [%4];"
                 : "=r"(a[0]), "=r"(a[1]), "=r"(a[2]), "=r"(a[3])
                 : "r"(shared_address(corner + lane % 16 * A_PITCH + lane / 16 * LANES))
                 : "memory");
    UNROLL
    for (int i = 0; i < 4; i++)
        a[i] = rounded(a[i]);
#endif
}

DEVICE void read_b(Register (&b)[2], const Element *corner, u32 lane) {
#if IS_8_BIT
    asm volatile("ldmatrix.sync.aligned.m8n8.x2.shared.b16 {%0,%1}, [%2];"
                 : "=r"(b[0]), "=r"(b[1])
                 : "r"(shared_address(corner + lane % 8 * B_PITCH + lane / 8 % 2 * LANES))
                 : "memory");
#elif TYPE == BF16 || TYPE == F16 || TYPE == F32
    asm volatile("ldmatrix.sync.aligned.m8n8.x2.trans.shared.b16 {%0,%1}, [%2];"
                 : "=r"(b[0]), "=r"(b[1])
                 : "r"(shared_address(corner + lane % 16 * B_PITCH))
                 : "memory");
#else
    UNROLL
    for (int i = 0; i < 2; i++)
        b[i] = rounded(((const Register *)corner)[(lane % 4 + i * 4) * B_PITCH + lane / 4]);
#endif
}

#define OPERANDS(sum, factor)                                                                                \
    " {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};" : sum(d[0]),                                    \
                                                               sum(d[1]),                                    \
                                                               sum(d[2]),                                    \
                                                               sum(d[3])                                     \
        : factor(a[0]), factor(a[1]), factor(a[2]), factor(a[3]), factor(b[0]), factor(b[1])

DEVICE void multiply_add(Sum (&d)[4], const Register (&a)[4], const Register (&b)[2]) {
#if TYPE == TF32
    asm("mma.sync.aligned.m16n8k8.row.col.f32.tf32.tf32.f32" OPERANDS("+f", "r"));
#elif TYPE == F16
    asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32" OPERANDS("+f", "r"));
#elif TYPE == E4M3
    asm("mma.sync.aligned.m16n8k32.row.col.f32.e4m3.e4m3.f32" OPERANDS("+f", "r"));
#elif TYPE == I8
    asm("mma.sync.aligned.m16n8k32.row.col.s32.s8.s8.s32" OPERANDS("+r", "r"));
#elif TYPE != F64
    asm("mma.sync.aligned.m16n8k16.row.col.f32.bf16.bf16.f32" OPERANDS("+f", "r"));
#elif WIDE && __CUDA_ARCH__ >= 900
    asm("mma.sync.aligned.m16n8k8.row.col.f64.f64.f64.f64" OPERANDS("+d", "d"));
#else
    UNROLL
    for (int i = 0; i < 4; i++)
        asm("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0,%1}, {%2}, {%3}, {%0,%1};"
            : "+d"(d[i % 2 * 2]), "+d"(d[i % 2 * 2 + 1])
            : "d"(a[i]), "d"(b[i / 2]));
#endif
}

DEVICE void multiply_pieces(Sum (&sums)[4], const Register (&a)[PIECES][4], const Register (&b)[PIECES][2]) {
#if HAS_PARTIAL_SUMS
    Sum partial[4] = {};
    UNROLL
    for (int rank = PIECES - 1; rank >= 0; rank--) {
        UNROLL
        for (int piece = 0; piece <= rank; piece++)
            multiply_add(partial, a[piece], b[rank - piece]);
    }
    UNROLL
    for (int i = 0; i < 4; i++)
        sums[i] += partial[i];
#else
    multiply_add(sums, a[0], b[0]);
#endif
}

/* One STEP along K, from the corners of the warp's parts of the two tiles. */
DEVICE void multiply_step(Sum (&sums)[DOWN][ACROSS][4], const Element *a_corner, const Element *b_corner) {
    Register a[PIECES][4], b[ACROSS][PIECES][2];
    u32 lane = THREAD_X % 32;
    UNROLL
    for (int i = 0; i < ACROSS * PIECES; i++)
        read_b(b[i / PIECES][i % PIECES], b_corner + i % PIECES * PIECE + i / PIECES * 8 * B_NEXT_N, lane);
    UNROLL
    for (int y = 0; y < DOWN; y++) {
        UNROLL
        for (int piece = 0; piece < PIECES; piece++)
            read_a(a[piece], a_corner + piece * PIECE + y * 16 * A_PITCH, lane);
        UNROLL
        for (int x = 0; x < ACROSS; x++)
            multiply_pieces(sums[y][x], a, b[x]);
    }
}

struct alignas(2 * sizeof(Sum)) Pair {
    Sum first, second;
};

/* A thread's share of a 16 x 8 tile of sums: two neighbours at (row, column), and two more eight rows down.
 */
DEVICE void store_sums(Sum *c, u64 m, u64 n, u64 row, u64 column, const Sum *sums) {
    UNROLL
    for (int i = 0; i < 4; i += 2, row += 8) {
        if (row >= m || column >= n)
            continue;
        Sum *to = c + row * n + column;
        if (n % 2 == 0) {
            *(Pair *)to = Pair{sums[i], sums[i + 1]};
        } else {
            to[0] = sums[i];
            if (column + 1 < n)
                to[1] = sums[i + 1];
        }
    }
}

/* BLOCK_Y is the split of K (split_k.cl). */
KERNEL BOUNDS(THREADS, OCCUPANCY) void matmul_mma(const Element *a_data, u64 a_pitch, const Element *b_data,
                                                  u64 b_pitch, Sum *c, u64 m, u64 n, u64 k,
                                                  u64 split_length) {
    SHARED_OPEN(Element, stages);
    Matrix a = {a_data, m, a_pitch}, b = {b_data, IS_8_BIT ? n : k, b_pitch};
    u64 begin = BLOCK_Y * split_length, end = min(begin + split_length, k);
    uint2 tile = tile_at(BLOCK_X, (u32)((m + TILE_M - 1) / TILE_M), (u32)((n + TILE_N - 1) / TILE_N), 12);
    u64 top = (u64)tile.y * TILE_M, left = (u64)tile.x * TILE_N;
    u32 warp = THREAD_X / 32, warp_top = warp / WARPS_ACROSS * DOWN * 16,
        warp_left = warp % WARPS_ACROSS * ACROSS * 8;

    Sum sums[DOWN][ACROSS][4] = {};
    for (int stage = 0; stage < STAGES - 1; stage++)
        copy_stage(stages + stage * STAGE, a, b, top, left, begin + stage * TILE_K, end);
    u32 stage = 0, spent = STAGES - 1;
    NO_UNROLL
    for (u64 done = begin; done < end; done += TILE_K) {
        asm volatile("cp.async.wait_group %0;" ::"n"(STAGES - 2) : "memory");
        BARRIER();
        const Element *now = stages + stage * STAGE;
        UNROLL
        for (int step = 0; step < TILE_K; step += STEP) {
            multiply_step(sums, now + warp_top * A_PITCH + step,
                          now + B_START + step * B_NEXT_K + warp_left * B_NEXT_N);
            /* Not before, so that the tensor cores have work while the addresses are worked out. */
            if (step == 0)
                copy_stage(stages + spent * STAGE, a, b, top, left, done + (STAGES - 1) * TILE_K, end);
        }
        spent = stage;
        stage = stage + 1 == STAGES ? 0 : stage + 1;
    }
    UNROLL
    for (int i = 0; i < DOWN * ACROSS; i++)
        store_sums(c + BLOCK_Y * m * n, m, n, top + warp_top + i / ACROSS * 16 + THREAD_X % 32 / 4,
                   left + warp_left + i % ACROSS * 8 + THREAD_X % 4 * 2, sums[i / ACROSS][i % ACROSS]);
}

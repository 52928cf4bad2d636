/* The tuned product by plain fused multiply-adds. What it adds to the `registers` rung:
 *
 *     A comes transposed and K padded (pack.cl), so every access is 16 bytes and the loop tests no edge
 *     ROWS x COLUMNS entries per thread, as many as the registers hold
 *     double buffering: the next tile is fetched while this one is multiplied, with one barrier a K iteration
 *     two sets of fragments, likewise, so that no multiply-add waits for shared memory
 *
 * A block is DOWN x ACROSS threads. */
#include "bench/matmul/gpu/vector.cl.h"

/* Widths are of a tile's rows, in vectors. */
enum {
    ACROSS = 16,
    DOWN = THREADS / ACROSS,
    ROWS = TILE_M / DOWN,
    COLUMNS = TILE_N / ACROSS,
    A_WIDTH = TILE_M / LANES,
    B_WIDTH = TILE_N / LANES,
    A_LOADS = TILE_K * A_WIDTH / THREADS,
    B_LOADS = TILE_K * B_WIDTH / THREADS,
    B_START = TILE_K * A_WIDTH,
    STAGE = TILE_K * (A_WIDTH + B_WIDTH),
};

/* The first vector that this thread fetches. Past the edge it takes the row's last instead, which reaches
 * only sums that are never stored. */
DEVICE u64 first_fetch(u32 tile, u32 width, u64 pitch) {
    u64 x = (u64)tile * width + THREAD_X % width;
    return THREAD_X / width * pitch + (x < pitch ? x : pitch - 1);
}

DEVICE void fetch(Vector *fetched, GLOBAL const Vector *a, u64 a_pitch, GLOBAL const Vector *b, u64 b_pitch) {
    UNROLL
    for (int i = 0; i < A_LOADS; i++)
        fetched[i] = a[i * (THREADS / A_WIDTH) * a_pitch];
    UNROLL
    for (int i = 0; i < B_LOADS; i++)
        fetched[A_LOADS + i] = b[i * (THREADS / B_WIDTH) * b_pitch];
}

DEVICE void deposit(LOCAL Vector *stage, const Vector *fetched) {
    UNROLL
    for (int i = 0; i < A_LOADS + B_LOADS; i++)
        (stage + THREAD_X)[i * THREADS] = fetched[i];
}

/* A fragment is this thread's ROWS values of A, then its COLUMNS values of B, at one step along K. */
DEVICE void read_fragment(Real *fragment, LOCAL const Vector *stage, int step, u32 y, u32 x) {
    UNROLL
    for (int i = 0; i < ROWS / LANES; i++) {
        Vector vector = (stage + y)[step * A_WIDTH + i * DOWN];
        UNPACK(fragment + i * LANES, vector);
    }
    UNROLL
    for (int i = 0; i < COLUMNS / LANES; i++) {
        Vector vector = (stage + x)[B_START + step * B_WIDTH + i * ACROSS];
        UNPACK(fragment + ROWS + i * LANES, vector);
    }
}

/* Odd rows go backwards, so that each multiply-add shares an operand with the one before. */
DEVICE void multiply(Real *sums, const Real *fragment) {
    UNROLL
    for (int row = 0; row < ROWS; row++) {
        UNROLL
        for (int i = 0; i < COLUMNS; i++) {
            int column = row % 2 ? COLUMNS - 1 - i : i;
            sums[row * COLUMNS + column] += fragment[row] * fragment[ROWS + column];
        }
    }
}

DEVICE void store(GLOBAL Real *c, u64 m, u64 n, u64 top, u64 left, const Real *sums) {
    UNROLL
    for (int i = 0; i < ROWS; i++) {
        u64 row = top + i / LANES * LANES * DOWN + i % LANES;
        UNROLL
        for (int j = 0; j < COLUMNS; j += LANES)
            store_vector(c, m, n, row, left + j * ACROSS, sums + i * COLUMNS + j);
    }
}

/* `a` is A transposed. Both operands have `iterations` x TILE_K rows, of whole vectors. BLOCK_Y is the split
 * of K (split_k.cl). */
KERNEL BOUNDS(THREADS, OCCUPANCY) void matmul_fma(GLOBAL const Vector *RESTRICT a,
                                                  GLOBAL const Vector *RESTRICT b, GLOBAL Real *RESTRICT c,
                                                  u64 m, u64 n, u32 iterations, u32 split_iterations) {
    SHARED Vector stages[2 * STAGE];
    u64 a_pitch = (m + LANES - 1) / LANES, b_pitch = (n + LANES - 1) / LANES;
    u32 tiles_across = (u32)((b_pitch + B_WIDTH - 1) / B_WIDTH);
    u32 tile_y = BLOCK_X / tiles_across, tile_x = BLOCK_X % tiles_across;
    u32 skipped = BLOCK_Y * split_iterations;
    a += (u64)skipped * TILE_K * a_pitch + first_fetch(tile_y, A_WIDTH, a_pitch);
    b += (u64)skipped * TILE_K * b_pitch + first_fetch(tile_x, B_WIDTH, b_pitch);
    /* Threads pair up on B and alternate on A: NVIDIA's shared memory serves such reads at twice the rate. */
    u32 x = THREAD_X / 2 % ACROSS, y = THREAD_X / (2 * ACROSS) * 2 + THREAD_X % 2;

    Real sums[ROWS * COLUMNS] = {0}, fragments[2][ROWS + COLUMNS];
    Vector fetched[A_LOADS + B_LOADS];
    u32 stage = 0;
    fetch(fetched, a, a_pitch, b, b_pitch);
    deposit(stages, fetched);
    BARRIER();
    read_fragment(fragments[0], stages, 0, y, x);
    NO_UNROLL
    for (u32 left = min(iterations - skipped, split_iterations); left > 0; left--) {
        if (left > 1) {
            a += TILE_K * a_pitch;
            b += TILE_K * b_pitch;
            fetch(fetched, a, a_pitch, b, b_pitch);
        }
        UNROLL
        for (int step = 1; step < TILE_K; step++) {
            read_fragment(fragments[step % 2], stages + stage, step, y, x);
            multiply(sums, fragments[1 - step % 2]);
        }
        stage = STAGE - stage;
        deposit(stages + stage, fetched);
        BARRIER();
        read_fragment(fragments[0], stages + stage, 0, y, x);
        multiply(sums, fragments[1]);
    }
    store(c + BLOCK_Y * m * n, m, n, ((u64)tile_y * A_WIDTH + y) * LANES, ((u64)tile_x * B_WIDTH + x) * LANES,
          sums);
}

/* The product for a C of few rows or few columns, and for a small one. There each entry of A or B is used so
 * few times that fma.cl's copies would cost as much as the product. So this reads both where they lie, an
 * entry at a time, and its tile takes C's shape.
 *
 * A block is DOWN x ACROSS threads. A thread has ROWS x 4 entries. */
#include "bench/matmul/gpu/vector.cl.h"

enum {
    ACROSS = TILE_N / 4,
    DOWN = THREADS / ACROSS,
    ROWS = TILE_M / DOWN,
    A_PITCH = TILE_K + 4, /* puts the rows that a warp reads at once in different banks */
    A_LOADS = TILE_M * TILE_K / THREADS,
    B_LOADS = TILE_K * TILE_N / THREADS,
};

/* This thread's entries of a tile `width` wide, of which `rows` x `columns` lie inside the matrix. */
DEVICE void fetch(Element *fetched, int loads, u32 width, GLOBAL const Element *corner, u64 pitch, u32 rows,
                  u32 columns) {
    u32 y = THREAD_X / width, x = THREAD_X % width;
    corner += y * pitch + x;
    int rows_left = x < columns ? (int)(rows - y) : 0;
    UNROLL
    for (int i = 0; i < loads; i++, corner += THREADS / width * pitch)
        fetched[i] = i * (int)(THREADS / width) < rows_left ? *corner : 0;
}

DEVICE void deposit(LOCAL f32 *tile, u32 pitch, const Element *fetched, int loads, u32 width) {
    tile += THREAD_X / width * pitch + THREAD_X % width;
    UNROLL
    for (int i = 0; i < loads; i++)
        tile[i * (THREADS / width) * pitch] = WIDEN(fetched[i]);
}

DEVICE float4 add_multiple(float4 sums, f32 a, float4 b) {
    return MAKE(float4)(sums.x + a * b.x, sums.y + a * b.y, sums.z + a * b.z, sums.w + a * b.w);
}

/* A is read in vectors along K, so it needs no transposing. */
DEVICE void multiply(float4 *sums, LOCAL const float4 *a, LOCAL const float4 *b) {
    UNROLL
    for (int step = 0; step < TILE_K / 4; step++, b += 4 * ACROSS) {
        float4 b0 = b[0], b1 = b[ACROSS], b2 = b[2 * ACROSS], b3 = b[3 * ACROSS];
        UNROLL
        for (int i = 0; i < ROWS; i++) {
            float4 four = a[i * DOWN * (A_PITCH / 4) + step];
            sums[i] = add_multiple(add_multiple(sums[i], four.x, b0), four.y, b1);
            sums[i] = add_multiple(add_multiple(sums[i], four.z, b2), four.w, b3);
        }
    }
}

DEVICE void store(GLOBAL f32 *c, u64 m, u64 n, u64 row, u64 column, const float4 *sums) {
    UNROLL
    for (int i = 0; i < ROWS; i++) {
        f32 four[LANES];
        UNPACK(four, sums[i]);
        store_vector(c, m, n, row + i * DOWN, column, four);
    }
}

/* BLOCK_Y is the split of K (split_k.cl). */
KERNEL BOUNDS(THREADS, OCCUPANCY) void matmul_narrow(GLOBAL const Element *RESTRICT a,
                                                     GLOBAL const Element *RESTRICT b, GLOBAL f32 *RESTRICT c,
                                                     u64 m, u64 n, u64 k, u64 split_length) {
    SHARED float4 a_tile[TILE_M * A_PITCH / 4], b_tile[TILE_K * ACROSS];
    u32 tiles_across = (u32)((n + TILE_N - 1) / TILE_N), y = THREAD_X / ACROSS, x = THREAD_X % ACROSS;
    u64 top = (u64)(BLOCK_X / tiles_across) * TILE_M, left = (u64)(BLOCK_X % tiles_across) * TILE_N;
    u32 rows = (u32)min(m - top, (u64)TILE_M), columns = (u32)min(n - left, (u64)TILE_N);
    u64 begin = BLOCK_Y * split_length, end = min(begin + split_length, k);
    float4 sums[ROWS];
    UNROLL
    for (int i = 0; i < ROWS; i++)
        sums[i] = MAKE(float4)(0, 0, 0, 0);
    /* Each K iteration's entries are on their way while those of the one before are multiplied. */
    NO_UNROLL
    for (u64 done = begin; done < end; done += TILE_K) {
        Element from_a[A_LOADS], from_b[B_LOADS];
        u32 depth = (u32)min(end - done, (u64)TILE_K);
        fetch(from_a, A_LOADS, TILE_K, a + top * k + done, k, rows, depth);
        fetch(from_b, B_LOADS, TILE_N, b + done * n + left, n, depth, columns);
        if (done > begin)
            multiply(sums, a_tile + y * (A_PITCH / 4), b_tile + x);
        BARRIER();
        deposit((LOCAL f32 *)a_tile, A_PITCH, from_a, A_LOADS, TILE_K);
        deposit((LOCAL f32 *)b_tile, TILE_N, from_b, B_LOADS, TILE_N);
        BARRIER();
    }
    multiply(sums, a_tile + y * (A_PITCH / 4), b_tile + x);
    store(c + BLOCK_Y * m * n, m, n, top + y, left + 4 * x, sums);
}

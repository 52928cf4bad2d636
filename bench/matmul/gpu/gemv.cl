/* A matrix times at most TILE_N vectors, where reading A is all the work. A block's threads run along TILE_M
 * rows of A, and add up their sums at the end. */
#include "bench/matmul/gpu/element.cl.h"

enum { LOADS = TILE_K / THREADS }; /* from each row, by a thread in a K iteration */

/* BLOCK_Y is the split of K (split_k.cl). */
KERNEL BOUNDS(THREADS, 1) void matmul_gemv(GLOBAL const Element *RESTRICT a, GLOBAL const Element *RESTRICT b,
                                           GLOBAL Real *RESTRICT c, u64 m, u64 n, u64 k, u64 split_length) {
    enum { SUMS = TILE_M * TILE_N, SHARERS = THREADS / SUMS };
    SHARED Real shared[SUMS][THREADS + SHARERS];
    u64 top = (u64)BLOCK_X * TILE_M, begin = BLOCK_Y * split_length, end = min(begin + split_length, k);
    Real sums[SUMS] = {0};
    for (u64 first = begin + THREAD_X; first < end; first += LOADS * THREADS) {
        Element from_a[LOADS][TILE_M], from_b[LOADS][TILE_N];
        UNROLL
        for (int i = 0; i < LOADS; i++) {
            u64 l = first + i * THREADS;
            UNROLL
            for (int y = 0; y < TILE_M; y++)
                from_a[i][y] = l < end && top + y < m ? a[(top + y) * k + l] : 0;
            UNROLL
            for (int x = 0; x < TILE_N; x++)
                from_b[i][x] = l < end && (u32)x < n ? b[l * n + x] : 0;
        }
        UNROLL
        for (int i = 0; i < LOADS * SUMS; i++)
            sums[i % SUMS] +=
                WIDEN(from_a[i / SUMS][i % SUMS / TILE_N]) * WIDEN(from_b[i / SUMS][i % TILE_N]);
    }
    UNROLL
    for (int i = 0; i < SUMS; i++)
        shared[i][THREAD_X] = sums[i];
    BARRIER();
    u32 mine = THREAD_X / SHARERS, sharer = THREAD_X % SHARERS;
    Real sum = 0;
    for (u32 i = sharer; i < THREADS; i += SHARERS)
        sum += shared[mine][i];
    shared[mine][sharer] = sum;
    BARRIER();
    u64 row = top + mine / TILE_N, column = mine % TILE_N;
    if (sharer > 0 || row >= m || column >= n)
        return;
    for (u32 i = 1; i < SHARERS; i++)
        sum += shared[mine][i];
    c[(BLOCK_Y * m + row) * n + column] = sum;
}

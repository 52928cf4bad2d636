/* Rung 1, `naive`: a thread for each entry of C, the dot product of a row of A and a column of B.
 *
 * This is the starting point. Neighbouring threads go down a column of C, so they read different rows of A.
 * Their addresses are a whole row apart, and one load by a warp of 32 threads becomes 32 memory transactions.
 *
 * A is m x k, B is k x n and C is m x n, all row-major. REAL is f32 or f64. A huge C takes several launches,
 * and `first_block` counts the blocks of the earlier ones.
 *
 * KERNEL, THREAD_X and the like stand for CUDA's __global__, threadIdx.x and so on: see
 * backends/dialect.h. */

KERNEL void matmul_naive(GLOBAL const REAL *RESTRICT a, GLOBAL const REAL *RESTRICT b,
                         GLOBAL REAL *RESTRICT c, u64 m, u64 n, u64 k, u64 first_block) {
    u64 entry = (first_block + BLOCK_X) * THREADS_X + THREAD_X;
    u64 row = entry % m, column = entry / m;
    if (column >= n)
        return;
    REAL sum = 0;
    for (u64 l = 0; l < k; l++)
        sum += a[row * k + l] * b[l * n + column];
    c[row * n + column] = sum;
}

/* Rung 2, `coalesced`: neighbouring threads go along a row of C, and no longer down a column.
 *
 * A warp's threads now read the same entry of A, and neighbouring entries of B. The hardware merges each of
 * those loads into one transaction, where `naive` needed 32 for A. Only `row` and `column` have changed. */

KERNEL void matmul_coalesced(GLOBAL const REAL *RESTRICT a, GLOBAL const REAL *RESTRICT b,
                             GLOBAL REAL *RESTRICT c, u64 m, u64 n, u64 k, u64 first_block) {
    u64 entry = (first_block + BLOCK_X) * THREADS_X + THREAD_X;
    u64 row = entry / n, column = entry % n;
    if (row >= m)
        return;
    REAL sum = 0;
    for (u64 l = 0; l < k; l++)
        sum += a[row * k + l] * b[l * n + column];
    c[row * n + column] = sum;
}

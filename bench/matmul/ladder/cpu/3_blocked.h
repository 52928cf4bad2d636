/* The CPU's rung 3, `blocked`: each block of B serves every row of A in turn (cache blocking).
 *
 * `reordered` reads all of B for each row of A, and a large B has left the nearer caches by the time that it
 * is needed again. A block of 128 KiB stays in the second-level cache. */

static void TYPED(blocked)(const REAL *a, const REAL *b, REAL *restrict c, uint64_t m, uint64_t n,
                           uint64_t k) {
    enum { BLOCK_ROWS = 64, BLOCK_COLUMNS = 2048 / sizeof(REAL) };
    for (uint64_t i = 0; i < m * n; i++)
        c[i] = 0;
    for (uint64_t left = 0; left < n; left += BLOCK_COLUMNS) {
        for (uint64_t top = 0; top < k; top += BLOCK_ROWS) {
            uint64_t right = size_min(left + BLOCK_COLUMNS, n), bottom = size_min(top + BLOCK_ROWS, k);
            for (uint64_t i = 0; i < m; i++)
                for (uint64_t l = top; l < bottom; l++)
                    for (uint64_t j = left; j < right; j++)
                        c[i * n + j] += a[i * k + l] * b[l * n + j];
        }
    }
}

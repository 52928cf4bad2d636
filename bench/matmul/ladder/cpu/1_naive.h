/* The CPU's rung 1, `naive`: each entry of C is the dot product of a row of A and a column of B.
 *
 * This is the starting point. The inner loop walks down a column of B, so each step touches another cache
 * line and uses one value of it. Each addition also waits for the one before, so the loop cannot use vectors.
 *
 * A is m x k, B is k x n and C is m x n, all row-major. types.c includes each rung once with REAL as float,
 * and once as double. */

static void TYPED(naive)(const REAL *a, const REAL *b, REAL *c, uint64_t m, uint64_t n, uint64_t k) {
    for (uint64_t i = 0; i < m; i++) {
        for (uint64_t j = 0; j < n; j++) {
            REAL sum = 0;
            for (uint64_t l = 0; l < k; l++)
                sum += a[i * k + l] * b[l * n + j];
            c[i * n + j] = sum;
        }
    }
}

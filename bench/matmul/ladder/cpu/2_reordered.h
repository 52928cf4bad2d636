/* The CPU's rung 2, `reordered`: the two inner loops change places (loop interchange).
 *
 * The inner loop now walks along a row of B and a row of C, so it uses every value of each cache line. Its
 * steps are independent, so the compiler turns it into vector instructions. */

static void TYPED(reordered)(const REAL *a, const REAL *b, REAL *restrict c, uint64_t m, uint64_t n,
                             uint64_t k) {
    for (uint64_t i = 0; i < m; i++) {
        for (uint64_t j = 0; j < n; j++)
            c[i * n + j] = 0;
        for (uint64_t l = 0; l < k; l++)
            for (uint64_t j = 0; j < n; j++)
                c[i * n + j] += a[i * k + l] * b[l * n + j];
    }
}

/* The product of many short rows with a tiny B, as in a transform of points. Included by simd_typed.h.
 *
 * A vector holds a group of whole rows of C, and one or two hold those of A. For each step of K, a
 * permutation brings each entry of C its row's element of A. The lanes past a group's rows are overwritten by
 * the next group. */

/* Computes the rectangle's first rows, as far as whole vectors stay inside it, and gives the next row. */
__attribute__((noinline)) static uint64_t TYPED(multiply_points)(const Share *share) {
    uint64_t row = share->rows.begin;
#if SIMD_BYTES >= 32
    enum { WORDS = sizeof(REAL) / sizeof(int32_t), GROUPS = 4, READ = GATHERED_VECTORS * LANES };
    uint64_t n = share->product.n, k = share->product.k,
             group = size_min(LANES / (uint32_t)n, READ / (uint32_t)k);
    WordVector sources[LANES];
    VECTOR factors[LANES];
    for (uint64_t l = 0; l < k; l++) {
        sources[l] = (WordVector){0}, factors[l] = (VECTOR){0};
        for (uint64_t i = 0, lane = 0; i < group; i++)
            for (uint64_t j = 0; j < n; j++, lane++) {
                factors[l][lane] = ((const REAL *)share->b)[l * n + j];
                for (uint64_t word = 0; word < WORDS; word++)
                    sources[l][lane * WORDS + word] = (int32_t)((i * k + l) * WORDS + word);
            }
    }
    const REAL *a = share->a;
    REAL *c = share->c;
    for (uint64_t end = share->rows.end; row + (GROUPS - 1) * group + READ <= end; row += GROUPS * group) {
        WordVector rows[GROUPS][GATHERED_VECTORS];
        VECTOR sums[GROUPS];
#pragma GCC unroll 4
        for (uint64_t g = 0; g < GROUPS; g++) {
            sums[g] = (VECTOR){0};
            for (uint64_t i = 0; i < GATHERED_VECTORS; i++)
                rows[g][i] = (WordVector)((const VECTOR *)(a + (row + g * group) * k))[i];
        }
#pragma GCC unroll 1
        for (uint64_t l = 0; l < k; l++)
#pragma GCC unroll 4
            for (uint64_t g = 0; g < GROUPS; g++)
                sums[g] += (VECTOR)words_gather(rows[g], sources[l]) * factors[l];
#pragma GCC unroll 4
        for (uint64_t g = 0; g < GROUPS; g++)
            *(VECTOR *)(c + (row + g * group) * n) = sums[g];
    }
#endif
    return row;
}

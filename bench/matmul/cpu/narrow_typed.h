/* The product of a B that is narrower than a vector. Included by simd_typed.h.
 *
 * A vector loaded at a row of B runs on into the next rows, and those lanes' sums are dropped or overwritten.
 * If B is one column, a vector holds steps of a dot product instead.
 *
 * A tile's `height` is a constant. Few rows would wait on their own sums, so each then keeps several. */

/* Sums `steps` products for each row: of an element of A and a row of B, or of a vector of each. */
SIMD_INLINE void TYPED(narrow_steps)(VECTOR sums[NARROW_ROWS], uint64_t height, bool is_dot, const REAL *a,
                                     const REAL *b, Product product, uint64_t steps) {
#pragma GCC unroll 8
    for (uint64_t s = 0; s < NARROW_ROWS; s++)
        sums[s] = (VECTOR){0};
    uint64_t l = 0;
#pragma GCC unroll 2
    for (int is_rest = 0; is_rest < 2; is_rest++) {
        uint64_t at_once = is_rest ? 1 : NARROW_ROWS / height;
#pragma GCC unroll 1
        for (; l + at_once <= steps; l += at_once) {
#pragma GCC unroll 8
            for (uint64_t s = 0; s < height * at_once; s++) {
                const REAL *row = a + s % height * product.k;
                uint64_t step = l + s / height;
                if (is_dot)
                    sums[s] += ((const VECTOR *)row)[step] * ((const VECTOR *)b)[step];
                else
                    sums[s] += row[step] * *(const VECTOR *)(b + step * product.n);
            }
        }
    }
#pragma GCC unroll 8
    for (uint64_t s = height; s < NARROW_ROWS; s++)
        sums[s % height] += sums[s];
}

SIMD_INLINE void TYPED(dot_tile)(const Share *share, uint64_t row, uint64_t height) {
    uint64_t k = share->product.k;
    const REAL *a = (const REAL *)share->a + row * k, *b = share->b;
    VECTOR sums[NARROW_ROWS];
    TYPED(narrow_steps)(sums, height, true, a, b, share->product, k / LANES);
    REAL totals[NARROW_ROWS];
#pragma GCC unroll 2
    for (uint64_t i = 0; i < height; i += 4)
        TYPED(sum_lanes)(totals + i, sums + i);
#pragma GCC unroll 8
    for (uint64_t i = 0; i < height; i++) {
        REAL sum = totals[i];
#pragma GCC unroll 1
        for (uint64_t l = k - k % LANES; l < k; l++)
            sum += a[i * k + l] * b[l];
        ((REAL *)share->c)[row + i] = sum;
    }
}

/* `tail` has the rows of B from `safe` on, where a vector would run past its end. */
SIMD_INLINE void TYPED(narrow_tile)(const Share *share, uint64_t row, uint64_t height, uint64_t safe,
                                    const VECTOR *tail) {
    uint64_t n = share->product.n, k = share->product.k, room = (share->rows.end - row) * n;
    const REAL *a = (const REAL *)share->a + row * k;
    REAL *c = (REAL *)share->c + row * n;
    VECTOR sums[NARROW_ROWS];
    TYPED(narrow_steps)(sums, height, false, a, share->b, share->product, safe);
#pragma GCC unroll 1
    for (uint64_t l = safe; l < k; l++)
#pragma GCC unroll 8
        for (uint64_t i = 0; i < height; i++)
            sums[i] += a[i * k + l] * tail[l - safe];
#pragma GCC unroll 8
    for (uint64_t i = 0; i < height; i++) {
        if (i * n + LANES <= room) {
            *(VECTOR *)(c + i * n) = sums[i];
            continue;
        }
#pragma GCC unroll 16
        for (uint64_t j = 0; j < LANES - 1; j++)
            if (j < n)
                c[i * n + j] = sums[i][j];
    }
}

/* Computes the rectangle from `row` on. It has all of C's columns. */
__attribute__((noinline)) static void TYPED(multiply_narrow)(const Share *share, uint64_t row) {
    uint64_t n = share->product.n, k = share->product.k;
    bool is_dot = n == 1 && k >= LANES;
    uint64_t safe = is_dot ? k : k - size_min(k, (uint32_t)(LANES - 1) / (uint32_t)n);
    VECTOR tail[LANES];
    for (uint64_t l = safe; l < k; l++) {
        VECTOR padded = {0};
#pragma GCC unroll 16
        for (uint64_t j = 0; j < LANES - 1; j++)
            if (j < n)
                padded[j] = ((const REAL *)share->b)[l * n + j];
        tail[l - safe] = padded;
    }
#pragma GCC unroll 4
    for (uint64_t halvings = 0; halvings < NARROW_HEIGHTS; halvings++) {
        for (uint64_t height = NARROW_ROWS >> halvings; row + height <= share->rows.end; row += height) {
            if (is_dot)
                TYPED(dot_tile)(share, row, height);
            else
                TYPED(narrow_tile)(share, row, height, safe, tail);
        }
    }
}

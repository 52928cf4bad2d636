/* The product of a narrow B as dot products along K, which fill every lane. Included by simd_typed.h.
 *
 * B is transposed a band at a time. A band that is not whole vectors deep ends with one that slides back
 * along A, against zeros where it overlaps the vector before. */

/* The sum of each vector's lanes. Each exchange and addition leaves half as many vectors, and half as many
 * lanes for each sum. */
SIMD_INLINE void TYPED(sum_lanes)(REAL totals[4], const VECTOR vectors[4]) {
    VECTOR a = vectors[0], b = vectors[1], c = vectors[2], d = vectors[3];
    EXCHANGE(a, b, 1);
    EXCHANGE(c, d, 1);
    VECTOR sums[] = {a + b, c + d};
#if LANES >= 4
    EXCHANGE(sums[0], sums[1], 2);
    sums[0] += sums[1];
#endif
    SIMD_VECTOR(Four, REAL, 4 * sizeof(REAL));
    Four fours[(LANES + 2) / 4];
    memcpy(fours, sums, sizeof fours);
    for (size_t i = 1; i < COUNT_OF(fours); i++)
        fours[0] += fours[i];
    memcpy(totals, fours, sizeof(Four));
}

/* Column j becomes `vectors` vectors from `band` + j * `vectors` on. */
SIMD_INLINE void TYPED(transpose_band)(VECTOR *band, uint64_t vectors, const REAL *b, uint64_t n,
                                       uint64_t depth) {
    uint64_t whole = depth / LANES * LANES, overlap = vectors * LANES - depth;
    for (uint64_t j = 0; j < n; j++) {
        REAL *column = (REAL *)(band + j * vectors);
        band[(j + 1) * vectors - 1] = (VECTOR){0};
        for (uint64_t first = 0; first < whole; first += LANES)
#pragma GCC unroll 16
            for (uint64_t l = first; l < first + LANES; l++)
                column[l] = b[l * n + j];
        for (uint64_t l = whole; l < depth; l++)
            column[l + overlap] = b[l * n + j];
    }
}

/* `width` is a constant, so that the sums are registers. A tile that would overhang repeats its last row. */
SIMD_INLINE void TYPED(dots_tile)(const Share *share, Range inner, const VECTOR *band, uint64_t row,
                                  uint64_t column, uint64_t width) {
    uint64_t depth = inner.end - inner.begin, vectors = size_divide_up(depth, LANES);
    uint64_t n = share->product.n, height = size_min(share->rows.end - row, DOTS_ROWS);
    const VECTOR *b = band + column * vectors;
    const REAL *a[DOTS_ROWS];
    VECTOR sums[DOTS_COLUMNS][DOTS_ROWS];
#pragma GCC unroll 4
    for (uint64_t i = 0; i < DOTS_ROWS; i++) {
        a[i] = (const REAL *)share->a + (row + size_min(i, height - 1)) * share->product.k + inner.begin;
#pragma GCC unroll 4
        for (uint64_t j = 0; j < width; j++)
            sums[j][i] = *(const VECTOR *)(a[i] + depth - LANES) * b[(j + 1) * vectors - 1];
    }
#pragma GCC unroll 1
    for (uint64_t v = 0; v + 1 < vectors; v++)
#pragma GCC unroll 4
        for (uint64_t i = 0; i < DOTS_ROWS; i++) {
            VECTOR from_a = ((const VECTOR *)a[i])[v];
#if SIMD_INTRINSICS
            __asm__("" : "+x"(from_a)); /* or GCC loads it again for each column */
#endif
#pragma GCC unroll 4
            for (uint64_t j = 0; j < width; j++)
                sums[j][i] += from_a * b[j * vectors + v];
        }
    REAL *c = (REAL *)share->c + row * n + column;
#pragma GCC unroll 4
    for (uint64_t j = 0; j < width; j++) {
        REAL totals[DOTS_ROWS];
        TYPED(sum_lanes)(totals, sums[j]);
#pragma GCC unroll 4
        for (uint64_t i = 0; i < DOTS_ROWS; i++)
            if (i < height)
                c[i * n + j] = inner.begin ? c[i * n + j] + totals[i] : totals[i];
    }
}

/* The rectangle has all of C's columns, and K is at least a vector. */
__attribute__((noinline)) static void TYPED(multiply_dots)(const Share *share) {
    _Alignas(SIMD_LINE) VECTOR band[DOTS_BAND_BYTES / SIMD_BYTES];
    uint64_t n = share->product.n, k = share->product.k;
    uint64_t most = (uint32_t)COUNT_OF(band) / (uint32_t)n * LANES;
    for (Range inner = {0}; inner.end < k;) {
        /* The last two bands share what is left, so that neither is short. */
        uint64_t left = k - inner.end;
        uint64_t depth = left <= most ? left : size_min(most, size_round_up(left / 2, LANES));
        inner = (Range){inner.end, inner.end + depth};
        TYPED(transpose_band)
        (band, size_divide_up(depth, LANES), (const REAL *)share->b + inner.begin * n, n, depth);
        for (uint64_t row = share->rows.begin; row < share->rows.end; row += DOTS_ROWS) {
            uint64_t column = 0;
            /* Twos and threes make up any width. */
            for (; n - column == 3 || n - column > 4; column += 3)
                TYPED(dots_tile)(share, inner, band, row, column, 3);
            for (; column < n; column += 2)
                TYPED(dots_tile)(share, inner, band, row, column, 2);
        }
    }
}

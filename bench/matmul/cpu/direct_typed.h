/* The product of a small B, or of a few rows of A, where packing would cost as much as the arithmetic.
 * Included by simd_typed.h.
 *
 * A tile's row or vector that would overhang the rectangle slides back onto its others, and computes some
 * entries twice. */

/* `height` and `vectors` are constants, so that the sums are registers. */
SIMD_INLINE void TYPED(direct_tile)(const Share *share, Range inner, uint64_t row, uint64_t height,
                                    uint64_t column, uint64_t vectors) {
    uint64_t n = share->product.n, k = share->product.k, rows[DIRECT_ROWS], columns[DIRECT_VECTORS];
    const REAL *a = share->a, *b = share->b;
    REAL *c = share->c;
    VECTOR sums[DIRECT_ROWS][DIRECT_VECTORS];
#pragma GCC unroll 4
    for (uint64_t v = 0; v < vectors; v++)
        columns[v] =
            v + 1 < vectors ? column + v * LANES : size_min(column + v * LANES, share->columns.end - LANES);
#pragma GCC unroll 8
    for (uint64_t i = 0; i < height; i++) {
        rows[i] = size_min(row + i, share->rows.end - 1);
#pragma GCC unroll 4
        for (uint64_t v = 0; v < vectors; v++)
            sums[i][v] = inner.begin ? *(const VECTOR *)(c + rows[i] * n + columns[v]) : (VECTOR){0};
    }
#pragma GCC unroll 1
    for (uint64_t l = inner.begin; l < inner.end; l++)
#pragma GCC unroll 8
        for (uint64_t i = 0; i < height; i++)
#pragma GCC unroll 4
            for (uint64_t v = 0; v < vectors; v++)
                sums[i][v] += a[rows[i] * k + l] * *(const VECTOR *)(b + l * n + columns[v]);
#pragma GCC unroll 8
    for (uint64_t i = 0; i < height; i++)
#pragma GCC unroll 4
        for (uint64_t v = 0; v < vectors; v++)
            *(VECTOR *)(c + rows[i] * n + columns[v]) = sums[i][v];
}

SIMD_INLINE void TYPED(direct_strip)(const Share *share, Range inner, uint64_t row, uint64_t height) {
    for (uint64_t j = share->columns.begin, vectors; j < share->columns.end; j += vectors * LANES) {
        uint64_t left = size_divide_up(share->columns.end - j, LANES);
        /* A last vector alone would slide onto another tile, and add to its entries again. */
        vectors = left == DIRECT_VECTORS + 1 ? DIRECT_VECTORS / 2 : size_min(left, DIRECT_VECTORS);
        if (vectors == DIRECT_VECTORS)
            TYPED(direct_tile)(share, inner, row, height, j, DIRECT_VECTORS);
        else if (vectors == 1)
            TYPED(direct_tile)(share, inner, row, height, j, 1);
        else if (vectors == 2)
            TYPED(direct_tile)(share, inner, row, height, j, 2);
        else
            TYPED(direct_tile)(share, inner, row, height, j, DIRECT_VECTORS - 1);
    }
}

/* The rectangle is at least a vector wide. A B that is not small is taken a few rows at a time, so that it is
 * read once, in as many streams as the prefetcher follows. */
__attribute__((noinline)) static void TYPED(multiply_direct)(const Share *share) {
    uint64_t k = share->product.k, row_bytes = share->product.n * sizeof(REAL), depth = k;
    if (k * row_bytes > DIRECT_BYTES)
        depth = size_max(STREAMS, STREAMED_BYTES / row_bytes);
    for (uint64_t l = 0; l < k; l += depth) {
        Range inner = {l, size_min(l + depth, k)};
        for (uint64_t row = share->rows.begin; row < share->rows.end; row += DIRECT_ROWS) {
            uint64_t left = share->rows.end - row;
            if (left > 4)
                TYPED(direct_strip)(share, inner, row, DIRECT_ROWS);
            else if (left > 2)
                TYPED(direct_strip)(share, inner, row, 4);
            else if (left == 2)
                TYPED(direct_strip)(share, inner, row, 2);
            else
                TYPED(direct_strip)(share, inner, row, 1);
        }
    }
}

static bool TYPED(is_direct)(const Share *share) {
    uint64_t height = share->rows.end - share->rows.begin, width = share->columns.end - share->columns.begin;
    bool has_few_rows =
        height <= DIRECT_ROWS || (height <= FEW_ROWS && height * width * sizeof(REAL) <= CACHED_C_BYTES);
    return width >= LANES &&
           (has_few_rows || share->product.k * share->product.n * sizeof(REAL) <= DIRECT_BYTES);
}

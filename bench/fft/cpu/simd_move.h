/* Moves up to LANES rows or columns between memory and the work space. Included once for each type. */

/* Each round swaps one bit of the row number with that bit of the lane number. */
SIMD_INLINE void TYPED(transpose)(Vector rows[LANES]) {
#define ROUND(run)                                                                                           \
    UNROLLED                                                                                                 \
    for (int i = 0; i < LANES; i++)                                                                          \
        if ((run) < LANES && !(i & (run)))                                                                   \
    EXCHANGE(rows[i], rows[(i + (run)) % LANES], run)
    ROUND(1);
    ROUND(2);
    ROUND(4);
    ROUND(8);
#undef ROUND
}

/* Value i of each row goes to to[i * step]. Here and below, strides count reals, and missing lines read as 0.
 */
static __attribute__((noinline)) void TYPED(read_rows)(Vector *to, uint64_t step, const Real *from,
                                                       uint64_t stride, uint64_t rows, uint64_t values) {
    uint64_t i = 0;
    for (; i + LANES <= values; i += LANES) {
        Vector tile[LANES];
        UNROLLED
        for (uint64_t lane = 0; lane < LANES; lane++) {
            uint64_t row = fft_line_of_lane(lane, LANES);
            tile[lane] = row < rows ? *(const Vector *)(from + row * stride + i) : (Vector){0};
        }
        TYPED(transpose)(tile);
        UNROLLED
        for (uint64_t lane = 0; lane < LANES; lane++)
            to[(i + lane) * step] = tile[lane];
    }
    for (; i < values; i++) {
        for (uint64_t lane = 0; lane < LANES; lane++) {
            uint64_t row = fft_line_of_lane(lane, LANES);
            to[i * step][lane] = row < rows ? from[row * stride + i] : 0;
        }
    }
}

/* Writes complex rows, of the points from[order[k]] times `scale`. */
static __attribute__((noinline)) void TYPED(write_rows)(Real *to, uint64_t stride, uint64_t rows,
                                                        const Point *from, const uint32_t *order,
                                                        uint64_t length, Real scale) {
    uint64_t k = 0;
    for (; k + LANES / 2 <= length; k += LANES / 2) {
        Vector tile[LANES];
        for (uint64_t row = 0; row < rows && k * sizeof(Real[2]) % SIMD_LINE == 0; row++)
            __builtin_prefetch(simd_address_after(to + row * stride + 2 * k, 2 * SIMD_LINE), 1);
        UNROLLED
        for (uint64_t i = 0; i < LANES / 2; i++) {
            const Point *point = &from[order ? order[k + i] : k + i];
            tile[2 * i] = point->re * scale;
            tile[2 * i + 1] = point->im * scale;
        }
        TYPED(transpose)(tile);
        UNROLLED
        for (uint64_t lane = 0; lane < LANES; lane++)
            if (fft_line_of_lane(lane, LANES) < rows)
                *(Vector *)(to + fft_line_of_lane(lane, LANES) * stride + 2 * k) = tile[lane];
    }
    for (; k < length; k++) {
        const Point *point = &from[order ? order[k] : k];
        for (uint64_t row = 0; row < rows; row++) {
            to[row * stride + 2 * k] = point->re[fft_lane_of_line(row, LANES)] * scale;
            to[row * stride + 2 * k + 1] = point->im[fft_lane_of_line(row, LANES)] * scale;
        }
    }
}

/* Writes real rows: those of `image`, less the values from[2 * order[x]]. */
static __attribute__((noinline)) void TYPED(write_differences)(Real *to, const Real *image, uint64_t rows,
                                                               const Vector *from, const uint32_t *order,
                                                               uint64_t width) {
    uint64_t x = 0;
    for (; x + LANES <= width; x += LANES) {
        Vector tile[LANES];
        UNROLLED
        for (uint64_t i = 0; i < LANES; i++)
            tile[i] = from[2 * (uint64_t)order[x + i]];
        TYPED(transpose)(tile);
        UNROLLED
        for (uint64_t lane = 0; lane < LANES; lane++) {
            uint64_t row = fft_line_of_lane(lane, LANES), at = row * width + x;
            if (row < rows)
                *(Vector *)(to + at) = *(const Vector *)(image + at) - tile[lane];
        }
    }
    for (; x < width; x++)
        for (uint64_t row = 0; row < rows; row++)
            to[row * width + x] =
                image[row * width + x] - from[2 * (uint64_t)order[x]][fft_lane_of_line(row, LANES)];
}

static __attribute__((noinline)) void TYPED(read_columns)(Point *to, const Real *from, uint64_t stride,
                                                          uint64_t columns, uint64_t length,
                                                          bool is_in_place) {
    Point padded = {0};
    for (uint64_t j = 0; j < length; j++, from += stride) {
        TYPED(prefetch_point)(from, ROWS_AHEAD * stride * sizeof(Real), false);
        if (is_in_place)
            TYPED(prefetch_point)(from, ROWS_CLAIMED_AHEAD * stride * sizeof(Real), true);
        if (columns < LANES)
            words_copy_few(&padded, from, 2 * columns * sizeof(Real));
        const Vector *row = columns < LANES ? (const void *)&padded : (const void *)from;
        Vector re = row[0], im = row[1];
        EXCHANGE(re, im, 1);
        to[j] = (Point){re, im};
    }
}

static __attribute__((noinline)) void TYPED(write_columns)(Real *to, uint64_t stride, uint64_t columns,
                                                           const Point *from, const uint32_t *order,
                                                           uint64_t length, Real scale) {
    for (uint64_t k = 0; k < length; k++, to += stride) {
        TYPED(prefetch_point)(to, ROWS_AHEAD * stride * sizeof(Real), false);
        Vector low = from[order[k]].re * scale, high = from[order[k]].im * scale;
        EXCHANGE(low, high, 1);
        if (columns == LANES) {
            *(Vector *)to = low;
            *(Vector *)(to + LANES) = high;
        } else {
            words_copy_few(to, &(Point){low, high}, 2 * columns * sizeof(Real));
        }
    }
}

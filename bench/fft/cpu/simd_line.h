/* Transforms a vector of lines within a thread's work space. Included once for each type. */

SIMD_VECTOR(Vector, Real, SIMD_BYTES);
SIMD_VECTOR(Mask, Whole, SIMD_BYTES);

/* One point of each line. */
typedef struct Point {
    Vector re, im;
} Point;

SIMD_INLINE Point TYPED(plus)(Point a, Point b) {
    return (Point){a.re + b.re, a.im + b.im};
}

SIMD_INLINE Point TYPED(minus)(Point a, Point b) {
    return (Point){a.re - b.re, a.im - b.im};
}

SIMD_INLINE Point TYPED(scaled)(Point a, Real factor) {
    return (Point){a.re * factor, a.im * factor};
}

SIMD_INLINE Point TYPED(times)(Point a, const Real *factor) {
    return (Point){a.re * factor[0] - a.im * factor[1], a.re * factor[1] + a.im * factor[0]};
}

SIMD_INLINE Point TYPED(times_minus_i)(Point a) {
    return (Point){a.im, -a.re};
}

SIMD_INLINE void TYPED(butterfly_2)(Point *low, Point *high, Point a, Point b) {
    *low = TYPED(plus)(a, b);
    *high = TYPED(minus)(a, b);
}

SIMD_INLINE void TYPED(butterfly_4)(Point out[4], const Point *in, uint64_t span) {
    Point even[2], odd[2];
    TYPED(butterfly_2)(&even[0], &even[1], in[0], in[2 * span]);
    TYPED(butterfly_2)(&odd[0], &odd[1], in[span], in[3 * span]);
    TYPED(butterfly_2)(&out[0], &out[2], even[0], odd[0]);
    TYPED(butterfly_2)(&out[1], &out[3], even[1], TYPED(times_minus_i)(odd[1]));
}

SIMD_INLINE void TYPED(butterfly_8)(Point out[8], const Point *in, uint64_t span) {
    Point even[4], odd[4];
    TYPED(butterfly_4)(even, in, 2 * span);
    TYPED(butterfly_4)(odd, in + span, 2 * span);
    odd[1] = TYPED(scaled)(TYPED(plus)(TYPED(times_minus_i)(odd[1]), odd[1]), (Real)M_SQRT1_2);
    odd[2] = TYPED(times_minus_i)(odd[2]);
    odd[3] = TYPED(scaled)(TYPED(minus)(TYPED(times_minus_i)(odd[3]), odd[3]), (Real)M_SQRT1_2);
    UNROLLED
    for (int q = 0; q < 4; q++)
        TYPED(butterfly_2)(&out[q], &out[q + 4], even[q], odd[q]);
}

/* Points q and radix - q meet conjugate roots, so their sum needs only cosines and their difference sines. */
SIMD_INLINE void TYPED(butterfly_odd)(Point *out, const Point *in, uint64_t span, uint64_t radix,
                                      const Real *roots) {
    Point sums[LARGEST_RADIX / 2], differences[LARGEST_RADIX / 2], total = in[0];
    for (uint64_t q = 1; q <= radix / 2; q++) {
        TYPED(butterfly_2)(&sums[q - 1], &differences[q - 1], in[q * span], in[(radix - q) * span]);
        total = TYPED(plus)(total, sums[q - 1]);
    }
    out[0] = total;
    for (uint64_t k = 1; k <= radix / 2; k++) {
        Point cosines = in[0], sines = {0};
        for (uint64_t q = 0, power = k; q < radix / 2; q++) {
            cosines = TYPED(plus)(cosines, TYPED(scaled)(sums[q], roots[2 * power]));
            sines = TYPED(plus)(sines, TYPED(scaled)(differences[q], roots[2 * power + 1]));
            power += power + k < radix ? k : k - radix;
        }
        TYPED(butterfly_2)(&out[radix - k], &out[k], cosines, TYPED(times_minus_i)(sines));
    }
}

/* Decimates in frequency over `count` points. A constant `radix` keeps each butterfly in registers. */
SIMD_INLINE void TYPED(radix_stage)(const Stage *stage, uint64_t radix, Point *points, uint64_t count) {
    uint64_t span = stage->span;
    const Real *roots = stage->roots, *table = stage->twiddles;
    for (Point *block = points; block < points + count; block += radix * span) {
        for (uint64_t j = 0; j < span; j++) {
            Point out[LARGEST_RADIX], *at = block + j;
            if (radix == 2)
                TYPED(butterfly_2)(&out[0], &out[1], at[0], at[span]);
            else if (radix == 4)
                TYPED(butterfly_4)(out, at, span);
            else if (radix == 8)
                TYPED(butterfly_8)(out, at, span);
            else
                TYPED(butterfly_odd)(out, at, span, radix, roots);
            at[0] = out[0];
            const Real *twiddles = table + 2 * j * (radix - 1);
            for (uint64_t q = 1; q < radix; q++)
                at[q * span] = j ? TYPED(times)(out[q], twiddles + 2 * (q - 1)) : out[q];
        }
    }
}

static __attribute__((noinline)) void TYPED(run_stage)(const Stage *stage, Point *points, uint64_t count) {
    if (stage->radix == 8)
        TYPED(radix_stage)(stage, 8, points, count);
    else if (stage->radix == 4)
        TYPED(radix_stage)(stage, 4, points, count);
    else if (stage->radix == 2)
        TYPED(radix_stage)(stage, 2, points, count);
    else if (stage->radix == 3)
        TYPED(radix_stage)(stage, 3, points, count);
    else if (stage->radix == 5)
        TYPED(radix_stage)(stage, 5, points, count);
    else
        TYPED(radix_stage)(stage, stage->radix | 1, points, count);
}

/* Depth first: each small block is finished while it is in the cache, after the stages of any larger blocks
 * that start with it. */
static void TYPED(run_stages)(const Line *line, Point *points) {
    uint64_t small = line->padded;
    for (int i = 0; i + 1 < line->stage_count && small * sizeof(Point) > BLOCK_BYTES; i++)
        small = line->stages[i].span;
    for (uint64_t start = 0; start < line->padded; start += small) {
        for (const Stage *stage = line->stages; stage < line->stages + line->stage_count; stage++) {
            uint64_t block = stage->radix * stage->span;
            if (block <= small || start % block == 0)
                TYPED(run_stage)(stage, points + start, size_max(block, small));
        }
    }
}

/* Takes the lines from the start of `points`, and leaves bin k at points[line->forward[k]]. */
static __attribute__((noinline)) void TYPED(transform)(const Line *line, Point *points) {
    if (line->padded == line->length) {
        TYPED(run_stages)(line, points);
        return;
    }
    const Real *chirp = line->chirp, *response = line->response;
    Point *product = points + line->padded;
    for (uint64_t j = 0; j < line->length; j++)
        points[j] = TYPED(times)(points[j], chirp + 2 * j);
    memset(points + line->length, 0, (line->padded - line->length) * sizeof *points);
    TYPED(run_stages)(line, points);
    for (uint64_t k = 0; k < line->padded; k++)
        product[k] = TYPED(times)(points[line->scrambled[k]], response + 2 * k);
    TYPED(run_stages)(line, product);
    for (uint64_t k = 0; k < line->length; k++)
        points[line->forward[k]] = TYPED(times)(points[line->forward[k]], chirp + 2 * k);
}

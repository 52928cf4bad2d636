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

#define Number Point
#define OP TYPED
#include "bench/fft/cpu/simd_butterflies.h"

/* Decimates in frequency over `count` points. */
SIMD_INLINE void TYPED(radix_stage)(const Stage *stage, uint64_t radix, Point *points, uint64_t count) {
    uint64_t span = stage->span;
    const Real *roots = stage->roots, *table = stage->twiddles;
    for (Point *block = points; block < points + count; block += radix * span) {
        for (uint64_t j = 0; j < span; j++) {
            Point out[LARGEST_RADIX], *at = block + j;
            TYPED(butterfly)(out, at, span, radix, roots);
            at[0] = out[0];
            const Real *twiddles = table + 2 * j * (radix - 1);
            for (uint64_t q = 1; q < radix; q++)
                at[q * span] = j ? TYPED(times)(out[q], twiddles + 2 * (q - 1)) : out[q];
        }
    }
}

static __attribute__((noinline)) void TYPED(run_stage)(const Stage *stage, Point *points, uint64_t count) {
    WITH_CONSTANT_RADIX(stage->radix, TYPED(radix_stage)(stage, radix, points, count));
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

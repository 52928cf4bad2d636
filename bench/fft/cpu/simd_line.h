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

SIMD_INLINE void TYPED(prefetch_point)(const void *base, uint64_t bytes, bool is_written) {
    for (size_t offset = 0; offset < sizeof(Point); offset += SIMD_LINE) {
        if (is_written)
            __builtin_prefetch(simd_address_after(base, bytes + offset), 1);
        else
            __builtin_prefetch(simd_address_after(base, bytes + offset), 0, 2);
    }
}

SIMD_INLINE void TYPED(prefetch_upcoming)(Upcoming *upcoming) {
    if (__builtin_expect(upcoming->count < UPCOMING_PER_BUTTERFLY, 1))
        return;
    for (int i = 0; i < UPCOMING_PER_BUTTERFLY; i++)
        TYPED(prefetch_point)(upcoming->next, i * upcoming->step, false);
    upcoming->next = simd_address_after(upcoming->next, UPCOMING_PER_BUTTERFLY * upcoming->step);
    upcoming->count -= UPCOMING_PER_BUTTERFLY;
}

/* Decimates in frequency over `count` points. */
SIMD_INLINE void TYPED(radix_stage)(const Stage *stage, uint64_t radix, Point *points, uint64_t count,
                                    Upcoming *upcoming) {
    uint64_t span = stage->span;
    const Real *roots = stage->roots, *table = stage->twiddles;
    for (Point *block = points; block < points + count; block += radix * span) {
        for (uint64_t j = 0; j < span; j++) {
            Point out[LARGEST_RADIX], *at = block + j;
            TYPED(prefetch_upcoming)(upcoming);
            TYPED(butterfly)(out, at, span, radix, roots);
            at[0] = out[0];
            const Real *twiddles = table + 2 * j * (radix - 1);
            for (uint64_t q = 1; q < radix; q++)
                at[q * span] = j ? TYPED(times)(out[q], twiddles + 2 * (q - 1)) : out[q];
        }
    }
}

static __attribute__((noinline)) void TYPED(run_stage)(const Stage *stage, Point *points, uint64_t count,
                                                       Upcoming *upcoming) {
    WITH_CONSTANT_RADIX(stage->radix, TYPED(radix_stage)(stage, radix, points, count, upcoming));
}

/* Depth first: each small block is finished while it is in the cache, after the stages of any larger blocks
 * that start with it. */
static void TYPED(run_stages)(const Line *line, Point *points, Upcoming *upcoming) {
    uint64_t small = line->padded;
    for (int i = 0; i + 1 < line->stage_count && small * sizeof(Point) > BLOCK_BYTES; i++)
        small = line->stages[i].span;
    for (uint64_t start = 0; start < line->padded; start += small) {
        for (const Stage *stage = line->stages; stage < line->stages + line->stage_count; stage++) {
            uint64_t block = stage->radix * stage->span;
            if (block <= small || start % block == 0)
                TYPED(run_stage)(stage, points + start, size_max(block, small), upcoming);
        }
    }
}

/* Takes the lines from the start of `points`, and leaves bin k at points[line->forward[k]]. */
static __attribute__((noinline)) void TYPED(transform)(const Line *line, Point *points, Upcoming upcoming) {
    if (line->padded == line->length) {
        TYPED(run_stages)(line, points, &upcoming);
        return;
    }
    const Real *chirp = line->chirp, *response = line->response;
    Point *product = points + line->padded;
    for (uint64_t j = 0; j < line->length; j++)
        points[j] = TYPED(times)(points[j], chirp + 2 * j);
    memset(points + line->length, 0, (line->padded - line->length) * sizeof *points);
    TYPED(run_stages)(line, points, &upcoming);
    for (uint64_t k = 0; k < line->padded; k++)
        product[k] = TYPED(times)(points[line->scrambled[k]], response + 2 * k);
    TYPED(run_stages)(line, product, &upcoming);
    for (uint64_t k = 0; k < line->length; k++)
        points[line->forward[k]] = TYPED(times)(points[line->forward[k]], chirp + 2 * k);
}

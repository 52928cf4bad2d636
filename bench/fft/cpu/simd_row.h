/* Steps that work along one row, for when there are too few rows to give each a lane. A vector holds
 * LANES / 2 neighbouring points as they lie in memory. Included once for each type. */

#define SWAPPED_SOURCE(lane, unused) ((lane) ^ 1)
#define REAL_SOURCE(lane, unused) ((lane) & ~1)
#define IMAGINARY_SOURCE(lane, unused) ((lane) | 1)
#define MIRRORED_SOURCE(lane, unused) ((LANES - 1 - (lane)) ^ 1)
#define CONJUGATING(lane, unused) ((lane)&1 ? -1 : 1)
#define MOVED(a, source) SHUFFLE(a, a, EACH_LANE(source, 0))
#define CONJUGATOR ((Vector){EACH_LANE(CONJUGATING, 0)})

SIMD_INLINE Vector TYPED(row_plus)(Vector a, Vector b) {
    return a + b;
}

SIMD_INLINE Vector TYPED(row_minus)(Vector a, Vector b) {
    return a - b;
}

SIMD_INLINE Vector TYPED(row_scaled)(Vector a, Real factor) {
    return a * factor;
}

SIMD_INLINE Vector TYPED(row_times_minus_i)(Vector a) {
    return MOVED(a, SWAPPED_SOURCE) * CONJUGATOR;
}

/* Times the numbers whose real parts are in both lanes of `re`, and imaginary parts in both of `im`. */
SIMD_INLINE Vector TYPED(row_times_parts)(Vector a, Vector re, Vector im) {
#ifdef X86
    Vector crossed = MOVED(a, SWAPPED_SOURCE) * im;
    return LANES == LANES_OF_F32 ? (Vector)X86(fmaddsub_ps)((Floats)a, (Floats)re, (Floats)crossed)
                                 : (Vector)X86(fmaddsub_pd)((Doubles)a, (Doubles)re, (Doubles)crossed);
#else
    return a * re - TYPED(row_times_minus_i)(a) * im;
#endif
}

SIMD_INLINE Vector TYPED(row_times)(Vector a, const Vector *b) {
#ifdef X86
    /* These two are done by the load. GCC would make shuffles, which compete with the arithmetic. */
    if (LANES == LANES_OF_F32)
        return TYPED(row_times_parts)(a, (Vector)X86(moveldup_ps)((Floats)*b),
                                      (Vector)X86(movehdup_ps)((Floats)*b));
#endif
    return TYPED(row_times_parts)(a, MOVED(*b, REAL_SOURCE), MOVED(*b, IMAGINARY_SOURCE));
}

#define Number Vector
#define OP(name) TYPED(row_##name)
#include "bench/fft/cpu/simd_butterflies.h"

/* Some columns of a matrix. Its rows lie `stride` reals apart, and no vector starts over `last` into one. */
typedef struct Strip {
    Real *first;
    uint64_t stride, last;
} Strip;

/* One butterfly down a vector of columns. The inverse takes its points in reverse. */
SIMD_INLINE void TYPED(column_butterfly)(Vector *out, const Real *from, uint64_t stride, uint64_t radix,
                                         const Real *roots, bool is_inverse) {
    Vector in[LARGEST_RADIX];
    const Real *second = from + (is_inverse ? radix - 1 : 1) * stride;
    ptrdiff_t next = is_inverse ? -(ptrdiff_t)stride : (ptrdiff_t)stride;
    in[0] = *(const Vector *)from;
    for (uint64_t q = 1; q < radix; q++)
        in[q] = *(const Vector *)(second + (ptrdiff_t)(q - 1) * next);
    TYPED(row_butterfly)(out, in, 1, radix, roots);
}

/* A stage of Stockham's method, which leaves its results in order, down `count` vectors of columns. It
 * follows radices whose product is `before`. */
SIMD_INLINE void TYPED(row_radix_stage)(const Stage *stage, uint64_t radix, uint64_t before, uint64_t count,
                                        bool is_inverse, Strip from, Strip to) {
    uint64_t span = stage->span, read_step = before * span * from.stride, write_step = before * to.stride;
    const Real *roots = stage->roots, *twiddles = stage->twiddles, *source_row = from.first;
    Real *target_row = to.first;
    /* One loop, since three short ones would spend their time in setting up. */
    for (uint64_t j = 0, i = 0, x = 0; j < span;) {
        const Real *source = source_row + size_min(x, from.last);
        Real *target = target_row + size_min(x, to.last);
        Vector out[LARGEST_RADIX];
        TYPED(column_butterfly)(out, source, read_step, radix, roots, is_inverse);
        if (j)
            for (uint64_t q = 1; q < radix; q++)
                out[q] = TYPED(row_times_parts)(out[q], twiddles[2 * q - 2] - (Vector){0},
                                                twiddles[2 * q - 1] - (Vector){0});
        for (uint64_t q = 0; q < radix; q++)
            *(Vector *)(target + q * write_step) = out[q];
        if ((x += LANES) < count * LANES)
            continue;
        x = 0;
        source_row += from.stride;
        target_row += to.stride;
        if (++i < before)
            continue;
        i = 0;
        j++;
        target_row += (radix - 1) * write_step;
        twiddles += 2 * (radix - 1);
    }
}

/* Transforms `count` vectors of columns, through two buffers of that size at `spare`. */
static __attribute__((noinline)) void TYPED(row_transform)(const Line *line, uint64_t count, bool is_inverse,
                                                           const Strip *given, const Strip *to,
                                                           Vector *spare) {
    Strip from = *given;
    uint64_t before = 1;
    for (int i = 0; i < line->stage_count; before *= line->stages[i++].radix) {
        const Stage *stage = &line->stages[i];
        Strip next = i + 1 < line->stage_count
                         ? (Strip){(Real *)(spare + i % 2 * count * line->length), count * LANES, UINT64_MAX}
                         : *to;
        WITH_CONSTANT_RADIX(stage->radix,
                            TYPED(row_radix_stage)(stage, radix, before, count, is_inverse, from, next));
        from = next;
    }
}

/* Multiplies a square of points by its roots, and turns its columns into rows. */
SIMD_INLINE void TYPED(row_turn)(const Vector *from, uint64_t from_stride, const Vector *roots, Vector *to,
                                 uint64_t to_stride) {
    Vector square[LANES / 2];
    UNROLLED
    for (int i = 0; i < LANES / 2; i++)
        square[i] = TYPED(row_times)(from[i * from_stride], roots + i);
#define ROUND(run)                                                                                           \
    UNROLLED                                                                                                 \
    for (int i = 0; i < LANES / 2; i++)                                                                      \
        if (2 * (run) < LANES && !(i & (run)))                                                               \
    EXCHANGE(square[i], square[(i + (run)) % (LANES / 2)], 2 * (run))
    ROUND(1);
    ROUND(2);
    ROUND(4);
#undef ROUND
    UNROLLED
    for (int i = 0; i < LANES / 2; i++)
        to[i * to_stride] = square[i];
}

/* A row is taken as a matrix. The first half transforms its columns and turns them into rows, which it leaves
 * at the start of the work space. Where a side is no multiple of a vector, its last vector overlaps the one
 * before. */
static __attribute__((noinline)) void TYPED(first_half)(const Step *step, const Real *from, Vector *turned) {
    const uint64_t points = LANES / 2, height = step->line->length, width = step->second_line->length;
    const uint64_t across = size_divide_up(width, points), down = size_divide_up(height, points);
    Vector *columns = turned + down * width, *spare = columns + step->strip * height;
    const Vector *roots = step->lane_roots;
    for (uint64_t first = 0; first < across; first += step->strip) {
        uint64_t count = size_min(step->strip, across - first),
                 left = size_min(first * points, width - points);
        TYPED(row_transform)
        (step->line, count, step->is_inverse,
         &(Strip){(Real *)from + 2 * left, 2 * width, 2 * (width - points - left)},
         &(Strip){(Real *)columns, count * LANES, UINT64_MAX}, spare);
        for (uint64_t x = 0; x < count; x++, roots += height) {
            Vector *rows = turned + size_min((first + x) * points, width - points) * down;
            for (uint64_t y = 0; y < down; y++) {
                uint64_t top = size_min(y * points, height - points);
                TYPED(row_turn)(columns + top * count + x, count, roots + top, rows + y, down);
            }
        }
    }
}

/* The second half transforms the columns again. */
static __attribute__((noinline)) void TYPED(second_half)(const Step *step, Vector *turned, Real *to) {
    const uint64_t points = LANES / 2, height = step->line->length, down = size_divide_up(height, points);
    for (uint64_t first = 0; first < down; first += step->strip) {
        uint64_t top = size_min(first * points, height - points);
        TYPED(row_transform)
        (step->second_line, size_min(step->strip, down - first), step->is_inverse,
         &(Strip){(Real *)(turned + first), down * LANES, UINT64_MAX},
         &(Strip){to + 2 * top, 2 * height, 2 * (height - points - top)},
         turned + down * step->second_line->length);
    }
}

/* The halves for a side that is one butterfly, and so stays in registers. */
SIMD_INLINE void TYPED(tiny_first_half)(const Step *step, uint64_t height, uint64_t width, const Real *from,
                                        Vector *turned) {
    const uint64_t points = LANES / 2, down = size_divide_up(height, points);
    const Vector *roots = step->lane_roots;
    for (uint64_t x = 0; fft_is_tiny(height, LANES) && height >= points && x < width;
         x += points, roots += height) {
        uint64_t left = size_min(x, width - points);
        Vector out[LARGEST_RADIX];
        TYPED(column_butterfly)
        (out, from + 2 * left, 2 * width, height, step->line->stages->roots, step->is_inverse);
        for (uint64_t y = 0; y < down; y++) {
            uint64_t top = size_min(y * points, height - points);
            TYPED(row_turn)(out + top, 1, roots + top, turned + left * down + y, down);
        }
    }
}

SIMD_INLINE void TYPED(tiny_second_half)(const Step *step, uint64_t height, uint64_t width,
                                         const Vector *turned, Real *to) {
    const uint64_t points = LANES / 2, down = size_divide_up(height, points);
    for (uint64_t y = 0; fft_is_tiny(width, LANES) && width >= points && y < height; y += points, turned++) {
        Vector out[LARGEST_RADIX];
        TYPED(column_butterfly)
        (out, (const Real *)turned, down * LANES, width, step->second_line->stages->roots, step->is_inverse);
        for (uint64_t q = 0; q < width; q++)
            *(Vector *)(to + 2 * (q * height + size_min(y, height - points))) = out[q];
    }
}

static void TYPED(short_rows)(void *context, Range range, int part) {
    const Step *step = context;
    const uint64_t height = step->line->length, width = step->second_line->length;
    Vector *turned = (Vector *)TYPED(work_space)(step, range, part);
    for (uint64_t row = range.begin; row < range.end; row++) {
        const Real *from = (const Real *)step->from + 2 * row * height * width;
        Real *to = (Real *)step->to + 2 * row * height * width;
        switch (step->line->stage_count == 1 ? height : 0) {
            TINY_CASES(TYPED(tiny_first_half)(step, radix, width, from, turned))
        default:
            TYPED(first_half)(step, from, turned);
        }
        switch (step->second_line->stage_count == 1 ? width : 0) {
            TINY_CASES(TYPED(tiny_second_half)(step, height, radix, turned, to))
        default:
            TYPED(second_half)(step, turned, to);
        }
    }
}

/* Either way between the spectra of a real row, and of the complex row of half its length that pairs its
 * numbers: with m the conjugate of bin `bins - k`, bin k becomes m + factors[k] (bin k - m). */
static void TYPED(pair)(void *context, Range range, int part) {
    (void)part;
    const Step *step = context;
    const uint64_t bins = step->bins, length = step->out.outer, given = step->in.outer, points = LANES / 2;
    const Real *factors = step->factors;
    for (uint64_t row = range.begin / length; row * length < range.end; row++) {
        const Real *from = (const Real *)step->from + 2 * row * given;
        Real *to = (Real *)step->to + 2 * row * length;
        uint64_t k = size_max(range.begin, row * length) - row * length,
                 end = size_min(range.end - row * length, length);
        for (; k < end; k++) {
            for (; k > 0 && k + points < end; k += points) {
                Vector mirror = *(const Vector *)(from + 2 * (bins - k - (points - 1)));
                mirror = MOVED(mirror, MIRRORED_SOURCE) * CONJUGATOR;
                *(Vector *)(to + 2 * k) = mirror + TYPED(row_times)(*(const Vector *)(from + 2 * k) - mirror,
                                                                    (const Vector *)(factors + 2 * k));
            }
            const Real *own = from + 2 * (k < given ? k : 0),
                       *other = from + 2 * (bins - k < given ? bins - k : 0);
            Real re = own[0] - other[0], im = own[1] + other[1];
            to[2 * k] = other[0] + re * factors[2 * k] - im * factors[2 * k + 1];
            to[2 * k + 1] = re * factors[2 * k + 1] + im * factors[2 * k] - other[1];
        }
    }
}

/* Cuts a real row's spectrum to the bins that mirror no other, or restores those that do. */
static void TYPED(mirror)(void *context, Range range, int part) {
    (void)part;
    const Step *step = context;
    const uint64_t length = step->out.outer, given = step->in.outer;
    for (uint64_t row = range.begin / length; row * length < range.end; row++) {
        const Real *restrict from = (const Real *)step->from + 2 * row * given;
        Real *restrict to = (Real *)step->to + 2 * row * length;
        uint64_t k = size_max(range.begin, row * length) - row * length,
                 end = size_min(range.end - row * length, length);
        for (; k < size_min(end, given); k++) {
            to[2 * k] = from[2 * k];
            to[2 * k + 1] = from[2 * k + 1];
        }
        for (; k < end; k++) {
            to[2 * k] = from[2 * (length - k)];
            to[2 * k + 1] = -from[2 * (length - k) + 1];
        }
    }
}

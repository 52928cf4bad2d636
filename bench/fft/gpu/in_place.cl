/* A pass of any length whose prime factors are at most POINTS, the largest radix, times a small odd leftover,
 * with one copy of the tile in shared memory.
 *
 * The butterflies are those of mixed.cl, but each writes its results where it read its points. So a stage
 * needs one barrier and no second copy, the first stage reads device memory, and the last writes it. The
 * price is that the transforms made so far lie in digit-reversed order, and a table says where each one
 * starts.
 *
 * `roots` is as in mixed.cl. After it, a stage that follows radices whose product is P finds the start of
 * transform k at P + k; then come those of leftover.cl.h. `extra` holds the factors between passes: a row for
 * each butterfly of the first stage, then one for each power 1, 2, 4 ... of the factor from one of a
 * butterfly's points to the next. */
#include "bench/fft/gpu/complex.cl.h"

#include "bench/fft/gpu/odd.cl.h"

#ifdef THREADS
/* The blocks that share 64K registers, if each thread has 64; twice that in f64, and twice again for the
 * large primes. */
#define BLOCK_BOUNDS BOUNDS(THREADS, (TYPE == F32 ? 1024 : 512) / (POINTS > 16 ? 2 : 1) / THREADS)
#else
#define BLOCK_BOUNDS
#define THREADS THREADS_X
#endif

/* A thread's line in the tile, and its place among that line's threads. */
typedef struct Seat {
    u32 line, t;
} Seat;

DEVICE u32 threads_per_line(Pass pass) {
    return THREADS >> POPCOUNT(pass.lines_per_block - 1);
}

/* Neighbouring threads touch neighbouring addresses: along a line if it is dense, else across lines. */
DEVICE Seat seat_for(Pass pass, u32 stride) {
    u32 lines = pass.lines_per_block;
    Seat along = {THREAD_X * lines / THREADS, THREAD_X & (threads_per_line(pass) - 1)};
    Seat across = {THREAD_X & (lines - 1), THREAD_X >> POPCOUNT(lines - 1)};
    return stride == 1 ? along : across;
}

#include "bench/fft/gpu/leftover.cl.h"

#define EACH_POINT(r)                                                                                        \
    UNROLL                                                                                                   \
    for (int r = 0; r < POINTS; r++)                                                                         \
        if (r < radix)

typedef struct Stage {
    u32 before, after; /* the products of the radices before it, and after it */
    u32 butterflies;   /* in a line */
    Place place;
} Stage;

/* The first and last passes of an axis can do fft_modulate's work. That nearly doubles the code, which a
 * short launch spends much of its time fetching, so only a kernel that MODULATES has it.
 *
 * Of a butterfly whose point 0 would lie at `address` in a padded array, this gives where it lies along the
 * axis, and where that axis starts in an array of `points` along it. */
typedef struct Unpadded {
    u32 position, step, start;
} Unpadded;

DEVICE Unpadded unpad(u32 address, u32 stride, u32 points, Stage stage, Pass pass) {
    u32 spacing = stride / pass.inner, padded = pass.length * spacing, row = address / pass.inner;
    Unpadded place = {row % padded, stage.butterflies * spacing,
                      row / padded * points * pass.inner + address % pass.inner};
    return place;
}

DEVICE void load_modulated(Complex *v, int radix, Unpadded place, const GLOBAL Complex *from,
                           const GLOBAL Complex *RESTRICT factors, Pass pass) {
    EACH_POINT(r) {
        u32 position = place.position + r * place.step, last = min(position, pass.given - 1);
        v[r] = times(from[place.start + last * pass.inner], factors[last]);
        v[r] = position == last ? v[r] : ZERO;
    }
}

DEVICE void store_modulated(const Complex *v, int radix, Unpadded place, GLOBAL Complex *to,
                            const GLOBAL Complex *RESTRICT factors, Pass pass) {
    EACH_POINT(r) {
        u32 position = place.position + r * place.step;
        Complex point = times(v[r], factors[min(position, pass.kept - 1)]);
        if (position < pass.kept)
            to[place.start + position * pass.inner] = point;
    }
}

DEVICE void load_first(Complex *v, int radix, u32 j, Stage stage, const GLOBAL Complex *from,
                       const GLOBAL Complex *RESTRICT factors, Pass pass) {
    u32 first = stage.place.from + j * pass.read_stride;
    Real sign = pass.inverse ? -1 : 1;
    if (MODULATES && pass.given) {
        load_modulated(v, radix, unpad(first, pass.read_stride, pass.given, stage, pass), from, factors,
                       pass);
    } else {
        EACH_POINT(r)
            v[r] = (from + first)[r * (stage.butterflies * pass.read_stride)];
    }
    EACH_POINT(r)
        v[r].y *= sign;
    if (pass.write_stride > pass.inner) {
        u32 turns = pass.write_stride / pass.inner;
        Complex own = factors[j * turns + stage.place.turn], powers[POINTS];
        EACH_POINT(r)
            if (r > 0 && !(r & (r - 1)))
                powers[r] = factors[(stage.butterflies + POPCOUNT(r - 1)) * turns + stage.place.turn];
        EACH_POINT(r)
            v[r] = times(v[r], own);
        twiddle(v, powers, radix);
    }
}

/* Gives where the butterfly's points lie. */
DEVICE u32 load_later(Complex *v, int radix, u32 j, Stage stage, const LOCAL Complex *line,
                      const GLOBAL Complex *RESTRICT roots, Pass pass) {
    u32 k = j % stage.before;
    u32 start = (u32)roots[ODD_ROOTS + pass.length + stage.before + k].x + j / stage.before;
    Complex powers[POINTS];
    EACH_POINT(r)
        if (r > 0 && !(r & (r - 1)))
            powers[r] = roots[ODD_ROOTS + r * stage.before + k];
    EACH_POINT(r)
        v[r] = line[start + r * stage.after];
    twiddle(v, powers, radix);
    return start;
}

DEVICE void store_last(Complex *v, int radix, u32 j, Stage stage, GLOBAL Complex *to,
                       const GLOBAL Complex *RESTRICT extra, Pass pass, Real scale) {
    u32 first = stage.place.to + j * pass.write_stride;
    EACH_POINT(r)
        v[r] = scaled(v[r], scale, pass.inverse ? -scale : scale);
    if (MODULATES && pass.kept) {
        store_modulated(v, radix, unpad(first, pass.write_stride, pass.kept, stage, pass), to,
                        extra + pass.kept_factors, pass);
    } else {
        EACH_POINT(r)
            (to + first)[r * (stage.butterflies * pass.write_stride)] = v[r];
    }
}

DEVICE void store_earlier(const Complex *v, int radix, LOCAL Complex *start, u32 step) {
    EACH_POINT(r)
        start[r * step] = v[r];
}

/* The first stage's results start an odd distance apart. In later stages neighbouring threads take
 * neighbouring transforms, and so meet different banks. Pooled threads take their `lines` one after another.
 */
#define STAGE(radix, transform)                                                                              \
    case radix:                                                                                              \
        stage.butterflies = pass.length / radix;                                                             \
        stage.after /= radix;                                                                                \
        NO_UNROLL                                                                                            \
        for (u32 i = seat.t; i < lines * stage.butterflies; i += threads) {                                  \
            Complex v[POINTS];                                                                               \
            u32 row = is_pooled ? i / stage.butterflies : 0, j = i - row * stage.butterflies, start = j;     \
            LOCAL Complex *points = tile + (seat.line + row) * pass.pitch;                                   \
            if (is_first)                                                                                    \
                load_first(v, radix, j, stage, from + row * pass.length, extra, pass);                       \
            else                                                                                             \
                start = load_later(v, radix, j, stage, points, roots, pass);                                 \
            transform;                                                                                       \
            if (is_last)                                                                                     \
                store_last(v, radix, j, stage, to + row * pass.length, extra, pass, scale);                  \
            else                                                                                             \
                store_earlier(v, radix, points + start, stage.after | is_first);                             \
        }                                                                                                    \
        stage.before *= radix;                                                                               \
        break

KERNEL BLOCK_BOUNDS void fft_in_place(PASS_PARAMETERS SHARED_PARAMETER(Complex, tile)) {
    SHARED_OPEN(Complex, tile);
    bool is_pooled = !MODULATES && pass.pooled;
    u32 threads = is_pooled ? THREADS : threads_per_line(pass);
    Stage stage = {pass.leftover, pass.length / pass.leftover};
    if (!MODULATES && pass.leftover > 1)
        leftover_stage(tile, from, roots + ODD_ROOTS + 2 * pass.length, pass);
    for (u64 radices = pass.radices; radices; radices >>= RADIX_BITS) {
        bool is_first = stage.before == 1, is_last = radices >> RADIX_BITS == 0;
        Seat seat = {0, THREAD_X};
        if (!is_pooled)
            seat = seat_for(pass, is_first ? pass.read_stride : pass.write_stride);
        u32 line = PASS_BLOCK * pass.lines_per_block + seat.line;
        u32 lines = is_pooled ? min(pass.lines_per_block, pass.count - line) : line < pass.count;
        if (is_first || is_last)
            stage.place = place_of(pass, line);
        DEVICE_MEMORY_BARRIER(); /* the last stage may overwrite what another thread read in the first */
        switch (FIRST_RADIX(radices)) {
            STAGE(2, dft2(v));
            STAGE(3, dft3(v, roots));
            STAGE(4, dft4(v));
            STAGE(5, dft5(v, roots));
            STAGE(6, dft6(v, roots));
            STAGE(7, dft7(v, roots));
            STAGE(8, dft8(v));
            STAGE(9, dft9(v, roots));
            STAGE(10, dft10(v, roots));
            STAGE(11, dft11(v, roots));
            STAGE(12, dft12(v, roots));
            STAGE(13, dft13(v, roots));
            STAGE(14, dft14(v, roots));
            STAGE(15, dft15(v, roots));
            STAGE(16, dft16(v));
#if POINTS > 16
            STAGE(17, dft17(v, roots));
            STAGE(19, dft19(v, roots));
            STAGE(23, dft23(v, roots));
            STAGE(29, dft29(v, roots));
            STAGE(31, dft31(v, roots));
#endif
        }
    }
}

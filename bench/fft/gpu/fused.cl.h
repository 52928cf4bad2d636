/* The filter's three passes (see pairs.cl.h) at powers of two: part of registers.cl. The row kernels need an
 * even height, and whole tiles. */
#include "bench/fft/gpu/pairs.cl.h"

#if KIND == LOW_ROWS

KERNEL BOUNDS(THREADS, BLOCKS_PER_SM) void fft_low_rows(PASS_PARAMETERS SHARED_PARAMETER(Complex, tile)) {
    SHARED_OPEN(Complex, tile);
    Seat seat = row_seat();
    u32 line = PASS_BLOCK * LINES + seat.line;
    const GLOBAL Real *upper = (const GLOBAL Real *)from + (upper_row(pass, line) * LENGTH + seat.t);
    const GLOBAL Real *lower = upper + pass.height / 2 * LENGTH;
    Complex v[POINTS];
    EACH_POINT(m)
        v[m] = COMPLEX(upper[m * LINE_THREADS], lower[m * LINE_THREADS]);
    tile_transform(v, tile, seat, seat, roots);
    GLOBAL Pair *pairs = (GLOBAL Pair *)to + line * pass.columns;
    EACH_POINT(m) {
        /* Bins 0 and LENGTH / 2 are their own opposites, and are stored twice. */
        u32 k = seat.t + m * LINE_THREADS, opposite = m == 0 ? (LENGTH - k) % LENGTH : LENGTH - k;
        if (m <= POINTS / 2 && k < pass.columns)
            pairs[k].positive = v[m];
        if ((m == 0 || m >= POINTS / 2) && opposite < pass.columns)
            pairs[opposite].negative = v[m];
    }
}

#elif KIND == LOW_COLUMNS

/* A thread's points m and m + POINTS / 2 are half the image apart, so one Pair gives it both. */
KERNEL BOUNDS(THREADS, BLOCKS_PER_SM) void fft_low_columns(PASS_PARAMETERS SHARED_PARAMETER(Complex, tile)) {
    SHARED_OPEN(Complex, tile);
    Seat seat = column_seat();
    u32 line = PASS_BLOCK * LINES + seat.line, fx = line % pass.columns;
    u32 start = (line - fx) * (LENGTH / 2) + seat.t * pass.columns + fx, stride = LINE_THREADS * pass.columns;
    bool exists = LINES == 1 || line < pass.count;
    Complex v[POINTS];
    UNROLL
    for (int m = 0; m < POINTS / 2; m++) {
        Pair pair = {ZERO, ZERO};
        if (exists)
            pair = ((const GLOBAL Pair *)from)[start + m * stride];
        v[m] = first_of_pair(pair.positive, pair.negative);
        v[m + POINTS / 2] = second_of_pair(pair.positive, pair.negative);
    }
    tile_transform(v, tile, seat, seat, roots);
    EACH_POINT(m) {
        Real gain = is_low(pass, fx, frequency(seat.t + m * LINE_THREADS, LENGTH)) ? scale : 0;
        v[m] = scaled(v[m], gain, -gain);
    }
    tile_transform_again(v, tile, seat, roots, pass);
    UNROLL
    for (int m = 0; m < POINTS / 2; m++) {
        Complex first = conjugate(v[m]), second = conjugate(v[m + POINTS / 2]);
        Pair pair = {positive_of_pair(first, second), negative_of_pair(first, second)};
        if (exists)
            ((GLOBAL Pair *)to)[start + m * stride] = pair;
    }
}

#else

KERNEL BOUNDS(THREADS, BLOCKS_PER_SM) void fft_high_rows(PASS_PARAMETERS SHARED_PARAMETER(Complex, tile)) {
    SHARED_OPEN(Complex, tile);
    Seat seat = row_seat();
    u32 line = PASS_BLOCK * LINES + seat.line;
    const GLOBAL Pair *pairs = (const GLOBAL Pair *)from + line * pass.columns;
    Complex v[POINTS];
    EACH_POINT(m) {
        u32 k = m < POINTS / 2 ? seat.t + m * LINE_THREADS : LENGTH - m * LINE_THREADS - seat.t;
        v[m] = ZERO;
        if (k < pass.columns)
            v[m] = conjugate(m < POINTS / 2 ? pairs[k].positive : pairs[k].negative);
    }
    tile_transform(v, tile, seat, seat, roots);
    u32 upper = upper_row(pass, line) * LENGTH + seat.t, lower = upper + pass.height / 2 * LENGTH;
    const GLOBAL Real *image = (const GLOBAL Real *)extra;
    EACH_POINT(m)
        v[m] =
            COMPLEX((image + upper)[m * LINE_THREADS] - v[m].x, (image + lower)[m * LINE_THREADS] + v[m].y);
    EACH_POINT(m) {
        ((GLOBAL Real *)to + upper)[m * LINE_THREADS] = v[m].x;
        ((GLOBAL Real *)to + lower)[m * LINE_THREADS] = v[m].y;
    }
}

#endif

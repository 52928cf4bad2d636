/* A pass of any length whose prime factors are at most 13, by Stockham's method in shared memory: each stage
 * reads one copy of the tile and writes the other. It takes any strides, and any block size that its
 * `lines_per_block`, a power of two, divides.
 *
 * `roots` opens with the odd radices' own roots (see pass.h). After those, a stage that follows radices whose
 * product is P finds the twiddle factor for point r of butterfly k at r P + k, so neighbouring threads read
 * neighbouring factors. If the radices leave a factor over, all the length's roots follow. `extra` holds the
 * factors between passes, a row for each point of a line. */
#include "bench/fft/gpu/complex.cl.h"

#include "bench/fft/gpu/odd.cl.h"
#include "bench/fft/gpu/pairs.cl.h"

/* Thread `t` of `threads` does its share of a line's butterflies. The radices so far multiply to `before`. */
#define STAGE(radix, transform)                                                                              \
    case radix:                                                                                              \
        for (u32 j = t; j < butterflies; j += threads) {                                                     \
            u32 k = j % before;                                                                              \
            Complex v[radix];                                                                                \
            v[0] = source[j];                                                                                \
            UNROLL                                                                                           \
            for (int r = 1; r < radix; r++)                                                                  \
                v[r] = times(source[j + r * butterflies], roots[ODD_ROOTS + r * before + k]);                \
            transform;                                                                                       \
            UNROLL                                                                                           \
            for (int r = 0; r < radix; r++)                                                                  \
                target[(j - k) * radix + k + r * before] = v[r];                                             \
        }                                                                                                    \
        break

DEVICE void stage(const LOCAL Complex *source, LOCAL Complex *target, const GLOBAL Complex *RESTRICT roots,
                  u32 length, u32 radix, u32 before, u32 t, u32 threads) {
    u32 butterflies = length / radix;
    switch (radix) {
        STAGE(2, dft2(v));
        STAGE(4, dft4(v));
        STAGE(8, dft8(v));
        STAGE(16, dft16(v));
        STAGE(3, dft3(v, roots));
        STAGE(5, dft5(v, roots));
        STAGE(7, dft7(v, roots));
        STAGE(9, dft9(v, roots));
        STAGE(11, dft11(v, roots));
        STAGE(13, dft13(v, roots));
        STAGE(15, dft15(v, roots));
    }
}

/* A last stage for the factor that the radices leave, by the transform's definition: a sum for each point. */
DEVICE void direct_stage(const LOCAL Complex *source, LOCAL Complex *target,
                         const GLOBAL Complex *RESTRICT roots, u32 length, u32 before, u32 t, u32 threads) {
    for (u32 i = t; i < length; i += threads) {
        Complex sum = ZERO;
        for (u32 point = i % before, power = 0; point < length; point += before) {
            sum = plus(sum, times(source[point], roots[power]));
            power = power + i < length ? power + i : power + i - length;
        }
        target[i] = sum;
    }
}

#define LINE_THREADS (THREADS_X / pass.lines_per_block)
#define PITCH (pass.length | 1)

/* Runs `use`, with `value` as `load` gives it, for each `i` under `end` that is the thread's. Several loads
 * are asked for before the first is used, or each would wait out memory's latency alone. */
#define IN_FLIGHT 8
#define FOR_LOADED(end, Value, load, use)                                                                    \
    for (u32 first = seat.t; first < (end); first += IN_FLIGHT * LINE_THREADS) {                             \
        Value values[IN_FLIGHT];                                                                             \
        UNROLL                                                                                               \
        for (u32 n = 0, i = first; n < IN_FLIGHT; n++, i += LINE_THREADS)                                    \
            if (i < (end))                                                                                   \
                values[n] = load;                                                                            \
        UNROLL                                                                                               \
        for (u32 n = 0, i = first; n < IN_FLIGHT; n++, i += LINE_THREADS)                                    \
            if (i < (end)) {                                                                                 \
                Value value = values[n];                                                                     \
                use;                                                                                         \
            }                                                                                                \
    }

/* A thread's line, in the pass and as an offset in the tile, and its place among that line's threads. Past
 * the last line, `t` is past every point. */
typedef struct Seat {
    u32 line, offset, t;
} Seat;

/* Neighbouring threads touch neighbouring addresses: along a line if it is dense, else across lines. */
DEVICE Seat seat_for(Pass pass, bool is_dense) {
    u32 lines = pass.lines_per_block, mine = is_dense ? THREAD_X / LINE_THREADS : THREAD_X % lines;
    Seat seat = {PASS_BLOCK * lines + mine, mine * PITCH,
                 is_dense ? THREAD_X % LINE_THREADS : THREAD_X / lines};
    if (seat.line >= pass.count)
        seat.t = pass.length;
    return seat;
}

/* Transforms the copy of the tile at offset `copy`, between barriers, and gives the result's offset. */
DEVICE u32 transform_tile(LOCAL Complex *tile, u32 copy, const GLOBAL Complex *RESTRICT roots, Pass pass) {
    Seat seat = seat_for(pass, true);
    u32 before = 1;
    for (u64 radices = pass.radices; radices; radices >>= RADIX_BITS) {
        u32 radix = FIRST_RADIX(radices), other = pass.lines_per_block * PITCH - copy;
        BARRIER();
        stage(tile + copy + seat.offset, tile + other + seat.offset, roots, pass.length, radix, before,
              seat.t, LINE_THREADS);
        copy = other;
        before *= radix;
    }
    if (before < pass.length) {
        u32 other = pass.lines_per_block * PITCH - copy;
        BARRIER();
        direct_stage(tile + copy + seat.offset, tile + other + seat.offset, roots + ODD_ROOTS + pass.length,
                     pass.length, before, seat.t, LINE_THREADS);
        copy = other;
    }
    BARRIER();
    return copy;
}

KERNEL void fft_mixed(PASS_PARAMETERS SHARED_PARAMETER(Complex, tile)) {
    SHARED_OPEN(Complex, tile);
    u32 turns = pass.write_stride / pass.inner;
    Real sign = pass.inverse ? -1 : 1;
    Seat seat = seat_for(pass, pass.read_stride == 1);
    Place place = place_of(pass, seat.line);
    FOR_LOADED(pass.length, Complex, from[place.from + i * pass.read_stride],
               tile[seat.offset + i] = scaled(value, 1, sign));
    if (turns > 1)
        FOR_LOADED(pass.length, Complex, extra[i * turns + place.turn],
                   tile[seat.offset + i] = times(tile[seat.offset + i], value));
    u32 result = transform_tile(tile, 0, roots, pass);
    seat = seat_for(pass, pass.write_stride == 1);
    place = place_of(pass, seat.line);
    for (u32 i = seat.t; i < pass.length; i += LINE_THREADS)
        to[place.to + i * pass.write_stride] = scaled(tile[result + seat.offset + i], scale, sign * scale);
}

/* ---- The filter's three passes ---- */

/* From a line's upper row to its lower one, or 0 if it has none. */
DEVICE u32 distance_down(Pass pass, u32 line) {
    return line % lines_per_image(pass) < pass.height / 2 ? lines_per_image(pass) * pass.length : 0;
}

KERNEL void fft_mixed_low_rows(PASS_PARAMETERS SHARED_PARAMETER(Complex, tile)) {
    SHARED_OPEN(Complex, tile);
    Seat seat = seat_for(pass, true);
    const GLOBAL Real *image = (const GLOBAL Real *)from;
    u32 upper = upper_row(pass, seat.line) * pass.length, down = distance_down(pass, seat.line);
    FOR_LOADED(pass.length, Complex, COMPLEX(image[upper + i], image[upper + down + i]),
               tile[seat.offset + i] = down ? value : COMPLEX(value.x, REAL(0.0)));
    u32 bins = transform_tile(tile, 0, roots, pass) + seat.offset;
    for (u32 k = seat.t; k < pass.columns; k += LINE_THREADS) {
        Pair pair = {tile[bins + k], tile[bins + (k ? pass.length - k : 0)]};
        ((GLOBAL Pair *)to)[seat.line * pass.columns + k] = pair;
    }
}

DEVICE void put_rows(LOCAL Complex *column, Pair pair, u32 y, Pass pass) {
    column[y] = first_of_pair(pair.positive, pair.negative);
    if (y < pass.height / 2)
        column[y + lines_per_image(pass)] = second_of_pair(pair.positive, pair.negative);
}

KERNEL void fft_mixed_low_columns(PASS_PARAMETERS SHARED_PARAMETER(Complex, tile)) {
    SHARED_OPEN(Complex, tile);
    Seat seat = seat_for(pass, false);
    u32 down = lines_per_image(pass), fx = seat.line % pass.columns, start = (seat.line - fx) * down + fx;
    FOR_LOADED(down, Pair, ((const GLOBAL Pair *)from)[start + i * pass.columns],
               put_rows(tile + seat.offset, value, i, pass));
    u32 copy = transform_tile(tile, 0, roots, pass);
    for (u32 y = seat.t; y < pass.length; y += LINE_THREADS) {
        Real gain = is_low(pass, fx, frequency(y, pass.length)) ? scale : 0;
        tile[copy + seat.offset + y] = scaled(tile[copy + seat.offset + y], gain, -gain);
    }
    u32 column = transform_tile(tile, copy, roots, pass) + seat.offset;
    for (u32 y = seat.t; y < down; y += LINE_THREADS) {
        Complex first = conjugate(tile[column + y]);
        Complex second = y + down < pass.length ? conjugate(tile[column + y + down]) : ZERO;
        Pair pair = {positive_of_pair(first, second), negative_of_pair(first, second)};
        ((GLOBAL Pair *)to)[start + y * pass.columns] = pair;
    }
}

DEVICE Complex low_bin(const GLOBAL Complex *pairs, u32 line, u32 x, Pass pass) {
    u32 k = frequency(x, pass.length);
    return k < pass.columns ? pairs[2 * (line * pass.columns + k) + (k != x)] : ZERO;
}

/* `low` is conjugated. */
DEVICE void store_differences(GLOBAL Real *upper, u32 down, Complex pixels, Complex low) {
    upper[0] = pixels.x - low.x;
    if (down)
        upper[down] = pixels.y + low.y;
}

KERNEL void fft_mixed_high_rows(PASS_PARAMETERS SHARED_PARAMETER(Complex, tile)) {
    SHARED_OPEN(Complex, tile);
    Seat seat = seat_for(pass, true);
    FOR_LOADED(pass.length, Complex, low_bin(from, seat.line, i, pass),
               tile[seat.offset + i] = conjugate(value));
    u32 low = transform_tile(tile, 0, roots, pass) + seat.offset;
    u32 upper = upper_row(pass, seat.line) * pass.length, down = distance_down(pass, seat.line);
    const GLOBAL Real *image = (const GLOBAL Real *)extra;
    FOR_LOADED(pass.length, Complex, COMPLEX(image[upper + i], image[upper + down + i]),
               store_differences((GLOBAL Real *)to + (upper + i), down, value, tile[low + i]));
}

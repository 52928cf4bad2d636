/* Passes of power-of-two lengths, at high radix in registers. Each reads and writes memory once.
 *
 *     ROWS         whole lines whose points are adjacent
 *     COLUMNS      strided lines, several side by side so that every access fills a 32-byte sector or more
 *     TRANSPOSE    reads as COLUMNS and writes as ROWS: the first pass over a row that is too long for one
 *     CHIRP        a pass of any stride and any length up to half its own, by Bluestein's method
 *     LOW_ROWS, LOW_COLUMNS, HIGH_ROWS: the filter's three passes
 *
 * A block holds TILE points, and a thread POINTS of them. configs.c lists the choices. */
#include "bench/fft/gpu/complex.cl.h"

#define ROWS 1
#define COLUMNS 2
#define TRANSPOSE 3
#define LOW_ROWS 4
#define LOW_COLUMNS 5
#define HIGH_ROWS 6
#define CHIRP 7

#if KIND == ROWS || KIND == LOW_ROWS || KIND == HIGH_ROWS
#define PITCH ROW_PITCH(LENGTH, POINTS)
#else
#define PITCH COLUMN_PITCH(LENGTH, POINTS, LINES, (TYPE == F32 ? 16 : 8))
#endif

#include "bench/fft/gpu/tile.cl.h"

/* The blocks that share 64K registers, if each thread has 64, or 128 where its points alone take 64. */
#define BLOCKS_PER_SM ((TYPE == F32 && POINTS < 32 ? 1024 : 512) / THREADS)

#if KIND == ROWS

KERNEL BOUNDS(THREADS, BLOCKS_PER_SM) void fft_rows(PASS_PARAMETERS SHARED_PARAMETER(Complex, tile)) {
    SHARED_OPEN(Complex, tile);
    Seat seat = row_seat();
    u32 line = PASS_BLOCK * LINES + seat.line, start = line * LENGTH + seat.t;
    bool exists = LINES == 1 || line < pass.count;
    Real sign = pass.inverse ? -1 : 1;
    Complex v[POINTS];
    EACH_POINT(m)
        v[m] = exists ? (from + start)[m * LINE_THREADS] : ZERO;
    EACH_POINT(m)
        v[m].y *= sign;
    tile_transform(v, tile, seat, seat, roots);
    if (exists)
        EACH_POINT(m)
            (to + start)[m * LINE_THREADS] = scaled(v[m], scale, sign * scale);
}

#elif KIND == COLUMNS || KIND == TRANSPOSE

/* Point t + m LINE_THREADS takes its root to that power. `factors` has rows of `turns`: the powers under
 * LINE_THREADS, then LINE_THREADS, 2 LINE_THREADS, 4 LINE_THREADS and so on. */
DEVICE void twiddle_between_passes(Complex *v, const GLOBAL Complex *RESTRICT factors, u32 turns, u32 t) {
    Complex powers[POINTS], mine[POINTS];
    mine[0] = factors[t * turns];
    UNROLL
    for (int m = 1, row = LINE_THREADS; m < POINTS; m *= 2, row++)
        powers[m] = factors[row * turns];
    EACH_POINT(m) {
        if (m > 0)
            mine[m] = times(mine[m & (m - 1)], powers[m & -m]);
        v[m] = times(v[m], mine[m]);
    }
}

KERNEL BOUNDS(THREADS, BLOCKS_PER_SM) void fft_columns(PASS_PARAMETERS SHARED_PARAMETER(Complex, tile)) {
    SHARED_OPEN(Complex, tile);
    Seat reader = column_seat(), writer = KIND == TRANSPOSE ? row_seat() : reader;
    u32 first_line = PASS_BLOCK * LINES;
    bool exists = first_line + reader.line < pass.count;
    Place place = place_of(pass, first_line + reader.line);
    Real sign = pass.inverse ? -1 : 1;
    Complex v[POINTS];
    EACH_POINT(m)
        v[m] = exists ? from[place.from + (reader.t + m * LINE_THREADS) * pass.read_stride] : ZERO;
    EACH_POINT(m)
        v[m].y *= sign;
    if (KIND == COLUMNS && pass.write_stride > pass.inner)
        twiddle_between_passes(v, extra + place.turn, pass.write_stride / pass.inner, reader.t);
    tile_transform(v, tile, reader, writer, roots);
    u32 line = first_line + writer.line;
    u32 stride = KIND == TRANSPOSE ? 1 : pass.write_stride,
        start = KIND == TRANSPOSE ? line * LENGTH : place.to;
    if (line < pass.count)
        EACH_POINT(m)
            to[start + (writer.t + m * LINE_THREADS) * stride] = scaled(v[m], scale, sign * scale);
}

#elif KIND == CHIRP

/* Lines have `pass.length` points. `extra` holds the spectrum of the convolution's kernel, then the chirp.
 * Unless this is the first pass, the chirp's products with the twiddle factors follow, a row for each point.
 */
KERNEL BOUNDS(THREADS, BLOCKS_PER_SM) void fft_chirp(PASS_PARAMETERS SHARED_PARAMETER(Complex, tile)) {
    SHARED_OPEN(Complex, tile);
    Seat seat = pass.read_stride == 1 ? row_seat() : column_seat();
    u32 line = PASS_BLOCK * LINES + seat.line, turns = pass.write_stride / pass.inner;
    Place place = place_of(pass, line);
    u32 length = line < pass.count ? pass.length : 0;
    const GLOBAL Complex *spectrum = extra + seat.t, *chirp = spectrum + LENGTH;
    const GLOBAL Complex *factors =
        extra + (LENGTH + (turns > 1 ? pass.length : 0) + seat.t * turns + place.turn);
    u32 source = place.from + seat.t * pass.read_stride, target = place.to + seat.t * pass.write_stride;
    Complex v[POINTS];
    EACH_POINT(m) {
        v[m] = ZERO;
        if (m < POINTS / 2 && seat.t + m * LINE_THREADS < length)
            v[m] =
                times(from[source + m * LINE_THREADS * pass.read_stride], factors[m * LINE_THREADS * turns]);
    }
    tile_transform(v, tile, seat, seat, roots);
    EACH_POINT(m)
        v[m] = conjugate(times(v[m], spectrum[m * LINE_THREADS]));
    tile_transform_again(v, tile, seat, roots, pass);
    EACH_POINT(m)
        if (m < POINTS / 2 && seat.t + m * LINE_THREADS < length)
            to[target + m * LINE_THREADS * pass.write_stride] =
                times(scaled(v[m], scale, -scale), (chirp + pass.zero)[m * LINE_THREADS]);
}

#else
#include "bench/fft/gpu/fused.cl.h"
#endif

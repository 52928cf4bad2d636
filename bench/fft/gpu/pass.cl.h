/* One pass (see pass.h), compiled for its length. It reads and writes device memory once. pass.c gives these:
 *
 *     LENGTH, RADIX_1 ..., LINES, LINE_THREADS, PITCH   the tile (stages.cl.h)
 *     POINTS                            how many of the tile's points a thread holds
 *     READS_ACROSS, WRITES_ACROSS       a line's points are not adjacent there
 *     FROM, TO, PADS, CUTS, SUBTRACTS   the arrays (ends.cl.h)
 *     ACTION                            what is done with each line (pass.h)
 *     TWIDDLES                          an earlier pass took part of the same axis
 *     FOLD                              unless 1, a radix of the columns (fold.cu.h)
 *     AHEAD                             unless 0, the later block whose points it asks the cache for
 *     STAGED                            the rows are so short that a warp would touch many, so they go
 *                                       through shared memory on the way in and out */
#include "bench/fft/gpu/ends.cl.h"
#include "bench/fft/gpu/stages.cl.h"

#define CONVOLVES (ACTION == ACTION_CONVOLVE)
/* The stage whose results are stored. */
#define FINAL_RADIX (ACTION == ACTION_TRANSFORM ? LAST_RADIX : RADIX_1)
/* A convolution's lines have at most this many points, and the rest of the tile is padding. */
#define MOST_POINTS (CONVOLVES ? (LENGTH + 1) / 2 : LENGTH)

/* For each point that a thread loads or stores: v[m] is point `seat.t + offset` of a line of `length`. */
#define EACH_OF_LINE(radix, seat, statement)                                                                 \
    EACH_ROUND(round, radix, seat.t)                                                                         \
        EACH_POINT(r, radix) {                                                                               \
            const int m = round * radix + r, offset = OFFSET(round, r, radix);                               \
            if (offset < MOST_POINTS && (!CONVOLVES || seat.t + offset < length))                            \
                statement;                                                                                   \
        }

/* For each of the tile's first `points`, with neighbouring threads on neighbouring ones. */
#define EACH_OF_TILE(points, statement)                                                                      \
    EACH_POINT(m, (LENGTH + LINE_THREADS - 1) / LINE_THREADS) {                                              \
        u32 i = THREAD_X + m * THREADS, in_tile = i + i / LENGTH * (PITCH - LENGTH);                         \
        if (i < points)                                                                                      \
            statement;                                                                                       \
    }

/* Point j + r BUTTERFLIES takes its root to that power. `factors` has rows of `turns`: the powers under
 * BUTTERFLIES, then BUTTERFLIES, 2 BUTTERFLIES, 4 BUTTERFLIES and so on. */
DEVICE void twiddle_between_passes(Complex *v, TABLE factors, u32 turns, u32 t) {
    Complex powers[RADIX_1], mine[RADIX_1];
    UNROLL
    for (int r = 1, row = BUTTERFLIES(RADIX_1); r < RADIX_1; r *= 2, row++)
        powers[r] = factors[row * turns];
    EACH_ROUND(round, RADIX_1, t) {
        mine[0] = factors[(t + round * LINE_THREADS) * turns];
        EACH_POINT(r, RADIX_1) {
            if (r > 0)
                mine[r] = times(mine[r & (r - 1)], powers[r & -r]);
            v[round * RADIX_1 + r] = times(v[round * RADIX_1 + r], mine[r]);
        }
    }
}

/* Bins k and length - k are with different threads, so the lines go through shared memory once more. */
DEVICE void store_paired(const Complex *v, LOCAL Complex *tile, const Ends *ends, Seat seat, u32 line,
                         u32 length) {
    LOCAL Complex *bins = tile + seat.line * PITCH;
    BARRIER();
    EACH_OF_LINE(FINAL_RADIX, seat, bins[seat.t + offset] = v[m]);
    Complex roots[MOST_POINTS / 2 / LINE_THREADS + 1];
    u32 end = line < ends->pass.count ? min(length / 2 + 1, ends->pass.columns) : 0;
    EACH_POINT(m, MOST_POINTS / 2 / LINE_THREADS + 1)
        roots[m] = seat.t + m * LINE_THREADS < end ? ends->pair_roots[seat.t + m * LINE_THREADS] : ZERO;
    BARRIER();
    EACH_POINT(m, MOST_POINTS / 2 / LINE_THREADS + 1) {
        u32 k = seat.t + m * LINE_THREADS;
        if (k < end)
            store_unpaired(ends->to + line * ends->pass.columns, k, length, ends->pass.columns, bins[k],
                           bins[k ? length - k : 0], roots[m]);
    }
}

#if FOLD > 1
#include "bench/fft/gpu/fold.cu.h"
#endif

DEVICE void run_pass(PASS_PARAMETERS(), LOCAL Complex *tile, u32 first_line) {
    const Ends ends = {from, given_factors, kept_factors, pair_roots, image, to, pass};
    const Seat reader = seat_for(READS_ACROSS), writer = seat_for(WRITES_ACROSS);
    const u32 length = CONVOLVES ? pass.length : LENGTH, inner = WRITES_ACROSS ? pass.inner : 1;
    const u32 tile_points = min(pass.count - first_line, (u32)LINES) * LENGTH;
    const Real sign = pass.inverse ? -1 : 1;

    /* Past the last line, threads read the tile's first again, so that no branch parts the loads. */
    bool exists = LINES == 1 || first_line + reader.line < pass.count;
    if (!exists && RADIX_2 == 1 && !STAGED && TO != FORM_PAIRED)
        return; /* with no barrier, that line might be overwritten as they read */
    u32 line = first_line + (exists ? reader.line : 0);
    Place source = place_of(line, length, READS_ACROSS ? pass.read_stride : 1, inner);
#if FOLD > 1
    source.start = folded_row(line, pass.height) * LENGTH;
#endif
    Complex v[POINTS];
    EACH_POINT(m, POINTS)
        v[m] = ZERO;
    if (STAGED) {
        EACH_OF_TILE(tile_points, v[m] = (from + first_line * LENGTH)[i]);
        EACH_OF_TILE(LINES * LENGTH, tile[in_tile] = v[m]);
        BARRIER();
        EACH_OF_LINE(RADIX_1, reader, v[m] = (tile + (reader.line * PITCH + reader.t))[offset]);
    } else {
        EACH_OF_LINE(RADIX_1, reader, v[m] = load_point(&ends, source, reader.t, offset));
    }
#if AHEAD
    u32 next = pass.backwards ? line - AHEAD * LINES : line + AHEAD * LINES;
    u32 later = place_of(next, length, pass.read_stride, inner).start;
    if (next < pass.count && reader.line * sizeof(Complex) % 32 == 0)
        EACH_OF_LINE(RADIX_1, reader,
                     asm volatile("prefetch.global.L2 [%0];" ::"l"(
                         from + (later + (reader.t + offset) * pass.read_stride))));
#endif
    EACH_POINT(m, POINTS)
        v[m].y *= sign;

    /* Which of the sets of twiddle factors the line takes. A convolution's include the chirp. */
    u32 turns = TWIDDLES ? pass.write_stride / inner : 1,
        turn = TWIDDLES ? line % pass.write_stride / inner : 0;
    if (CONVOLVES) {
        EACH_OF_LINE(RADIX_1, reader,
                     v[m] = times(v[m], (twiddles + (reader.t * turns + turn))[offset * turns]));
    } else if (TWIDDLES) {
        twiddle_between_passes(v, twiddles + turn, turns, reader.t);
    }

    transform(v, tile, STAGED, reader, writer, roots);

    line = first_line + writer.line;
#if FOLD > 1
    return store_folded(v, tile, &ends, twiddles, writer.t, line, scale, sign);
#endif
    Place target = place_of(line, length, WRITES_ACROSS ? pass.write_stride : 1, inner);
    if (ACTION != ACTION_TRANSFORM) {
        EACH_ROUND(round, LAST_RADIX, writer.t)
            EACH_POINT(r, LAST_RADIX) {
                const int m = round * LAST_RADIX + r, offset = OFFSET(round, r, LAST_RADIX);
                if (CONVOLVES)
                    v[m] = times(v[m], (chirp + writer.t)[offset]);
                else if (!is_low(pass.radius_squared, target.column, writer.t + offset, LENGTH))
                    v[m] = ZERO;
                v[m] = conjugate(v[m]);
            }
        transform_in_reverse(v, tile, true, writer, writer, roots + LENGTH);
        EACH_OF_LINE(RADIX_1, writer,
                     v[m] = CONVOLVES ? times(conjugate(v[m]), (chirp + LENGTH + writer.t)[offset])
                                      : conjugate(v[m]));
    }
    EACH_OF_LINE(FINAL_RADIX, writer, v[m] = scaled(v[m], scale, sign * scale));

    if (TO == FORM_PAIRED) {
        store_paired(v, tile, &ends, writer, line, length);
    } else if (STAGED) {
        BARRIER();
        EACH_OF_LINE(FINAL_RADIX, writer, (tile + (writer.line * PITCH + writer.t))[offset] = v[m]);
        DEVICE_MEMORY_BARRIER();
        EACH_OF_TILE(tile_points, (to + first_line * LENGTH)[i] = tile[in_tile]);
    } else if (LINES == 1 || line < pass.count) {
        EACH_OF_LINE(FINAL_RADIX, writer, v[m] = finish_point(&ends, target, writer.t + offset, v[m]));
        EACH_OF_LINE(FINAL_RADIX, writer, store_point(&ends, target, writer.t, offset, v[m]));
    }
}

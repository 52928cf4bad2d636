/* Transforms a tile of LINES lines of LENGTH points, a power of two, that lies in the block's registers.
 *
 * LINE_THREADS threads share a line. Before and after, thread t holds its points t, t + LINE_THREADS, t + 2
 * LINE_THREADS and so on, POINTS of them, so loads and stores go straight between registers and memory, and
 * one transform can follow another. Each stage is a radix-POINTS butterfly per thread, but for the last,
 * which takes what is left. Between stages the points change hands through shared memory, free of bank
 * conflicts (see pass.h).
 *
 * `roots` holds exp(-2 pi i k / n) at n / 2 + k, for each power of two n and each k under n / 2. */
#include "bench/fft/gpu/butterfly.cl.h"

#define LINE_THREADS (LENGTH / POINTS)
#define LINES (TILE / LENGTH)
#define THREADS (TILE / POINTS)

/* The product of the radices before the last. */
#if LENGTH <= POINTS * POINTS
#define BEFORE_LAST POINTS
#elif LENGTH <= POINTS * POINTS * POINTS
#define BEFORE_LAST (POINTS * POINTS)
#else
#define BEFORE_LAST (POINTS * POINTS * POINTS)
#endif
#define LAST_RADIX (LENGTH / BEFORE_LAST)
#define LAST_BUTTERFLIES (POINTS / LAST_RADIX)

#if POINTS == 8
#define DFT dft8
#elif POINTS == 16
#define DFT dft16
#else
#define DFT dft32
#endif

#if LAST_RADIX == 2
#define LAST_DFT dft2
#elif LAST_RADIX == 4
#define LAST_DFT dft4
#elif LAST_RADIX == 8
#define LAST_DFT dft8
#elif LAST_RADIX == 16
#define LAST_DFT dft16
#else
#define LAST_DFT dft32
#endif

#define PADDED(position) ((position) + (position) / POINTS)
#define EACH_POINT(m)                                                                                        \
    UNROLL                                                                                                   \
    for (int m = 0; m < POINTS; m++)

/* A thread's line in the tile, and its place among that line's threads. */
typedef struct Seat {
    u32 line, t;
} Seat;

/* Neighbouring threads take neighbouring points of a line. */
DEVICE Seat row_seat(void) {
    Seat seat = {THREAD_X / LINE_THREADS, THREAD_X % LINE_THREADS};
    return seat;
}

/* Neighbouring threads take the same point of neighbouring lines. */
DEVICE Seat column_seat(void) {
    Seat seat = {THREAD_X % LINES, THREAD_X / LINES};
    return seat;
}

/* Hands over the results of the stage that follows radices whose product is `before`. */
DEVICE void tile_put(const Complex *v, LOCAL Complex *tile, Seat seat, u32 before) {
    u32 k = seat.t % before, start = (seat.t - k) * POINTS + k;
    LOCAL Complex *mine = tile + seat.line * PITCH + PADDED(start);
    EACH_POINT(m)
        mine[PADDED(m * before)] = v[m];
}

DEVICE void tile_take(Complex *v, const LOCAL Complex *tile, Seat seat) {
    const LOCAL Complex *mine = tile + seat.line * PITCH + PADDED(seat.t);
    EACH_POINT(m)
        v[m] = mine[PADDED(m * LINE_THREADS)];
}

DEVICE void load_powers(Complex *powers, const GLOBAL Complex *RESTRICT roots, u32 order, u32 k, int radix) {
    UNROLL
    for (int r = 1; r < POINTS; r *= 2)
        if (r < radix)
            powers[r] = roots[k + order / (2 * r)];
}

/* In both kinds of stage the roots are asked for ahead of the barrier, whose wait then hides their latency.
 */
DEVICE void middle_stage(Complex *v, LOCAL Complex *tile, Seat seat, const GLOBAL Complex *RESTRICT roots,
                         u32 before) {
    Complex powers[POINTS];
    load_powers(powers, roots, before * POINTS, seat.t % before, POINTS);
    BARRIER();
    tile_take(v, tile, seat);
    twiddle(v, powers, POINTS);
    DFT(v);
    BARRIER();
    tile_put(v, tile, seat, before);
}

DEVICE void last_stage(Complex *v, const LOCAL Complex *tile, Seat seat,
                       const GLOBAL Complex *RESTRICT roots) {
    Complex powers[LAST_BUTTERFLIES][LAST_RADIX];
    UNROLL
    for (int b = 0; b < LAST_BUTTERFLIES; b++)
        load_powers(powers[b], roots + seat.t, LENGTH, b * LINE_THREADS, LAST_RADIX);
    BARRIER();
    tile_take(v, tile, seat);
    UNROLL
    for (int b = 0; b < LAST_BUTTERFLIES; b++) {
        Complex part[LAST_RADIX];
        UNROLL
        for (int r = 0; r < LAST_RADIX; r++)
            part[r] = v[b + r * LAST_BUTTERFLIES];
        twiddle(part, powers[b], LAST_RADIX);
        LAST_DFT(part);
        UNROLL
        for (int r = 0; r < LAST_RADIX; r++)
            v[b + r * LAST_BUTTERFLIES] = part[r];
    }
}

/* The thread brings the points of seat `given` and leaves with those of `taken`. */
DEVICE void tile_transform(Complex *v, LOCAL Complex *tile, Seat given, Seat taken,
                           const GLOBAL Complex *RESTRICT roots) {
    DFT(v);
    tile_put(v, tile, given, 1);
#if BEFORE_LAST > POINTS
    middle_stage(v, tile, taken, roots, POINTS);
#endif
#if BEFORE_LAST > POINTS * POINTS
    middle_stage(v, tile, taken, roots, POINTS * POINTS);
#endif
    last_stage(v, tile, taken, roots);
}

/* A compiler that saw the same roots would keep the first transform's twiddle factors for this one, and run
 * out of registers. */
DEVICE void tile_transform_again(Complex *v, LOCAL Complex *tile, Seat seat,
                                 const GLOBAL Complex *RESTRICT roots, Pass pass) {
    BARRIER();
    tile_transform(v, tile, seat, seat, roots + pass.zero);
}

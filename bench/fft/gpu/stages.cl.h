/* Transforms a tile of LINES lines of LENGTH points, which lies in the block's registers.
 *
 * The stages have the radices RADIX_1 to RADIX_4, of which the unused ones are 1. A stage of radix R has
 * LENGTH / R butterflies in each line, and butterfly j takes the points j, j + LENGTH / R, j + 2 LENGTH / R
 * and so on. LINE_THREADS threads share a line, and thread t does butterflies t, t + LINE_THREADS and so on.
 *
 * Stockham's method leaves the last stage's results in that same pattern. So loads and stores go straight
 * between registers and device memory, and a second transform can follow at once if it takes the radices in
 * reverse. Between stages the points change hands through shared memory, where lines lie PITCH apart. */
#include "bench/fft/gpu/butterfly.cl.h"

#define THREADS (LINES * LINE_THREADS)
#define BANKS (TYPE == F32 ? 16 : 8)
#define LAST_RADIX (RADIX_4 > 1 ? RADIX_4 : RADIX_3 > 1 ? RADIX_3 : RADIX_2 > 1 ? RADIX_2 : RADIX_1)

#define BUTTERFLIES(radix) (LENGTH / (radix))
#define ROUNDS(radix) ((BUTTERFLIES(radix) + LINE_THREADS - 1) / LINE_THREADS)
/* For each of the butterflies of thread `t`. Only in the last round may there be none. */
#define EACH_ROUND(round, radix, t)                                                                          \
    UNROLL                                                                                                   \
    for (int round = 0; round < ROUNDS(radix); round++)                                                      \
        if ((round + 1) * LINE_THREADS <= BUTTERFLIES(radix) ||                                              \
            (t) + round * LINE_THREADS < BUTTERFLIES(radix))
#define EACH_POINT(r, count)                                                                                 \
    UNROLL                                                                                                   \
    for (int r = 0; r < (count); r++)
/* How far into its line a thread's point lies, beyond `t`. */
#define OFFSET(round, r, radix) ((round)*LINE_THREADS + (r)*BUTTERFLIES(radix))

/* A thread's line in the tile, and its place among that line's threads. */
typedef struct Seat {
    u32 line, t;
} Seat;

/* Neighbouring threads touch neighbouring addresses: across lines if those are strided, else along one. */
DEVICE Seat seat_for(bool is_strided) {
    Seat across = {THREAD_X % LINES, THREAD_X / LINES};
    Seat along = {THREAD_X / LINE_THREADS, THREAD_X % LINE_THREADS};
    return is_strided ? across : along;
}

/* A butterfly's twiddle factors are the powers of one root. Only powers 1, 2, 4 ... are loaded, and this
 * gives the others: each is the product of two, which costs less than a load and stays within a few
 * roundings. */
DEVICE Complex power(const Complex *powers, int r) {
    return r & (r - 1) ? times(powers[r & (r - 1)], powers[r & -r]) : powers[r];
}

/* Hands over the results of a stage that follows radices whose product is `before`. */
DEVICE void put(const Complex *v, LOCAL Complex *tile, Seat seat, int before, int radix) {
    EACH_ROUND(round, radix, seat.t) {
        u32 j = seat.t + round * LINE_THREADS, run = before * radix + RUN_GAP(before, radix, BANKS);
        LOCAL Complex *mine = tile + (seat.line * PITCH + j / before * run + j % before);
        EACH_POINT(r, radix)
            mine[r * before] = v[round * radix + r];
    }
}

/* Takes the points for a stage, from runs of `before` points with a `gap` after each, and applies their
 * twiddle factors. Point r of butterfly k has entry r * before + k of `roots`. Those are asked for ahead of
 * the barrier, whose wait then hides their latency. */
DEVICE void take(Complex *v, const LOCAL Complex *tile, Seat seat, TABLE roots, int before, int gap,
                 int radix) {
    Complex powers[POINTS];
    EACH_ROUND(round, radix, seat.t)
        EACH_POINT(r, radix)
            if (r > 0 && !(r & (r - 1)))
                powers[round * radix + r] = (roots + (seat.t + round * LINE_THREADS) % before)[r * before];
    DEVICE_MEMORY_BARRIER(); /* a pass in place may overwrite what another thread has read */
    EACH_ROUND(round, radix, seat.t) {
        u32 j = seat.t + round * LINE_THREADS, step = BUTTERFLIES(radix) / before * (before + gap);
        const LOCAL Complex *mine = tile + (seat.line * PITCH + j + j / before * gap);
        EACH_POINT(r, radix)
            v[round * radix + r] = mine[r * step];
        EACH_POINT(r, radix)
            if (r > 0) {
                powers[round * radix + r] = power(powers + round * radix, r);
                v[round * radix + r] = times(v[round * radix + r], powers[round * radix + r]);
            }
    }
}

#define JOINED(first, second) first##second
#define DFT(radix) JOINED(dft, radix)
#define DFTS(radix, seat)                                                                                    \
    EACH_ROUND(round, radix, seat.t)                                                                         \
    DFT(radix)(v + round * radix)

/* A stage of `radix` after one of `previous`, which itself followed radices whose product is `before`. */
#define STAGE(before, previous, radix)                                                                       \
    if (previous > 1 && radix > 1) {                                                                         \
        if (before > 1 || is_tile_in_use)                                                                    \
            BARRIER();                                                                                       \
        put(v, tile, before == 1 ? given : taken, before, previous);                                         \
        take(v, tile, taken, roots, before *previous, RUN_GAP(before, previous, BANKS), radix);              \
    }                                                                                                        \
    if (radix > 1)                                                                                           \
    DFTS(radix, taken)

/* The thread brings the points of seat `given`, and leaves with those of `taken`. */
#define DEFINE_TRANSFORM(name, first, second, third, fourth)                                                 \
    DEVICE void name(Complex *v, LOCAL Complex *tile, bool is_tile_in_use, Seat given, Seat taken,           \
                     TABLE roots) {                                                                          \
        if (first > 1)                                                                                       \
            DFTS(first, given);                                                                              \
        STAGE(1, first, second);                                                                             \
        STAGE(first, second, third);                                                                         \
        STAGE(first *second, third, fourth);                                                                 \
    }
DEFINE_TRANSFORM(transform, RADIX_1, RADIX_2, RADIX_3, RADIX_4)
DEFINE_TRANSFORM(transform_in_reverse, RADIX_4, RADIX_3, RADIX_2, RADIX_1)

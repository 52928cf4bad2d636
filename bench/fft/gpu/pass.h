/* What the host tells an FFT kernel. This file is read as C, as OpenCL C and as CUDA. */
#pragma once

/* A pass transforms `count` lines of `length` points. Along an axis of N points that lie `inner` apart, it is
 * one step of Stockham's method: with P the product of the lengths of the passes before it, a line's points
 * are read N / length * inner apart, turned by twiddle factors, and written P * inner apart. So there is no
 * reordering to do at the end, and the last pass writes each point where it read one.
 *
 * A pointwise kernel has a thread for each of `count` points instead. */
typedef struct Pass {
    unsigned long radices;        /* each stage's, in RADIX_BITS bits, the first lowest */
    unsigned long radius_squared; /* of the filter */
    unsigned count, length, lines_per_block;
    unsigned pitch;    /* in_place.cl: from one line to the next in shared memory */
    unsigned leftover; /* in_place.cl: the factor of `length` that the radices leave */
    unsigned pooled;   /* in_place.cl: the lines are whole rows, and a block's threads share them all */
    unsigned inner, read_stride, write_stride;
    unsigned width, height; /* of one array; for a filter's packed rows, `height` counts all of them */
    unsigned columns;       /* how many of a spectrum's columns are stored */
    /* in_place.cl: unless 0, the points of the axis that `from` has, and that `to` keeps. Their factors start
     * at entries 0 and `kept_factors` of `extra`. */
    unsigned given, kept, kept_factors;
    unsigned inverse;
    unsigned zero;      /* 0, which the compiler cannot know: see tile_transform_again */
    unsigned backwards; /* start from the end, which the pass before has left in the cache */
} Pass;

enum { RADIX_BITS = 5 };
#define FIRST_RADIX(radices) ((radices) % (1 << RADIX_BITS))

/* For odd.cl.h, exp(-2 pi i r / radix) is entry radix * ODD_ROOTS_PER_RADIX + r of the first ODD_ROOTS. */
enum { ODD_ROOTS_PER_RADIX = 16, ODD_ROOTS = 32 * ODD_ROOTS_PER_RADIX };

/* In in_place.cl, a thread sums GROUP pairs of a leftover's bins, over GROUP pairs of its points at a time.
 */
enum { GROUP = 4 };
#define GROUPS(leftover) (((leftover) / 2 + GROUP - 1) / GROUP)
#define SUM_ROOTS(leftover) (GROUPS(leftover) * GROUPS(leftover) * GROUP * GROUP)

/* A block of short.cl has a thread for each of this many rows. */
enum { SHORT_ROWS = 64 };

/* In registers.cl, the points from one line of a tile to the next in shared memory. One point of padding
 * follows each thread's share. Where neighbouring threads work on neighbouring lines, each line also starts
 * just past the banks that the one before it takes; `banks` is how many points fill all of them. */
#define ROW_PITCH(length, points) ((length) + (length) / (points))
#define COLUMN_PITCH(length, points, lines, banks)                                                           \
    (ROW_PITCH(length, points) +                                                                             \
     ((banks) + ((banks) + (lines)-1) / (lines)-ROW_PITCH(length, points) % (banks)) % (banks))

/* What the host tells an FFT kernel. This file is read as C, as OpenCL C and as CUDA. */
#pragma once

/* A pass transforms `count` lines of `length` points. Along an axis of N points that lie `inner` apart, it is
 * one step of Stockham's method: with P the product of the lengths of the passes before it, a line's points
 * are read N / length * inner apart, turned by twiddle factors, and written P * inner apart. So there is no
 * reordering to do at the end, and the last pass writes each point where it read one.
 *
 * A pointwise kernel has a thread for each of `count` points instead. */
typedef struct Pass {
    unsigned long radius_squared; /* of the filter */
    unsigned count, length;
    unsigned inner, read_stride, write_stride;
    unsigned given, kept; /* the points along the axis that are read, and written; the rest are padding */
    unsigned columns;     /* the bins in each row of a half spectrum; any others are zero */
    unsigned height;      /* of an image whose rows are folded */
    unsigned inverse;
    unsigned backwards; /* start from the end, which the pass before has left in the cache */
} Pass;

/* The order of fused.cu's blocks. */
typedef struct Rounds {
    unsigned groups, lag;         /* how many rounds a group's second pass comes after its first */
    unsigned lines[2], blocks[2]; /* of a group, in each pass */
} Rounds;

/* How the array at one end of an axis holds its points. */
typedef enum Form {
    FORM_COMPLEX,
    FORM_LOW,  /* the same, but all except the filter's low bins read as zero */
    FORM_REAL, /* a row of real numbers */
    FORM_HALF, /* that row's spectrum, without the bins that mirror others */
    /* A real row of even length is transformed as a complex one of half the length, with each two neighbours
     * as one point. This is the real row's half spectrum, which ends.cl.h converts to and from that one's. */
    FORM_PAIRED,
} Form;

/* What a pass does with a line. The last two transform it, multiply it and transform it back. */
typedef enum Action {
    ACTION_TRANSFORM,
    ACTION_CONVOLVE, /* a transform of any length, by Bluestein's method (see chirp.c) */
    ACTION_LOW_PASS,
} Action;

enum { MOST_STAGES = 4, MOST_RADIX = 32 };

/* In shared memory, the results of a stage form runs of `before * radix` points, and this many unused points
 * follow each run. Then neighbouring threads meet different banks, of which there are enough for `banks`
 * points. */
#define GAP_TO_NEXT_BANK(before, radix, banks) (((banks) - (before) * ((radix)-1) % (banks)) % (banks))
#define RUN_GAP(before, radix, banks)                                                                        \
    ((before) == 1 ? 1 - (radix) % 2                                                                         \
     : 8 * GAP_TO_NEXT_BANK(before, radix, banks) > (before) * (radix)                                       \
         ? 0                                                                                                 \
         : GAP_TO_NEXT_BANK(before, radix, banks))

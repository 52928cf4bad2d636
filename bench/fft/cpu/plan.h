/* The host's `tuned` rung. Each lane of a vector holds a different row or column, with real and imaginary
 * parts in separate vectors, so butterflies need no shuffles and every length is vectorised alike. A plan is
 * a list of steps, each one pass over memory that the threads share. */
#pragma once

#include "backends/threads.h"
#include "bench/fft/fft.h"
#include "bench/simd.h"

/* A length with a larger prime factor than LARGEST_RADIX goes through Bluestein's convolution. */
enum { LARGEST_RADIX = 61, MOST_STAGES = 32, MOST_STEPS = 20 };

/* Here and below, a `void *` table holds interleaved complex numbers of the plan's type. */
typedef struct Stage {
    uint64_t radix, span; /* a butterfly takes `radix` points that lie `span` apart */
    const void *roots;    /* [radix] */
    const void *twiddles; /* [span][radix - 1] */
} Stage;

/* How to transform one vector of lines within a thread's work space. */
typedef struct Line {
    uint64_t length, padded;   /* which differ for Bluestein */
    uint64_t room;             /* the points of work space that it needs */
    Stage stages[MOST_STAGES]; /* ends with a zeroed entry */
    int stage_count;
    /* The stages work in place, and leave bin k of `padded` at point scrambled[k]. */
    const uint32_t *scrambled;
    /* Where bin k of `length` ends up. The inverse transform is the forward one, read backwards. */
    const uint32_t *forward, *backward;
    const void *chirp, *response;
} Line;

/* Strides, in elements. Either lines or points are adjacent. */
typedef struct Strides {
    uint64_t outer, line, point;
} Strides;

typedef enum StepKind {
    STEP_LINES,
    STEP_SHORT_ROWS, /* one row at a time, within the cache */
    STEP_SUMS,       /* one row at a time, by the definition */
    /* The filter finds the low frequencies, and subtracts them from the image. They lie in the first `bins`
     * columns of the rows' spectra, so no other column is stored or transformed. */
    STEP_LOW_ROWS,
    STEP_LOW_COLUMNS,
    STEP_SUBTRACT_ROWS,
    /* These take a row's elements one by one. */
    STEP_MULTIPLY,
    STEP_PAIR,
    STEP_MIRROR,
    STEP_WIDEN,
    STEP_MASK,
    STEP_NARROW,
    STEP_KINDS
} StepKind;

typedef struct Step {
    StepKind kind;
    const void *from;
    void *to;
    uint64_t outer, lines; /* there are `outer` sets of `lines` lines */
    Strides in, out;
    const Line *line;
    bool is_inverse;
    bool prefetches; /* each task asks for the next one's lines */
    double scale;
    /* The first half of a long transform multiplies bin k of line j by the root to the power j * k. That is
     * group_roots[vector of lines][k] times lane_roots[k], which is a vector of real and one of imaginary
     * parts.
     */
    const void *group_roots, *lane_roots;
    /* STEP_SHORT_ROWS does both halves, and this is the second. Its `lane_roots` are those products, scaled:
     * [vector of columns][k], with each vector laid out as in memory. */
    const Line *second_line;
    uint64_t strip; /* how many vectors of columns it takes through their stages together */
    /* For STEP_MULTIPLY, one for each of the `bins` elements before the zero padding. For STEP_PAIR, one for
     * each that it writes. */
    const void *factors;
    uint64_t bins;
    const Transform *transform;
    const void *image;
    const uint32_t *reach; /* in each row, the columns below this are stopped */

    /* A task is a vector of lines, a short row or one element. It needs `room` points. */
    uint64_t tasks, room;
    const struct StepKernels *kernels; /* a short row's may have narrower vectors than the plan's */
    int threads;
    void *work;
} Step;

typedef struct StepKernels {
    uint64_t lanes;
    RangeWork *run[STEP_KINDS];
} StepKernels;

typedef const StepKernels *StepKernelsFinder(Type type);
SIMD_DECLARE(StepKernelsFinder, fft_step_kernels);

/* The line that a lane holds: the order in which one shuffle separates real from imaginary parts. */
static inline uint64_t fft_line_of_lane(uint64_t lane, uint64_t lanes) {
    return lane / 2 + lane % 2 * (lanes / 2);
}

static inline uint64_t fft_lane_of_line(uint64_t line, uint64_t lanes) {
    return line % (lanes / 2) * 2 + line / (lanes / 2);
}

/* Whether a side of a short row is done as one butterfly. A long one pays only for vectors of many lanes. */
static inline bool fft_is_tiny(uint64_t length, uint64_t lanes) {
    bool is_long = length == 14 || length == 15 || length == 18 || length == 20 || length == 21 ||
                   length == 24 || length == 28;
    return length <= 10 || length == 12 || length == 16 || (is_long && lanes >= 8);
}

typedef struct Plan {
    Job *job; /* owns the plan's memory, and takes its errors */
    Type type;
    Isa isa;
    const StepKernels *kernels;
    Transform transform;
    Step steps[MOST_STEPS];
    int step_count;
    const void *input; /* where the steps have the job's ports, which may move between runs */
    void *output;
} Plan;

/* tables.c. Memory is NULL once the job has failed. */
void *fft_plan_memory(const Plan *plan, uint64_t complex_count);
const Line *fft_plan_line(const Plan *plan, uint64_t length);
/* A side of a short row: only its stages, whose twiddle factors are for that direction. */
const Line *fft_plan_side(const Plan *plan, uint64_t length, uint64_t lanes, bool is_inverse);
/* How many stages transform a line, or 0 if it needs Bluestein's convolution. */
int fft_stage_count(uint64_t length);
/* The length to which Bluestein's convolution pads. */
uint64_t fft_padded_length(uint64_t length);
/* Bluestein's factors for before and after the convolution, and the scaled spectrum to convolve with. */
const void *fft_plan_chirp(const Plan *plan, uint64_t length, bool is_inverse);
const void *fft_plan_response(const Plan *plan, uint64_t length, bool is_inverse);
/* Sets the roots of `step`, whose lines are the columns of one long line. */
void fft_plan_long_roots(const Plan *plan, Step *step);
void fft_plan_short_roots(const Plan *plan, Step *step);
/* For STEP_SUMS: [vector of bins][point], each a vector of real and one of imaginary parts, scaled. */
void fft_plan_sum_roots(const Plan *plan, Step *step);
const void *fft_plan_pair_factors(const Plan *plan, uint64_t bins, bool is_inverse);

/* tuned.c: one forward transform in fp64, run at once, for making tables. */
void fft_plan_transform_now(const Plan *plan, const Complex *from, Complex *to, uint64_t length);

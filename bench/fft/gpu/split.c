/* Chooses the passes for an axis's prime factors over 13, by an estimate of their time. */
#include "bench/fft/gpu/plan.h"

#include <math.h>

enum { LONGEST_PASS = 1 << 14, LONGEST_COLUMN = 4096, MOST_SUMMED = 47 };

/* In nanoseconds on an H200; only their ratios matter. A byte of one block's line delays the whole pass, as
 * does a term of a sum. A byte of the array takes its share of the device. */
static const double LAUNCH_NS = 4500, LINE_BYTE_NS = 0.09, TERM_NS = 25, BYTE_NS = 8e-4;
/* As shares of a point's work in a pass of small factors: a point of a convolution, a term of a sum, and what
 * each point of a strided line's length adds, since longer ones lie fewer abreast. */
static const double PADDED_POINT_WORK = 0.7, TERM_WORK = 0.012, STRIDED_WORK = 5e-4;

uint64_t split_padded_length(uint64_t length) {
    return UINT64_C(2) << size_log2(2 * length - 2);
}

/* A block holds `held` points for each line, and does that much `work` for each point of the pass. */
static double pass_ns(const Plan *plan, Pass pass, uint64_t held, double work) {
    work += pass.read_stride > 1 ? STRIDED_WORK * (double)held : 0;
    return LAUNCH_NS + (double)plan_point_bytes(plan) *
                           hypot(LINE_BYTE_NS * (double)held, BYTE_NS * work * pass.count * pass.length);
}

static double convolving_ns(const Plan *plan, Pass pass) {
    uint64_t padded = split_padded_length(pass.length);
    if (!tile_fits(plan, TILE_CHIRP, padded))
        return INFINITY;
    return pass_ns(plan, pass, padded, PADDED_POINT_WORK * (double)padded / pass.length);
}

/* The leftover that in_place.cl would sum: none of the primes that it has as radices. */
static uint64_t leftover_of(uint64_t length) {
    uint64_t leftover = mixed_leftover(length);
    for (uint64_t radix = 2; radix <= MOST_PRIME_RADIX; radix++)
        while (leftover % radix == 0)
            leftover /= radix;
    return leftover;
}

/* Only as the first pass. Sums need a long line: in a short one, each of a warp's loads touches many cache
 * lines. */
static double in_place_ns(const Plan *plan, Pass pass) {
    pass.leftover = leftover_of(pass.length);
    uint64_t terms = pass.leftover > 1 ? pass.leftover : 0;
    if (pass.write_stride > pass.inner || terms > MOST_SUMMED || pass.length < 8 * terms ||
        !in_place_fits(plan, pass, axis_least_lines(plan, pass)))
        return INFINITY;
    double work = 1 + (pass.read_stride == 1 ? TERM_WORK : 2 * TERM_WORK) * (double)terms;
    return pass_ns(plan, pass, pass.length, work) + TERM_NS * (double)terms;
}

static double smooth_ns(const Plan *plan, Axis axis, uint64_t left) {
    uint64_t length = size_min(left, LONGEST_COLUMN);
    return left > 1 ? pass_ns(plan, axis_step(plan, axis, 1, length).pass, length, 1) : 0;
}

/* The fastest way on from `done` passes, whose lengths multiply to `before`. */
// NOLINTNEXTLINE(misc-no-recursion): a level for each pass
static Split fastest_from(const Plan *plan, Axis axis, uint64_t before, int done) {
    uint64_t left = axis.length / before;
    if (mixed_leftover(left) == 1)
        return (Split){.ns = smooth_ns(plan, axis, left)};
    Split best = {.ns = INFINITY};
    for (uint64_t length = 2; done < SPLIT_PASSES && length <= size_min(left, LONGEST_PASS); length++) {
        if (left % length || mixed_leftover(length) == 1)
            continue;
        Pass pass = axis_step(plan, axis, before, length).pass;
        double convolving = convolving_ns(plan, pass), in_place = in_place_ns(plan, pass);
        if (fmin(in_place, convolving) >= best.ns)
            continue;
        Split split = fastest_from(plan, axis, before * length, done + 1);
        split.lengths[done] = length;
        split.leftover = in_place < convolving ? leftover_of(length) : 0;
        split.ns += fmin(in_place, convolving);
        best = split.ns < best.ns ? split : best;
    }
    return best;
}

Split split_fastest(const Plan *plan, Axis axis) {
    return fastest_from(plan, axis, 1, 0);
}

/* Plans an axis, and its large prime factors by Bluestein's method: since 2 j k = j^2 + k^2 - (k - j)^2, a
 * transform is a convolution with a chirp, between two products with its conjugate. */
#include "bench/fft/gpu/plan.h"

/* A block holds enough strided lines of this size to use whole sectors of memory. */
enum { LONGEST_ABREAST = 4096 };

typedef struct Chirp {
    uint64_t length;
    uint64_t padded; /* the convolution's length */
    uint64_t before; /* the product of the lengths of the passes before it */
    bool inverse;
} Chirp;

/* A row for each point, of its chirp times each of its twiddle factors. */
static Complex factor_entry(uint64_t index, const void *context) {
    const Chirp *chirp = context;
    uint64_t point = index / chirp->before, turn = index % chirp->before;
    Complex value = fft_root(point * (point * chirp->before + 2 * turn), 2 * chirp->length * chirp->before);
    return (Complex){value.re, chirp->inverse ? -value.im : value.im};
}

static Span factor_table(const Plan *plan, Chirp chirp) {
    return plan_table(plan, chirp.length * chirp.before, factor_entry, &chirp);
}

/* The convolution's kernel, wrapped round, with the inverse's scale. */
static Complex response_entry(uint64_t index, const void *context) {
    const Chirp *chirp = context;
    uint64_t distance = size_min(index, chirp->padded - index);
    if (distance >= chirp->length)
        return (Complex){0, 0};
    Complex value = factor_entry(distance * chirp->before, chirp);
    double divisor = chirp->inverse ? (double)chirp->length : 1;
    return (Complex){value.re / divisor, -value.im / divisor};
}

/* Has the device work out the kernel's spectrum now. The entries of `appended` follow it. */
static Span response_spectrum(const Plan *plan, Chirp chirp, Span appended) {
    Span response = plan_table(plan, chirp.padded, response_entry, &chirp);
    if (!plan->job)
        return response;
    Plan *once = plan_new(plan->job);
    Span table = job_scratch(plan->job, response.bytes + appended.bytes);
    axis_add_smooth(once, (Axis){1, chirp.padded, 1}, 1);
    plan_connect(once, response, span_part(table, 0, response.bytes));
    plan_compile(once);
    plan_run(once);
    if (appended.bytes)
        queue_copy(plan->job->queue, span_part(table, response.bytes, appended.bytes), appended);
    return table;
}

/* ---- The whole axis as one convolution, through device memory ---- */

static void add_convolution(Plan *plan, Axis axis) {
    uint64_t eighth = UINT64_C(1) << (size_log2(2 * axis.length - 2) - 2);
    Chirp chirp = {axis.length, size_round_up(2 * axis.length - 1, eighth), 1, axis.inverse};
    if (!plan_can_index(plan, axis.outer * chirp.padded * axis.inner))
        return;
    axis.from.factors = axis.to.factors = factor_table(plan, chirp);
    End response = {.factors = response_spectrum(plan, chirp, (Span){0})};
    axis_add_smooth(plan, (Axis){axis.outer, chirp.padded, axis.inner, false, axis.from}, 1);
    axis_add_smooth(plan, (Axis){axis.outer, chirp.padded, axis.inner, true, response, axis.to}, 1);
}

/* ---- The large factors in passes of their own, ahead of the others' ---- */

static uint64_t largest_prime_factor(uint64_t number) {
    for (uint64_t factor = 2; factor * factor <= number; factor++)
        while (number % factor == 0 && number > factor)
            number /= factor;
    return number;
}

static bool suits_one_pass(const Plan *plan, Factor factor) {
    Tile tile = tile_choose(plan, factor);
    return tile.length && !axis_leaves_idle(plan, factor, tile.length) &&
           (factor_read_stride(factor) == 1 || tile.length <= LONGEST_ABREAST);
}

/* A pass takes all that is left if it can do so well, or else all its large factors, or else the largest. */
static Factor next_convolved(const Plan *plan, Axis axis, uint64_t before) {
    Factor factor = {axis, before, axis.length / before, ACTION_CONVOLVE};
    if (!suits_one_pass(plan, factor))
        factor.length = axis_rough_part(factor.length);
    if (!suits_one_pass(plan, factor))
        factor.length = largest_prime_factor(factor.length);
    return factor;
}

static bool can_convolve_in_passes(const Plan *plan, Axis axis) {
    for (uint64_t before = 1; axis_rough_part(axis.length / before) > 1;) {
        Factor factor = next_convolved(plan, axis, before);
        if (!tile_choose(plan, factor).length)
            return false;
        before *= factor.length;
    }
    return true;
}

static void add_convolved_pass(Plan *plan, Factor factor) {
    Tile tile = tile_choose(plan, factor);
    Chirp turned = {factor.length, tile.length, factor.before}, plain = {factor.length, tile.length, 1};
    Span chirp = factor_table(plan, plain);
    pass_add(plan, factor, tile,
             (Step){.twiddles = factor.before > 1 ? factor_table(plan, turned) : chirp,
                    .chirp = response_spectrum(plan, plain, chirp)});
}

void axis_add(Plan *plan, Axis axis) {
    if (!plan_can_index(plan, axis_points(axis)))
        return;
    if (!can_convolve_in_passes(plan, axis)) {
        add_convolution(plan, axis);
        return;
    }
    uint64_t before = 1;
    while (axis_rough_part(axis.length / before) > 1) {
        Factor factor = next_convolved(plan, axis, before);
        add_convolved_pass(plan, factor);
        before *= factor.length;
    }
    if (before < axis.length || before == 1)
        axis_add_smooth(plan, axis, before);
}

/* Plans an axis, and its large prime factors by Bluestein's method: since 2 j k = j^2 + k^2 - (k - j)^2, a
 * transform is a convolution with a chirp, between two products with its conjugate. */
#include "bench/fft/gpu/plan.h"

#include <math.h>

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

static void add_smooth(Plan *plan, Axis axis, uint64_t before) {
    if (!axis_add_passes(plan, axis, before))
        error_set(plan->error, ERROR_LIMIT, "the device has too little shared memory");
}

/* Has the device work out the kernel's spectrum now. */
static Span response_spectrum(const Plan *plan, Chirp chirp) {
    Span response = plan_table(plan, chirp.padded, response_entry, &chirp);
    if (!plan->job)
        return response;
    Plan *once = plan_new(plan->job);
    Span table = job_scratch(plan->job, response.bytes);
    add_smooth(once, (Axis){1, chirp.padded, 1}, 1);
    plan_connect(once, response, table);
    plan_run(once);
    return table;
}

/* ---- The whole axis as one convolution, through device memory ---- */

static void add_convolution(Plan *plan, Axis axis) {
    uint64_t power_of_two = split_padded_length(axis.length);
    if (!plan_can_index(plan, axis.outer * power_of_two * axis.inner))
        return;
    /* Mixed radices need only a multiple of an eighth of that. */
    Chirp chirp = {axis.length, size_round_up(2 * axis.length - 1, power_of_two / 8), 1, axis.inverse};
    Span factors = factor_table(plan, chirp);
    add_smooth(plan, (Axis){axis.outer, chirp.padded, axis.inner, false, factors}, 1);
    add_smooth(
        plan, (Axis){axis.outer, chirp.padded, axis.inner, true, response_spectrum(plan, chirp), factors}, 1);
}

/* ---- The large factors in passes of their own, ahead of the others' ---- */

static void add_chirp_pass(Plan *plan, Tile tile, Chirp chirp, Step step) {
    Chirp unturned = {chirp.length, chirp.padded, 1, chirp.inverse};
    step.scale = 1 / (double)chirp.padded;
    step.extra = plan_joined_tables(plan, response_spectrum(plan, chirp), factor_table(plan, unturned));
    if (chirp.before > 1)
        step.extra = plan_joined_tables(plan, step.extra, factor_table(plan, chirp));
    tile_add(plan, tile, step);
}

static bool add_split(Plan *plan, Axis axis, Split split) {
    Tile tiles[SPLIT_PASSES] = {0};
    for (int i = split.leftover > 0; i < SPLIT_PASSES && split.lengths[i]; i++) {
        uint64_t length = split.lengths[i];
        tiles[i] = tile_find(plan, TILE_CHIRP, split_padded_length(length), axis_points(axis) / length);
        if (!tiles[i].length)
            return false;
    }
    uint64_t before = 1;
    for (int i = 0; i < SPLIT_PASSES && split.lengths[i]; before *= split.lengths[i++]) {
        Step step = axis_step(plan, axis, before, split.lengths[i]);
        if (tiles[i].length) {
            add_chirp_pass(plan, tiles[i], (Chirp){split.lengths[i], tiles[i].length, before, axis.inverse},
                           step);
        } else {
            step.pass.leftover = split.leftover;
            in_place_add(plan, axis_least_lines(plan, step.pass), false, step);
        }
    }
    add_smooth(plan, axis, before);
    return true;
}

void axis_add(Plan *plan, Axis axis) {
    if (axis.length == 1 || !plan_can_index(plan, axis_points(axis)) || short_add(plan, axis) ||
        axis_add_passes(plan, axis, 1))
        return;
    Split split = split_fastest(plan, axis);
    if (isinf(split.ns) || !add_split(plan, axis, split))
        add_convolution(plan, axis);
}

/* Plans the transforms along one axis as the fewest passes that the device allows (see pass.h). */
#include "bench/fft/gpu.h"

enum { MOST_PASSES = 32, SECTOR_BYTES = 32, LONG_LINE_BYTES = 64 << 10 };

static uint64_t points_of(Axis axis) {
    return axis.outer * axis.length * axis.inner;
}

/* The pass of `length` that follows passes whose lengths multiply to `before`. */
static Step step_for(const Plan *plan, Axis axis, uint64_t before, uint64_t length) {
    return (Step){.pass = {.count = points_of(axis) / length,
                           .length = length,
                           .inner = axis.inner,
                           .read_stride = axis.length / length * axis.inner,
                           .write_stride = before * axis.inner,
                           .inverse = axis.inverse},
                  .scale = axis.inverse ? 1 / (double)length : 1,
                  .bytes = points_of(axis) * plan_point_bytes(plan),
                  .in_place = before * length == axis.length};
}

/* The twiddle factors ahead of a pass: rows of `before` roots, to the powers 0 to team - 1, and then team,
 * twice that, and so on. */
typedef struct Twiddles {
    uint64_t before, length, team;
} Twiddles;

static Complex twiddle_entry(uint64_t index, const void *context) {
    const Twiddles *twiddles = context;
    uint64_t row = index / twiddles->before;
    uint64_t power = row < twiddles->team ? row : twiddles->team << (row - twiddles->team);
    return fft_root(index % twiddles->before * power, twiddles->before * twiddles->length);
}

static Span twiddle_table(const Plan *plan, Twiddles twiddles) {
    uint64_t rows = twiddles.team + size_log2(2 * (twiddles.length / twiddles.team) - 1);
    return twiddles.before > 1 ? plan_table(plan, rows * twiddles.before, twiddle_entry, &twiddles)
                               : (Span){0};
}

/* ---- Powers of two, in registers ---- */

/* Splits the axis evenly into `passes`, the longer ones first, if there is a tile for each. */
static bool add_tiles(Plan *plan, Axis axis, int passes) {
    Tile tiles[MOST_PASSES];
    int bits = size_log2(axis.length);
    for (int i = 0; i < passes; i++) {
        uint64_t length = UINT64_C(1) << (bits / passes + (i < bits % passes));
        const char *kind = axis.inner > 1 || i > 0 ? "COLUMNS" : passes > 1 ? "TURN" : "ROWS";
        tiles[i] = tile_find(plan, kind, length, points_of(axis) / length);
        if (!tiles[i].set)
            return false;
    }
    uint64_t before = 1;
    for (int i = 0; i < passes; i++) {
        uint64_t length = tiles[i].length;
        Step step = step_for(plan, axis, before, length);
        step.extra = twiddle_table(plan, (Twiddles){before, length, length / tiles[i].points});
        tile_add(plan, tiles[i], step);
        before *= length;
    }
    return true;
}

/* ---- Small prime factors, in shared memory ---- */

static uint64_t entries_of(const Plan *plan, Span table) {
    return table.bytes / plan_point_bytes(plan);
}

static Span joined_tables(const Plan *plan, Span first, Span second) {
    Span both = job_scratch(plan->job, first.bytes + second.bytes);
    queue_copy(plan->job->queue, span_part(both, 0, first.bytes), first);
    queue_copy(plan->job->queue, span_part(both, first.bytes, second.bytes), second);
    return both;
}

/* Multiplies lines of `length` by `factors`, and pads or cuts them to `new_length`, in a launch of its own.
 */
static void add_modulation(Plan *plan, Axis axis, uint64_t length, uint64_t new_length, Span factors) {
    Pass pass = {.length = length, .inner = axis.inner, .width = new_length};
    Step *step = plan_add_pointwise(plan, "fft_modulate", axis.outer * new_length * axis.inner, pass);
    step->roots = factors;
    step->in_place = new_length == length;
}

/* Has a pass of in_place.cl do that as it loads `given` points, and as it stores `kept` ones, unless they are
 * 0. */
static Step with_modulation(const Plan *plan, Axis axis, Step step, uint64_t given, uint64_t kept) {
    step.pass.given = given;
    step.pass.kept = kept;
    step.in_place &= (!given || given == axis.length) && !kept;
    if (given)
        step.extra = axis.given_factors;
    if (kept) {
        step.pass.kept_factors = entries_of(plan, step.extra);
        step.extra = joined_tables(plan, step.extra, axis.kept_factors);
        step.bytes = step.bytes / axis.length * kept;
    }
    return step;
}

static bool add_mixed(Plan *plan, Axis axis, int passes, bool is_in_place) {
    uint64_t lengths[MOST_PASSES], before = 1;
    uint64_t lines = axis.inner == 1 && passes == 1 ? 1 : SECTOR_BYTES / plan_point_bytes(plan);
    if (!mixed_split(axis.length, passes, lengths))
        return false;
    for (int i = 0; i < passes; i++)
        if (!(is_in_place ? in_place_fits : mixed_fits)(plan, lengths[i], lines))
            return false;
    uint64_t given = entries_of(plan, axis.given_factors), kept = entries_of(plan, axis.kept_factors);
    if (given && !is_in_place)
        add_modulation(plan, axis, given, axis.length, axis.given_factors);
    for (int i = 0; i < passes; before *= lengths[i++]) {
        Step step = step_for(plan, axis, before, lengths[i]);
        uint64_t team = is_in_place ? in_place_butterflies(lengths[i]) : lengths[i];
        step.extra = twiddle_table(plan, (Twiddles){before, lengths[i], team});
        if (is_in_place)
            in_place_add(plan, lines,
                         with_modulation(plan, axis, step, i == 0 ? given : 0, i == passes - 1 ? kept : 0));
        else
            mixed_add(plan, "fft_mixed", lines, step);
    }
    if (kept && !is_in_place)
        add_modulation(plan, axis, axis.length, kept, axis.kept_factors);
    return true;
}

/* A few long lines would leave most of the device idle, with a block for each. */
static bool is_better_split(const Plan *plan, Axis axis) {
    return axis.length * plan_point_bytes(plan) > LONG_LINE_BYTES &&
           4 * axis.outer * axis.inner < (uint64_t)plan->job->device->info.units;
}

static bool add_passes(Plan *plan, Axis axis) {
    if (plan->method >= METHOD_REGISTERS && size_is_power_of_two(axis.length) && !axis.given_factors.bytes)
        for (int passes = 1; passes <= size_log2(axis.length); passes++)
            if (add_tiles(plan, axis, passes))
                return true;
    for (int passes = 1 + is_better_split(plan, axis); passes <= size_log2(axis.length); passes++)
        if ((plan->method >= METHOD_REGISTERS && add_mixed(plan, axis, passes, true)) ||
            add_mixed(plan, axis, passes, false))
            return true;
    return false;
}

/* ---- Any other length, by Bluestein's method: since 2 j k = j^2 + k^2 - (k - j)^2, a transform is a
 * convolution with a chirp, between two products with its conjugate ---- */

typedef struct Chirp {
    Axis axis;
    uint64_t padded; /* the convolution's length */
} Chirp;

static Complex chirp_entry(uint64_t index, const void *context) {
    const Axis *axis = &((const Chirp *)context)->axis;
    Complex value = fft_root(index * index, 2 * axis->length);
    return (Complex){value.re, axis->inverse ? -value.im : value.im};
}

/* The convolution's kernel, wrapped round, with the inverse's scale. */
static Complex response_entry(uint64_t index, const void *context) {
    const Chirp *chirp = context;
    uint64_t distance = size_min(index, chirp->padded - index);
    if (distance >= chirp->axis.length)
        return (Complex){0, 0};
    Complex value = chirp_entry(distance, chirp);
    double divisor = chirp->axis.inverse ? (double)chirp->axis.length : 1;
    return (Complex){value.re / divisor, -value.im / divisor};
}

static void add_padded(Plan *plan, Axis axis) {
    if (!add_passes(plan, axis))
        job_skip(plan->job, "the device has too little shared memory");
}

/* Has the device work out the kernel's spectrum now. */
static Span response_spectrum(const Plan *plan, Chirp chirp) {
    Plan *once = plan_new(plan->job, plan->method);
    Span response = plan_table(plan, chirp.padded, response_entry, &chirp);
    Span table = job_scratch(plan->job, response.bytes);
    add_padded(once, (Axis){1, chirp.padded, 1});
    plan_connect(once, response, table);
    plan_run(once);
    return table;
}

/* One pass, if the device has a tile for the padded lines. */
static bool add_chirp_tile(Plan *plan, Chirp chirp, Span factors) {
    Step step = step_for(plan, chirp.axis, 1, chirp.axis.length);
    Tile tile = tile_find(plan, "CHIRP", chirp.padded, step.pass.count);
    if (!tile.set)
        return false;
    step.scale = 1 / (double)chirp.padded;
    step.extra = joined_tables(plan, response_spectrum(plan, chirp), factors);
    tile_add(plan, tile, step);
    return true;
}

static void add_bluestein(Plan *plan, Axis axis) {
    Chirp chirp = {axis, UINT64_C(2) << size_log2(2 * axis.length - 2)};
    if (!plan_can_index(plan, axis.outer * chirp.padded * axis.inner))
        return;
    Span factors = plan_table(plan, axis.length, chirp_entry, &chirp);
    if (plan->method == METHOD_TUNED && add_chirp_tile(plan, chirp, factors))
        return;
    /* Mixed radices need only a multiple of an eighth of that. */
    chirp.padded = size_round_up(2 * axis.length - 1, chirp.padded / 8);
    add_padded(plan, (Axis){axis.outer, chirp.padded, axis.inner, false, factors});
    add_padded(plan,
               (Axis){axis.outer, chirp.padded, axis.inner, true, response_spectrum(plan, chirp), factors});
}

void axis_add(Plan *plan, Axis axis) {
    if (axis.length > 1 && plan_can_index(plan, points_of(axis)) && !add_passes(plan, axis))
        add_bluestein(plan, axis);
}

/* Plans the small prime factors of an axis as the fewest passes that the device allows (see pass.h). */
#include "bench/fft/gpu/plan.h"

enum { MOST_PASSES = 32, SECTOR_BYTES = 32, LONG_LINE_BYTES = 64 << 10 };

Step axis_step(const Plan *plan, Axis axis, uint64_t before, uint64_t length) {
    return (Step){.pass = {.count = axis_points(axis) / length,
                           .length = length,
                           .inner = axis.inner,
                           .read_stride = axis.length / length * axis.inner,
                           .write_stride = before * axis.inner,
                           .inverse = axis.inverse},
                  .scale = axis.inverse ? 1 / (double)length : 1,
                  .bytes = axis_points(axis) * plan_point_bytes(plan),
                  .in_place = before * length == axis.length};
}

uint64_t axis_least_lines(const Plan *plan, Pass pass) {
    return pass.read_stride == 1 ? 1 : SECTOR_BYTES / plan_point_bytes(plan);
}

/* The twiddle factors ahead of a pass: rows of `before` roots, to the powers 0 to threads - 1, and then
 * threads, twice that, and so on. */
typedef struct Twiddles {
    uint64_t before, length, threads;
} Twiddles;

static Complex twiddle_entry(uint64_t index, const void *context) {
    const Twiddles *twiddles = context;
    uint64_t row = index / twiddles->before;
    uint64_t power = row < twiddles->threads ? row : twiddles->threads << (row - twiddles->threads);
    return fft_root(index % twiddles->before * power, twiddles->before * twiddles->length);
}

static Span twiddle_table(const Plan *plan, Twiddles twiddles) {
    uint64_t rows = twiddles.threads + size_log2(2 * (twiddles.length / twiddles.threads) - 1);
    return twiddles.before > 1 ? plan_table(plan, rows * twiddles.before, twiddle_entry, &twiddles)
                               : (Span){0};
}

/* ---- Powers of two, in registers ---- */

/* Splits what is left evenly into `passes`, the longer ones first, if there is a tile for each. */
static bool add_tiles(Plan *plan, Axis axis, uint64_t before, int passes) {
    Tile tiles[MOST_PASSES];
    int bits = size_log2(axis.length / before);
    for (int i = 0; i < passes; i++) {
        uint64_t length = UINT64_C(1) << (bits / passes + (i < bits % passes));
        TileKind kind = axis.inner * before > 1 || i > 0 ? TILE_COLUMNS
                        : passes > 1                     ? TILE_TRANSPOSE
                                                         : TILE_ROWS;
        tiles[i] = tile_find(plan, kind, length, axis_points(axis) / length);
        if (!tiles[i].length)
            return false;
    }
    for (int i = 0; i < passes; i++) {
        uint64_t length = tiles[i].length;
        Step step = axis_step(plan, axis, before, length);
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
        step.extra = plan_joined_tables(plan, step.extra, axis.kept_factors);
        step.bytes = step.bytes / axis.length * kept;
    }
    return step;
}

static bool add_mixed(Plan *plan, Axis axis, uint64_t before, int passes, bool is_in_place) {
    uint64_t lengths[MOST_PASSES];
    if (!mixed_split(axis.length / before, passes, lengths))
        return false;
    for (int i = 0; i < passes; i++) {
        Pass pass = axis_step(plan, axis, before, lengths[i]).pass;
        uint64_t lines = axis_least_lines(plan, pass);
        if (!(is_in_place ? in_place_fits(plan, pass, lines) : mixed_fits(plan, pass.length, lines)))
            return false;
    }
    uint64_t given = entries_of(plan, axis.given_factors), kept = entries_of(plan, axis.kept_factors);
    if (given && !is_in_place)
        add_modulation(plan, axis, given, axis.length, axis.given_factors);
    for (int i = 0; i < passes; before *= lengths[i++]) {
        Step step = axis_step(plan, axis, before, lengths[i]);
        uint64_t lines = axis_least_lines(plan, step.pass);
        uint64_t threads = is_in_place ? in_place_butterflies(step.pass) : lengths[i];
        step.extra = twiddle_table(plan, (Twiddles){before, lengths[i], threads});
        if (is_in_place)
            in_place_add(plan, lines, given || kept,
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
           4 * axis.outer * axis.inner < (uint64_t)plan->device->units;
}

/* In the fewest passes of in_place.cl or of mixed.cl, as they may be used. */
static bool add_fewest_mixed(Plan *plan, Axis axis, uint64_t before, bool may_in_place, bool may_mixed) {
    int most = size_log2(axis.length / before);
    for (int passes = 1 + (before == 1 && is_better_split(plan, axis)); passes <= most; passes++)
        if ((may_in_place && add_mixed(plan, axis, before, passes, true)) ||
            (may_mixed && add_mixed(plan, axis, before, passes, false)))
            return true;
    return false;
}

bool axis_add_passes(Plan *plan, Axis axis, uint64_t before) {
    uint64_t left = axis.length / before;
    if (add_fewest_mixed(plan, axis, before, plan_forces(plan, FAMILY_IN_PLACE),
                         plan_forces(plan, FAMILY_MIXED)))
        return true;
    if (size_is_power_of_two(left) && !axis.given_factors.bytes)
        for (int passes = 1; passes <= size_log2(left); passes++)
            if (add_tiles(plan, axis, before, passes))
                return true;
    return add_fewest_mixed(plan, axis, before, true, true) || left == 1;
}

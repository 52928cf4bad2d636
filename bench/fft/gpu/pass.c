/* Makes the launch of one pass: its kernel, compiled for its tile, and its tables. */
#include "bench/fft/gpu/plan.h"

extern const Module fft_gpu_pass_module;

/* The table that `take` in stages.cl.h describes. A second transform's follows, with the radices reversed. */
static Complex root_entry(uint64_t index, const void *context) {
    const Tile *tile = context;
    bool is_reversed = index >= tile->length;
    index %= tile->length;
    for (uint64_t i = 0, before = 1;; i++) {
        uint64_t run = before * tile->radices[is_reversed ? MOST_STAGES - 1 - i : i];
        if (index < run)
            return fft_root(index / before * (index % before), run);
        before = run;
    }
}

/* The table that twiddle_between_passes in pass.cl describes. */
typedef struct Twiddles {
    uint64_t before, length, butterflies;
} Twiddles;

static Complex twiddle_entry(uint64_t index, const void *context) {
    const Twiddles *twiddles = context;
    uint64_t row = index / twiddles->before, butterflies = twiddles->butterflies;
    uint64_t power = row < butterflies ? row : butterflies << (row - butterflies);
    return fft_root(index % twiddles->before * power, twiddles->before * twiddles->length);
}

static Span twiddle_table(const Plan *plan, Factor factor, uint64_t radix) {
    Twiddles twiddles = {factor.before, factor.length, factor.length / radix};
    uint64_t rows = twiddles.butterflies + (uint64_t)size_log2(2 * radix - 1);
    return plan_table(plan, rows * factor.before, twiddle_entry, &twiddles);
}

static Complex pair_root_entry(uint64_t index, const void *length) {
    return fft_root(index, 2 * *(const uint64_t *)length);
}

static uint64_t points_at(const Plan *plan, Axis axis, End end) {
    return end.factors.bytes ? plan_table_entries(plan, end.factors) : axis.length;
}

static uint64_t bytes_at(const Plan *plan, Axis axis, End end) {
    uint64_t points = end.columns ? end.columns : points_at(plan, axis, end);
    return axis.outer * points * axis.inner * plan_point_bytes(plan) / (end.form == FORM_REAL ? 2 : 1);
}

static Kernel *kernel_of(const Plan *plan, Factor factor, const Tile *tile, const Pass *pass) {
    const End *from = &factor.axis.from, *to = &factor.axis.to;
    if (!plan->job)
        return NULL;
    return job_kernel(
        plan->job, &fft_gpu_pass_module, "fft_pass",
        "TYPE=%s LENGTH=%u RADIX_1=%u RADIX_2=%u RADIX_3=%u RADIX_4=%u LINES=%u LINE_THREADS=%u "
        "POINTS=%u PITCH=%u BLOCKS=%u STAGED=%d ACTION=%d READS_ACROSS=%d WRITES_ACROSS=%d "
        "TWIDDLES=%d FROM=%d TO=%d PADS=%d CUTS=%d SUBTRACTS=%d",
        type_macro(plan->problem->type), tile->length, tile->radices[0], tile->radices[1], tile->radices[2],
        tile->radices[3], tile->lines, tile->line_threads, tile->points, tile->pitch, tile->blocks,
        tile->is_staged, factor.action, pass->read_stride > 1, pass->write_stride > 1, factor.before > 1,
        from->form, to->form, from->factors.bytes > 0, to->factors.bytes > 0, to->subtracts);
}

/* The ends of `factor.axis` are the pass's own. */
static Step *add_launch(Plan *plan, Factor factor, Tile tile, Step step) {
    Axis axis = factor.axis;
    uint64_t radius = fft_transform(plan->problem).radius, given = points_at(plan, axis, axis.from);
    step.pass = (Pass){.radius_squared = radius * radius,
                       .count = factor_lines(factor),
                       .length = factor.length,
                       .inner = axis.inner,
                       .read_stride = factor_read_stride(factor),
                       .write_stride = factor.before * axis.inner,
                       .given = given,
                       .kept = points_at(plan, axis, axis.to),
                       .columns = size_max(axis.from.columns, axis.to.columns),
                       .inverse = axis.inverse};
    step.kernel = kernel_of(plan, factor, &tile, &step.pass);
    step.config = tile.config;
    step.grid = (Grid){{size_divide_up(step.pass.count, tile.lines)},
                       {tile.lines * tile.line_threads},
                       (uint64_t)tile.lines * tile.pitch * plan_point_bytes(plan)};
    step.roots = plan_table(plan, (factor.action == ACTION_TRANSFORM ? 1 : 2) * (uint64_t)tile.length,
                            root_entry, &tile);
    if (factor.before > 1 && factor.action == ACTION_TRANSFORM)
        step.twiddles = twiddle_table(plan, factor, tile.radices[0]);
    step.given_factors = axis.from.factors;
    step.kept_factors = axis.to.factors;
    if (axis.from.form == FORM_PAIRED)
        step.pair_roots = plan_table(plan, given, pair_root_entry, &given);
    if (axis.to.subtracts && plan->job)
        step.image = plan->job->inputs[0];
    step.scale = (axis.inverse ? 1 / (double)factor.length : 1) /
                 (factor.action == ACTION_TRANSFORM ? 1 : tile.length) /
                 (axis.from.form == FORM_PAIRED ? 2 : 1);
    step.bytes = bytes_at(plan, axis, axis.to);
    step.in_place = factor.before * factor.length == axis.length && axis.from.form <= FORM_LOW &&
                    axis.to.form == FORM_COMPLEX && step.pass.given == step.pass.kept;
    return plan_add(plan, step);
}

void pass_add(Plan *plan, Factor factor, Tile tile, Step step) {
    Axis *axis = &factor.axis;
    if (factor.before > 1)
        axis->from = (End){0};
    if (factor.before * factor.length < axis->length)
        axis->to = (End){0};
    End to = axis->to;
    bool unpairs_apart = to.form == FORM_PAIRED && (factor.before > 1 || to.factors.bytes);
    if (unpairs_apart)
        axis->to = (End){.factors = to.factors};
    Step *last = add_launch(plan, factor, tile, step);
    if (to.form != FORM_PAIRED)
        return;
    last->scale /= 2;
    uint64_t length = points_at(plan, *axis, to), pairs = size_min(length / 2 + 1, to.columns);
    if (unpairs_apart) {
        last = plan_add_pointwise(plan, "fft_unpair", axis->outer * pairs,
                                  (Pass){.length = length, .columns = to.columns});
        last->bytes = bytes_at(plan, *axis, to);
    }
    last->pair_roots = plan_table(plan, pairs, pair_root_entry, &length);
}

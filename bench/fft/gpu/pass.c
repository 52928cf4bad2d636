/* Makes the launch of one pass: its kernel, compiled for its tile, and its tables. */
#include "bench/fft/gpu/plan.h"

#include "base/text.h"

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

/* The table that twiddle_between_passes in pass.cl.h describes. */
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

static Complex turn_entry(uint64_t index, const void *length) {
    return fft_root(index, *(const uint64_t *)length);
}

static uint64_t points_at(const Plan *plan, Axis axis, End end) {
    return end.factors.bytes ? plan_table_entries(plan, end.factors) : axis.length;
}

static uint64_t bytes_at(const Plan *plan, Axis axis, End end) {
    uint64_t points = end.columns ? end.columns : points_at(plan, axis, end);
    return axis.outer * points * axis.inner * plan_point_bytes(plan) / (end.form == FORM_REAL ? 2 : 1);
}

// clang-format off
static const char *const defines[] = {
    "LENGTH", "RADIX_1", "RADIX_2", "RADIX_3", "RADIX_4", "LINES", "LINE_THREADS",
    "POINTS", "PITCH", "STAGED", "AHEAD", "ACTION", "TWIDDLES",
    "READS_ACROSS", "WRITES_ACROSS", "FOLD", "FROM", "TO",
    "PADS", "CUTS", "SUBTRACTS"};

static unsigned define_value(const Step *step, size_t index) {
    const Tile *t = &step->tile;
    const Axis *axis = &step->factor.axis;
    return (unsigned[COUNT_OF(defines)]){
        t->length, t->radices[0], t->radices[1], t->radices[2], t->radices[3], t->lines, t->line_threads,
        t->points, t->pitch, t->is_staged, t->ahead, step->factor.action, step->factor.before > 1,
        step->pass.read_stride > 1, step->pass.write_stride > 1, step->grid.cluster, axis->from.form, axis->to.form,
        axis->from.factors.bytes > 0, axis->to.factors.bytes > 0, axis->to.subtracts}[index];
}
// clang-format on

Kernel *pass_kernel(const Plan *plan, const Module *module, const char *name, const Step *step,
                    const Step *second, uint64_t blocks) {
    Text text = {0};
    for (size_t i = 0; i < COUNT_OF(defines); i++)
        text_append(&text, second ? " %s=PICK(%u)(%u)" : " %s=%u", defines[i], define_value(step, i),
                    define_value(second ? second : step, i));
    Kernel *kernel = job_kernel(plan->job, module, name, "TYPE=%s BLOCKS=%u%s",
                                type_macro(plan->problem->type), (unsigned)blocks, text.data);
    text_free(&text);
    return kernel;
}

/* The ends of `factor.axis` are the pass's own. */
static Step *add_launch(Plan *plan, Factor factor, Tile tile, Step step) {
    Axis axis = factor.axis;
    uint64_t fold = size_max(axis.fold, 1);
    uint64_t radius = fft_transform(plan->problem).radius, given = points_at(plan, axis, axis.from);
    step.pass = (Pass){.radius_squared = radius * radius,
                       .count = factor_lines(factor) / fold,
                       .length = factor.length,
                       .inner = axis.inner,
                       .read_stride = factor_read_stride(factor),
                       .write_stride = factor.before * axis.inner,
                       .given = given,
                       .kept = points_at(plan, axis, axis.to),
                       .columns = size_max(axis.from.columns, axis.to.columns),
                       .height = axis.height,
                       .inverse = axis.inverse};
    step.factor = factor;
    step.tile = tile;
    step.grid = (Grid){{size_divide_up(step.pass.count, tile.lines) * fold},
                       {tile.lines * tile.line_threads},
                       (uint64_t)tile.lines * tile.pitch * plan_point_bytes(plan),
                       (uint32_t)fold};
    step.roots = plan_table(plan, (factor.action == ACTION_TRANSFORM ? 1 : 2) * (uint64_t)tile.length,
                            root_entry, &tile);
    if (factor.before > 1 && factor.action == ACTION_TRANSFORM)
        step.twiddles = twiddle_table(plan, factor, tile.radices[0]);
    if (axis.fold) {
        step.twiddles = plan_table(plan, axis.height, turn_entry, &axis.height);
        step.grid.shared_bytes =
            size_max(step.grid.shared_bytes,
                     size_round_up(tile.points, fold) * step.grid.threads[0] * plan_point_bytes(plan));
    }
    step.given_factors = axis.from.factors;
    step.kept_factors = axis.to.factors;
    if (axis.from.form == FORM_PAIRED)
        step.pair_roots = plan_table(plan, given, turn_entry, &(uint64_t){2 * given});
    if (axis.to.subtracts && plan->job)
        step.image = plan->job->inputs[0];
    step.scale = (axis.inverse ? 1 / (double)(factor.length * fold) : 1) /
                 (factor.action == ACTION_TRANSFORM ? 1 : tile.length) /
                 (axis.from.form == FORM_PAIRED ? 2 : 1);
    step.bytes = bytes_at(plan, axis, axis.to);
    step.in_place = factor.before * factor.length == axis.length && axis.from.form <= FORM_LOW &&
                    axis.to.form == FORM_COMPLEX && step.pass.given == step.pass.kept && !axis.fold;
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
    last->pair_roots = plan_table(plan, pairs, turn_entry, &(uint64_t){2 * length});
}

/* The GPU's `tuned`. It goes beyond the ladder's `shared` in three ways:
 *
 *  - Columns are transformed where they lie, several side by side, so there are no transposes.
 *  - The filter takes two real rows as one complex row, keeps only the columns that it changes, and fuses the
 *    forward transform, the mask and the inverse of those columns (pairs.cl.h).
 *  - It takes any length: by mixed radices (in_place.cl, mixed.cl), and by Bluestein's method (chirp.c). */
#include "bench/fft/gpu/plan.h"

#include <stdlib.h>

static void add_transform(Plan *plan, Transform shape) {
    bool inverse = shape.op == FFT_INVERSE;
    axis_add(plan, (Axis){shape.batch * shape.height, shape.width, 1, inverse});
    axis_add(plan, (Axis){shape.batch, shape.height, shape.width, inverse});
}

/* The filter's last pass subtracts from this. */
static Span image_of(const Plan *plan) {
    return plan->job ? plan->job->inputs[0] : (Span){0};
}

/* The columns of a real image's half spectrum that hold low bins; one at least. */
static uint64_t low_columns(Transform shape) {
    return size_max(fft_stopped_columns(&shape), 1);
}

static void add_fused_pass(Plan *plan, Tile tile, const char *mixed_name, Step step) {
    if (tile.length)
        tile_add(plan, tile, step);
    else
        mixed_add(plan, mixed_name, 1, step);
}

/* Larger prime factors cost as many terms for each point, which only a small image's six saved launches
 * repay. One block does all those of a line. */
static bool is_one_mixed_pass(const Plan *plan, uint64_t length) {
    enum { MOST_LEFTOVER = 127, MOST_LINE_TERMS = 1 << 16, MOST_TERMS = 1 << 23 };
    uint64_t leftover = mixed_leftover(length);
    return leftover <= MOST_LEFTOVER && (leftover - 1) * length <= MOST_LINE_TERMS &&
           (leftover - 1) * plan->problem->elements <= MOST_TERMS && mixed_fits(plan, length, 1);
}

/* No tile where the pass is left to mixed.cl. */
static Tile fused_tile(const Plan *plan, TileKind kind, uint64_t length, uint64_t lines) {
    bool is_odd_rows = kind != TILE_LOW_COLUMNS && fft_transform(plan->problem).height % 2;
    if (is_odd_rows || (plan_forces(plan, FAMILY_MIXED) && is_one_mixed_pass(plan, length)))
        return (Tile){0};
    return tile_find(plan, kind, length, lines);
}

/* The three passes of pairs.cl.h. False if a block cannot transform a whole row, or a whole column. */
static bool add_fused_filter(Plan *plan, Transform shape) {
    uint64_t lines = shape.batch * size_divide_up(shape.height, 2), columns = low_columns(shape);
    Tile first = fused_tile(plan, TILE_LOW_ROWS, shape.width, lines);
    Tile middle = fused_tile(plan, TILE_LOW_COLUMNS, shape.height, shape.batch * columns);
    Tile last = fused_tile(plan, TILE_HIGH_ROWS, shape.width, lines);
    if ((!(first.length && last.length) && !is_one_mixed_pass(plan, shape.width)) ||
        (!middle.length && !is_one_mixed_pass(plan, shape.height)) ||
        !plan_can_index(plan, 2 * lines * columns))
        return false;
    Step across = {.pass = {.radius_squared = shape.radius * shape.radius,
                            .count = lines,
                            .length = shape.width,
                            .height = shape.height,
                            .columns = columns},
                   .bytes = 2 * lines * columns * plan_point_bytes(plan)};
    add_fused_pass(plan, first, "fft_mixed_low_rows", across);

    Step down = across;
    down.pass.count = shape.batch * columns;
    down.pass.length = shape.height;
    down.scale = 0.5 / (double)(shape.width * shape.height);
    down.in_place = true;
    add_fused_pass(plan, middle, "fft_mixed_low_columns", down);

    across.extra = image_of(plan);
    across.bytes = across.extra.bytes;
    add_fused_pass(plan, last, "fft_mixed_high_rows", across);
    return true;
}

/* The fused filter's method, a stage at a time. */
static void add_packed_filter(Plan *plan, Transform shape) {
    uint64_t rows = shape.batch * shape.height, lines = size_divide_up(rows, 2), columns = low_columns(shape);
    Pass pass = {.width = shape.width, .height = rows, .columns = columns};
    plan_add_pointwise(plan, "fft_pack", lines * shape.width, pass);
    axis_add(plan, (Axis){lines, shape.width, 1});
    plan_add_pointwise(plan, "fft_separate", rows * columns, pass);
    axis_add(plan, (Axis){shape.batch, shape.height, columns});
    plan_add_mask(plan, columns, 0.5)->pass.inverse = true;
    axis_add(plan, (Axis){shape.batch, shape.height, columns, .inverse = true});
    plan_add_pointwise(plan, "fft_merge", lines * shape.width, pass);
    axis_add(plan, (Axis){lines, shape.width, 1, .inverse = true});
    Step *step = plan_add_pointwise(plan, "fft_subtract", rows * shape.width, pass);
    step->extra = image_of(plan);
    step->bytes /= 2;
}

static void add_steps(Plan *plan) {
    Transform shape = fft_transform(plan->problem);
    if (shape.op != FFT_HIGHPASS)
        add_transform(plan, shape);
    else if (!add_fused_filter(plan, shape))
        add_packed_filter(plan, shape);
}

static bool uses_forced(const Plan *plan) {
    for (size_t i = 0; i < plan->step_count; i++)
        if (plan->steps[i].config == plan->forced)
            return true;
    return false;
}

/* A configuration is allowed where a dry run of the planner finds it a pass. */
static bool allows(int index, const Problem *problem, const DeviceInfo *device, Isa isa) {
    (void)isa;
    Error error = {0};
    Plan plan = {problem, device, &error, .forced = &fft_configs[index]};
    if (problem->elements && plan.forced->threads <= (unsigned)device->max_block &&
        fft_kernels_serve(problem, device, &error))
        add_steps(&plan);
    bool is_allowed = error_ok(&error) && uses_forced(&plan);
    free(plan.steps);
    return is_allowed;
}

const ConfigList fft_gpu_configs = {fft_config_name, allows};

void fft_gpu_tuned_prepare(Job *job) {
    Plan *plan = job->state = plan_new(job);
    if (!job_ok(job))
        return;
    plan->forced = job->config == CONFIG_AUTO ? NULL : &fft_configs[job->config];
    add_steps(plan);
    /* The dry run could not see that a compiled kernel may take fewer threads than the device does. */
    if (plan->forced && !uses_forced(plan))
        job_skip(job, "this configuration needs larger blocks than the device's compiler allows");
    for (size_t i = 0; i < plan->step_count; i++)
        if (plan->steps[i].config)
            job_use_config(job, (int)(plan->steps[i].config - fft_configs));
    plan_connect(plan, job->inputs[0], job->outputs[0]);
}

void fft_gpu_tuned_run(Job *job) {
    plan_run(job->state);
}

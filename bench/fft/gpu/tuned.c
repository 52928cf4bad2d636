/* The GPU's `tuned`. It goes beyond the ladder's `shared` in four ways:
 *
 *  - Each pass is compiled for its length, which may have any factors, and keeps its points in registers.
 *  - Columns are transformed where they lie, several side by side, so there are no transposes.
 *  - A real row is transformed as a complex one of half the length.
 *  - The filter keeps only the columns that it changes. One pass transforms, masks and inverts them. */
#include "bench/fft/gpu/plan.h"

#include <stdlib.h>

static void add_complex(Plan *plan, Axis axis) {
    if (axis.length > 1)
        axis_add(plan, axis);
}

/* The radix of the columns that the rows' pass takes (fold.cu.h), or 0. It costs long rows more. */
static uint64_t choose_fold(const Plan *plan, Axis rows) {
    enum { SHORT_ROW_BYTES = 2 << 10, LONG_ROW_BYTES = 32 << 10, SHORT_COLUMN_BYTES = 8 << 10 };
    uint64_t row_bytes = rows.length * plan_point_bytes(plan), slowness = row_bytes > LONG_ROW_BYTES ? 2 : 1;
    if (plan->device->capability < 90 || row_bytes < SHORT_ROW_BYTES || axis_rough_part(rows.length) > 1 ||
        rows.height * plan_point_bytes(plan) <= slowness * SHORT_COLUMN_BYTES)
        return 0;
    uint64_t fold = 8 / slowness;
    while (fold && rows.height % fold)
        fold -= 2;
    return fold;
}

static void add_image(Plan *plan, Transform shape, bool inverse) {
    Factor rows = {
        {shape.batch * shape.height, shape.width, 1, inverse, .height = shape.height}, 1, shape.width};
    uint64_t fold = rows.axis.fold = choose_fold(plan, rows.axis);
    Tile tile = fold ? tile_choose(plan, rows) : (Tile){0};
    if (tile.length) {
        pass_add(plan, rows, tile, (Step){0});
    } else {
        fold = 1;
        add_complex(plan, (Axis){rows.axis.outer, shape.width, 1, inverse});
    }
    add_complex(plan, (Axis){shape.batch, shape.height / fold, shape.width * fold, inverse});
}

/* Between real rows and the first `columns` bins of their spectra. */
static void add_real_rows(Plan *plan, Transform shape, uint64_t columns, bool inverse) {
    bool is_paired = shape.width % 2 == 0;
    End real = {is_paired ? FORM_COMPLEX : FORM_REAL, .subtracts = inverse && shape.op == FFT_HIGHPASS};
    End bins = {is_paired ? FORM_PAIRED : FORM_HALF, columns};
    axis_add(plan, (Axis){shape.batch * shape.height, is_paired ? shape.width / 2 : shape.width, 1, inverse,
                          inverse ? bins : real, inverse ? real : bins});
}

/* The answer is the input less its low frequencies, which lie in the first columns of the rows' spectra. */
static void add_filter(Plan *plan, Transform shape) {
    Axis down = {shape.batch, shape.height, fft_stopped_columns(&shape)};
    if (down.inner == 0)
        return;
    add_real_rows(plan, shape, down.inner, false);
    Factor fused = {down, 1, shape.height, ACTION_LOW_PASS};
    Tile tile = shape.height > 1 ? tile_choose(plan, fused) : (Tile){0};
    if (tile.length) {
        pass_add(plan, fused, tile, (Step){0});
    } else {
        add_complex(plan, down);
        add_complex(plan, (Axis){down.outer, down.length, down.inner, true, {FORM_LOW}});
    }
    add_real_rows(plan, shape, down.inner, true);
}

static void add_steps(Plan *plan) {
    Transform shape = fft_transform(plan->problem);
    bool inverse = shape.op == FFT_INVERSE;
    uint64_t half = fft_half_width(&shape);
    switch (shape.op) {
    case FFT_FORWARD:
    case FFT_INVERSE:
        add_image(plan, shape, inverse);
        break;
    case FFT_RFFT:
        add_real_rows(plan, shape, half, false);
        add_complex(plan, (Axis){shape.batch, shape.height, half});
        break;
    case FFT_IRFFT:
        add_complex(plan, (Axis){shape.batch, shape.height, half, true});
        add_real_rows(plan, shape, half, true);
        break;
    case FFT_HIGHPASS:
        add_filter(plan, shape);
    }
}

/* A configuration is allowed where a dry run of the planner finds it a pass. */
static bool allows(int index, const Problem *problem, const DeviceInfo *device, Isa isa) {
    (void)isa;
    Error error = {0};
    Plan plan = {problem, device, &error, .forced = &fft_configs[index]};
    if (problem->elements && plan.forced->threads <= (unsigned)device->max_block &&
        fft_kernels_serve(problem, device, &error))
        add_steps(&plan);
    bool is_used = false;
    for (size_t i = 0; i < plan.step_count; i++)
        is_used |= plan.steps[i].tile.config == plan.forced;
    free(plan.steps);
    return is_used && error_ok(&error);
}

/* Sides such as 1920 have enough factors for every configuration. */
static bool is_verified(const Problem *problem) {
    Transform shape = fft_transform(problem);
    return shape.op == FFT_FORWARD && shape.height > 1 && shape.width % 120 == 0;
}

/* Most lengths that people choose have no prime factor over 7, and half are powers of two. */
static void adjust_size(Shape *shape, uint64_t bits) {
    for (uint64_t *side = shape->extent; side < shape->extent + shape->rank; side++) {
        uint64_t unit = UINT64_C(1) << size_log2(size_max(*side / (bits % 2 ? 4 : 1), 1));
        *side = *side / unit * unit;
    }
}

const ConfigList fft_gpu_configs = {fft_config_name, allows, .adjust_size = adjust_size,
                                    .is_verified = is_verified};

void fft_gpu_tuned_prepare(Job *job) {
    Plan *plan = job->state = plan_new(job);
    if (!job_ok(job))
        return;
    plan->forced = job->config == CONFIG_AUTO ? NULL : &fft_configs[job->config];
    add_steps(plan);
    for (size_t i = 0; i < plan->step_count; i++)
        if (plan->steps[i].tile.config)
            job_use_config(job, (int)(plan->steps[i].tile.config - fft_configs));
    plan_connect(plan, job->inputs[0], job->outputs[0]);
    if (job_ok(job) && !plan_fuse(plan))
        plan_compile(plan);
}

void fft_gpu_tuned_run(Job *job) {
    plan_run(job->state);
}

/* The FFT's rungs on CUDA and OpenCL: each makes a plan, and all run it the same way. */
#include "bench/fft/gpu.h"

static void add_textbook_rows(Plan *plan, Axis axis) {
    uint64_t points = axis.outer * axis.length;
    Span roots = tile_roots(plan, axis.length);
    Step *step = plan_add_pointwise(plan, "fft_reverse_bits", points, (Pass){.length = axis.length});
    step->scale = axis.inverse ? 1 / (double)axis.length : 1;
    for (uint64_t joined = 1; joined < axis.length; joined *= 2) {
        step = plan_add_pointwise(plan, "fft_butterflies", points / 2,
                                  (Pass){.read_stride = joined, .inverse = axis.inverse});
        step->roots = roots;
        step->bytes *= 2;
        step->in_place = true;
    }
}

static void add_rows(Plan *plan, uint64_t count, uint64_t length, bool inverse) {
    (plan->method == METHOD_TEXTBOOK ? add_textbook_rows : axis_add)(plan, (Axis){count, length, 1, inverse});
}

static void add_transpose(Plan *plan, uint64_t batch, uint64_t width, uint64_t height) {
    Pass pass = {.width = width, .height = height};
    Step *step = plan_add_pointwise(plan, "fft_transpose", batch * width * height, pass);
    step->grid.blocks[0] = batch * size_divide_up(width, 32) * size_divide_up(height, 32);
}

static void add_transform(Plan *plan, Transform shape, bool inverse) {
    add_rows(plan, shape.batch * shape.height, shape.width, inverse);
    if (plan->method == METHOD_TUNED) {
        axis_add(plan, (Axis){shape.batch, shape.height, shape.width, inverse});
    } else if (shape.height > 1) {
        add_transpose(plan, shape.batch, shape.width, shape.height);
        add_rows(plan, shape.batch * shape.width, shape.height, inverse);
        add_transpose(plan, shape.batch, shape.height, shape.width);
    }
}

static void add_complex_filter(Plan *plan, Transform shape, bool visits_host) {
    uint64_t pixels = plan->job->problem->elements;
    plan_add_pointwise(plan, "fft_widen", pixels, (Pass){0});
    add_transform(plan, shape, false);
    plan->steps[plan->step_count - 1].visits_host = visits_host;
    plan_add_mask(plan, shape.width, 1)->visits_host = visits_host;
    add_transform(plan, shape, true);
    plan->steps[plan->step_count - 1].visits_host = visits_host;
    plan_add_pointwise(plan, "fft_narrow", pixels, (Pass){0})->bytes /= 2;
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

static Tile row_tile(const Plan *plan, TileKind kind, Transform shape, uint64_t lines) {
    Tile tile = shape.height % 2 ? (Tile){0} : tile_find(plan, kind, shape.width, lines);
    return tile.length && lines % tile.lines == 0 ? tile : (Tile){0};
}

/* Larger prime factors cost as many terms for each point, which only a small image's six saved launches
 * repay. One block does all those of a line. */
static bool is_one_mixed_pass(const Plan *plan, uint64_t length) {
    enum { MOST_LEFTOVER = 127, MOST_LINE_TERMS = 1 << 16, MOST_TERMS = 1 << 23 };
    uint64_t leftover = mixed_leftover(length);
    return leftover <= MOST_LEFTOVER && (leftover - 1) * length <= MOST_LINE_TERMS &&
           (leftover - 1) * plan->job->problem->elements <= MOST_TERMS && mixed_fits(plan, length, 1);
}

/* The three passes of pairs.cl.h. False if a block cannot transform a whole row, or a whole column. */
static bool add_fused_filter(Plan *plan, Transform shape) {
    uint64_t lines = shape.batch * size_divide_up(shape.height, 2), columns = low_columns(shape);
    Tile first = row_tile(plan, TILE_LOW_ROWS, shape, lines),
         last = row_tile(plan, TILE_HIGH_ROWS, shape, lines);
    Tile middle = tile_find(plan, TILE_LOW_COLUMNS, shape.height, shape.batch * columns);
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

    across.extra = plan->job->inputs[0];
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
    step->extra = plan->job->inputs[0];
    step->bytes /= 2;
}

static void prepare(Job *job, Method method, bool visits_host) {
    Transform shape = fft_transform(job->problem);
    Plan *plan = job->state = plan_new(job, method);
    if (method == METHOD_TEXTBOOK && !size_is_power_of_two(shape.width * shape.height))
        job_skip(job, "radix 2 needs powers of two");
    if (!job_ok(job))
        return;
    if (shape.op != FFT_HIGHPASS)
        add_transform(plan, shape, shape.op == FFT_INVERSE);
    else if (method != METHOD_TUNED)
        add_complex_filter(plan, shape, visits_host);
    else if (!add_fused_filter(plan, shape))
        add_packed_filter(plan, shape);
    plan_connect(plan, job->inputs[0], job->outputs[0]);
}

void fft_gpu_textbook_prepare(Job *job) {
    prepare(job, METHOD_TEXTBOOK, false);
}

void fft_gpu_stockham_prepare(Job *job) {
    prepare(job, METHOD_STOCKHAM, false);
}

void fft_gpu_registers_prepare(Job *job) {
    prepare(job, METHOD_REGISTERS, false);
}

void fft_gpu_roundtrip_prepare(Job *job) {
    prepare(job, METHOD_REGISTERS, true);
}

void fft_gpu_tuned_prepare(Job *job) {
    prepare(job, METHOD_TUNED, false);
}

void fft_gpu_run(Job *job) {
    plan_run(job->state);
}

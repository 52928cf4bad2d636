/* Chooses and runs the steps of the host's `tuned` rung; see plan.h. */
#include "bench/fft/cpu/plan.h"

#include <math.h>

enum {
    LONGEST_DIRECT = 1 << 14, /* a vector of longer rows is far larger than a core's cache */
    SHORTEST_SPLIT = 128,     /* a shorter row has too few columns to fill the lanes */
    SMALLEST_FACTOR = 8,
    /* Splitting a short row takes about as long as a vector of rows of this many points. */
    COST_OF_EVEN_SPLIT = 64,
    COST_OF_RAGGED_SPLIT = 160,
};

/* Up to this many bytes, a row and its tables stay in a core's second cache. */
enum { SHORT_ROW_BYTES = 128 << 10 };
/* Three strips of this size stay in its first. */
enum { STRIP_VECTORS = 96 };

/* Asking for the next task's lines pays for an array that comes from far, if two tasks fit the second cache.
 */
enum { LEAST_PREFETCHED_BYTES = 8 << 20, MOST_PREFETCHED_TASK_BYTES = 512 << 10 };

/* Complex rows that lie one after another. */
typedef struct Rows {
    const void *from;
    void *to; /* never `from` */
    uint64_t count, length;
    bool is_inverse;
    double scale;
} Rows;

static const StepKernels *kernels_of(const Plan *plan, int isa) {
    return SIMD_SELECT(fft_step_kernels, (Isa)isa)(plan->type);
}

static Step *add_step(Plan *plan, Step step) {
    step.transform = &plan->transform;
    step.kernels = plan->kernels;
    plan->steps[plan->step_count] = step;
    return &plan->steps[plan->step_count++];
}

/* `step` has all but its line and its tasks. */
static Step *add_lines(Plan *plan, Step step, uint64_t length) {
    bool pairs_rows = step.kind == STEP_LOW_ROWS || step.kind == STEP_SUBTRACT_ROWS;
    step.line = fft_plan_line(plan, length);
    step.tasks = step.outer * size_divide_up(step.lines, plan->kernels->lanes * (pairs_rows ? 2 : 1));
    step.room = step.line->room * (step.kind == STEP_LOW_COLUMNS ? 2 : 1);
    step.room += pairs_rows ? 2 * step.bins : 0;
    uint64_t line_bytes = 2 * type_size(plan->type) * length;
    step.prefetches = step.outer * step.lines * line_bytes >= LEAST_PREFETCHED_BYTES &&
                      plan->kernels->lanes * line_bytes <= MOST_PREFETCHED_TASK_BYTES;
    return add_step(plan, step);
}

/* Down the columns of [outer][height][width], unless the height is 1. `from` may be `to`. */
static void add_columns(Plan *plan, const void *from, void *to, uint64_t outer, uint64_t height,
                        uint64_t width, bool is_inverse, double scale) {
    Strides strides = {height * width, 1, width};
    if (height > 1)
        add_lines(plan,
                  (Step){STEP_LINES, from, to, outer, width, strides, strides, .is_inverse = is_inverse,
                         .scale = scale},
                  height);
}

/* The largest factor up to the square root. */
static uint64_t balanced_factor(uint64_t length) {
    uint64_t factor = (uint64_t)sqrt((double)length);
    while (length % factor)
        factor--;
    return factor;
}

/* Whether the halves of a split row fill whole vectors. A length that does not split is padded to one that
 * does. */
static bool splits_evenly(const Plan *plan, uint64_t length) {
    uint64_t lanes = plan->kernels->lanes, height = balanced_factor(length);
    return height < SMALLEST_FACTOR || (height % lanes == 0 && 2 * (length / height) % lanes == 0);
}

/* Whether each row gets one lane, even if most lanes then stay idle. */
static bool is_direct(const Plan *plan, uint64_t count, uint64_t length) {
    uint64_t lanes = plan->kernels->lanes;
    uint64_t splitting = count * (splits_evenly(plan, length) ? COST_OF_EVEN_SPLIT : COST_OF_RAGGED_SPLIT);
    return length < SHORTEST_SPLIT ||
           (length <= LONGEST_DIRECT && (2 * count > lanes || (count > 1 && splitting > length)));
}

/* Takes each row as a matrix: transforms its columns, stores them turned into rows, and transforms the
 * columns again. */
static void add_split_rows(Plan *plan, Rows rows) {
    uint64_t height = balanced_factor(rows.length), width = rows.length / height;
    Step first = {STEP_LINES,
                  rows.from,
                  rows.to,
                  rows.count,
                  width,
                  .in = {rows.length, 1, width},
                  .out = {rows.length, height, 1},
                  .is_inverse = rows.is_inverse,
                  .scale = 1};
    fft_plan_long_roots(plan, add_lines(plan, first, height));
    add_columns(plan, rows.to, rows.to, rows.count, width, height, rows.is_inverse, rows.scale);
}

/* A row as a matrix, for STEP_SHORT_ROWS. */
typedef struct Folding {
    const StepKernels *kernels;
    uint64_t height; /* 0 if there is no way */
    double cost;
} Folding;

/* A butterfly of over 12 points has nearly the arithmetic of two stages. A tiny side is turned while it is
 * still in registers, so that turn loads nothing. */
static const double COST_OF_LONG_BUTTERFLY = 1.4, COST_OF_TINY_TURN = 0.6;

/* In vectors loaded and stored. Setting up a stage costs about as much as eight; a tiny side needs
 * no setting up. */
static double stages_cost(uint64_t length, double vectors, uint64_t lanes) {
    double moved = (double)length * vectors;
    return fft_is_tiny(length, lanes) ? moved * (length > 12 ? COST_OF_LONG_BUTTERFLY : 1)
                                      : fft_stage_count(length) * (moved + 8);
}

/* Each side must be a vector long, so a very short row takes an older instruction set's narrower vectors. */
static Folding best_folding(const Plan *plan, uint64_t length) {
    Folding best = {.cost = INFINITY};
    if (!fft_stage_count(length) || 2 * length * type_size(plan->type) > SHORT_ROW_BYTES)
        return best;
    for (int isa = (int)plan->isa; isa >= (int)size_min(plan->isa, ISA_SSE2); isa--) {
        const StepKernels *kernels = kernels_of(plan, isa);
        uint64_t lanes = kernels->lanes, points = lanes / 2, least = size_max(points, 2);
        for (uint64_t height = least; height * least <= length; height++) {
            if (length % height)
                continue;
            uint64_t width = length / height;
            double across = (double)size_divide_up(width, points),
                   down = (double)size_divide_up(height, points);
            double cost =
                stages_cost(height, across, lanes) +
                across * down * (double)points * (fft_is_tiny(height, lanes) ? COST_OF_TINY_TURN : 1) +
                stages_cost(width, down, lanes);
            best = cost < best.cost ? (Folding){kernels, height, cost} : best;
        }
    }
    return best;
}

static void add_short_rows(Plan *plan, Rows rows, Folding folding) {
    uint64_t height = folding.height, width = rows.length / height, lanes = folding.kernels->lanes;
    Step *step = add_step(plan, (Step){STEP_SHORT_ROWS, rows.from, rows.to,
                                       .line = fft_plan_side(plan, height, lanes, rows.is_inverse),
                                       .is_inverse = rows.is_inverse, .scale = rows.scale,
                                       .second_line = fft_plan_side(plan, width, lanes, rows.is_inverse),
                                       .tasks = rows.count});
    step->kernels = folding.kernels;
    uint64_t points = lanes / 2, longer = size_max(height, width);
    step->strip = size_max(size_min(STRIP_VECTORS / longer, size_divide_up(longer, points)), 1);
    /* The turned matrix, a strip of columns, and two spare ones. A point of work space is two vectors. */
    step->room =
        size_divide_up(size_divide_up(height, points) * width + step->strip * (height + 2 * longer), 2);
    fft_plan_short_roots(plan, step);
}

static void add_sums(Plan *plan, Rows rows) {
    Step *step =
        add_step(plan, (Step){STEP_SUMS, rows.from, rows.to, .in = {rows.length},
                              .is_inverse = rows.is_inverse, .scale = rows.scale, .tasks = rows.count});
    step->room = size_divide_up(rows.length + 2, plan->kernels->lanes);
    fft_plan_sum_roots(plan, step);
}

static void add_multiply(Plan *plan, Rows rows, uint64_t from_length, const void *factors) {
    add_step(plan, (Step){STEP_MULTIPLY, rows.from, rows.to, .in = {from_length}, .out = {rows.length},
                          .scale = rows.scale, .factors = factors, .bins = size_min(from_length, rows.length),
                          .tasks = rows.count * rows.length});
}

static void add_padded_rows(Plan *plan, Rows rows) {
    Folding folding = best_folding(plan, rows.length);
    if (folding.height)
        add_short_rows(plan, rows, folding);
    else
        add_split_rows(plan, rows);
}

/* Bluestein's convolution over whole rows, for lengths that do not split. */
static void add_convolved_rows(Plan *plan, Rows rows) {
    uint64_t count = rows.count, padded = fft_padded_length(rows.length);
    const void *chirp = fft_plan_chirp(plan, rows.length, rows.is_inverse);
    const void *response = fft_plan_response(plan, rows.length, rows.is_inverse);
    void *signal = fft_plan_memory(plan, count * padded), *spectrum = fft_plan_memory(plan, count * padded);
    add_multiply(plan, (Rows){rows.from, signal, count, padded, .scale = 1}, rows.length, chirp);
    add_padded_rows(plan, (Rows){signal, spectrum, count, padded, false, 1});
    add_multiply(plan, (Rows){spectrum, signal, count, padded, .scale = 1}, padded, response);
    add_padded_rows(plan, (Rows){signal, spectrum, count, padded, true, 1});
    rows.from = spectrum;
    add_multiply(plan, rows, padded, chirp);
}

/* Idle lanes take time to fill, so a few rows take the narrowest vectors that hold them all. */
static void add_direct_rows(Plan *plan, Rows rows) {
    Strides strides = {0, rows.length, 1};
    Step *step = add_lines(plan,
                           (Step){STEP_LINES, rows.from, rows.to, 1, rows.count, strides, strides,
                                  .is_inverse = rows.is_inverse, .scale = rows.scale},
                           rows.length);
    for (int isa = (int)plan->isa - 1; isa >= ISA_SSE2 && kernels_of(plan, isa)->lanes >= rows.count; isa--)
        step->kernels = kernels_of(plan, isa);
}

static void add_rows(Plan *plan, Rows rows) {
    bool are_few = 2 * rows.count <= plan->kernels->lanes;
    Folding folding = are_few ? best_folding(plan, rows.length) : (Folding){0};
    if (folding.height)
        add_short_rows(plan, rows, folding);
    else if (are_few && rows.length < SHORTEST_SPLIT)
        add_sums(plan, rows);
    else if (is_direct(plan, rows.count, rows.length))
        add_direct_rows(plan, rows);
    else if (balanced_factor(rows.length) >= SMALLEST_FACTOR)
        add_split_rows(plan, rows);
    else
        add_convolved_rows(plan, rows);
}

static void add_transform(Plan *plan, const void *from, void *to, bool is_inverse) {
    uint64_t width = plan->transform.width, height = plan->transform.height, batch = plan->transform.batch;
    double scale = is_inverse ? 1 / (double)(width * height) : 1;
    add_rows(plan, (Rows){from, to, batch * height, width, is_inverse, scale});
    add_columns(plan, to, to, batch, height, width, is_inverse, 1);
}

/* A real row of even length is a complex one of half that length, whose spectrum STEP_PAIR converts. One of
 * odd length is given imaginary parts. */
static void add_real_transform(Plan *plan, const void *from, void *to) {
    uint64_t width = plan->transform.width, height = plan->transform.height, batch = plan->transform.batch;
    bool is_odd = width % 2;
    uint64_t rows = batch * height, half = fft_half_width(&plan->transform);
    uint64_t length = is_odd ? width : width / 2;
    void *spectra = fft_plan_memory(plan, rows * length);
    void *wide = is_odd ? fft_plan_memory(plan, rows * width) : NULL;
    if (is_odd)
        add_step(plan, (Step){STEP_WIDEN, from, wide, .tasks = rows * width});
    add_rows(plan, (Rows){is_odd ? wide : from, spectra, rows, length, false, 1});
    add_step(plan, (Step){is_odd ? STEP_MIRROR : STEP_PAIR, spectra, to, .in = {length}, .out = {half},
                          .factors = is_odd ? NULL : fft_plan_pair_factors(plan, length, false),
                          .bins = length, .tasks = rows * half});
    add_columns(plan, to, to, batch, height, half, false, 1);
}

static void add_real_inverse(Plan *plan, const void *from, void *to) {
    uint64_t width = plan->transform.width, height = plan->transform.height, batch = plan->transform.batch;
    bool is_odd = width % 2;
    uint64_t rows = batch * height, half = fft_half_width(&plan->transform);
    uint64_t length = is_odd ? width : width / 2;
    void *spectra = fft_plan_memory(plan, rows * length);
    void *spare = is_odd || height > 1 ? fft_plan_memory(plan, rows * size_max(length, half)) : NULL;
    add_columns(plan, from, spare, batch, height, half, true, 1);
    add_step(plan,
             (Step){is_odd ? STEP_MIRROR : STEP_PAIR, height > 1 ? spare : from, spectra, .in = {half},
                    .out = {length}, .factors = is_odd ? NULL : fft_plan_pair_factors(plan, length, true),
                    .bins = length, .tasks = rows * length});
    add_rows(plan, (Rows){spectra, is_odd ? spare : to, rows, length, true, 1 / (double)(length * height)});
    if (is_odd)
        add_step(plan, (Step){STEP_NARROW, spare, to, .tasks = rows * width});
}

/* For too few rows to fill the lanes. */
static void add_plain_filter(Plan *plan, const void *from, void *to) {
    uint64_t count = plan->job->problem->elements;
    void *signal = fft_plan_memory(plan, count), *spectrum = fft_plan_memory(plan, count);
    add_step(plan, (Step){STEP_WIDEN, from, signal, .tasks = count});
    add_transform(plan, signal, spectrum, false);
    add_step(plan, (Step){STEP_MASK, spectrum, spectrum, .tasks = count});
    add_transform(plan, spectrum, signal, true);
    add_step(plan, (Step){STEP_NARROW, signal, to, .tasks = count});
}

static const uint32_t *make_reach(const Plan *plan, uint64_t bins) {
    const Transform *transform = &plan->transform;
    uint32_t *reach = fft_plan_memory(plan, size_divide_up(transform->height, 2));
    for (uint64_t y = 0, x = bins; reach && y <= transform->height / 2; y++) {
        while (x && !fft_is_stopped(transform, x - 1, y))
            x--;
        reach[y] = reach[(transform->height - y) % transform->height] = (uint32_t)x;
    }
    return reach;
}

static void add_fused_filter(Plan *plan, const void *from, void *to) {
    uint64_t width = plan->transform.width, height = plan->transform.height, batch = plan->transform.batch;
    uint64_t bins = size_max(fft_stopped_columns(&plan->transform), 1), rows = batch * height;
    void *low = fft_plan_memory(plan, rows * bins);
    Strides strides = {height * bins, 1, bins};
    add_lines(plan, (Step){STEP_LOW_ROWS, from, low, 1, rows, .bins = bins}, width);
    add_lines(plan,
              (Step){STEP_LOW_COLUMNS, low, low, batch, bins, strides, strides,
                     .scale = 1 / (double)(width * height), .reach = make_reach(plan, bins)},
              height);
    add_lines(plan, (Step){STEP_SUBTRACT_ROWS, low, to, 1, rows, .bins = bins, .image = from}, width);
}

static int threads_for(const Plan *plan, const Step *step) {
    uint64_t points = step->line ? step->tasks * plan->kernels->lanes * step->room : step->tasks;
    /* A transform does several times a copy's work on each byte. */
    return step->tasks > 1 ? job_threads_for(plan->job, points * 8 * type_size(plan->type)) : 1;
}

static void share_work_space(Plan *plan) {
    uint64_t points = 0;
    for (Step *step = plan->steps; step < plan->steps + plan->step_count; step++) {
        step->threads = threads_for(plan, step);
        points = size_max(points, step->room * size_min(step->tasks, (uint64_t)step->threads));
    }
    void *work = fft_plan_memory(plan, points * plan->kernels->lanes);
    for (int i = 0; i < plan->step_count; i++)
        plan->steps[i].work = work;
}

static void run_steps(Plan *plan) {
    for (Step *step = plan->steps; step < plan->steps + plan->step_count; step++)
        threads_share(step->threads, step->tasks, 1, step->kernels->run[step->kind], step);
}

void fft_plan_transform_now(const Plan *plan, const Complex *from, Complex *to, uint64_t length) {
    const Job *owner = plan->job;
    Job job = {owner->problem, owner->device, owner->queue, .threads = owner->threads};
    Plan own = {&job, TYPE_F64, owner->isa, SIMD_SELECT(fft_step_kernels, owner->isa)(TYPE_F64)};
    add_split_rows(&own, (Rows){from, to, 1, length, false, 1});
    share_work_space(&own);
    if (job_ok(&job))
        run_steps(&own);
    job_release(&job);
}

void fft_host_tuned_prepare(Job *job) {
    Plan *plan = job_state(job, sizeof *plan);
    Type type = job->problem->type;
    Transform transform = fft_transform(job->problem);
    if (transform.width == 1 && !fft_has_half_spectrum(job->problem)) {
        transform.width = transform.height;
        transform.height = 1;
    }
    *plan = (Plan){job, type, job->isa, SIMD_SELECT(fft_step_kernels, job->isa)(type), transform};
    void *from = span_native(job->inputs[0]), *to = span_native(job->outputs[0]);
    plan->input = from;
    plan->output = to;
    uint64_t rows = transform.batch * transform.height;
    if (transform.op == FFT_RFFT)
        add_real_transform(plan, from, to);
    else if (transform.op == FFT_IRFFT)
        add_real_inverse(plan, from, to);
    else if (transform.op != FFT_HIGHPASS)
        add_transform(plan, from, to, transform.op == FFT_INVERSE);
    else if (rows > plan->kernels->lanes || is_direct(plan, rows, transform.width))
        add_fused_filter(plan, from, to);
    else
        add_plain_filter(plan, from, to);
    share_work_space(plan);
}

void fft_host_tuned_run(Job *job) {
    Plan *plan = job->state;
    void *input = span_native(job->inputs[0]), *output = span_native(job->outputs[0]);
    for (Step *step = plan->steps; step < plan->steps + plan->step_count; step++) {
        step->from = step->from == plan->input ? input : step->from == plan->output ? output : step->from;
        step->image = step->image ? input : NULL;
        step->to = step->to == plan->output ? output : step->to;
    }
    plan->input = input;
    plan->output = output;
    run_steps(plan);
}

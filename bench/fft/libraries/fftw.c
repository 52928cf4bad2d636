/* FFTW, with measured plans and its OpenMP threads. The filter is pruned as ours is: real transforms take the
 * rows, and only the columns under the radius go down the image and back. Its few entry points are declared
 * here, so that building needs nothing of it. */
#include "bench/fft/fft.h"

#include "backends/threads.h"
#include "base/library.h"

#include <string.h>

enum {
    FFTW_FORWARD = -1,
    FFTW_BACKWARD = 1,
    FFTW_MEASURE = 0,
    FFTW_UNALIGNED = 1 << 1,
    FFTW_PRESERVE_INPUT = 1 << 4,
    FFTW_ESTIMATE = 1 << 6
};

/* Past this the planner keeps the best that it has found. Its wisdom makes later rounds' plans immediate. */
static const double PLANNING_SECONDS = 20;

typedef struct Dimension {
    ptrdiff_t length, in_stride, out_stride;
} Dimension;

typedef void *RealPlanner(int rank, const Dimension *sides, int batch_rank, const Dimension *batch, void *in,
                          void *out, unsigned flags);

typedef void Executor(void *plan, void *in, void *out);

/* The functions of one precision. */
typedef struct Fftw {
    void *(*plan_complex)(int rank, const Dimension *sides, int batch_rank, const Dimension *batch, void *in,
                          void *out, int sign, unsigned flags);
    RealPlanner *plan_from_real, *plan_to_real;
    Executor *execute_complex, *execute_from_real, *execute_to_real;
    void (*destroy_plan)(void *plan);
    void (*set_timelimit)(double seconds);
    int (*init_threads)(void);
    void (*plan_with_nthreads)(int threads);
    const char *version;
} Fftw;

/* A transform has only the first of these plans. */
enum { THERE, BACK, COLUMNS_THERE, COLUMNS_BACK, PLANS };

typedef struct State {
    Fftw fftw;
    Transform transform;
    Type type;
    void *plans[PLANS];
    void *scaled; /* the inverse's output, or the filter's half spectrum */
    void *spectrum;
} State;

/* The threads' library brings in the main one, so that all symbols are found through it. */
static bool load(Job *job, Fftw *fftw) {
    const char *suffix = job->problem->type == TYPE_F32 ? "f" : "";
    Symbol symbols[] = {
        {"plan_guru64_dft", &fftw->plan_complex},
        {"plan_guru64_dft_r2c", &fftw->plan_from_real},
        {"plan_guru64_dft_c2r", &fftw->plan_to_real},
        {"execute_dft", &fftw->execute_complex},
        {"execute_dft_r2c", &fftw->execute_from_real},
        {"execute_dft_c2r", &fftw->execute_to_real},
        {"destroy_plan", &fftw->destroy_plan},
        {"set_timelimit", &fftw->set_timelimit},
        {"init_threads", &fftw->init_threads},
        {"plan_with_nthreads", &fftw->plan_with_nthreads},
        {"version", &fftw->version},
        {0},
    };
    Label names[COUNT_OF(symbols)], file = label_printf("libfftw3%s_omp.so.3", suffix);
    for (size_t i = 0; symbols[i].name; i++) {
        names[i] = label_printf("fftw%s_%s", suffix, symbols[i].name);
        symbols[i].name = names[i].text;
    }
    Error error = {0};
    if (!library_load((const char *const[]){file.text, NULL}, symbols,
                      "install libfftw3-single3 and libfftw3-double3", &error))
        job_skip(job, "%s", error.text);
    else if (!fftw->init_threads())
        job_fail(job, "FFTW could not start its threads");
    return job_ok(job);
}

static Dimension dimension(uint64_t length, uint64_t in_stride, uint64_t out_stride) {
    return (Dimension){(ptrdiff_t)length, (ptrdiff_t)in_stride, (ptrdiff_t)out_stride};
}

static void keep_plan(Job *job, int index, void *plan) {
    State *state = job->state;
    state->plans[index] = plan;
    if (plan)
        job_defer(job, state->fftw.destroy_plan, plan);
    else
        job_fail(job, "FFTW could not make a plan");
}

static void plan_transform(Job *job, void *input, unsigned effort) {
    const State *state = job->state;
    const Transform *transform = &state->transform;
    uint64_t width = transform->width, points = width * transform->height;
    Dimension sides[] = {dimension(transform->height, width, width), dimension(width, 1, 1)};
    Dimension batch = dimension(transform->batch, points, points);
    int sign = transform->op == FFT_FORWARD ? FFTW_FORWARD : FFTW_BACKWARD;
    keep_plan(
        job, THERE,
        state->fftw.plan_complex(2, sides, 1, &batch, input, span_native(job->outputs[0]), sign, effort));
}

/* In two dimensions FFTW's irfft must overwrite its input. So the columns go out of place into a scratch
 * array, and the rows may overwrite that. */
static void plan_real(Job *job, void *input, unsigned effort) {
    State *state = job->state;
    const Transform *transform = &state->transform;
    uint64_t width = transform->width, height = transform->height, half = fft_half_width(transform);
    void *output = span_native(job->outputs[0]);
    if (transform->op == FFT_RFFT) {
        Dimension sides[] = {dimension(height, width, half), dimension(width, 1, 1)};
        Dimension batch = dimension(transform->batch, height * width, height * half);
        keep_plan(job, THERE, state->fftw.plan_from_real(2, sides, 1, &batch, input, output, effort));
        return;
    }
    Dimension column = dimension(height, half, half), row = dimension(width, 1, 1);
    Dimension columns[] = {dimension(transform->batch, height * half, height * half), dimension(half, 1, 1)};
    Dimension rows = dimension(transform->batch * height, half, width);
    if (height == 1) {
        keep_plan(job, BACK,
                  state->fftw.plan_to_real(1, &row, 1, &rows, input, output, effort | FFTW_PRESERVE_INPUT));
        return;
    }
    Span spectrum = job_scratch(job, job->inputs[0].bytes);
    if (!job_ok(job))
        return;
    void *bins = state->spectrum = span_native(spectrum);
    keep_plan(job, COLUMNS_BACK,
              state->fftw.plan_complex(1, &column, 2, columns, input, bins, FFTW_BACKWARD, effort));
    keep_plan(job, BACK, state->fftw.plan_to_real(1, &row, 1, &rows, bins, output, effort));
}

static void plan_filter(Job *job, void *input, unsigned effort) {
    State *state = job->state;
    const Transform *transform = &state->transform;
    uint64_t width = transform->width, height = transform->height, half = width / 2 + 1;
    uint64_t rows = transform->batch * height, columns = fft_stopped_columns(transform);
    Span spectrum = job_scratch(job, rows * half * 2 * type_size(state->type));
    if (!job_ok(job))
        return;
    void *bins = state->scaled = span_native(spectrum), *output = span_native(job->outputs[0]);
    Dimension row = dimension(width, 1, 1), there = dimension(rows, width, half),
              back = dimension(rows, half, width);
    keep_plan(job, THERE, state->fftw.plan_from_real(1, &row, 1, &there, input, bins, effort));
    keep_plan(job, BACK, state->fftw.plan_to_real(1, &row, 1, &back, bins, output, effort));
    if (height == 1 || columns == 0)
        return;
    Dimension column = dimension(height, half, half);
    Dimension batch[] = {dimension(transform->batch, height * half, height * half), dimension(columns, 1, 1)};
    keep_plan(job, COLUMNS_THERE,
              state->fftw.plan_complex(1, &column, 2, batch, bins, bins, FFTW_FORWARD, effort));
    keep_plan(job, COLUMNS_BACK,
              state->fftw.plan_complex(1, &column, 2, batch, bins, bins, FFTW_BACKWARD, effort));
}

void fft_fftw_prepare(Job *job) {
    State *state = job_state(job, sizeof *state);
    *state = (State){.transform = fft_transform(job->problem), job->problem->type};
    if (!load(job, &state->fftw))
        return;
    snprintf(job->notes.library, sizeof job->notes.library, "%s", state->fftw.version);
    state->fftw.set_timelimit(PLANNING_SECONDS);
    state->fftw.plan_with_nthreads(job_threads_for(job, 4 * job->inputs[0].bytes));
    unsigned effort = job->is_untimed ? FFTW_ESTIMATE : FFTW_MEASURE;
    /* A plan holds for other arrays that are aligned alike, which the chunks of a batch may not be. */
    if (!job->problem->inputs[0].data &&
        (job->inputs[0].bytes / state->transform.batch | job->outputs[0].bytes / state->transform.batch) % 16)
        effort |= FFTW_UNALIGNED;
    /* Measuring overwrites the input. */
    Span stand_in = device_allocate(job->device, job->inputs[0].bytes);
    if (job_ok(job))
        (fft_is_filter(job->problem)           ? plan_filter
         : fft_has_half_spectrum(job->problem) ? plan_real
                                               : plan_transform)(job, span_native(stand_in), effort);
    device_free(stand_in);
}

/* FFTW leaves the scaling to its caller. */
static void divide_values(const State *state, Range range, uint64_t divisor) {
    double scale = 1 / (double)divisor;
    if (state->type == TYPE_F32)
        for (uint64_t i = range.begin; i < range.end; i++)
            ((float *)state->scaled)[i] *= (float)scale;
    else
        for (uint64_t i = range.begin; i < range.end; i++)
            ((double *)state->scaled)[i] *= scale;
}

static void scale_inverse(void *context, Range range, int part) {
    (void)part;
    const State *state = context;
    divide_values(state, range, state->transform.width * state->transform.height);
}

static void filter_rows(void *context, Range rows, int part) {
    (void)part;
    const State *state = context;
    uint64_t width = state->transform.width, half = width / 2 + 1, size = 2 * type_size(state->type);
    uint64_t columns = fft_stopped_columns(&state->transform);
    for (uint64_t row = rows.begin; row < rows.end; row++) {
        uint64_t y = row % state->transform.height, stopped = 0;
        for (uint64_t step = UINT64_C(1) << size_log2(half); step; step /= 2)
            if (stopped + step <= half && fft_is_stopped(&state->transform, stopped + step - 1, y))
                stopped += step;
        memset((char *)state->scaled + row * half * size, 0, stopped * size);
        uint64_t first_pruned = 2 * (row * half + columns);
        divide_values(state, (Range){2 * (row * half + stopped), first_pruned},
                      width * state->transform.height);
        divide_values(state, (Range){first_pruned, 2 * (row + 1) * half}, width);
    }
}

static void transform_columns(const State *state, int plan) {
    if (state->plans[plan])
        state->fftw.execute_complex(state->plans[plan], state->scaled, state->scaled);
}

void fft_fftw_run(Job *job) {
    State *state = job->state;
    const Transform *transform = &state->transform;
    int threads = job_threads_for(job, job->inputs[0].bytes);
    void *input = span_native(job->inputs[0]), *output = span_native(job->outputs[0]);
    if (transform->op == FFT_HIGHPASS) {
        state->fftw.execute_from_real(state->plans[THERE], input, state->scaled);
        transform_columns(state, COLUMNS_THERE);
        threads_share(threads, transform->batch * transform->height, 1, filter_rows, state);
        transform_columns(state, COLUMNS_BACK);
        state->fftw.execute_to_real(state->plans[BACK], state->scaled, output);
        return;
    }
    if (transform->op == FFT_RFFT) {
        state->fftw.execute_from_real(state->plans[THERE], input, output);
        return;
    }
    if (state->spectrum)
        state->fftw.execute_complex(state->plans[COLUMNS_BACK], input, state->spectrum);
    if (transform->op == FFT_IRFFT)
        state->fftw.execute_to_real(state->plans[BACK], state->spectrum ? state->spectrum : input, output);
    else
        state->fftw.execute_complex(state->plans[THERE], input, output);
    state->scaled = output;
    if (transform->op != FFT_FORWARD)
        threads_share(threads, job->outputs[0].bytes / type_size(state->type), 64, scale_inverse, state);
}

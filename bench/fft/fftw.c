/* FFTW, with measured plans, its OpenMP threads, and real transforms for the filter. Its few entry points are
 * declared here, so that building needs nothing of it. */
#include "bench/fft/fft.h"

#include "backends/threads.h"
#include "base/library.h"

#include <string.h>

enum {
    FFTW_FORWARD = -1,
    FFTW_BACKWARD = 1,
    FFTW_MEASURE = 0,
    FFTW_UNALIGNED = 1 << 1,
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

typedef struct State {
    Fftw fftw;
    Transform transform;
    Type type;
    void *plans[2];
    void *scaled; /* the inverse's output, or the filter's half spectrum */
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

/* The batch, then the two sides, for rows of the given lengths in memory. */
static void describe(const Transform *transform, uint64_t in_row, uint64_t out_row, Dimension dimensions[3]) {
    ptrdiff_t height = (ptrdiff_t)transform->height, in = (ptrdiff_t)in_row, out = (ptrdiff_t)out_row;
    dimensions[0] = (Dimension){(ptrdiff_t)transform->batch, height * in, height * out};
    dimensions[1] = (Dimension){height, in, out};
    dimensions[2] = (Dimension){(ptrdiff_t)transform->width, 1, 1};
}

/* Measuring overwrites `input`. */
static void make_plans(Job *job, State *state, void *input) {
    const Transform *transform = &state->transform;
    void *output = span_native(job->outputs[0]);
    uint64_t width = transform->width, half = width / 2 + 1;
    unsigned effort = job->is_untimed ? FFTW_ESTIMATE : FFTW_MEASURE;
    /* A plan holds for other arrays that are aligned alike, which the parts of a batch may not be. */
    if (!job->problem->inputs[0].data && job->inputs[0].bytes / transform->batch % 16)
        effort |= FFTW_UNALIGNED;
    Dimension shape[3];
    if (transform->op != FFT_HIGHPASS) {
        describe(transform, width, width, shape);
        int sign = transform->op == FFT_FORWARD ? FFTW_FORWARD : FFTW_BACKWARD;
        state->plans[0] = state->fftw.plan_complex(2, shape + 1, 1, shape, input, output, sign, effort);
        return;
    }
    Span spectrum =
        job_scratch(job, transform->batch * transform->height * half * 2 * type_size(state->type));
    if (!job_ok(job))
        return;
    state->scaled = span_native(spectrum);
    describe(transform, width, half, shape);
    state->plans[0] = state->fftw.plan_from_real(2, shape + 1, 1, shape, input, state->scaled, effort);
    describe(transform, half, width, shape);
    state->plans[1] = state->fftw.plan_to_real(2, shape + 1, 1, shape, state->scaled, output, effort);
}

void fft_fftw_prepare(Job *job) {
    State *state = job_state(job, sizeof *state);
    *state = (State){.transform = fft_transform(job->problem), job->problem->type};
    if (!load(job, &state->fftw))
        return;
    snprintf(job->library.name, sizeof job->library.name, "%s", state->fftw.version);
    state->fftw.set_timelimit(PLANNING_SECONDS);
    state->fftw.plan_with_nthreads(job_threads_for(job, 4 * job->inputs[0].bytes));
    Span stand_in = device_allocate(job->device, job->inputs[0].bytes);
    if (job_ok(job))
        make_plans(job, state, span_native(stand_in));
    device_free(stand_in);
    for (int i = 0; i < (fft_is_filter(job->problem) ? 2 : 1); i++) {
        if (state->plans[i])
            job_defer(job, state->fftw.destroy_plan, state->plans[i]);
        else
            job_fail(job, "FFTW could not make a plan");
    }
}

/* FFTW leaves the scaling to its caller. */
static void scale_values(void *context, Range range, int part) {
    (void)part;
    const State *state = context;
    double scale = 1 / (double)(state->transform.width * state->transform.height);
    if (state->type == TYPE_F32)
        for (uint64_t i = range.begin; i < range.end; i++)
            ((float *)state->scaled)[i] *= (float)scale;
    else
        for (uint64_t i = range.begin; i < range.end; i++)
            ((double *)state->scaled)[i] *= scale;
}

static void filter_rows(void *context, Range rows, int part) {
    const State *state = context;
    uint64_t half = state->transform.width / 2 + 1, size = 2 * type_size(state->type);
    for (uint64_t row = rows.begin; row < rows.end; row++) {
        uint64_t y = row % state->transform.height, stopped = 0;
        for (uint64_t step = UINT64_C(1) << size_log2(half); step; step /= 2)
            if (stopped + step <= half && fft_is_stopped(&state->transform, stopped + step - 1, y))
                stopped += step;
        memset((char *)state->scaled + row * half * size, 0, stopped * size);
        scale_values(context, (Range){2 * (row * half + stopped), 2 * (row + 1) * half}, part);
    }
}

void fft_fftw_run(Job *job) {
    State *state = job->state;
    const Transform *transform = &state->transform;
    int threads = job_threads_for(job, job->inputs[0].bytes);
    void *input = span_native(job->inputs[0]), *output = span_native(job->outputs[0]);
    if (transform->op == FFT_HIGHPASS) {
        state->fftw.execute_from_real(state->plans[0], input, state->scaled);
        threads_share(threads, transform->batch * transform->height, 1, filter_rows, state);
        state->fftw.execute_to_real(state->plans[1], state->scaled, output);
        return;
    }
    state->fftw.execute_complex(state->plans[0], input, output);
    state->scaled = output;
    if (transform->op == FFT_INVERSE)
        threads_share(threads, 2 * job->problem->elements, 64, scale_values, state);
}

/* The transforms and the filter by cuFFT: out of place, with real transforms for the filter. cuFFT neither
 * scales nor masks, so one kernel of ours does, in one pass. Its few entry points are declared here, so a
 * toolkit without cuFFT builds this. */
#include "bench/fft/gpu.h"

#include "base/library.h"

#include <library_types.h>
#include <stdio.h>

enum { CUFFT_SUCCESS = 0, CUFFT_ALLOC_FAILED = 2, CUFFT_INVALID_SIZE = 8 };
enum { CUFFT_FORWARD = -1, CUFFT_INVERSE = 1 };
enum { CUFFT_C2C = 0x29, CUFFT_R2C = 0x2a, CUFFT_C2R = 0x2c };
enum { CUFFT_Z2Z = 0x69, CUFFT_D2Z = 0x6a, CUFFT_Z2D = 0x6c };

static struct {
    int (*property)(libraryPropertyType type, int *value);
    int (*create)(int *handle);
    int (*destroy)(int handle);
    int (*set_allocation)(int handle, int is_automatic);
    int (*make_plan)(int handle, int rank, long long *extents, long long *in_extents, long long in_stride,
                     long long in_distance, long long *out_extents, long long out_stride,
                     long long out_distance, int type, long long batch, size_t *work_bytes);
    int (*set_work_area)(int handle, void *area);
    int (*set_stream)(int handle, void *stream);
    int (*execute)(int handle, void *in, void *out, int direction);
} cufft;

typedef struct State {
    int handles[2]; /* the second is the filter's way back */
    int handle_count;
    Span spectrum; /* where the first writes */
    Plan *ours;    /* the mask or the scaling, if any */
} State;

static bool load(Job *job) {
    static const Symbol symbols[] = {{"cufftGetProperty", &cufft.property},
                                     {"cufftCreate", &cufft.create},
                                     {"cufftDestroy", &cufft.destroy},
                                     {"cufftSetAutoAllocation", &cufft.set_allocation},
                                     {"cufftMakePlanMany64", &cufft.make_plan},
                                     {"cufftSetWorkArea", &cufft.set_work_area},
                                     {"cufftSetStream", &cufft.set_stream},
                                     {"cufftXtExec", &cufft.execute},
                                     {0}};
    static const char *const files[] = {"libcufft.so.12", "libcufft.so.11", "libcufft.so",
                                        "/usr/local/cuda/lib64/libcufft.so", NULL};
    if (!cufft.execute && !library_load(files, symbols, "install cuFFT, or add its folder to LD_LIBRARY_PATH",
                                        &job->device->error))
        return false;
    int major = 0, minor = 0, patch = 0;
    cufft.property(MAJOR_VERSION, &major);
    cufft.property(MINOR_VERSION, &minor);
    cufft.property(PATCH_LEVEL, &patch);
    snprintf(job->library.name, sizeof job->library.name, "cuFFT %d.%d.%d", major, minor, patch);
    return true;
}

static bool check(Job *job, int status) {
    if (status == CUFFT_ALLOC_FAILED || status == CUFFT_INVALID_SIZE)
        job_skip(job, "cuFFT has no plan, or too little memory, for this size");
    else if (status != CUFFT_SUCCESS)
        job_fail(job, "cuFFT failed with status %d", status);
    return job_ok(job);
}

static void release(void *resource) {
    const State *state = resource;
    for (int i = 0; i < state->handle_count; i++)
        cufft.destroy(state->handles[i]);
}

/* Gives the bytes of work area that the new plan needs. */
static size_t add_handle(Job *job, Transform shape, int type) {
    State *state = job->state;
    int *handle = &state->handles[state->handle_count];
    long long extents[] = {(long long)shape.height, (long long)shape.width};
    int rank = shape.height > 1 ? 2 : 1;
    size_t bytes = 0;
    if (!job_ok(job) || !check(job, cufft.create(handle)))
        return 0;
    state->handle_count++;
    check(job, cufft.set_allocation(*handle, 0));
    check(job, cufft.make_plan(*handle, rank, extents + 2 - rank, NULL, 1, 0, NULL, 1, 0, type,
                               (long long)shape.batch, &bytes));
    return bytes;
}

void fft_cufft_prepare(Job *job) {
    State *state = job_state(job, sizeof *state);
    Transform shape = fft_transform(job->problem);
    if (shape.width == 1)
        job_skip(job, "a width of 1 leaves cuFFT no rows to transform");
    if (!job_ok(job) || !load(job))
        return;
    job_defer(job, release, state);
    bool is_f32 = job->problem->type == TYPE_F32;
    double scale = 1 / (double)(shape.width * shape.height);
    size_t work_bytes;
    state->spectrum = job->outputs[0];
    state->ours = shape.op == FFT_FORWARD ? NULL : plan_new(job, METHOD_TUNED);
    if (shape.op == FFT_HIGHPASS) {
        work_bytes = add_handle(job, shape, is_f32 ? CUFFT_R2C : CUFFT_D2Z);
        work_bytes = size_max(work_bytes, add_handle(job, shape, is_f32 ? CUFFT_C2R : CUFFT_Z2D));
        state->spectrum = job_scratch(job, plan_add_mask(state->ours, shape.width / 2 + 1, scale)->bytes);
    } else {
        work_bytes = add_handle(job, shape, is_f32 ? CUFFT_C2C : CUFFT_Z2Z);
        if (state->ours)
            plan_add_pointwise(state->ours, "fft_scale", job->problem->elements, (Pass){0})->scale = scale;
    }
    if (state->ours)
        plan_connect(state->ours, state->spectrum, state->spectrum);
    Span work_area = job_scratch(job, size_max(work_bytes, 1));
    for (int i = 0; i < state->handle_count && job_ok(job); i++) {
        check(job, cufft.set_work_area(state->handles[i], span_native(work_area)));
        check(job, cufft.set_stream(state->handles[i], queue_native(job->queue)));
    }
}

void fft_cufft_run(Job *job) {
    const State *state = job->state;
    FftOp op = fft_transform(job->problem).op;
    void *spectrum = span_native(state->spectrum);
    check(job, cufft.execute(state->handles[0], span_native(job->inputs[0]), spectrum,
                             op == FFT_INVERSE ? CUFFT_INVERSE : CUFFT_FORWARD));
    if (state->ours)
        plan_run(state->ours);
    if (op == FFT_HIGHPASS)
        check(job, cufft.execute(state->handles[1], spectrum, span_native(job->outputs[0]), CUFFT_INVERSE));
}

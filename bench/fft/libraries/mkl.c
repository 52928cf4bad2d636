/* The transforms by Intel's oneMKL, out of place. Its few entry points are declared here, so that building
 * needs nothing of it. */
#include "bench/mkl.h"
#include "bench/fft/fft.h"

enum { BACKWARD_SCALE = 5, TRANSFORMS = 7, HALF_STORAGE = 10, PLACEMENT = 11 };
enum { INPUT_STRIDES = 12, OUTPUT_STRIDES = 13, INPUT_DISTANCE = 14, OUTPUT_DISTANCE = 15 };
enum { COMPLEX = 32, REAL = 33, SINGLE = 35, DOUBLE = 36, AS_COMPLEX = 39, OUT_OF_PLACE = 44 };

/* Every call returns 0 for success. */
static struct {
    long (*create)(void **plan, int precision, int domain, long rank, ...);
    long (*set)(void *plan, int setting, ...);
    long (*commit)(void *plan), (*destroy)(void **plan);
    long (*forward)(void *plan, void *in, ...), (*backward)(void *plan, void *in, ...);
    char *(*explain)(long status);
} dfti;

static bool check(Job *job, long status) {
    if (status)
        job_skip(job, "MKL has no plan for this problem (%s)", dfti.explain(status));
    return job_ok(job);
}

static void release(void *plan) {
    dfti.destroy(&plan);
}

static void set_layout(Job *job, const Transform *shape, RowLayout row, int strides, int distance) {
    long image[] = {0, (long)row.points, 1}, line[] = {0, 1};
    check(job, dfti.set(job->state, strides, shape->height > 1 ? image : line));
    check(job, dfti.set(job->state, distance, (long)(row.points * shape->height)));
}

static void run_forward(Job *job) {
    if (dfti.forward(job->state, span_native(job->inputs[0]), span_native(job->outputs[0])))
        job_fail(job, "MKL's transform failed");
}

static void run_backward(Job *job) {
    if (dfti.backward(job->state, span_native(job->inputs[0]), span_native(job->outputs[0])))
        job_fail(job, "MKL's inverse transform failed");
}

void fft_mkl_prepare(Job *job) {
    static const Symbol symbols[] = {
        {"DftiCreateDescriptor", &dfti.create}, {"DftiSetValue", &dfti.set},
        {"DftiCommitDescriptor", &dfti.commit}, {"DftiFreeDescriptor", &dfti.destroy},
        {"DftiComputeForward", &dfti.forward},  {"DftiComputeBackward", &dfti.backward},
        {"DftiErrorMessage", &dfti.explain},    {0}};
    if (!mkl_start(job, symbols))
        return;
    Transform shape = fft_transform(job->problem);
    int precision = job->problem->type == TYPE_F32 ? SINGLE : DOUBLE;
    int domain = fft_has_half_spectrum(job->problem) ? REAL : COMPLEX;
    long sides[] = {(long)shape.height, (long)shape.width};
    if (!check(job, shape.height > 1 ? dfti.create(&job->state, precision, domain, 2, sides)
                                     : dfti.create(&job->state, precision, domain, 1, sides[1])))
        return;
    job_defer(job, release, job->state);
    check(job, dfti.set(job->state, PLACEMENT, OUT_OF_PLACE));
    check(job, dfti.set(job->state, TRANSFORMS, (long)shape.batch));
    check(job, dfti.set(job->state, BACKWARD_SCALE, 1 / (double)(shape.width * shape.height)));
    if (domain == REAL)
        check(job, dfti.set(job->state, HALF_STORAGE, AS_COMPLEX));
    set_layout(job, &shape, fft_input_row(&shape), INPUT_STRIDES, INPUT_DISTANCE);
    set_layout(job, &shape, fft_output_row(&shape), OUTPUT_STRIDES, OUTPUT_DISTANCE);
    check(job, dfti.commit(job->state));
    job->chosen_run = shape.op == FFT_FORWARD || shape.op == FFT_RFFT ? run_forward : run_backward;
}

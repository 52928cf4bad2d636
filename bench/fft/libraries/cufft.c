/* The transforms and the filter by cuFFT, out of place. The filter is pruned as ours is: real transforms take
 * the rows, and only the columns under the radius go down the image and back. cuFFT neither scales nor masks,
 * so one kernel of ours does, in one pass. Its few entry points are declared here, so a toolkit without cuFFT
 * builds this. */
#include "bench/fft/gpu/plan.h"

#include "backends/toolkit.h"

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

/* The order in which the plans are made. A transform has only the first. */
enum { THERE, BACK, COLUMNS, HANDLES };

typedef struct State {
    int handles[HANDLES], handle_count;
    size_t work_bytes; /* the most that any of them needs */
    Span spectrum;     /* where the first writes, or for irfft reads */
    Plan *ours;        /* the mask or the scaling, if any */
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
    static const char *const files[] = {"libcufft.so.12", "libcufft.so.11", "libcufft.so", NULL};
    if (!cufft.execute && !toolkit_load(files, symbols, &job->device->error))
        return false;
    int major = 0, minor = 0, patch = 0;
    cufft.property(MAJOR_VERSION, &major);
    cufft.property(MINOR_VERSION, &minor);
    cufft.property(PATCH_LEVEL, &patch);
    snprintf(job->notes.library, sizeof job->notes.library, "cuFFT %d.%d.%d", major, minor, patch);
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

/* With a `pitch`, the batch is of neighbouring columns, in rows that far apart. Else it is dense. */
static void add_handle(Job *job, Transform shape, uint64_t pitch, int type) {
    State *state = job->state;
    int *handle = &state->handles[state->handle_count];
    long long sides[] = {(long long)shape.height, (long long)shape.width};
    int rank = shape.height > 1 ? 2 : 1;
    long long *extents = sides + 2 - rank, *stored = pitch ? extents : NULL;
    long long stride = pitch ? (long long)pitch : 1, distance = pitch ? 1 : 0;
    size_t bytes = 0;
    if (!job_ok(job) || !check(job, cufft.create(handle)))
        return;
    state->handle_count++;
    check(job, cufft.set_allocation(*handle, 0));
    check(job, cufft.make_plan(*handle, rank, extents, stored, stride, distance, stored, stride, distance,
                               type, (long long)shape.batch, &bytes));
    state->work_bytes = size_max(state->work_bytes, bytes);
}

/* A plan has one batch axis, so pruning takes two calls for each image. A batch repays that only if its
 * images are large and most columns are spared. */
static bool repays_pruning(Transform shape) {
    enum { LEAST_PIXELS = 1 << 22 };
    bool spares_much =
        shape.width * shape.height >= LEAST_PIXELS && fft_stopped_columns(&shape) <= shape.width / 4;
    return shape.height > 1 && (shape.batch == 1 || spares_much);
}

static void prepare_filter(Job *job, Transform shape, double scale) {
    State *state = job->state;
    bool is_f32 = job->problem->type == TYPE_F32, prunes = repays_pruning(shape);
    uint64_t half = shape.width / 2 + 1, columns = prunes ? fft_stopped_columns(&shape) : half;
    Transform real = prunes ? (Transform){shape.op, shape.width, 1, shape.batch * shape.height} : shape;
    add_handle(job, real, 0, is_f32 ? CUFFT_R2C : CUFFT_D2Z);
    add_handle(job, real, 0, is_f32 ? CUFFT_C2R : CUFFT_Z2D);
    if (prunes && columns)
        add_handle(job, (Transform){shape.op, shape.height, 1, columns}, half,
                   is_f32 ? CUFFT_C2C : CUFFT_Z2Z);
    Pass pass = {.radius_squared = shape.radius * shape.radius,
                 .length = shape.height,
                 .kept = columns,
                 .columns = half};
    Step *mask = plan_add_pointwise(state->ours, "fft_mask", shape.batch * shape.height * half, pass);
    mask->scale = scale;
    state->spectrum = job_scratch(job, mask->bytes);
}

/* cuFFT's irfft overwrites its input, so there the scaling comes first, and makes a copy. */
static void prepare_transform(Job *job, Transform shape, double scale) {
    State *state = job->state;
    bool is_f32 = job->problem->type == TYPE_F32;
    add_handle(job, shape, 0,
               shape.op == FFT_RFFT    ? (is_f32 ? CUFFT_R2C : CUFFT_D2Z)
               : shape.op == FFT_IRFFT ? (is_f32 ? CUFFT_C2R : CUFFT_Z2D)
                                       : (is_f32 ? CUFFT_C2C : CUFFT_Z2Z));
    if (shape.op == FFT_IRFFT)
        state->spectrum = job_scratch(job, job->inputs[0].bytes);
    if (state->ours)
        plan_add_pointwise(state->ours, "fft_scale", job->inputs[0].bytes / plan_point_bytes(state->ours),
                           (Pass){0})
            ->scale = scale;
}

void fft_cufft_prepare(Job *job) {
    State *state = job_state(job, sizeof *state);
    Transform shape = fft_transform(job->problem);
    if (shape.width == 1)
        job_skip(job, "a width of 1 leaves cuFFT no rows to transform");
    if (!job_ok(job) || !load(job))
        return;
    job_defer(job, release, state);
    double scale = 1 / (double)(shape.width * shape.height);
    state->spectrum = job->outputs[0];
    state->ours = shape.op == FFT_FORWARD || shape.op == FFT_RFFT ? NULL : plan_new(job);
    if (shape.op == FFT_HIGHPASS)
        prepare_filter(job, shape, scale);
    else
        prepare_transform(job, shape, scale);
    if (state->ours)
        plan_connect(state->ours, shape.op == FFT_IRFFT ? job->inputs[0] : state->spectrum, state->spectrum);
    Span work_area = job_scratch(job, size_max(state->work_bytes, 1));
    for (int i = 0; i < state->handle_count && job_ok(job); i++) {
        check(job, cufft.set_work_area(state->handles[i], span_native(work_area)));
        check(job, cufft.set_stream(state->handles[i], queue_native(job->queue)));
    }
}

static void transform_columns(Job *job, int direction) {
    const State *state = job->state;
    uint64_t images = state->handle_count > COLUMNS ? fft_transform(job->problem).batch : 0;
    for (uint64_t i = 0; i < images; i++) {
        char *image = (char *)span_native(state->spectrum) + state->spectrum.bytes / images * i;
        check(job, cufft.execute(state->handles[COLUMNS], image, image, direction));
    }
}

void fft_cufft_run(Job *job) {
    const State *state = job->state;
    FftOp op = fft_transform(job->problem).op;
    void *spectrum = span_native(state->spectrum);
    if (op == FFT_IRFFT) {
        plan_run(state->ours);
        check(job,
              cufft.execute(state->handles[THERE], spectrum, span_native(job->outputs[0]), CUFFT_INVERSE));
        return;
    }
    check(job, cufft.execute(state->handles[THERE], span_native(job->inputs[0]), spectrum,
                             op == FFT_INVERSE ? CUFFT_INVERSE : CUFFT_FORWARD));
    transform_columns(job, CUFFT_FORWARD);
    if (state->ours)
        plan_run(state->ours);
    transform_columns(job, CUFFT_INVERSE);
    if (op == FFT_HIGHPASS)
        check(job,
              cufft.execute(state->handles[BACK], spectrum, span_native(job->outputs[0]), CUFFT_INVERSE));
}

/* The transforms by VkFFT, out of place. It is a header that serves one GPU API, so this file is compiled
 * once for each, with VKFFT_BACKEND defined. */
#include "bench/fft/fft.h"

#include <stdio.h>

#if VKFFT_BACKEND == 1
#include "bench/fft/libraries/vkfft_cuda.h"
#define PREPARE fft_vkfft_cuda_prepare
typedef void *Handle;
#else
#define PREPARE fft_vkfft_opencl_prepare
#include <CL/cl.h>
typedef cl_mem Handle;
#endif

#include <vkFFT.h>

/* VkFFT keeps pointers to all of this. */
typedef struct State {
    VkFFTApplication plan;
    Handle input, output;
    uint64_t input_bytes, output_bytes;
    bool is_inverse;
#if VKFFT_BACKEND == 1
    CUdevice device;
    cudaStream_t queue;
#else
    cl_platform_id platform;
    cl_device_id device;
    cl_context context;
    cl_command_queue queue;
#endif
} State;

static bool connect(Job *job, VkFFTConfiguration *settings) {
    State *state = job->state;
    state->queue = queue_native(job->queue);
    settings->device = &state->device;
#if VKFFT_BACKEND == 1
    state->device = job->device->info.index;
    settings->stream = &state->queue;
    settings->num_streams = 1;
    return load_cuda_calls(job->device);
#else
    clGetCommandQueueInfo(state->queue, CL_QUEUE_DEVICE, sizeof state->device, &state->device, NULL);
    clGetCommandQueueInfo(state->queue, CL_QUEUE_CONTEXT, sizeof state->context, &state->context, NULL);
    clGetDeviceInfo(state->device, CL_DEVICE_PLATFORM, sizeof state->platform, &state->platform, NULL);
    settings->platform = &state->platform;
    settings->context = &state->context;
    return true;
#endif
}

static void set_strides(uint64_t strides[], uint64_t width, uint64_t height) {
    strides[0] = width;
    strides[1] = strides[2] = width * height;
}

/* Its first pass reads the input, and the rest work in the output. */
static void set_buffers(Job *job, Transform shape, VkFFTConfiguration *settings) {
    State *state = job->state;
    state->input = span_native(job->inputs[0]);
    state->input_bytes = job->inputs[0].bytes;
    state->output = span_native(job->outputs[0]);
    state->output_bytes = job->outputs[0].bytes;
    settings->isInputFormatted = 1;
    settings->inputBuffer = &state->input;
    settings->inputBufferSize = &state->input_bytes;
    set_strides(settings->inputBufferStride, shape.width, shape.height);
    settings->buffer = &state->output;
    settings->bufferSize = &state->output_bytes;
    set_strides(settings->bufferStride, fft_output_row(&shape).points, shape.height);
}

static void release(void *plan) {
    deleteVkFFT(plan);
}

static void run(Job *job) {
    State *state = job->state;
    VkFFTLaunchParams launch = {0};
#if VKFFT_BACKEND != 1
    launch.commandQueue = &state->queue;
#endif
    VkFFTResult result = VkFFTAppend(&state->plan, state->is_inverse ? 1 : -1, &launch);
    if (result != VKFFT_SUCCESS)
        job_fail(job, "VkFFT failed with status %d", result);
}

void PREPARE(Job *job) {
    State *state = job_state(job, sizeof *state);
    Transform shape = fft_transform(job->problem);
    int version = VkFFTGetVersion();
    snprintf(job->notes.library, sizeof job->notes.library, "VkFFT %d.%d.%d", version / 10000,
             version / 100 % 100, version % 100);
    state->is_inverse = shape.op == FFT_INVERSE;
    VkFFTConfiguration settings = {.FFTdim = shape.height > 1 ? 2 : 1,
                                   .size = {shape.width, shape.height, 1},
                                   .numberBatches = shape.batch,
                                   .doublePrecision = job->problem->type == TYPE_F64,
                                   .performR2C = fft_has_half_spectrum(job->problem),
                                   .normalize = 1,
                                   .makeForwardPlanOnly = !state->is_inverse,
                                   .makeInversePlanOnly = state->is_inverse};
    if (shape.width == 1)
        job_skip(job, "a width of 1 leaves VkFFT no rows to transform");
    if (!fft_kernels_serve(job->problem, &job->device->info, &job->device->error) || !connect(job, &settings))
        return;
    set_buffers(job, shape, &settings);
    VkFFTResult result = initializeVkFFT(&state->plan, settings);
    if (result != VKFFT_SUCCESS)
        job_skip(job, "VkFFT has no plan for this problem (status %d)", result);
    if (job_ok(job))
        job_defer(job, release, &state->plan);
    job->chosen_run = run;
}

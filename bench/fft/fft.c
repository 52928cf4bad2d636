/* Fourier transforms and the high-pass filter: their parameters and ladder. */
#include "bench/fft/fft.h"

#include "base/image.h"

#include <inttypes.h>
#include <math.h>

/* Keeps sums of squared frequencies inside 63 bits. */
#define LONGEST (UINT64_C(1) << 31)

static FftOp op_of(const Problem *problem) {
    return (FftOp)problem->settings[FFT_SETTING_OP].number;
}

static bool has_one_dimension(const Problem *problem) {
    return problem->settings[FFT_SETTING_DIMS].number == 1;
}

bool fft_is_filter(const Problem *problem) {
    return op_of(problem) == FFT_HIGHPASS;
}

bool fft_has_half_spectrum(const Problem *problem) {
    return op_of(problem) == FFT_RFFT || op_of(problem) == FFT_IRFFT;
}

/* Of the side that is the half spectrum in the operation `halved`. */
static RowLayout row_layout(const Transform *transform, FftOp halved) {
    bool is_complex = transform->op == FFT_FORWARD || transform->op == FFT_INVERSE;
    return transform->op == halved ? (RowLayout){fft_half_width(transform), 2}
                                   : (RowLayout){transform->width, is_complex ? 2 : 1};
}

RowLayout fft_input_row(const Transform *transform) {
    return row_layout(transform, FFT_IRFFT);
}

RowLayout fft_output_row(const Transform *transform) {
    return row_layout(transform, FFT_RFFT);
}

/* Extents beyond those that are transformed multiply the batch. */
Transform fft_transform(const Problem *problem) {
    const Shape *shape = &problem->shape;
    const Setting *radius = &problem->settings[FFT_SETTING_RADIUS];
    int dims = has_one_dimension(problem) ? 1 : 2;
    Transform transform = {op_of(problem), shape->extent[0], dims == 2 ? shape->extent[1] : 1,
                           problem->settings[FFT_SETTING_BATCH].number};
    for (int i = dims; i < shape->rank; i++)
        transform.batch *= shape->extent[i];
    uint64_t shorter = transform.height == 1 ? transform.width : size_min(transform.width, transform.height);
    transform.radius = radius->given ? radius->number : shorter / 8;
    return transform;
}

bool fft_kernels_can_index(uint64_t points, Error *error) {
    if (points > UINT64_C(1) << 31)
        error_set(error, ERROR_LIMIT,
                  "needs an array of more than 2^31 points, and the kernels' indices have 32 bits");
    return error_ok(error);
}

bool fft_kernels_serve(const Problem *problem, const DeviceInfo *device, Error *error) {
    if (problem->type == TYPE_F64 && !device->has_fp64)
        return error_set(error, ERROR_LIMIT, "the device has no fp64");
    return fft_kernels_can_index(problem->elements, error);
}

/* A GPU compiles kernels for each length, so each of these is here for a kind of pass. The real transforms
 * and the filter differ from the complex ones only at the ends of their rows, and get fewer. */
static const char *gpu_verify_sizes(const Problem *problem) {
    bool is_complex = op_of(problem) == FFT_FORWARD || op_of(problem) == FFT_INVERSE;
    if (has_one_dimension(problem))
        return is_complex
                   ? "0,1,2,8,13,32,46,61,64,256,667,1000,1024,1088,4096,4099,6006,8192,11003,11663,2^14,"
                     "2^16,68000,2^20,2^21,1000003"
                   : "0,1,2,13,61,122,1000,4096,11003,22006,30375,2^17";
    return is_complex ? "0,1,2,1x8,31x33,64,512,2048,4096x256,256x4096,64x8192,61x2039,1001x667,1920x1080,"
                        "3x8209,3x11663"
                      : "0,1,1x8,31x33,64,512,2048,64x16384,254x57,1920x1080,3x8209";
}

static Sizes sizes(const Problem *problem, bool is_gpu) {
    if (has_one_dimension(problem))
        return (Sizes){
            .size = is_gpu ? "2^24" : "2^20",
            .shmoo = is_gpu ? "2^8:2^26" : "2^8:2^22",
            .verify = is_gpu ? gpu_verify_sizes(problem) : "0,1,2,31,33,96,256,1000,4099,2^15",
            .verify_quick = is_gpu ? "1,13,122,1088,4096,11003,11663,2^16" : "1,15,64",
        };
    return (Sizes){
        .size = fft_is_filter(problem) ? "512"
                : is_gpu               ? "4096"
                                       : "1024",
        .shmoo = is_gpu ? "32:8192" : "32:2048",
        .verify = is_gpu ? gpu_verify_sizes(problem) : "0,1,2,1x8,31x33,64,256x16,120x67,131x34",
        .verify_quick = is_gpu ? "1,31x12,131x34,1000x210,512,16x2048,256x1026" : "1,5x6,16x8",
        .verify_huge = is_gpu ? "16384" : NULL,
    };
}

static bool check_usage(const Problem *problem, Error *error) {
    const Source *source = problem->source;
    if (problem->settings[FFT_SETTING_RADIUS].given && !fft_is_filter(problem))
        return error_set(error, ERROR_USAGE, "--radius is the filter's; add --op=highpass");
    if (source && problem->settings[FFT_SETTING_BATCH].given)
        return error_set(error, ERROR_USAGE, "the leading axes of --input are its batch; drop --batch");
    if (problem->settings[FFT_SETTING_WIDTH].given && (!source || op_of(problem) != FFT_IRFFT))
        return error_set(error, ERROR_USAGE, "--width is for --op=irfft with --input; else give --size");
    if (source && source->arrays[0].is_complex && (fft_is_filter(problem) || op_of(problem) == FFT_RFFT))
        return error_set(error, ERROR_USAGE, "%s holds complex numbers; %s takes real ones",
                         file_name(source->paths.items[0]), fft_is_filter(problem) ? "the filter" : "rfft");
    return true;
}

/* The size is the real array's, and rows of two widths have as many bins. A sweep's shorter sizes stay as
 * they are, and take the first bins, as NumPy's `n` does. */
static bool find_real_width(Problem *problem, Error *error) {
    const Setting *width = &problem->settings[FFT_SETTING_WIDTH];
    uint64_t bins = problem->source->shape.extent[0], even = 2 * size_max(bins, 1) - 2;
    if (width->given && width->number / 2 + 1 != bins)
        return error_set(error, ERROR_USAGE,
                         "a --width of %" PRIu64 " needs %" PRIu64 " bins in a row, and %s has %" PRIu64,
                         width->number, width->number / 2 + 1, file_name(problem->source->paths.items[0]),
                         bins);
    if (problem->shape.extent[0] == bins)
        problem->shape.extent[0] = width->given ? width->number : even;
    return true;
}

static uint64_t port_bytes(const Problem *problem, const Transform *transform, RowLayout row) {
    return transform->batch * transform->height * row.points * row.parts * type_size(problem->type);
}

static bool plan(Problem *problem, Error *error) {
    Shape *shape = &problem->shape;
    if (!check_usage(problem, error))
        return false;
    if (problem->source && op_of(problem) == FFT_IRFFT && !find_real_width(problem, error))
        return false;
    if (shape->rank == 1 && !has_one_dimension(problem))
        *shape = (Shape){2, {shape->extent[0], problem->source ? 1 : shape->extent[0]}};
    uint64_t batch = problem->settings[FFT_SETTING_BATCH].number;
    uint64_t elements = shape_elements((Shape){2, {size_min(shape_elements(*shape), SIZE_LIMIT + 1), batch}});
    if (elements > SIZE_LIMIT)
        return error_set(error, ERROR_USAGE, "fft's size %s, times its batch, is past the limit of 2^48",
                         label_shape(*shape).text);
    problem->elements = elements;
    if (elements == 0)
        return error_set(error, ERROR_LIMIT, "no elements, so there is no transform");
    Transform transform = fft_transform(problem);
    problem->inputs[0].bytes = port_bytes(problem, &transform, fft_input_row(&transform));
    problem->outputs[0].bytes = port_bytes(problem, &transform, fft_output_row(&transform));
    /* The customary count. A real transform is half a complex one, and the filter has two. Fast methods need
     * fewer operations than that, so it sets no arithmetic ceiling. */
    double flop = (fft_has_half_spectrum(problem) ? 2.5 : 5) * (double)elements *
                  fmax(log2((double)(transform.width * transform.height)), 1);
    problem->work = (Work){flop, "GFLOP/s", .memory = {CEILING_COPY, (double)problem_bytes(problem)}};
    if (size_max(transform.width, transform.height) > LONGEST)
        return error_set(error, ERROR_LIMIT, "a side is longer than 2^31");
    return true;
}

static bool fill(Problem *problem, Error *error) {
    return fft_make_input(problem, error) && fft_make_reference(problem, error);
}

static bool save(const Problem *problem, const void *const outputs[], const char *path, Error *error) {
    Transform transform = fft_transform(problem);
    RowLayout row = fft_output_row(&transform);
    Array array = {problem->type, .is_complex = row.parts == 2, .data = (void *)outputs[0]};
    if (transform.batch > 1)
        array.shape.extent[array.shape.rank++] = transform.batch;
    if (!has_one_dimension(problem))
        array.shape.extent[array.shape.rank++] = transform.height;
    array.shape.rank++;
    if (problem->source)
        array.shape = problem->source->arrays[0].shape;
    array.shape.extent[array.shape.rank - 1] = row.points;
    return image_has_extension(path) ? image_write(path, &array, error) : array_write(path, &array, error);
}

static bool divide(const Problem *whole, Division *division, Error *why) {
    division->units = fft_transform(whole).batch;
    return division->units > 1 ||
           error_set(why, ERROR_LIMIT, "one transform does not divide into chunks; give --batch");
}

static void split(const Problem *whole, Chunk *chunk) {
    chunk->problem.shape.rank = has_one_dimension(whole) ? 1 : 2;
    chunk->problem.settings[FFT_SETTING_BATCH] = (Setting){chunk->count};
    chunk->problem.settings[FFT_SETTING_WIDTH] = (Setting){0};
    uint64_t batch = fft_transform(whole).batch;
    chunk->input_offsets[0] = whole->inputs[0].bytes / batch * chunk->first;
    chunk->output_offsets[0] = whole->outputs[0].bytes / batch * chunk->first;
}

static bool has_whole_spectrum(const Problem *problem) {
    return !fft_has_half_spectrum(problem);
}

static bool is_transform(const Problem *problem) {
    return !fft_is_filter(problem);
}

/* Its irfft overwrites its input. */
static bool vkfft_applies(const Problem *problem) {
    return is_transform(problem) && op_of(problem) != FFT_IRFFT;
}

/* It takes seconds to compile each plan, and only our call of it is in doubt. This leaves a row and two
 * images.
 */
static bool vkfft_is_verified(const Problem *problem) {
    uint64_t width = fft_transform(problem).width;
    return width == 512 || width == 4096;
}

static void vkfft_prepare(Job *job) {
#if HAVE_VKFFT && HAVE_CUDA
    if (job->device->info.backend == BACKEND_CUDA)
        fft_vkfft_cuda_prepare(job);
#endif
#if HAVE_VKFFT && HAVE_OPENCL
    if (job->device->info.backend == BACKEND_OPENCL)
        fft_vkfft_opencl_prepare(job);
#endif
    if (!HAVE_VKFFT)
        job_skip(job, "library missing: built without VkFFT; install libvkfft-dev and build again");
}

static const Variant variants[] = {
    {"textbook", "radix 2 in place after a bit reversal, one row or column at a time", ON_HOST, 0,
     fft_host_textbook_prepare, fft_host_textbook_run, has_whole_spectrum},
    {"tuned", "any length, with a row or column in each SIMD lane; the filter's middle passes are fused",
     ON_HOST, VARIANT_TUNED | VARIANT_ISA, fft_host_tuned_prepare, fft_host_tuned_run},
    {"fftw", "FFTW, with measured plans; its filter is pruned as ours is", ON_HOST, VARIANT_LIBRARY,
     fft_fftw_prepare, fft_fftw_run},
    {"mkl", "Intel oneMKL's transforms", ON_HOST, VARIANT_LIBRARY, fft_mkl_prepare, job_run_chosen,
     is_transform},
    /* The GPU's rungs. */
    {"textbook", "a bit reversal, a launch per radix-2 stage, and transposes", ON_KERNELS, 0,
     fft_textbook_prepare, fft_ladder_run},
    {"stockham", "Stockham's order at radix 4: no reversal, and half the stages", ON_KERNELS, 0,
     fft_stockham_prepare, fft_ladder_run},
    {"registers", "radix 16, with each butterfly in a thread's registers", ON_KERNELS, 0,
     fft_registers_prepare, fft_ladder_run},
    {"shared", "all the stages of a row in one launch, through shared memory", ON_KERNELS, 0,
     fft_shared_prepare, fft_ladder_run},
    {"roundtrip", "a step back: the data visits host memory after each stage of the filter", ON_KERNELS,
     VARIANT_HOST_TIMED | VARIANT_STEP_BACK, fft_roundtrip_prepare, fft_roundtrip_run, fft_is_filter},
    {"tuned", "compiled for any length, with no transposes; the filter fuses its middle", ON_KERNELS,
     VARIANT_TUNED, fft_gpu_tuned_prepare, fft_gpu_tuned_run, .configs = &fft_gpu_configs},
#if HAVE_CUDA
    {"cufft", "NVIDIA's cuFFT; its filter is pruned as ours is", ON_CUDA, VARIANT_LIBRARY, fft_cufft_prepare,
     fft_cufft_run},
#endif
    {"vkfft", "VkFFT, which generates a kernel for each length", ON_KERNELS, VARIANT_LIBRARY, vkfft_prepare,
     job_run_chosen, vkfft_applies, .is_verified = vkfft_is_verified},
    {0},
};

static const Parameter parameters[] = {
    [FFT_SETTING_OP] = {"op", "a complex or real transform, as in numpy.fft, or the filter of a real image",
                        (const char *const[]){"forward", "inverse", "highpass", "rfft", "irfft", NULL}},
    [FFT_SETTING_DIMS] = {"dims", "the dimensions of each transform; in two, a size N is N x N",
                          (const char *const[]){"2", "1", NULL}},
    [FFT_SETTING_BATCH] = {"batch", "how many transforms of that size", .least = 1, .most = LONGEST,
                           .fallback = "1", .verify = "1,3", .verify_quick = "2"},
    [FFT_SETTING_RADIUS] = {"radius",
                            "the filter removes frequencies below this; by default the shorter side / 8",
                            .most = LONGEST},
    [FFT_SETTING_WIDTH] = {"width", "the real rows' length, for irfft of an --input; by default 2 (bins - 1)",
                           .least = 1, .most = LONGEST},
    {0},
};

static void user_sizes(const Problem *problem, uint64_t sizes[ENTRY_SIZES]) {
    Transform transform = fft_transform(problem);
    sizes[0] = transform.width;
    sizes[1] = transform.height;
    sizes[2] = transform.batch;
    sizes[3] = transform.radius;
}

static const UserInterface user_interface = {
    (const UserEntry[]){
        {"forward", 1, 1, "const T *in, T *out", "size_t width, size_t height, size_t batch"},
        {"inverse", 1, 1, "const T *in, T *out", "size_t width, size_t height, size_t batch"},
        {"highpass", 1, 1, "const T *in, T *out", "size_t width, size_t height, size_t batch, size_t radius"},
        {"rfft", 1, 1, "const T *in, T *out", "size_t width, size_t height, size_t batch"},
        {"irfft", 1, 1, "const T *in, T *out", "size_t width, size_t height, size_t batch"},
        {0}},
    .sizes = user_sizes,
};

const Workload fft_workload = {
    .name = "fft",
    .summary = "Fourier transforms in one or two dimensions, and a high-pass image filter",
    .size_counts = "points along a side, or WxH",
    .types = (const Type[]){TYPE_F32, TYPE_F64, TYPE_NONE},
    .parameters = parameters,
    .variants = variants,
    .user = &user_interface,
    .most_inputs = 1,
    .sizes = sizes,
    .load = fft_load,
    .plan = plan,
    .fill = fill,
    .check = fft_check,
    .save = save,
    .splitting = &(const Splitting){divide, split},
};

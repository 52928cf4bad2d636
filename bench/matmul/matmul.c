/* Matmul: C = A x B. Its parameters, sizes and ladder. */
#include "bench/matmul/matmul.h"

#include "backends/nvrtc.h"

#include <stdlib.h>

Product matmul_product(const Problem *problem) {
    const uint64_t *extent = problem->shape.extent;
    return (Product){extent[0], extent[1], extent[2]};
}

Type matmul_result_type(const Problem *problem) {
    return problem->type == TYPE_F64 ? TYPE_F64 : problem->type == TYPE_I8 ? TYPE_I32 : TYPE_F32;
}

bool matmul_is_plain(const Problem *problem) {
    return problem->type == TYPE_F32 || problem->type == TYPE_F64;
}

bool matmul_needs_tensor_cores(const Problem *problem) {
    return !matmul_is_plain(problem);
}

static bool is_stored_narrow(const Problem *problem) {
    return type_size(problem->type) < sizeof(float);
}

/* Rung 5 reads B as it reads it in f32. */
static bool suits_tensor_rung(const Problem *problem) {
    return matmul_needs_tensor_cores(problem) && !matmul_has_transposed_b(problem->type);
}

bool matmul_card_has_type(const DeviceInfo *device, Type type) {
    return type != TYPE_E4M3 || device->capability >= 89;
}

void matmul_require_instructions(Job *job, Type type) {
    if (!matmul_card_has_type(&job->device->info, type))
        job_skip(job, "%s needs compute capability 8.9", type_name(type));
    if (type != TYPE_E4M3 || !job_ok(job) || !nvrtc_load(&job->device->error))
        return;
    char *minor;
    Label version = nvrtc_version();
    if (strtol(version.text, &minor, 10) == 12 && strtol(minor + 1, NULL, 10) < 4)
        job_skip(job, "%s needs CUDA 12.4, and NVRTC is %s", type_name(type), version.text);
}

void matmul_use_tensor_f64(const Problem *problem, const DeviceInfo *device, Work *work) {
    if (problem->type == TYPE_F64 && device->backend == BACKEND_CUDA && device->isa >= ISA_SM80)
        work->arithmetic.ceiling = CEILING_TENSOR_F64;
}

/* The planner's own choices at these sizes reach every configuration on a Hopper card, as
 * tests/unit/test_matmul_choice.c checks. So `verify --quick` does, which forces none. */
#define EVERY_GPU_KERNEL                                                                                     \
    "1,1x12x200,688x1000x48,8x8x4232,580x2829x104,2x1x136,472x4360x8,8600x2x1,593x867x996,48x16x7488,"       \
    "2024x528x264,2445x759x184,8x2416x264,272x672x848,1000x1304x336,8x2784x1288"

static Sizes sizes(const Problem *problem, bool is_gpu) {
    if (is_gpu)
        return (Sizes){
            .size = "4096",
            .shmoo = "64:8192",
            .verify =
                "0,2,31,33,127,128,129,255,257,1x1000x7,1000x1x7,3x5x10007,1024,1031,70001x3x5,3x70001x5,"
                "67x45x4099,300x131x4099,2300x2310x400,4000x2040x328," EVERY_GPU_KERNEL,
            .verify_quick = EVERY_GPU_KERNEL,
            .verify_huge = "65600x65600x8",
        };
    /* Only `widening` runs these, and it has no edges to test. */
    if (is_stored_narrow(problem))
        return (Sizes){
            .size = "256", .shmoo = "32:512", .verify = "1,5x3x2,7x9x200", .verify_quick = "5x3x2"};
    return (Sizes){
        .size = "1024",
        .shmoo = "32:2048",
        .verify = "0,1,2,31,33,128,1x300x7,300x1x7,3x5x2053,6x3x4200,127x129x65,255x250x70,29x1100x530,"
                  "15x1x77,15x2x3,23x7x41,11x67x300,1x131x1001,43x5x2100,301x3x3",
        .verify_quick = "1,5x3x2,17x35x33,2x5x200,5x2x130",
    };
}

static Ceiling arithmetic_ceiling(Type type) {
    static const Ceiling ceilings[TYPE_COUNT] = {
        [TYPE_F32] = CEILING_FMA_F32,      [TYPE_F64] = CEILING_FMA_F64,    [TYPE_TF32] = CEILING_TENSOR_TF32,
        [TYPE_BF16] = CEILING_TENSOR_BF16, [TYPE_F16] = CEILING_TENSOR_F16, [TYPE_E4M3] = CEILING_TENSOR_E4M3,
        [TYPE_I8] = CEILING_TENSOR_I8};
    return ceilings[type];
}

static void use_plain_arithmetic(const Problem *problem, const DeviceInfo *device, Work *work) {
    (void)problem, (void)device;
    work->arithmetic.ceiling = CEILING_FMA_F32;
}

static bool plan(Problem *problem, Error *error) {
    Shape *shape = &problem->shape;
    if (shape->rank == 2)
        return error_set(error, ERROR_USAGE, "matmul's size is N or MxNxK, not %s", label_shape(*shape).text);
    if (problem->source && problem->settings[SETTING_DATA].given)
        return error_set(error, ERROR_USAGE, "--data chooses generated input; drop it or --input");
    if (shape->rank == 1)
        *shape = (Shape){3, {shape->extent[0], shape->extent[0], shape->extent[0]}};
    problem->work = (Work){.unit = "GFLOP/s"};
    Product product = matmul_product(problem);
    if (!product.m || !product.n || !product.k)
        return error_set(error, ERROR_LIMIT, "an empty matrix, so there is nothing to multiply");
    if (shape_elements(*shape) > SIZE_LIMIT)
        return error_set(error, ERROR_LIMIT, "M x N x K is past the limit of 2^48");
    problem->elements = shape_elements(*shape);
    problem->inputs[0].bytes = product.m * product.k * type_size(problem->type);
    problem->inputs[1].bytes = product.k * product.n * type_size(problem->type);
    problem->outputs[0].bytes = product.m * product.n * type_size(matmul_result_type(problem));
    double operations = 2 * (double)problem->elements;
    problem->work = (Work){operations, "GFLOP/s", .memory = {CEILING_READ, (double)problem_bytes(problem)},
                           .arithmetic = {arithmetic_ceiling(problem->type), operations}};
    return true;
}

static bool fill(Problem *problem, Error *error) {
    return matmul_make_inputs(problem, error) && matmul_make_reference(problem, error);
}

/* Panels of rows of A and C. One of 512 rows has enough tiles to fill a GPU at the sizes that repay a copy.
 */
static bool divide(const Problem *whole, Division *division, Error *why) {
    (void)why;
    *division = (Division){matmul_product(whole).m, .grain = 512, .shared = {false, true}};
    return true;
}

static void split(const Problem *whole, Chunk *chunk) {
    chunk->problem.shape.extent[0] = chunk->count;
    chunk->input_offsets[0] = whole->inputs[0].bytes / matmul_product(whole).m * chunk->first;
    chunk->output_offsets[0] = whole->outputs[0].bytes / matmul_product(whole).m * chunk->first;
}

static const Variant variants[] = {
    /* On the host. */
    {"naive", "a dot product for each entry, which walks down a column of B", ON_HOST, 0, NULL,
     matmul_cpu_naive_run, matmul_is_plain},
    {"reordered", "the inner loops swapped, so that B and C are walked along rows, in vectors", ON_HOST,
     VARIANT_ISA, NULL, matmul_cpu_reordered_run, matmul_is_plain},
    {"blocked", "a block of B stays in the cache while every row of A passes it", ON_HOST, VARIANT_ISA, NULL,
     matmul_cpu_blocked_run, matmul_is_plain},
    {"widening",
     "for 16-bit and 8-bit types: a dot product for each entry, of values widened as they are read", ON_HOST,
     0, NULL, matmul_cpu_widening_run, is_stored_narrow, .adjust_work = use_plain_arithmetic},
    {"tuned", "packed blocks, and a tile of C in the widest SIMD registers", ON_HOST,
     VARIANT_TUNED | VARIANT_ISA, matmul_cpu_tuned_prepare, matmul_cpu_tuned_run, matmul_is_plain},

    /* On GPUs. */
    {"naive", "a thread per entry, with neighbouring threads down a column", ON_KERNELS, VARIANT_BLOCK,
     matmul_gpu_naive_prepare, matmul_gpu_rung_run, .applies = matmul_is_plain},
    {"coalesced", "neighbouring threads along a row", ON_KERNELS, VARIANT_BLOCK, matmul_gpu_coalesced_prepare,
     matmul_gpu_rung_run, .applies = matmul_is_plain},
    {"shared", "tiles of A and B in shared memory", ON_KERNELS, VARIANT_BLOCK, matmul_gpu_shared_prepare,
     matmul_gpu_rung_run, .applies = matmul_is_plain},
    {"registers", "4 x 4 entries per thread", ON_KERNELS, VARIANT_BLOCK, matmul_gpu_registers_prepare,
     matmul_gpu_rung_run, .applies = matmul_is_plain},
    {"tensor", "a warp multiplies 16 x 8 fragments on the tensor cores", ON_CUDA, 0,
     matmul_gpu_tensor_prepare, matmul_gpu_rung_run, .applies = suits_tensor_rung},
    {"tuned", "16-byte accesses, up to 16 x 8 entries per thread, and double buffering", ON_OPENCL,
     VARIANT_TUNED, matmul_gpu_tuned_prepare, job_run_chosen, .applies = matmul_is_plain,
     .configs = &matmul_opencl_configs},
    {"tuned",
     "16 x 8 entries per thread and double buffering for f32; pipelined tensor cores for the other types",
     ON_CUDA, VARIANT_TUNED | VARIANT_ISA, matmul_gpu_tuned_prepare, job_run_chosen,
     .adjust_work = matmul_use_tensor_f64, .configs = &matmul_cuda_configs},
    {"emulated", "f32 on the tensor cores, as six products of bf16 pieces", ON_CUDA,
     VARIANT_ISA | VARIANT_APART, matmul_emulated_prepare, job_run_chosen, .applies = matmul_can_emulate,
     .adjust_work = matmul_use_emulation, .configs = &matmul_emulated_configs},

    /* Libraries. */
    {"openblas", "OpenBLAS's sgemm and dgemm", ON_HOST, VARIANT_LIBRARY, matmul_openblas_prepare,
     matmul_openblas_run, matmul_is_plain},
    {"mkl", "Intel oneMKL's sgemm and dgemm", ON_HOST, VARIANT_LIBRARY, matmul_mkl_prepare, matmul_mkl_run,
     matmul_is_plain},
#if HAVE_OPENCL
    {"clblast", "CLBlast's sgemm and dgemm", ON_OPENCL, VARIANT_LIBRARY, matmul_clblast_prepare,
     matmul_clblast_run, matmul_is_plain},
#endif
#if HAVE_CUDA
    {"cublas", "NVIDIA's cublasGemmEx or the fastest of cublasLt's algorithms, at the same precision",
     ON_CUDA, VARIANT_LIBRARY, matmul_cublas_prepare, matmul_cublas_run,
     .adjust_work = matmul_use_tensor_f64},
#endif
    {0},
};

static const Parameter parameters[] = {
    [SETTING_DATA] =
        {"data", "generated input: uniform in [-1, 1), or over all of i8; or small integers, checked exactly",
         (const char *const[]){"uniform", "integers", NULL}, .verify_quick = "integers"},
    {0},
};

static void user_sizes(const Problem *problem, uint64_t sizes[ENTRY_SIZES]) {
    Product product = matmul_product(problem);
    sizes[0] = product.m;
    sizes[1] = product.n;
    sizes[2] = product.k;
}

static const UserInterface user_interface = {
    (const UserEntry[]){{NULL, 2, 1, "const T *a, const T *b, R *c", "size_t m, size_t n, size_t k"}, {0}},
    .result_type = matmul_result_type,
    .sizes = user_sizes,
};

const Workload matmul_workload = {
    .name = "matmul",
    .summary = "the product of two dense row-major matrices, C = A x B",
    .size_counts = "matrix sides, N or MxNxK",
    .types =
        (const Type[]){TYPE_F32, TYPE_F64, TYPE_TF32, TYPE_BF16, TYPE_F16, TYPE_E4M3, TYPE_I8, TYPE_NONE},
    .parameters = parameters,
    .variants = variants,
    .user = &user_interface,
    .most_inputs = 2,
    .sizes = sizes,
    .load = matmul_load,
    .plan = plan,
    .fill = fill,
    .check = matmul_check,
    .save = matmul_save,
    .splitting = &(const Splitting){divide, split},
};

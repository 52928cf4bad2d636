/* The product by cuBLAS: by cublasGemmEx, or by one of cublasLt's algorithms if a trial finds that faster.
 * The few declarations that it takes are here, so a toolkit without cuBLAS builds it. */
#include "bench/matmul/libraries/cublas.h"

#include "backends/toolkit.h"

#include <limits.h>
#include <math.h>
#include <stdio.h>

enum { DEFAULT_ALGORITHM = -1, GEMM_EX = -1, TRIALS = 3 };

typedef struct State {
    void *handle;
    Algorithms *algorithms;
    int chosen; /* one of those, or GEMM_EX */
} State;

static struct {
    int (*create)(void **handle);
    int (*destroy)(void *handle);
    int (*set_stream)(void *handle, void *stream);
    int (*set_workspace)(void *handle, void *workspace, size_t bytes);
    int (*version)(void *handle, int *version);
    const char *(*describe)(int status);
    int (*gemm)(void *handle, int transpose_a, int transpose_b, int m, int n, int k, const void *alpha,
                const void *a, cudaDataType a_type, int a_stride, const void *b, cudaDataType b_type,
                int b_stride, const void *beta, void *c, cudaDataType c_type, int c_stride, int compute,
                int algorithm);
} cublas;

static bool load(Error *error) {
    static const char *const files[] = {"libcublas.so.13", "libcublas.so.12", "libcublas.so", NULL};
    static const Symbol symbols[] = {
        {"cublasCreate_v2", &cublas.create},
        {"cublasDestroy_v2", &cublas.destroy},
        {"cublasSetStream_v2", &cublas.set_stream},
        {"cublasSetWorkspace_v2", &cublas.set_workspace},
        {"cublasGetVersion_v2", &cublas.version},
        {"cublasGetStatusString", &cublas.describe},
        {"cublasGemmEx", &cublas.gemm},
        {0},
    };
    return cublas.gemm || toolkit_load(files, symbols, error);
}

bool cublas_check(Job *job, int status, const char *(*describe)(int status)) {
    if (status == STATUS_ALLOC_FAILED)
        job_skip(job, "cuBLAS: out of memory");
    else if (status)
        job_fail(job, "cuBLAS: %s", describe(status));
    return job_ok(job);
}

static bool check(Job *job, int status) {
    return cublas_check(job, status, cublas.describe);
}

/* COMPUTE_32F never narrows f32 operands. */
int cublas_compute_type(Type type) {
    return type == TYPE_F64    ? COMPUTE_64F
           : type == TYPE_TF32 ? COMPUTE_32F_FAST_TF32
           : type == TYPE_I8   ? COMPUTE_32I
                               : COMPUTE_32F;
}

cudaDataType cublas_data_type(Type type) {
    static const cudaDataType types[TYPE_COUNT] = {
        [TYPE_F32] = CUDA_R_32F,   [TYPE_F64] = CUDA_R_64F, [TYPE_TF32] = CUDA_R_32F,
        [TYPE_BF16] = CUDA_R_16BF, [TYPE_F16] = CUDA_R_16F, [TYPE_E4M3] = CUDA_R_8F_E4M3,
        [TYPE_I8] = CUDA_R_8I,     [TYPE_I32] = CUDA_R_32I};
    return types[type];
}

const void *cublas_scalar(const Problem *problem, int value) {
    static const float f32[] = {0, 1};
    static const double f64[] = {0, 1};
    static const int32_t i32[] = {0, 1};
    Type type = matmul_result_type(problem);
    return type == TYPE_F64   ? (const void *)&f64[value]
           : type == TYPE_I32 ? (const void *)&i32[value]
                              : &f32[value];
}

static void multiply(Job *job, int algorithm) {
    const State *state = job->state;
    if (algorithm != GEMM_EX) {
        cublas_lt_run(job, state->algorithms, algorithm);
        return;
    }
    const Problem *problem = job->problem;
    cudaDataType operands = cublas_data_type(problem->type),
                 result = cublas_data_type(matmul_result_type(problem));
    Product product = matmul_product(problem);
    int m = (int)product.m, n = (int)product.n, k = (int)product.k;
    /* cuBLAS is column-major, so it sees each matrix transposed, and C' = B' A'. */
    check(job, cublas.gemm(state->handle, NO_TRANSPOSE, NO_TRANSPOSE, n, m, k, cublas_scalar(problem, 1),
                           span_native(job->inputs[1]), operands, n, span_native(job->inputs[0]), operands, k,
                           cublas_scalar(problem, 0), span_native(job->outputs[0]), result, n,
                           cublas_compute_type(problem->type), DEFAULT_ALGORITHM));
}

/* The least of a few times from a cold cache, after a call that loads the kernel. It stops once it is far
 * behind `best`, or has spent long enough to be sure. */
static double time_algorithm(Job *job, int algorithm, double best) {
    const double far_behind = 1.3, long_enough_ns = 3e6;
    double least = INFINITY;
    multiply(job, algorithm);
    for (int trial = 0; trial < TRIALS && job_ok(job); trial++) {
        queue_evict_cache(job->queue);
        queue_start_timer(job->queue, true);
        multiply(job, algorithm);
        least = fmin(least, queue_stop_timer(job->queue, &(bool){0}));
        if (least > far_behind * best || least > long_enough_ns)
            break;
    }
    return least;
}

/* A later algorithm must gain more than the noise, so that the choice repeats. */
static int find_fastest(Job *job, int first, int end) {
    const double gain = 0.985;
    int fastest = first;
    double best = INFINITY;
    for (int algorithm = first; algorithm < end; algorithm++) {
        double ns = time_algorithm(job, algorithm, best);
        if (ns < gain * best) {
            best = ns;
            fastest = algorithm;
        }
    }
    return fastest;
}

static bool takes(Job *job) {
    Type type = job->problem->type;
    Product product = matmul_product(job->problem);
    if (size_max(product.m, size_max(product.n, product.k)) > INT_MAX)
        job_skip(job, "cublasGemmEx counts rows and columns in 32 bits");
    if (!matmul_is_plain(job->problem) && job->device->info.isa < ISA_SM80)
        job_skip(job, "%s needs compute capability 8.0", type_name(type));
    if (!matmul_card_has_type(&job->device->info, type))
        matmul_require_instructions(job, type);
    uint64_t k_multiple = type == TYPE_I8 ? 4 : 16;
    if (matmul_has_transposed_b(type) && (product.k % k_multiple || product.n % 4))
        job_skip(job, "cuBLAS has no kernel for this shape in %s: K must be a multiple of %d, and N of 4",
                 type_name(type), (int)k_multiple);
    return job_ok(job);
}

static void destroy(void *handle) {
    cublas.destroy(handle);
}

void matmul_cublas_prepare(Job *job) {
    State *state = job_state(job, sizeof *state);
    if (!takes(job) || !load(&job->device->error) || !check(job, cublas.create(&state->handle)))
        return;
    job_defer(job, destroy, state->handle);
    int version = 0, count = 0;
    check(job, cublas.version(state->handle, &version));
    snprintf(job->notes.library, sizeof job->notes.library, "cuBLAS %d.%d.%d", version / 10000,
             version / 100 % 100, version % 100);
    /* In this order: setting the stream resets the workspace. */
    Span workspace = job_scratch(job, WORKSPACE_BYTES);
    if (check(job, cublas.set_stream(state->handle, queue_native(job->queue))))
        check(job, cublas.set_workspace(state->handle, span_native(workspace), workspace.bytes));
    state->algorithms = cublas_lt_find(job, workspace, &count);
    /* cublasGemmEx has no e4m3, so it is left out of both 8-bit types. */
    state->chosen = matmul_has_transposed_b(job->problem->type) ? 0 : GEMM_EX;
    if (state->chosen >= count)
        job_skip(job, "cuBLAS has no kernel for this shape in %s", type_name(job->problem->type));
    if (job_ok(job) && !job->is_untimed)
        state->chosen = find_fastest(job, state->chosen, count);
}

void matmul_cublas_run(Job *job) {
    multiply(job, ((const State *)job->state)->chosen);
}

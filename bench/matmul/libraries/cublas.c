/* The product by cuBLAS. The few declarations that it takes are here, so a toolkit without cuBLAS builds it.
 */
#include "bench/matmul/libraries/cublas.h"

#include "backends/toolkit.h"

#include <library_types.h>
#include <limits.h>
#include <stdio.h>

enum { DEFAULT_ALGORITHM = -1 };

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

void cublas_note_version(Job *job, const char *name, int version) {
    snprintf(job->notes.library, sizeof job->notes.library, "%s %d.%d.%d", name, version / 10000,
             version / 100 % 100, version % 100);
}

static void destroy(void *handle) {
    cublas.destroy(handle);
}

void matmul_cublas_prepare(Job *job) {
    Product product = matmul_product(job->problem);
    if (size_max(product.m, size_max(product.n, product.k)) > INT_MAX)
        job_skip(job, "cublasGemmEx counts rows and columns in 32 bits");
    if (!matmul_is_plain(job->problem) && job->device->info.isa < ISA_SM80)
        job_skip(job, "%s needs compute capability 8.0", type_name(job->problem->type));
    if (!matmul_card_has_type(&job->device->info, job->problem->type))
        matmul_require_instructions(job, job->problem->type);
    if (matmul_has_transposed_b(job->problem->type)) {
        cublas_lt_prepare(job);
        return;
    }
    if (!job_ok(job) || !load(&job->device->error) || !check(job, cublas.create(&job->state)))
        return;
    job_defer(job, destroy, job->state);
    int version = 0;
    check(job, cublas.version(job->state, &version));
    cublas_note_version(job, "cuBLAS", version);
    /* In this order: setting the stream resets the workspace. */
    Span workspace = job_scratch(job, WORKSPACE_BYTES);
    if (check(job, cublas.set_stream(job->state, queue_native(job->queue))))
        check(job, cublas.set_workspace(job->state, span_native(workspace), workspace.bytes));
}

void matmul_cublas_run(Job *job) {
    static const float scalars_f32[] = {0, 1};
    static const double scalars_f64[] = {0, 1};
    Type type = job->problem->type;
    if (matmul_has_transposed_b(type)) {
        cublas_lt_run(job);
        return;
    }
    bool is_f64 = type == TYPE_F64;
    const void *zero = is_f64 ? (const void *)&scalars_f64[0] : &scalars_f32[0];
    const void *one = is_f64 ? (const void *)&scalars_f64[1] : &scalars_f32[1];
    cudaDataType result = is_f64 ? CUDA_R_64F : CUDA_R_32F, operands = type == TYPE_BF16  ? CUDA_R_16BF
                                                                       : type == TYPE_F16 ? CUDA_R_16F
                                                                                          : result;
    /* COMPUTE_32F never narrows f32 operands. */
    int compute = is_f64 ? COMPUTE_64F : type == TYPE_TF32 ? COMPUTE_32F_FAST_TF32 : COMPUTE_32F;
    Product product = matmul_product(job->problem);
    int m = (int)product.m, n = (int)product.n, k = (int)product.k;
    /* cuBLAS is column-major, so it sees each matrix transposed, and C' = B' A'. */
    check(job, cublas.gemm(job->state, NO_TRANSPOSE, NO_TRANSPOSE, n, m, k, one, span_native(job->inputs[1]),
                           operands, n, span_native(job->inputs[0]), operands, k, zero,
                           span_native(job->outputs[0]), result, n, compute, DEFAULT_ALGORITHM));
}

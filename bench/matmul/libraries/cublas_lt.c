/* The product by cublasLt. As in cublas.c, the few declarations that it takes are here. */
#include "bench/matmul/libraries/cublas.h"

#include "backends/toolkit.h"

#include "base/memory.h"

#include <stdlib.h>

enum {
    ATTRIBUTE_TRANSPOSE_A = 3,
    PREFERENCE_WORKSPACE = 1,
    PREFERENCE_ALIGNMENT_A = 5,
    MATRICES = 4,
    MOST_ALGORITHMS = 8
};

typedef struct Heuristic {
    uint64_t algorithm[8];
    size_t workspace_bytes;
    int status;
    float waves;
    int reserved[4];
} Heuristic;

static struct {
    int (*create)(void **handle), (*create_preference)(void **preference);
    int (*create_operation)(void **operation, int compute, cudaDataType scale);
    int (*create_layout)(void **layout, cudaDataType type, uint64_t rows, uint64_t columns, int64_t stride);
    int (*destroy)(void *), (*destroy_preference)(void *), (*destroy_operation)(void *),
        (*destroy_layout)(void *);
    int (*set_operation)(void *operation, int attribute, const void *value, size_t bytes);
    int (*set_preference)(void *preference, int attribute, const void *value, size_t bytes);
    int (*find)(void *handle, void *operation, void *a, void *b, void *c, void *d, void *preference,
                int wanted, Heuristic found[], int *count);
    int (*multiply)(void *handle, void *operation, const void *alpha, const void *a, void *a_layout,
                    const void *b, void *b_layout, const void *beta, const void *c, void *c_layout, void *d,
                    void *d_layout, const void *algorithm, void *workspace, size_t workspace_bytes,
                    void *stream);
    const char *(*describe)(int status);
} lt;

/* cuBLAS is column-major, so it computes C' = B' A'. Its first operand is our B, and its second our A. */
struct Algorithms {
    void *handle, *operation, *preference;
    void *layouts[3]; /* of B, A and C */
    Heuristic found[MOST_ALGORITHMS];
    Span workspace;
};

static bool load(Error *error) {
    static const char *const files[] = {"libcublasLt.so.13", "libcublasLt.so.12", "libcublasLt.so", NULL};
    static const Symbol symbols[] = {
        {"cublasLtCreate", &lt.create},
        {"cublasLtDestroy", &lt.destroy},
        {"cublasLtMatmulPreferenceCreate", &lt.create_preference},
        {"cublasLtMatmulPreferenceDestroy", &lt.destroy_preference},
        {"cublasLtMatmulPreferenceSetAttribute", &lt.set_preference},
        {"cublasLtMatmulDescCreate", &lt.create_operation},
        {"cublasLtMatmulDescDestroy", &lt.destroy_operation},
        {"cublasLtMatmulDescSetAttribute", &lt.set_operation},
        {"cublasLtMatrixLayoutCreate", &lt.create_layout},
        {"cublasLtMatrixLayoutDestroy", &lt.destroy_layout},
        {"cublasLtMatmulAlgoGetHeuristic", &lt.find},
        {"cublasLtGetStatusString", &lt.describe},
        {"cublasLtMatmul", &lt.multiply},
        {0},
    };
    return lt.multiply || toolkit_load(files, symbols, error);
}

static bool check(Job *job, int status) {
    return cublas_check(job, status, lt.describe);
}

static void release(void *resource) {
    Algorithms *state = resource;
    for (size_t i = 0; i < COUNT_OF(state->layouts) && state->layouts[i]; i++)
        lt.destroy_layout(state->layouts[i]);
    if (state->preference)
        lt.destroy_preference(state->preference);
    if (state->operation)
        lt.destroy_operation(state->operation);
    if (state->handle)
        lt.destroy(state->handle);
    free(state);
}

/* Fast accumulation stays off, so e4m3's sums pass to f32 as they go, as ours do. */
static bool describe_product(Job *job, Algorithms *state) {
    Type type = job->problem->type;
    cudaDataType operands = cublas_data_type(type),
                 result = cublas_data_type(matmul_result_type(job->problem));
    Product product = matmul_product(job->problem);
    int32_t transpose = matmul_has_transposed_b(type) ? TRANSPOSE : NO_TRANSPOSE;
    uint64_t b_rows = transpose ? product.k : product.n, b_columns = transpose ? product.n : product.k;
    return check(job, lt.create_operation(&state->operation, cublas_compute_type(type), result)) &&
           check(job,
                 lt.set_operation(state->operation, ATTRIBUTE_TRANSPOSE_A, &transpose, sizeof transpose)) &&
           check(job, lt.create_layout(&state->layouts[0], operands, b_rows, b_columns, (int64_t)b_rows)) &&
           check(job,
                 lt.create_layout(&state->layouts[1], operands, product.k, product.m, (int64_t)product.k)) &&
           check(job, lt.create_layout(&state->layouts[2], result, product.n, product.m, (int64_t)product.n));
}

static bool describe_memory(Job *job, Algorithms *state) {
    uint32_t alignment = (uint32_t)job->device->info.alignment;
    if (check(job, lt.create_preference(&state->preference)))
        check(job, lt.set_preference(state->preference, PREFERENCE_WORKSPACE, &state->workspace.bytes,
                                     sizeof state->workspace.bytes));
    for (int i = 0; i < MATRICES && job_ok(job); i++)
        check(job,
              lt.set_preference(state->preference, PREFERENCE_ALIGNMENT_A + i, &alignment, sizeof alignment));
    return job_ok(job);
}

Algorithms *cublas_lt_find(Job *job, Span workspace, int *count) {
    Algorithms *state = memory_new(1, sizeof *state);
    state->workspace = workspace;
    job_defer(job, release, state);
    *count = 0;
    if (!job_ok(job) || !load(&job->device->error) || !check(job, lt.create(&state->handle)) ||
        !describe_product(job, state) || !describe_memory(job, state))
        return state;
    int status =
        lt.find(state->handle, state->operation, state->layouts[0], state->layouts[1], state->layouts[2],
                state->layouts[2], state->preference, MOST_ALGORITHMS, state->found, count);
    if (status == STATUS_NOT_SUPPORTED || !check(job, status))
        *count = 0;
    return state;
}

void cublas_lt_run(Job *job, const Algorithms *state, int index) {
    void *c = span_native(job->outputs[0]);
    check(job, lt.multiply(state->handle, state->operation, cublas_scalar(job->problem, 1),
                           span_native(job->inputs[1]), state->layouts[0], span_native(job->inputs[0]),
                           state->layouts[1], cublas_scalar(job->problem, 0), c, state->layouts[2], c,
                           state->layouts[2], state->found[index].algorithm, span_native(state->workspace),
                           state->workspace.bytes, queue_native(job->queue)));
}

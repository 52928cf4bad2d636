/* The product of 8-bit types by cublasLt, with the algorithm that its heuristics put first. cublasGemmEx has
 * no e4m3. As in cublas.c, the few declarations that it takes are here. */
#include "bench/matmul/libraries/cublas.h"

#include "backends/toolkit.h"

#include <library_types.h>

enum { ATTRIBUTE_TRANSPOSE_A = 3, PREFERENCE_WORKSPACE = 1, PREFERENCE_ALIGNMENT_A = 5, MATRICES = 4 };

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
    size_t (*version)(void);
    const char *(*describe)(int status);
} lt;

/* cuBLAS is column-major, so it computes C' = B' A'. Its first operand is our B, and its second our A. */
typedef struct State {
    void *handle, *operation, *preference;
    void *layouts[3]; /* of B, A and C */
    Heuristic chosen;
    Span workspace;
} State;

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
        {"cublasLtGetVersion", &lt.version},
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
    State *state = resource;
    for (size_t i = 0; i < COUNT_OF(state->layouts) && state->layouts[i]; i++)
        lt.destroy_layout(state->layouts[i]);
    if (state->preference)
        lt.destroy_preference(state->preference);
    if (state->operation)
        lt.destroy_operation(state->operation);
    if (state->handle)
        lt.destroy(state->handle);
}

/* Fast accumulation stays off, so e4m3's sums pass to f32 as they go, as ours do. */
static bool describe_product(Job *job, State *state) {
    bool is_integer = job->problem->type == TYPE_I8;
    cudaDataType operands = is_integer ? CUDA_R_8I : CUDA_R_8F_E4M3,
                 result = is_integer ? CUDA_R_32I : CUDA_R_32F;
    Product product = matmul_product(job->problem);
    int32_t transpose = TRANSPOSE;
    return check(job,
                 lt.create_operation(&state->operation, is_integer ? COMPUTE_32I : COMPUTE_32F, result)) &&
           check(job,
                 lt.set_operation(state->operation, ATTRIBUTE_TRANSPOSE_A, &transpose, sizeof transpose)) &&
           check(job,
                 lt.create_layout(&state->layouts[0], operands, product.k, product.n, (int64_t)product.k)) &&
           check(job,
                 lt.create_layout(&state->layouts[1], operands, product.k, product.m, (int64_t)product.k)) &&
           check(job, lt.create_layout(&state->layouts[2], result, product.n, product.m, (int64_t)product.n));
}

static void choose_algorithm(Job *job, State *state) {
    uint64_t workspace_bytes = WORKSPACE_BYTES;
    uint32_t alignment = (uint32_t)job->device->info.alignment;
    if (check(job, lt.create_preference(&state->preference)))
        check(job, lt.set_preference(state->preference, PREFERENCE_WORKSPACE, &workspace_bytes,
                                     sizeof workspace_bytes));
    for (int i = 0; i < MATRICES && job_ok(job); i++)
        check(job,
              lt.set_preference(state->preference, PREFERENCE_ALIGNMENT_A + i, &alignment, sizeof alignment));
    if (!job_ok(job))
        return;
    int count = 0,
        status = lt.find(state->handle, state->operation, state->layouts[0], state->layouts[1],
                         state->layouts[2], state->layouts[2], state->preference, 1, &state->chosen, &count);
    if (status == STATUS_NOT_SUPPORTED || (check(job, status) && !count))
        job_skip(job, "cuBLAS has no kernel for this shape in %s", type_name(job->problem->type));
}

void cublas_lt_prepare(Job *job) {
    Product product = matmul_product(job->problem);
    uint64_t k_multiple = job->problem->type == TYPE_I8 ? 4 : 16;
    if (product.k % k_multiple || product.n % 4)
        job_skip(job, "cuBLAS has no kernel for this shape in %s: K must be a multiple of %d, and N of 4",
                 type_name(job->problem->type), (int)k_multiple);
    if (!job_ok(job) || !load(&job->device->error))
        return;
    State *state = job_state(job, sizeof *state);
    job_defer(job, release, state);
    cublas_note_version(job, "cublasLt", (int)lt.version());
    state->workspace = job_scratch(job, WORKSPACE_BYTES);
    if (job_ok(job) && check(job, lt.create(&state->handle)) && describe_product(job, state))
        choose_algorithm(job, state);
}

void cublas_lt_run(Job *job) {
    static const float scalars_f32[] = {0, 1};
    static const int32_t scalars_i32[] = {0, 1};
    const State *state = job->state;
    bool is_integer = job->problem->type == TYPE_I8;
    const void *zero = is_integer ? (const void *)&scalars_i32[0] : &scalars_f32[0];
    const void *one = is_integer ? (const void *)&scalars_i32[1] : &scalars_f32[1];
    void *c = span_native(job->outputs[0]);
    check(job, lt.multiply(state->handle, state->operation, one, span_native(job->inputs[1]),
                           state->layouts[0], span_native(job->inputs[0]), state->layouts[1], zero, c,
                           state->layouts[2], c, state->layouts[2], state->chosen.algorithm,
                           span_native(state->workspace), state->workspace.bytes, queue_native(job->queue)));
}

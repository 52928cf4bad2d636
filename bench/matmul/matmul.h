/* What the matrix product's files share.
 *
 * inputs[0] is A (m x k), inputs[1] is B (k x n) and outputs[0] is C (m x n), all row-major and dense. A and
 * B have the problem's type; tf32 is stored as f32, with all its bits. C is f64 for f64, i32 for i8, and
 * else f32. In the 8-bit types, inputs[1] is B's transpose (n x k), which is what their instructions read. */
#pragma once

#include "base/small_float.h"
#include "bench/workload.h"

#include <string.h>

enum { SETTING_DATA };
enum { DATA_UNIFORM, DATA_INTEGERS };

/* No extent is 0 in a problem that runs. */
typedef struct Product {
    uint64_t m, n, k;
} Product;

Product matmul_product(const Problem *problem);
Type matmul_result_type(const Problem *problem);
/* For Variant.applies: the type is f32 or f64, which need no tensor cores. */
bool matmul_is_plain(const Problem *problem);
/* It is any other. */
bool matmul_needs_tensor_cores(const Problem *problem);
/* Whether the card's tensor cores take the type, given that they take bf16. */
bool matmul_card_has_type(const DeviceInfo *device, Type type);
/* Skips the job unless they do, and the compiler knows their instructions. */
void matmul_require_instructions(Job *job, Type type);
/* For Variant.adjust_work: f64 is compared with the tensor instructions' ceiling, where there are any. */
void matmul_use_tensor_f64(const Problem *problem, const DeviceInfo *device, Work *work);

static inline bool matmul_has_transposed_b(Type type) {
    return type == TYPE_E4M3 || type == TYPE_I8;
}

static inline double matmul_element(Type type, const void *data, uint64_t index) {
    if (type == TYPE_F32 || type == TYPE_TF32)
        return ((const float *)data)[index];
    if (type == TYPE_F64)
        return ((const double *)data)[index];
    if (type == TYPE_F16)
        return small_float_decode(SMALL_F16, ((const uint16_t *)data)[index]);
    if (type == TYPE_E4M3)
        return small_float_decode(SMALL_E4M3, ((const uint8_t *)data)[index]);
    if (type == TYPE_I8)
        return ((const int8_t *)data)[index];
    if (type == TYPE_I32)
        return ((const int32_t *)data)[index];
    uint32_t bits = (uint32_t)((const uint16_t *)data)[index] << 16;
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

/* An element of A, which is port 0, or of B, however that is stored. */
static inline double matmul_value(const Problem *problem, int port, uint64_t row, uint64_t column) {
    uint64_t n = problem->shape.extent[1], k = problem->shape.extent[2];
    uint64_t index = !port                                    ? row * k + column
                     : matmul_has_transposed_b(problem->type) ? column * k + row
                                                              : row * n + column;
    return matmul_element(problem->type, problem->inputs[port].data, index);
}

/* input.c */
/* Whether both files are of integers. */
bool matmul_has_integers(const Source *source);
bool matmul_load(Source *source, Error *error);
bool matmul_make_inputs(Problem *problem, Error *error);
bool matmul_save(const Problem *problem, const void *const outputs[], const char *path, Error *error);

/* check.c */
bool matmul_make_reference(Problem *problem, Error *error);
void matmul_check(const Problem *problem, const void *const outputs[], Verdict *verdict);

/* ladder/ */
void matmul_cpu_naive_run(Job *job), matmul_cpu_reordered_run(Job *job), matmul_cpu_blocked_run(Job *job);
void matmul_cpu_widening_run(Job *job);
void matmul_gpu_naive_prepare(Job *job), matmul_gpu_coalesced_prepare(Job *job);
void matmul_gpu_shared_prepare(Job *job), matmul_gpu_registers_prepare(Job *job);
void matmul_gpu_tensor_prepare(Job *job);
void matmul_gpu_rung_run(Job *job);

/* cpu/ */
void matmul_cpu_tuned_prepare(Job *job), matmul_cpu_tuned_run(Job *job);

/* libraries/ */
void matmul_openblas_prepare(Job *job), matmul_openblas_run(Job *job);
void matmul_mkl_prepare(Job *job), matmul_mkl_run(Job *job);
void matmul_clblast_prepare(Job *job), matmul_clblast_run(Job *job);
void matmul_cublas_prepare(Job *job), matmul_cublas_run(Job *job);

/* gpu/ */
extern const ConfigList matmul_cuda_configs, matmul_opencl_configs, matmul_emulated_configs;
/* These choose their kernels, for job_run_chosen. */
void matmul_gpu_tuned_prepare(Job *job), matmul_emulated_prepare(Job *job);
bool matmul_can_emulate(const Problem *problem);
void matmul_use_emulation(const Problem *problem, const DeviceInfo *device, Work *work);

/* What the reduction's files share. */
#pragma once

#include "bench/simd.h"
#include "bench/workload.h"

/* SETTING_WHOLE is not an option: in a chunk, it is the number of elements in the whole. */
enum { SETTING_OP, SETTING_DATA, SETTING_WHOLE };
typedef enum Op { OP_SUM, OP_MIN, OP_MAX, OP_MEAN, OP_VARIANCE, OP_DOT } Op;
enum { DATA_UNIFORM, DATA_INTEGERS, DATA_OFFSET };

__extension__ typedef __int128 Int128;

static inline bool reduction_is_chunk(const Problem *problem) {
    return problem->settings[SETTING_WHOLE].number != 0;
}

static inline uint64_t reduction_whole_count(const Problem *problem) {
    return reduction_is_chunk(problem) ? problem->settings[SETTING_WHOLE].number : problem->elements;
}

/* A chunk of a mean of floats is a sum. */
static inline Op reduction_op(const Problem *problem) {
    Op op = (Op)problem->settings[SETTING_OP].number;
    return op == OP_MEAN && reduction_is_chunk(problem) && type_is_float(problem->type) ? OP_SUM : op;
}

/* A chunk of a variance, or of a mean of integers, gives its Moments or its Wide sum (totals.cl.h). */
static inline bool reduction_is_unfinished(const Problem *problem) {
    Op op = reduction_op(problem);
    return reduction_is_chunk(problem) && (op == OP_VARIANCE || op == OP_MEAN);
}

/* The input's type, except that integers give i64 for a sum or dot, and f64 for a mean or variance. */
Type reduction_result_type(const Problem *problem);

/* partial.c */
uint64_t reduction_output_bytes(const Problem *problem);

/* generate.c. The first refuses a size at which the input would have no answer. */
bool reduction_can_generate(const Problem *problem, Error *error);
void reduction_generate(const Problem *problem, int port, void *data);

/* chunks.c */
extern const Splitting reduction_splitting;

/* reference.c and check.c */
bool reduction_make_reference(Problem *problem, Error *error);
void reduction_check(const Problem *problem, const void *const outputs[], Verdict *verdict);

/* cpu.c, gpu.c and cub.cu */
void reduction_plain_run(Job *job);
void reduction_simd_run(Job *job);
void reduction_k0_prepare(Job *job), reduction_k1_prepare(Job *job), reduction_k2_prepare(Job *job),
    reduction_k3_prepare(Job *job), reduction_k4_prepare(Job *job), reduction_k5_prepare(Job *job),
    reduction_k6_prepare(Job *job);
void reduction_ladder_run(Job *job);
void reduction_tuned_prepare(Job *job);
void reduction_tuned_run(Job *job);
bool reduction_cub_applies(const Problem *problem);
void reduction_cub_prepare(Job *job);
/* For the read ceiling, whose problem has no settings of the reduction's. */
void reduction_cub_prepare_sum_i32(Job *job);
void reduction_cub_run(Job *job);

static inline int64_t reduction_integer(Type type, const void *data, uint64_t index) {
    return type == TYPE_I32 ? ((const int32_t *)data)[index] : ((const int64_t *)data)[index];
}

static inline double reduction_real(Type type, const void *data, uint64_t index) {
    return type == TYPE_F32 ? ((const float *)data)[index] : ((const double *)data)[index];
}

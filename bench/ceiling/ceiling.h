/* The probes behind each device's ceilings. They go through the same runner as any workload, and are checked:
 * a read sums its input, a copy is compared, and arithmetic counts the multiply-adds that it really did. */
#pragma once

#include "bench/simd.h"
#include "bench/workload.h"

/* The size counts bytes, multiply-adds or launches. It is a power of two, except that a read or a copy may be
 * any multiple of CEILING_LEAST_BYTES. */
static inline Problem ceiling_problem(Ceiling ceiling, uint64_t size) {
    bool is_f64 = ceiling == CEILING_FMA_F64 || ceiling == CEILING_TENSOR_F64;
    return (Problem){.workload = &ceiling_workload,
                     .type = is_f64 ? TYPE_F64 : TYPE_F32,
                     .shape = {1, {size}},
                     .settings = {{.number = ceiling}, {.number = 1}}};
}

static inline Ceiling ceiling_of(const Problem *problem) {
    return (Ceiling)problem->settings[0].number;
}

/* What a tensor ceiling's probe multiplies. */
static inline Type ceiling_tensor_type(const Problem *problem) {
    static const Type types[] = {TYPE_BF16, TYPE_TF32, TYPE_F16, TYPE_E4M3, TYPE_I8, TYPE_F64};
    return types[ceiling_of(problem) - CEILING_TENSOR_BF16];
}

enum { CEILING_LEAST_BYTES = 16 << 10, CEILING_MOST_PASSES = 1 << 12 };

/* A read or a copy may go over its data several times in one run, so that a small one shows the speed of the
 * cache that holds it, and not the cost of starting. */
static inline void ceiling_set_passes(Problem *problem, uint64_t passes) {
    problem->settings[1].number = passes;
}

static inline uint64_t ceiling_passes(const Problem *problem) {
    return problem->settings[1].number;
}

/* The read probes, for the memory workload too: they sum the job's input `passes` times. For the kernel, the
 * job's state starts with a Fold. `streams` is as in HostProbes. */
void ceiling_prepare_passes(Job *job, uint64_t passes), ceiling_launch_passes(Job *job, uint64_t passes);
void ceiling_read_passes(const Job *job, uint64_t passes, int streams);

void ceiling_read_one_run(Job *job), ceiling_read_four_run(Job *job), ceiling_read_eight_run(Job *job);
void ceiling_stream_copy_run(Job *job), ceiling_cached_run(Job *job);
void ceiling_host_fma_run(Job *job);
void ceiling_region_run(Job *job);

void ceiling_kernel_prepare(Job *job), ceiling_wgmma_prepare(Job *job);
void ceiling_fold_run(Job *job), ceiling_kernel_run(Job *job);
void ceiling_api_copy_run(Job *job);
void ceiling_link_prepare(Job *job), ceiling_link_run(Job *job), ceiling_link_collect(Job *job);
void ceiling_cublas_prepare(Job *job), ceiling_cublas_run(Job *job), ceiling_cublas_collect(Job *job);

/* simd.c. Ranges are multiples of CEILING_GRAIN, in bytes or multiply-adds. With no streams, a read or a copy
 * is one for data that is in the cache. */
enum { CEILING_GRAIN = 4096 };
typedef struct HostProbes {
    uint32_t (*read)(const uint8_t *from, uint64_t bytes, int streams);
    void (*copy)(uint8_t *to, const uint8_t *from, uint64_t bytes, int streams);
    uint64_t (*fma_f32)(uint64_t count), (*fma_f64)(uint64_t count);
} HostProbes;
SIMD_DECLARE(const HostProbes, ceiling_probes);

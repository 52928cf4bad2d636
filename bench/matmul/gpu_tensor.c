/* Chooses among the matmul's kernels on CUDA. */
#include "bench/matmul/gpu.h"

extern const Module matmul_mma_module;

static bool has_tensor_cores(const Job *job) {
    return job->isa >= ISA_SM80 && matmul_mma_module.fatbin;
}

void matmul_tensor_prepare(Job *job) {
    if (has_tensor_cores(job))
        (matmul_wgmma_suits(job) ? matmul_wgmma_prepare : matmul_mma_prepare)(job);
    else
        job_skip(job, "needs %s", isa_name(ISA_SM80));
}

/* The cards with too little shared memory for the f64 kernel are those whose tensor cores are no faster at
 * f64 than plain multiply-adds. */
static bool tuned_is_plain(const Job *job) {
    Type type = job->problem->type;
    if (!has_tensor_cores(job))
        return matmul_is_plain(job->problem);
    return type == TYPE_F32 || matmul_is_thin(job) || (type == TYPE_F64 && !matmul_mma_fits(job));
}

void matmul_cuda_tuned_prepare(Job *job) {
    (tuned_is_plain(job) ? matmul_gpu_tuned_prepare : matmul_tensor_prepare)(job);
}

bool matmul_can_emulate(const Problem *problem) {
    return problem->type == TYPE_F32;
}

void matmul_use_emulation(const Problem *problem, const DeviceInfo *device, Work *work) {
    (void)problem;
    (void)device;
    enum { PRODUCTS = 6 }; /* of bf16 pieces, for one of f32 values */
    work->arithmetic = (Demand){CEILING_TENSOR_BF16, PRODUCTS * work->amount};
}

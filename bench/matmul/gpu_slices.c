/* Cuts K into slices, and adds up their products. */
#include "bench/matmul/gpu.h"

extern const Module matmul_slices_module;

enum {
    THREADS = 128,         /* as in the kernel */
    SLICES_PER_THREAD = 8, /* in adding them up */
};

Slices matmul_slices(const Job *job, uint64_t wanted, uint64_t turn) {
    uint64_t k = matmul_product(job->problem).k;
    uint64_t depth = size_divide_up(size_divide_up(k, turn), size_max(wanted, 1)) * turn;
    return (Slices){size_divide_up(k, depth), depth};
}

Slices matmul_slices_prepare(Job *job, Slices slices) {
    if (slices.count > 1) {
        slices.parts = job_scratch(job, slices.count * job->outputs[0].bytes);
        slices.add =
            job_kernel(job, &matmul_slices_module, "matmul_add_slices", "TYPE=%s", matmul_stored_type(job));
    }
    return slices;
}

Span matmul_slices_target(const Job *job, const Slices *slices) {
    return slices->count > 1 ? slices->parts : job->outputs[0];
}

void matmul_slices_add(Job *job, const Slices *slices) {
    if (slices->count == 1)
        return;
    Product product = matmul_product(job->problem);
    uint64_t entries = product.m * product.n, width = THREADS;
    while (width > 8 && THREADS / width * SLICES_PER_THREAD < slices->count)
        width /= 2;
    Grid grid = {{size_divide_up(entries, width)}, {THREADS}};
    JOB_LAUNCH(job, slices->add, grid, ARG_SPAN(slices->parts), ARG_SPAN(job->outputs[0]), ARG_U64(entries),
               ARG_U32(slices->count), ARG_U32(width));
}

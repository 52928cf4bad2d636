/* What the launches of the kernel families share. */
#include "bench/matmul/gpu/gpu.h"

extern const Module matmul_gpu_split_k_module;

enum { REDUCE_THREADS = 128, SPLITS_PER_THREAD = 8 };

Launch matmul_launch_prepare(Job *job, const Plan *plan, Kernel *kernel) {
    SplitK split_k = {plan->split_k.count / plan->sharers, plan->split_k.length};
    Launch launch = {kernel, .grid = {{plan->tiles, split_k.count}, {plan->config->threads}},
                     .split_k = split_k, .c = job->outputs[0]};
    if (split_k.count > 1) {
        launch.c = job_scratch(job, split_k.count * job->outputs[0].bytes);
        launch.reduce =
            job_kernel(job, &matmul_gpu_split_k_module, "matmul_reduce_splits", "REAL=%s THREADS=%d",
                       type_name(matmul_result_type(job->problem)), REDUCE_THREADS);
    }
    launch.a = matmul_operand(job, 0, plan->layouts[0]);
    launch.b = matmul_operand(job, 1, plan->layouts[1]);
    if (plan->layouts[0].is_in_pieces)
        launch.emulation = matmul_emulation_prepare(job);
    return launch;
}

void matmul_launch_begin(Job *job, const Launch *launch) {
    if (launch->emulation.split)
        matmul_emulation_split(job, &launch->emulation, launch->a.span, launch->b.span);
    matmul_operand_pack(job, &launch->a);
    matmul_operand_pack(job, &launch->b);
}

static void reduce_splits(Job *job, const Launch *launch) {
    Product product = matmul_product(job->problem);
    uint64_t entries = product.m * product.n, width = REDUCE_THREADS;
    while (width > 8 && REDUCE_THREADS / width * SPLITS_PER_THREAD < launch->split_k.count)
        width /= 2;
    Grid grid = {{size_divide_up(entries, width)}, {REDUCE_THREADS}, .starts_early = true};
    JOB_LAUNCH(job, launch->reduce, grid, ARG_SPAN(launch->c), ARG_SPAN(job->outputs[0]), ARG_U64(entries),
               ARG_U32(launch->split_k.count), ARG_U32(width));
}

void matmul_launch_end(Job *job, const Launch *launch) {
    if (launch->split_k.count > 1)
        reduce_splits(job, launch);
    if (launch->emulation.split)
        matmul_emulation_unscale(job, &launch->emulation);
}

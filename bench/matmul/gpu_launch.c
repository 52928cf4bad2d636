/* What the launches of the tuned kernels share. */
#include "bench/matmul/gpu.h"

extern const Module matmul_slices_module;

enum {
    THREADS = 128,         /* as in slices.cl */
    SLICES_PER_THREAD = 8, /* in adding them up */
};

Launch matmul_launch_prepare(Job *job, const Way *way) {
    Launch launch = {job_kernel(job, way->module, way->name, "%s", way->set.text),
                     .grid = {{way->tiles, way->slices.count}, {way->threads}, way->shared_bytes},
                     .slices = way->slices, .c = job->outputs[0]};
    if (way->slices.count > 1) {
        launch.c = job_scratch(job, way->slices.count * job->outputs[0].bytes);
        launch.add =
            job_kernel(job, &matmul_slices_module, "matmul_add_slices", "TYPE=%s", matmul_stored_type(job));
    }
    launch.a = matmul_operand(job, 0, way->layouts[0]);
    launch.b = matmul_operand(job, 1, way->layouts[1]);
    if (way->layouts[0].is_split)
        launch.splitter = matmul_splitter(job);
    return launch;
}

void matmul_launch_begin(Job *job, const Launch *launch) {
    if (launch->splitter.split)
        matmul_split(job, &launch->splitter, launch->a.span, launch->b.span);
    matmul_operand_pack(job, &launch->a);
    matmul_operand_pack(job, &launch->b);
}

static void add_slices(Job *job, const Launch *launch) {
    Product product = matmul_product(job->problem);
    uint64_t entries = product.m * product.n, width = THREADS;
    while (width > 8 && THREADS / width * SLICES_PER_THREAD < launch->slices.count)
        width /= 2;
    Grid grid = {{size_divide_up(entries, width)}, {THREADS}};
    JOB_LAUNCH(job, launch->add, grid, ARG_SPAN(launch->c), ARG_SPAN(job->outputs[0]), ARG_U64(entries),
               ARG_U32(launch->slices.count), ARG_U32(width));
}

void matmul_launch_end(Job *job, const Launch *launch) {
    if (launch->slices.count > 1)
        add_slices(job, launch);
    if (launch->splitter.split)
        matmul_unscale(job, &launch->splitter);
}

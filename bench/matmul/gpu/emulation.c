/* Launches the kernels of emulation.cu, which go before and after `emulated`'s product. */
#include "bench/matmul/gpu/gpu.h"

extern const Module matmul_gpu_emulation_module;

enum { THREADS = 256, TILE_ROWS = 32, TILE_COLUMNS = 256, RANGE_BYTES = 8 }; /* as in the kernels */

static uint64_t tiles_of(uint64_t rows, uint64_t columns) {
    return size_divide_up(rows, TILE_ROWS) * size_divide_up(columns, TILE_COLUMNS);
}

Emulation matmul_emulation_prepare(Job *job) {
    Product product = matmul_product(job->problem);
    return (Emulation){job_plain_kernel(job, &matmul_gpu_emulation_module, "matmul_split"),
                       job_plain_kernel(job, &matmul_gpu_emulation_module, "matmul_split_scaled"),
                       job_plain_kernel(job, &matmul_gpu_emulation_module, "matmul_unscale"),
                       job_scratch(job, (product.m + product.n) * RANGE_BYTES)};
}

void matmul_emulation_split(Job *job, const Emulation *emulation, Span a_pieces, Span b_pieces) {
    Product product = matmul_product(job->problem);
    uint64_t a_tiles = tiles_of(product.m, product.k);
    Grid grid = {{a_tiles + tiles_of(product.k, product.n)}, {THREADS}};
    queue_fill(job->queue, emulation->ranges, 0);
    for (int pass = 0; pass < 2; pass++)
        JOB_LAUNCH(job, pass ? emulation->split_scaled : emulation->split, grid, ARG_SPAN(job->inputs[0]),
                   ARG_SPAN(job->inputs[1]), ARG_SPAN(a_pieces), ARG_SPAN(b_pieces),
                   ARG_SPAN(emulation->ranges), ARG_U64(product.m), ARG_U64(product.n), ARG_U64(product.k),
                   ARG_U32(a_tiles));
}

void matmul_emulation_unscale(Job *job, const Emulation *emulation) {
    Product product = matmul_product(job->problem);
    Grid grid = {{tiles_of(product.m, product.n)}, {THREADS}};
    JOB_LAUNCH(job, emulation->unscale, grid, ARG_SPAN(job->inputs[0]), ARG_SPAN(job->inputs[1]),
               ARG_SPAN(job->outputs[0]), ARG_SPAN(emulation->ranges), ARG_U64(product.m), ARG_U64(product.n),
               ARG_U64(product.k));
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

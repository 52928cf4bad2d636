/* Launches the kernels of split.cu, which go before and after `emulated`'s product. */
#include "bench/matmul/gpu.h"

extern const Module matmul_split_module;

enum { THREADS = 256, TILE_ROWS = 32, TILE_COLUMNS = 256, RANGE_BYTES = 8 }; /* as in the kernels */

static uint64_t tiles_of(uint64_t rows, uint64_t columns) {
    return size_divide_up(rows, TILE_ROWS) * size_divide_up(columns, TILE_COLUMNS);
}

Splitter matmul_splitter(Job *job) {
    Product product = matmul_product(job->problem);
    return (Splitter){job_plain_kernel(job, &matmul_split_module, "matmul_split"),
                      job_plain_kernel(job, &matmul_split_module, "matmul_split_scaled"),
                      job_plain_kernel(job, &matmul_split_module, "matmul_unscale"),
                      job_scratch(job, (product.m + product.n) * RANGE_BYTES)};
}

void matmul_split(Job *job, const Splitter *splitter, Span a_pieces, Span b_pieces) {
    Product product = matmul_product(job->problem);
    uint64_t a_tiles = tiles_of(product.m, product.k);
    Grid grid = {{a_tiles + tiles_of(product.k, product.n)}, {THREADS}};
    queue_fill(job->queue, splitter->ranges, 0);
    for (int pass = 0; pass < 2; pass++)
        JOB_LAUNCH(job, pass ? splitter->split_scaled : splitter->split, grid, ARG_SPAN(job->inputs[0]),
                   ARG_SPAN(job->inputs[1]), ARG_SPAN(a_pieces), ARG_SPAN(b_pieces),
                   ARG_SPAN(splitter->ranges), ARG_U64(product.m), ARG_U64(product.n), ARG_U64(product.k),
                   ARG_U32(a_tiles));
}

void matmul_unscale(Job *job, const Splitter *splitter) {
    Product product = matmul_product(job->problem);
    Grid grid = {{tiles_of(product.m, product.n)}, {THREADS}};
    JOB_LAUNCH(job, splitter->unscale, grid, ARG_SPAN(job->inputs[0]), ARG_SPAN(job->inputs[1]),
               ARG_SPAN(job->outputs[0]), ARG_SPAN(splitter->ranges), ARG_U64(product.m), ARG_U64(product.n),
               ARG_U64(product.k));
}

/* Launches the lower rungs, on CUDA and OpenCL alike. */
#include "bench/matmul/gpu.h"

extern const Module matmul_ladder_module;

enum {
    LAUNCH_THREADS = 1 << 30, /* some OpenCL drivers count a launch's threads in 32 bits */
    LADDER_DEPTH = 16,        /* as in ladder.cl */
    LADDER_SIDE = 4,
};

typedef struct Rung {
    Kernel *kernel;
    Grid grid;
} Rung;

/* Each thread has `side` x `side` entries of a tile in shared memory; 0 is for the rungs without tiles. */
static void rung_prepare(Job *job, const char *name, uint64_t side) {
    Rung *rung = job_state(job, sizeof *rung);
    Product product = matmul_product(job->problem);
    Type type = job->problem->type;
    rung->kernel = job_kernel(job, &matmul_ladder_module, name, "TYPE=%s", type_macro(type));
    uint32_t threads = job_block(job, rung->kernel, 256);
    if (!side) {
        rung->grid = (Grid){{size_divide_up(product.m * product.n, threads)}, {threads}};
        return;
    }
    uint32_t down = 1U << size_log2(threads) / 2, across = threads / down;
    uint64_t height = side * down, width = side * across;
    rung->grid = (Grid){{size_divide_up(product.m, height) * size_divide_up(product.n, width)},
                        {across, down},
                        (height * (LADDER_DEPTH + 1) + LADDER_DEPTH * width) * type_size(type)};
}

void matmul_gpu_naive_prepare(Job *job) {
    rung_prepare(job, "matmul_naive", 0);
}

void matmul_gpu_coalesced_prepare(Job *job) {
    rung_prepare(job, "matmul_coalesced", 0);
}

void matmul_gpu_shared_prepare(Job *job) {
    rung_prepare(job, "matmul_shared", 1);
}

void matmul_gpu_registers_prepare(Job *job) {
    rung_prepare(job, "matmul_registers", LADDER_SIDE);
}

void matmul_gpu_rung_run(Job *job) {
    const Rung *rung = job->state;
    Product product = matmul_product(job->problem);
    Grid grid = rung->grid;
    uint64_t blocks = grid.blocks[0],
             most = LAUNCH_THREADS / (grid.threads[0] * size_max(grid.threads[1], 1));
    for (uint64_t first = 0; first < blocks; first += most) {
        grid.blocks[0] = size_min(blocks - first, most);
        JOB_LAUNCH(job, rung->kernel, grid, ARG_SPAN(job->inputs[0]), ARG_SPAN(job->inputs[1]),
                   ARG_SPAN(job->outputs[0]), ARG_U64(product.m), ARG_U64(product.n), ARG_U64(product.k),
                   ARG_U64(first));
    }
}

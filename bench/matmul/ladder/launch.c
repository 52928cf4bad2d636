/* Launches the GPU rungs, on CUDA and OpenCL alike. Their kernels all take the same arguments. */
#include "bench/matmul/matmul.h"

extern const Module matmul_ladder_naive_module, matmul_ladder_coalesced_module, matmul_ladder_shared_module,
    matmul_ladder_registers_module, matmul_ladder_tensor_module;

typedef struct Rung {
    Kernel *kernel;
    Grid grid;
} Rung;

static Rung *new_rung(Job *job, const Module *module, const char *name) {
    Rung *rung = job_state(job, sizeof *rung);
    rung->kernel = job_kernel(job, module, name, "REAL=%s", type_name(job->problem->type));
    return rung;
}

static void give_each_entry_a_thread(const Job *job, Rung *rung) {
    Product product = matmul_product(job->problem);
    uint32_t threads = job_block(job, rung->kernel, 256);
    rung->grid = (Grid){{size_divide_up(product.m * product.n, threads)}, {threads}};
}

/* The rows of a block that is `across` threads wide: as many, unless --block or the device says otherwise. */
static uint32_t block_rows(Job *job, const Rung *rung, uint32_t across) {
    uint32_t threads = job_block(job, rung->kernel, across * across);
    if (threads >= across)
        return threads / across;
    job_skip(job, "needs a block of at least %u threads", across);
    return 1;
}

static uint64_t count_tiles(const Job *job, uint32_t tile_m, uint32_t tile_n) {
    Product product = matmul_product(job->problem);
    return size_divide_up(product.m, tile_m) * size_divide_up(product.n, tile_n);
}

void matmul_gpu_naive_prepare(Job *job) {
    give_each_entry_a_thread(job, new_rung(job, &matmul_ladder_naive_module, "matmul_naive"));
}

void matmul_gpu_coalesced_prepare(Job *job) {
    give_each_entry_a_thread(job, new_rung(job, &matmul_ladder_coalesced_module, "matmul_coalesced"));
}

void matmul_gpu_shared_prepare(Job *job) {
    enum { TILE = 32 }; /* as in the kernel */
    Rung *rung = new_rung(job, &matmul_ladder_shared_module, "matmul_shared");
    uint32_t down = block_rows(job, rung, TILE);
    rung->grid = (Grid){{count_tiles(job, down, TILE)}, {TILE, down}};
}

void matmul_gpu_registers_prepare(Job *job) {
    enum { SIDE = 4, ACROSS = 16, TILE_K = 16 }; /* as in the kernel */
    Rung *rung = new_rung(job, &matmul_ladder_registers_module, "matmul_registers");
    uint32_t down = block_rows(job, rung, ACROSS);
    rung->grid = (Grid){{count_tiles(job, SIDE * down, SIDE * ACROSS)},
                        {ACROSS, down},
                        type_size(job->problem->type) * SIDE * down * TILE_K};
}

void matmul_gpu_tensor_prepare(Job *job) {
    enum { THREADS = 256, TILE = 128 }; /* as in the kernel */
    if (job->isa < ISA_SM80)
        job_skip(job, "needs %s", isa_name(ISA_SM80));
    Rung *rung = job_state(job, sizeof *rung);
    rung->kernel = job_kernel(job, &matmul_ladder_tensor_module, "matmul_tensor", "TYPE=%s",
                              type_macro(job->problem->type));
    rung->grid = (Grid){{count_tiles(job, TILE, TILE)}, {THREADS}};
}

void matmul_gpu_rung_run(Job *job) {
    enum { LAUNCH_THREADS = 1 << 30 }; /* some OpenCL drivers count a launch's threads in 32 bits */
    const Rung *rung = job->state;
    Product product = matmul_product(job->problem);
    Grid grid = rung->grid;
    uint64_t blocks = grid.blocks[0];
    uint64_t most = LAUNCH_THREADS / (grid.threads[0] * size_max(grid.threads[1], 1));
    for (uint64_t first = 0; first < blocks; first += most) {
        grid.blocks[0] = size_min(blocks - first, most);
        JOB_LAUNCH(job, rung->kernel, grid, ARG_SPAN(job->inputs[0]), ARG_SPAN(job->inputs[1]),
                   ARG_SPAN(job->outputs[0]), ARG_U64(product.m), ARG_U64(product.n), ARG_U64(product.k),
                   ARG_U64(first));
    }
}

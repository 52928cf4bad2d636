/* Launches the matmul's portable kernels, on CUDA and OpenCL alike. */
#include "bench/matmul/gpu.h"

extern const Module matmul_ladder_module, matmul_tuned_module;

enum {
    LAUNCH_THREADS = 1 << 30, /* some OpenCL drivers count a launch's threads in 32 bits */
    LADDER_DEPTH = 16,        /* as in ladder.cl */
    LADDER_SIDE = 4,
    TUNED_ACROSS = 16, /* as in tuned.cl */
    LEAST_TURNS = 6,   /* of a slice */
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

/* A define-set of tuned.cl. */
typedef struct Tiling {
    Type type;
    int down, rows, columns, depth;
    int cost; /* the relative time for an entry, on a full device */
} Tiling;

/* Each type's smallest comes first. */
static const Tiling tilings[] = {
    {TYPE_F32, 8, 4, 4, 16, 142}, {TYPE_F32, 8, 8, 8, 16, 105}, {TYPE_F32, 16, 16, 8, 16, 100},
    {TYPE_F64, 8, 4, 4, 16, 142}, {TYPE_F64, 8, 8, 8, 8, 105},
};

typedef struct Tuned {
    Operand a, b;
    Kernel *kernel;
    Grid grid;
    uint64_t turns, depth;
    Slices slices;
} Tuned;

static uint64_t tile_count(Product product, Tiling tiling) {
    return size_divide_up(product.m, tiling.down * tiling.rows) *
           size_divide_up(product.n, TUNED_ACROSS * tiling.columns);
}

/* NVIDIA's OpenCL keeps a few bytes of shared memory for itself, so an exact fit will not do. */
static bool tiling_fits(const DeviceInfo *device, Tiling tiling) {
    uint64_t stage = tiling.depth * (tiling.down * tiling.rows + TUNED_ACROSS * tiling.columns);
    return 2 * stage * type_size(tiling.type) < device->shared_bytes &&
           tiling.down * TUNED_ACROSS <= device->max_block;
}

/* Larger tiles cost less, but share out less evenly: the busiest multiprocessor decides. */
static Tiling choose_tiling(const Job *job) {
    const DeviceInfo *device = &job->device->info;
    Tiling best = tilings[0];
    uint64_t least = UINT64_MAX;
    for (size_t i = 0; i < COUNT_OF(tilings); i++) {
        Tiling tiling = tilings[i];
        uint64_t share =
            size_divide_up(tile_count(matmul_product(job->problem), tiling), size_max(device->units, 1));
        uint64_t time = share * tiling.down * tiling.rows * tiling.columns * tiling.cost;
        if (tiling.type == job->problem->type && time < least &&
            (least == UINT64_MAX || tiling_fits(device, tiling))) {
            best = tiling;
            least = time;
        }
    }
    return best;
}

static void run_tuned(Job *job) {
    const Tuned *tuned = job->state;
    Product product = matmul_product(job->problem);
    matmul_operand_pack(job, &tuned->a);
    matmul_operand_pack(job, &tuned->b);
    JOB_LAUNCH(job, tuned->kernel, tuned->grid, ARG_SPAN(tuned->a.span), ARG_SPAN(tuned->b.span),
               ARG_SPAN(matmul_slices_target(job, &tuned->slices)), ARG_U64(product.m), ARG_U64(product.n),
               ARG_U32(tuned->turns), ARG_U32(tuned->slices.depth / tuned->depth));
    matmul_slices_add(job, &tuned->slices);
}

void matmul_gpu_tuned_prepare(Job *job) {
    if (matmul_is_thin(job)) {
        matmul_thin_prepare(job);
        return;
    }
    job->chosen_run = run_tuned;
    Tuned *tuned = job_state(job, sizeof *tuned);
    Product product = matmul_product(job->problem);
    Tiling tiling = choose_tiling(job);
    tuned->kernel =
        job_kernel(job, &matmul_tuned_module, "matmul_tuned", "TYPE=%s DOWN=%d ROWS=%d COLUMNS=%d DEPTH=%d",
                   type_macro(tiling.type), tiling.down, tiling.rows, tiling.columns, tiling.depth);
    tuned->slices = matmul_slices_prepare(
        job, matmul_slices(job, tile_count(product, tiling), tiling.depth, LEAST_TURNS));
    tuned->depth = tiling.depth;
    tuned->grid = (Grid){{tile_count(product, tiling), tuned->slices.count}, {tiling.down * TUNED_ACROSS}};
    tuned->turns = size_divide_up(product.k, tiling.depth);
    tuned->a = matmul_operand(job, 0, true, tiling.depth);
    tuned->b = matmul_operand(job, 1, false, tiling.depth);
}

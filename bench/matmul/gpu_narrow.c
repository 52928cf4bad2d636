/* Sizes and launches the kernels that read A and B where they lie: narrow.cl's, and the thin one of
 * slices.cl. */
#include "bench/matmul/gpu.h"

extern const Module matmul_narrow_module, matmul_slices_module;

enum { THREADS = 128, DEPTH = 32, THIN_ROWS = 4, THIN_COLUMNS = 4, THIN_LOADS = 4 }; /* as in the kernels */

/* A define-set of narrow.cl. */
typedef struct Tiling {
    uint32_t down, rows;
    bool has_bf16;
} Tiling;

static const Tiling tilings[] = {{64, 2, true}, {4, 2, true}, {32, 4}, {16, 2},
                                 {16, 4},       {8, 8},       {4, 4},  {4, 8, true}};

static const Costs costs = {5.7e-3, 0.042, 0.035, 650};

static void run(Job *job) {
    const Launch *launch = job->state;
    Product product = matmul_product(job->problem);
    MATMUL_LAUNCH(job, launch, ARG_SPAN(launch->a.span), ARG_SPAN(launch->b.span), ARG_SPAN(launch->c),
                  ARG_U64(product.m), ARG_U64(product.n), ARG_U64(product.k), ARG_U64(launch->slices.depth));
}

static void prepare(Job *job, const Way *way) {
    job->chosen_run = run;
    Launch *launch = job_state(job, sizeof *launch);
    *launch = matmul_launch_prepare(job, way);
}

void matmul_consider_narrow(const Job *job, Way *best) {
    Type type = job->problem->type;
    if (type == TYPE_F64 || job->device->info.max_block < THREADS)
        return;
    for (const Tiling *tiling = tilings; tiling < tilings + COUNT_OF(tilings); tiling++) {
        Way way = {
            prepare,
            &matmul_narrow_module,
            "matmul_narrow",
            label_printf("TYPE=%s DOWN=%u ROWS=%u", matmul_stored_type(job), tiling->down, tiling->rows),
            costs,
            .height = tiling->down * tiling->rows,
            .width = 4 * THREADS / tiling->down,
            .depth = DEPTH,
            .threads = THREADS,
            .resident = 4,
            .cluster = 1};
        if (type != TYPE_BF16 || tiling->has_bf16)
            matmul_consider(job, way, best);
    }
}

bool matmul_is_thin(const Job *job) {
    Product product = matmul_product(job->problem);
    return product.n <= THIN_COLUMNS && product.k >= THREADS && job->device->info.max_block >= THREADS;
}

void matmul_thin_prepare(Job *job) {
    enum { TURN = THIN_LOADS * THREADS, LEAST_DEPTH = 4 * TURN, RESIDENT = 3 };
    Product product = matmul_product(job->problem);
    uint64_t blocks = size_divide_up(product.m, THIN_ROWS);
    uint64_t slices =
        size_min(RESIDENT * (uint64_t)job->device->info.units / blocks, product.k / LEAST_DEPTH);
    Way way = {prepare,
               &matmul_slices_module,
               "matmul_thin",
               label_printf("TYPE=%s", matmul_stored_type(job)),
               .threads = THREADS,
               .tiles = blocks,
               .slices = matmul_slices(job, slices, TURN)};
    prepare(job, &way);
}

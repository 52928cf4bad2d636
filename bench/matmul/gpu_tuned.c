/* Sizes and launches the kernel of tuned.cl. */
#include "bench/matmul/gpu.h"

extern const Module matmul_tuned_module;

enum { ACROSS = 16 }; /* as in the kernel */

/* A define-set. */
typedef struct Tiling {
    Type type;
    uint32_t down, rows, columns, depth, resident;
} Tiling;

/* Each type's smallest comes first. */
static const Tiling tilings[] = {
    {TYPE_F32, 8, 4, 4, 16, 3}, {TYPE_F32, 8, 8, 8, 16, 3}, {TYPE_F32, 16, 16, 8, 16, 1},
    {TYPE_F64, 8, 4, 4, 16, 2}, {TYPE_F64, 8, 8, 8, 8, 2},
};

static const Costs f32_costs = {4.35e-3, 0.018, 0.11, 370}, f64_costs = {8.7e-3, 0.036, 0.22, 370};

typedef struct Tuned {
    Launch launch;
    uint64_t turns, slice_turns;
} Tuned;

static void run(Job *job) {
    const Tuned *tuned = job->state;
    const Launch *launch = &tuned->launch;
    Product product = matmul_product(job->problem);
    MATMUL_LAUNCH(job, launch, ARG_SPAN(launch->a.span), ARG_SPAN(launch->b.span), ARG_SPAN(launch->c),
                  ARG_U64(product.m), ARG_U64(product.n), ARG_U32(tuned->turns), ARG_U32(tuned->slice_turns));
}

static void prepare(Job *job, const Way *way) {
    job->chosen_run = run;
    Tuned *tuned = job_state(job, sizeof *tuned);
    *tuned =
        (Tuned){matmul_launch_prepare(job, way), size_divide_up(matmul_product(job->problem).k, way->depth),
                way->slices.depth / way->depth};
}

void matmul_consider_tuned(const Job *job, Way *best) {
    const DeviceInfo *device = &job->device->info;
    Type type = job->problem->type;
    for (const Tiling *tiling = tilings; tiling < tilings + COUNT_OF(tilings); tiling++) {
        Way way = {prepare,
                   &matmul_tuned_module,
                   "matmul_tuned",
                   label_printf("TYPE=%s DOWN=%u ROWS=%u COLUMNS=%u DEPTH=%u", type_macro(type), tiling->down,
                                tiling->rows, tiling->columns, tiling->depth),
                   type == TYPE_F64 ? f64_costs : f32_costs,
                   .height = tiling->down * tiling->rows,
                   .width = ACROSS * tiling->columns,
                   .depth = tiling->depth,
                   .threads = tiling->down * ACROSS,
                   .resident = tiling->resident,
                   .cluster = 1,
                   .layouts = {{.has_vectors = true, .is_transposed = true, .height_multiple = tiling->depth},
                               {.has_vectors = true, .height_multiple = tiling->depth}}};
        /* NVIDIA's OpenCL keeps a few bytes of shared memory for itself, so an exact fit will not do. */
        bool fits = 2 * type_size(type) * way.depth * (way.height + way.width) < device->shared_bytes &&
                    way.threads <= (uint32_t)device->max_block;
        if (tiling->type == type && (fits || !best->prepare))
            matmul_consider(job, way, best);
    }
}

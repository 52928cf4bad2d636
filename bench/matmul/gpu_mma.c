/* Sizes and launches the kernel of mma.cu. */
#include "bench/matmul/gpu.h"

extern const Module matmul_mma_module;

enum { STAGES = 3, LARGEST_SIDE = 128 }; /* as in the kernel */

/* A define-set. */
typedef struct Tiling {
    Type type;
    uint32_t side, depth;
} Tiling;

static const Tiling tilings[] = {
    {TYPE_BF16, 128, 32}, {TYPE_BF16, 64, 64}, {TYPE_BF16, 32, 64}, {TYPE_TF32, 128, 16}, {TYPE_TF32, 64, 32},
    {TYPE_TF32, 32, 32},  {TYPE_F64, 128, 16}, {TYPE_F64, 64, 16},  {TYPE_F64, 32, 32},   {TYPE_F32, 128, 16},
};

static const Costs costs[] = {
    [TYPE_BF16] = {2.5e-4, 0.015, 0.12, 340},
    [TYPE_TF32] = {1e-3, 0.026, 0.15, 390},
    [TYPE_F64] = {4.5e-3, 0.012, 0.08, 390},
    [TYPE_F32] = {1.9e-3, 0.045, 0.12, 380},
};

static const double RAGGED_LOAD_NS = 0.025; /* on top of Costs.load */

static uint64_t shared_bytes(const Job *job, uint64_t side, uint64_t depth) {
    uint64_t size = matmul_is_split(job) ? 2 : type_size(job->problem->type);
    uint64_t piece = side * (depth + (size == 2 ? 8 : 4)) + depth * (side + (size == 8 ? 4 : 8));
    return STAGES * (matmul_is_split(job) ? SPLIT_PIECES : 1) * piece * size;
}

bool matmul_mma_fits(const Job *job) {
    for (size_t i = 0; i < COUNT_OF(tilings); i++)
        if (tilings[i].type == job->problem->type &&
            shared_bytes(job, tilings[i].side, tilings[i].depth) > job->device->info.shared_bytes)
            return false;
    return true;
}

static void run(Job *job) {
    const Launch *launch = job->state;
    Product product = matmul_product(job->problem);
    MATMUL_LAUNCH(job, launch, ARG_SPAN(launch->a.span), ARG_U64(launch->a.pitch), ARG_SPAN(launch->b.span),
                  ARG_U64(launch->b.pitch), ARG_SPAN(launch->c), ARG_U64(product.m), ARG_U64(product.n),
                  ARG_U64(product.k), ARG_U64(launch->slices.depth));
}

static void prepare(Job *job, const Way *way) {
    job->chosen_run = run;
    Launch *launch = job_state(job, sizeof *launch);
    *launch = matmul_launch_prepare(job, way);
}

static Way way_of(const Job *job, Tiling tiling) {
    bool is_small = tiling.side < LARGEST_SIDE, is_wide = tiling.type == TYPE_F64 && job->isa >= ISA_SM90;
    uint32_t depth = is_wide && !is_small ? 2 * tiling.depth : tiling.depth;
    Way way = {prepare,
               &matmul_mma_module,
               "matmul_mma",
               label_printf("TYPE=%s TILE=%u DEPTH=%u WIDE=%d", type_macro(tiling.type), tiling.side, depth,
                            is_wide),
               costs[tiling.type],
               .height = tiling.side,
               .width = tiling.side,
               .depth = depth,
               .threads = is_small ? 128 : 256,
               .resident = is_small                        ? 3
                           : matmul_is_plain(job->problem) ? 1
                                                           : 2,
               .cluster = 1,
               .shared_bytes = shared_bytes(job, tiling.side, depth)};
    /* Small tiles also read rows that are not whole vectors, if an element is large enough to copy alone. */
    bool reads_any_row = is_small && type_size(tiling.type) >= 4;
    way.layouts[0] = way.layouts[1] =
        (Layout){.has_vectors = !reads_any_row, .is_split = matmul_is_split(job)};
    if (reads_any_row && (matmul_is_ragged(job, 0) || matmul_is_ragged(job, 1)))
        way.costs.load += RAGGED_LOAD_NS;
    return way;
}

void matmul_consider_mma(const Job *job, Way *best) {
    for (size_t i = 0; i < COUNT_OF(tilings); i++)
        if (tilings[i].type == job->problem->type)
            matmul_consider(job, way_of(job, tilings[i]), best);
}

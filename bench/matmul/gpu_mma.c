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

typedef struct Mma {
    Operand a, b;
    Kernel *kernel;
    Grid grid;
    Slices slices;
} Mma;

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
    const Mma *mma = job->state;
    Product product = matmul_product(job->problem);
    matmul_operand_pack(job, &mma->a);
    matmul_operand_pack(job, &mma->b);
    JOB_LAUNCH(job, mma->kernel, mma->grid, ARG_SPAN(mma->a.span), ARG_U64(mma->a.pitch),
               ARG_SPAN(mma->b.span), ARG_U64(mma->b.pitch),
               ARG_SPAN(matmul_slices_target(job, &mma->slices)), ARG_U64(product.m), ARG_U64(product.n),
               ARG_U64(product.k), ARG_U64(mma->slices.depth));
    matmul_slices_add(job, &mma->slices);
}

static Operand operand(Job *job, const Way *way, int port) {
    return way->copies[port] ? matmul_tensor_operand(job, port, false) : matmul_given_operand(job, port);
}

static void prepare(Job *job, const Way *way) {
    job->chosen_run = run;
    Mma *mma = job_state(job, sizeof *mma);
    mma->kernel = job_kernel(job, way->module, "matmul_mma", "%s", way->set.text);
    mma->slices = matmul_slices_prepare(job, way->slices);
    mma->grid =
        (Grid){{way->tiles, way->slices.count}, {way->threads}, shared_bytes(job, way->width, way->depth)};
    mma->a = operand(job, way, 0);
    mma->b = operand(job, way, 1);
}

static Way way_of(const Job *job, Tiling tiling) {
    bool is_small = tiling.side < LARGEST_SIDE, is_wide = tiling.type == TYPE_F64 && job->isa >= ISA_SM90;
    uint32_t depth = is_wide && !is_small ? 2 * tiling.depth : tiling.depth;
    Way way = {prepare,
               &matmul_mma_module,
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
               .cluster = 1};
    /* Small tiles also read rows that are not whole vectors, if an element is large enough to copy alone. */
    bool reads_any_row = is_small && type_size(tiling.type) >= 4;
    for (int port = 0; port < 2; port++)
        way.copies[port] = matmul_is_split(job) || (matmul_is_ragged(job, port) && !reads_any_row);
    return way;
}

void matmul_consider_mma(const Job *job, Way *best) {
    for (size_t i = 0; i < COUNT_OF(tilings); i++)
        if (tilings[i].type == job->problem->type)
            matmul_consider(job, way_of(job, tilings[i]), best);
}

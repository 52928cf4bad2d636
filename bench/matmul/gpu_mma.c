/* Sizes and launches the kernel of mma.cu. */
#include "bench/matmul/gpu.h"

#include <float.h>

extern const Module matmul_mma_module;

enum { STAGES = 3, LARGEST_SIDE = 128 }; /* as in the kernel */

/* A define-set. */
typedef struct Tiling {
    Type type;
    uint32_t side, depth;
    uint32_t cost; /* the relative time for an entry, on a full device */
} Tiling;

static const Tiling tilings[] = {
    {TYPE_BF16, 128, 32, 100}, {TYPE_BF16, 64, 64, 140}, {TYPE_BF16, 32, 64, 280}, {TYPE_TF32, 128, 16, 100},
    {TYPE_TF32, 64, 32, 140},  {TYPE_TF32, 32, 32, 280}, {TYPE_F64, 128, 16, 100}, {TYPE_F64, 64, 16, 110},
    {TYPE_F64, 32, 32, 190},   {TYPE_F32, 128, 16, 100},
};

typedef struct Mma {
    Operand a, b;
    Kernel *kernel;
    Grid grid;
    Slices slices;
} Mma;

static bool has_wide_f64(const Job *job) {
    return job->problem->type == TYPE_F64 && job->isa >= ISA_SM90;
}

static uint64_t tile_count(Product product, Tiling tiling) {
    return size_divide_up(product.m, tiling.side) * size_divide_up(product.n, tiling.side);
}

static uint64_t shared_bytes(const Job *job, Tiling tiling) {
    uint64_t size = matmul_is_split(job) ? 2 : type_size(job->problem->type), side = tiling.side;
    uint64_t piece =
        side * (tiling.depth + (size == 2 ? 8 : 4)) + tiling.depth * (side + (size == 8 ? 4 : 8));
    return STAGES * (matmul_is_split(job) ? SPLIT_PIECES : 1) * piece * size;
}

bool matmul_mma_fits(const Job *job) {
    for (size_t i = 0; i < COUNT_OF(tilings); i++)
        if (tilings[i].type == job->problem->type &&
            shared_bytes(job, tilings[i]) > job->device->info.shared_bytes)
            return false;
    return true;
}

static Slices slices_of(const Job *job, Tiling tiling) {
    enum { LEAST_DEPTH = 384 };
    return matmul_slices(job, tile_count(matmul_product(job->problem), tiling), tiling.depth,
                         LEAST_DEPTH / tiling.depth);
}

/* Larger tiles cost less, but share out less evenly: the busiest multiprocessor decides. Starting a tile and
 * storing it take about as long as twice its side of K. */
static Tiling choose_tiling(const Job *job) {
    Tiling best = tilings[0];
    double least = DBL_MAX;
    uint64_t units = size_max(job->device->info.units, 1);
    for (size_t i = 0; i < COUNT_OF(tilings); i++) {
        Tiling tiling = tilings[i];
        Slices slices = slices_of(job, tiling);
        uint64_t side = tiling.side, blocks = tile_count(matmul_product(job->problem), tiling) * slices.count;
        double time = (double)(size_divide_up(blocks, units) * side * side * tiling.cost) *
                      (double)(slices.depth + 2 * side);
        if (tiling.type == job->problem->type && time < least) {
            best = tiling;
            least = time;
        }
    }
    if (has_wide_f64(job) && best.side == LARGEST_SIDE)
        best.depth *= 2;
    return best;
}

/* Small tiles also read rows that are not whole vectors, if an element is large enough to copy alone. */
static Operand operand(Job *job, Tiling tiling, int port) {
    return tiling.side < LARGEST_SIDE && type_size(tiling.type) >= 4
               ? matmul_given_operand(job, port)
               : matmul_tensor_operand(job, port, false);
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

void matmul_mma_prepare(Job *job) {
    job->chosen_run = run;
    Mma *mma = job_state(job, sizeof *mma);
    Tiling tiling = choose_tiling(job);
    uint64_t tiles = tile_count(matmul_product(job->problem), tiling);
    mma->kernel = job_kernel(job, &matmul_mma_module, "matmul_mma", "TYPE=%s TILE=%u DEPTH=%u WIDE=%d",
                             type_macro(tiling.type), tiling.side, tiling.depth, has_wide_f64(job));
    mma->slices = matmul_slices_prepare(job, slices_of(job, tiling));
    mma->grid = (Grid){
        {tiles, mma->slices.count}, {tiling.side == LARGEST_SIDE ? 256 : 128}, shared_bytes(job, tiling)};
    mma->a = operand(job, tiling, 0);
    mma->b = operand(job, tiling, 1);
}

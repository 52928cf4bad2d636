/* Sizes and launches the kernel of wgmma.cu. */
#include "bench/matmul/gpu.h"

extern const Module matmul_wgmma_module;

/* As in the kernel. */
enum {
    THREADS = 384,
    TILE_M = 128,
    BOX_N = 64,
    TRAY_M = 16,
    TRAY_N = 32,
    SHARED_BYTES = (192 + 32 + 2) << 10, /* stages, trays, and room for barriers and alignment */
};

typedef struct Wgmma {
    Operand a, b;
    Kernel *kernel;
    Grid grid;
    bool c_is_mapped;
    TensorMap a_map, b_map, c_map;
} Wgmma;

static TensorMap map_operand(const Job *job, const Operand *from, uint32_t box_width, uint32_t box_height) {
    Type type = matmul_is_split(job) ? TYPE_BF16 : job->problem->type;
    return span_map_tensor(
        from->span, (TensorLayout){type,
                                   {from->pitch, from->height, matmul_is_split(job) ? SPLIT_PIECES : 1},
                                   {box_width, box_height}});
}

/* A define-set of wgmma.cu. */
typedef struct Tiling {
    uint32_t width, cluster;
} Tiling;

static uint64_t tile_count(Product product, Tiling tiling) {
    return size_round_up(size_divide_up(product.m, TILE_M), tiling.cluster) *
           size_divide_up(product.n, tiling.width);
}

static uint64_t most_blocks(const Job *job, Tiling tiling) {
    return size_max(job->device->info.units / tiling.cluster, 1) * tiling.cluster;
}

/* The columns of the tiles that the busiest block works through. */
static uint64_t longest_share(const Job *job, Tiling tiling) {
    return size_divide_up(tile_count(matmul_product(job->problem), tiling), most_blocks(job, tiling)) *
           tiling.width;
}

/* Small tiles load more for each product, and pay only where they share out much better. The emulation holds
 * each sum twice, so its tiles are never wide. */
static Tiling choose_tiling(const Job *job) {
    Tiling small = {128, 1}, large = {matmul_is_split(job) ? 128 : 256, 2};
    return 4 * longest_share(job, small) < 3 * longest_share(job, large) ||
                   matmul_product(job->problem).m <= TILE_M
               ? small
               : large;
}

static void run(Job *job) {
    const Wgmma *wgmma = job->state;
    Product product = matmul_product(job->problem);
    matmul_operand_pack(job, &wgmma->a);
    matmul_operand_pack(job, &wgmma->b);
    JOB_LAUNCH(job, wgmma->kernel, wgmma->grid, ARG_STRUCT(wgmma->a_map), ARG_STRUCT(wgmma->b_map),
               ARG_STRUCT(wgmma->c_map), ARG_SPAN(job->outputs[0]), ARG_U32(product.m), ARG_U32(product.n),
               ARG_U32(product.k), ARG_U32(wgmma->c_is_mapped));
}

void matmul_wgmma_prepare(Job *job) {
    job->chosen_run = run;
    Wgmma *wgmma = job_state(job, sizeof *wgmma);
    Product product = matmul_product(job->problem);
    Type type = job->problem->type;
    Tiling tiling = choose_tiling(job);
    uint32_t depth = type == TYPE_BF16 ? 64 : 32;
    wgmma->kernel = job_kernel(job, &matmul_wgmma_module, "matmul_wgmma", "TYPE=%s TILE_N=%u CLUSTER=%u",
                               type_macro(type), tiling.width, tiling.cluster);
    uint64_t blocks = size_min(tile_count(product, tiling), most_blocks(job, tiling));
    wgmma->grid = (Grid){{blocks}, {THREADS}, SHARED_BYTES, tiling.cluster};
    wgmma->a = matmul_tensor_operand(job, 0, false);
    wgmma->b = matmul_tensor_operand(job, 1, type == TYPE_TF32);
    wgmma->a_map = map_operand(job, &wgmma->a, depth, TILE_M);
    wgmma->b_map = type == TYPE_TF32 ? map_operand(job, &wgmma->b, depth, BOX_N)
                                     : map_operand(job, &wgmma->b, BOX_N, depth);
    wgmma->c_is_mapped = product.n % 4 == 0;
    if (wgmma->c_is_mapped)
        wgmma->c_map = span_map_tensor(job->outputs[0],
                                       (TensorLayout){TYPE_F32, {product.n, product.m, 1}, {TRAY_N, TRAY_M}});
}

/* Tensor copies have signed 32-bit coordinates, which run a little past the edges. The emulation has no
 * smaller tiles to turn to. */
bool matmul_wgmma_suits(const Job *job) {
    Product product = matmul_product(job->problem);
    bool is_large = size_min(product.m, product.n) > TILE_M / 4 &&
                    4 * tile_count(product, (Tiling){128, 1}) > (uint64_t)job->device->info.units;
    return job->isa >= ISA_SM90 && matmul_wgmma_module.fatbin && job->problem->type != TYPE_F64 &&
           size_max(size_max(product.m, product.n), product.k) <= 1 << 30 &&
           (is_large || matmul_is_split(job));
}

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

/* A define-set. The emulation holds each sum twice, so its tiles are never wide. */
typedef struct Tiling {
    uint32_t width, cluster;
    bool emulates;
} Tiling;

static const Tiling tilings[] = {{64, 1}, {128, 1, true}, {128, 2, true}, {192, 2}, {256, 2}};

static const Costs costs[] = {
    [TYPE_BF16] = {1.9e-4, 7.5e-3, 0.11, 125},
    [TYPE_TF32] = {4.2e-4, 7.5e-3, 0.09, 160},
    [TYPE_F32] = {1.2e-3, 0.02, 0.11, 160},
};

typedef struct Wgmma {
    Launch launch;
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

static void run(Job *job) {
    const Wgmma *wgmma = job->state;
    const Launch *launch = &wgmma->launch;
    Product product = matmul_product(job->problem);
    MATMUL_LAUNCH(job, launch, ARG_STRUCT(wgmma->a_map), ARG_STRUCT(wgmma->b_map), ARG_STRUCT(wgmma->c_map),
                  ARG_SPAN(launch->c), ARG_U32(product.m), ARG_U32(product.n), ARG_U32(product.k),
                  ARG_U32(launch->slices.depth), ARG_U32(wgmma->c_is_mapped));
}

static void prepare(Job *job, const Way *way) {
    job->chosen_run = run;
    Wgmma *wgmma = job_state(job, sizeof *wgmma);
    Product product = matmul_product(job->problem);
    Launch *launch = &wgmma->launch;
    *launch = matmul_launch_prepare(job, way);
    uint64_t most_blocks = size_max(job->device->info.units / way->cluster, 1) * way->cluster;
    launch->grid.blocks[0] = size_min(way->tiles, most_blocks);
    launch->grid.cluster = way->cluster;
    wgmma->a_map = map_operand(job, &launch->a, way->depth, size_min(product.m, TILE_M));
    wgmma->b_map = way->layouts[1].is_transposed ? map_operand(job, &launch->b, way->depth, BOX_N)
                                                 : map_operand(job, &launch->b, BOX_N, way->depth);
    wgmma->c_is_mapped = product.n % 4 == 0;
    if (wgmma->c_is_mapped)
        wgmma->c_map = span_map_tensor(
            launch->c, (TensorLayout){TYPE_F32, {product.n, product.m, way->slices.count}, {TRAY_N, TRAY_M}});
}

void matmul_consider_wgmma(const Job *job, Way *best) {
    Product product = matmul_product(job->problem);
    Type type = job->problem->type;
    /* Tensor copies have signed 32-bit coordinates, which run a little past the edges. */
    if (type == TYPE_F64 || size_max(size_max(product.m, product.n), product.k) > 1 << 30)
        return;
    for (const Tiling *tiling = tilings; tiling < tilings + COUNT_OF(tilings); tiling++) {
        Way way = {
            prepare,
            &matmul_wgmma_module,
            "matmul_wgmma",
            label_printf("TYPE=%s TILE_N=%u CLUSTER=%u", type_macro(type), tiling->width, tiling->cluster),
            costs[type],
            .height = TILE_M,
            .width = tiling->width,
            .depth = type == TYPE_BF16 ? 64 : 32,
            .threads = THREADS,
            .resident = 1,
            .cluster = tiling->cluster,
            .is_persistent = true,
            .shared_bytes = SHARED_BYTES,
            .layouts = {
                {.has_vectors = true, .is_split = matmul_is_split(job)},
                {.has_vectors = true, .is_transposed = type == TYPE_TF32, .is_split = matmul_is_split(job)}}};
        if ((tiling->emulates || !matmul_is_split(job)) && (tiling->cluster == 1 || product.m > TILE_M))
            matmul_consider(job, way, best);
    }
}

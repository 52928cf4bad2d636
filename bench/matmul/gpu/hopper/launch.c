/* Describes and launches the kernel of wgmma.cu. f32 is the emulation. */
#include "bench/matmul/gpu/gpu.h"

extern const Module matmul_gpu_wgmma_module;

enum { BOX_N = 64, STAGING_M = 16, STAGING_N = 32 }; /* as in the kernel */

typedef struct Wgmma {
    Launch launch;
    bool c_is_mapped;
    TensorMap a_map, b_map, c_map;
} Wgmma;

/* The stages, two staging buffers for each row of C, and room for barriers and alignment. */
static uint64_t shared_bytes(const Config *config, Type type) {
    uint64_t size = type == TYPE_F32 ? BF16_PIECES * type_size(TYPE_BF16) : type_size(type);
    return size * config->stages * config->tile_k * (config->tile_m + config->tile_n) +
           2 * sizeof(float) * config->tile_m * STAGING_N + 2048;
}

/* Tensor copies have signed 32-bit coordinates, which run a little past the edges. */
static bool takes(const Config *config, Product product) {
    return size_max(size_max(product.m, product.n), product.k) <= 1 << 30 &&
           (config->cluster == 1 || product.m > config->tile_m);
}

static void describe(const Job *job, Plan *plan) {
    Type type = job->problem->type;
    plan->layouts[0] = plan->layouts[1] = (Layout){.has_vectors = true, .is_in_pieces = type == TYPE_F32};
    plan->layouts[1].is_transposed = type == TYPE_TF32;
}

static TensorMap map_operand(const Job *job, const Operand *from, uint32_t box_width, uint32_t box_height) {
    bool is_in_pieces = job->problem->type == TYPE_F32;
    return span_map_tensor(from->span,
                           (TensorLayout){is_in_pieces ? TYPE_BF16 : job->problem->type,
                                          {from->pitch, from->height, is_in_pieces ? BF16_PIECES : 1},
                                          {box_width, box_height}});
}

static void run(Job *job) {
    const Wgmma *wgmma = job->state;
    const Launch *launch = &wgmma->launch;
    Product product = matmul_product(job->problem);
    MATMUL_LAUNCH(job, launch, ARG_STRUCT(wgmma->a_map), ARG_STRUCT(wgmma->b_map), ARG_STRUCT(wgmma->c_map),
                  ARG_SPAN(launch->c), ARG_U32(product.m), ARG_U32(product.n), ARG_U32(product.k),
                  ARG_U32(launch->split_k.length), ARG_U32(wgmma->c_is_mapped));
}

static void prepare(Job *job, const Plan *plan) {
    const Config *config = plan->config;
    Product product = matmul_product(job->problem);
    Kernel *kernel = job_kernel(job, &matmul_gpu_wgmma_module, "matmul_wgmma",
                                "TYPE=%s TILE_M=%u TILE_N=%u TILE_K=%u THREADS=%u STAGES=%u CLUSTER=%u",
                                type_macro(job->problem->type), config->tile_m, config->tile_n,
                                config->tile_k, config->threads, config->stages, config->cluster);
    Wgmma *wgmma = job_state(job, sizeof *wgmma);
    Launch *launch = &wgmma->launch;
    *launch = matmul_launch_prepare(job, plan, kernel);
    uint64_t most_blocks = size_max(job->device->info.units / config->cluster, 1) * config->cluster;
    launch->grid.blocks[0] = size_min(plan->tiles, most_blocks);
    launch->grid.cluster = config->cluster;
    launch->grid.shared_bytes = shared_bytes(config, job->problem->type);
    wgmma->a_map = map_operand(job, &launch->a, config->tile_k, size_min(product.m, config->tile_m));
    bool is_b_transposed = plan->layouts[1].is_transposed || matmul_has_transposed_b(job->problem->type);
    wgmma->b_map = is_b_transposed ? map_operand(job, &launch->b, config->tile_k, BOX_N)
                                   : map_operand(job, &launch->b, BOX_N, config->tile_k);
    wgmma->c_is_mapped = product.n % 4 == 0;
    if (wgmma->c_is_mapped)
        wgmma->c_map = span_map_tensor(launch->c, (TensorLayout){matmul_result_type(job->problem),
                                                                 {product.n, product.m, plan->split_k.count},
                                                                 {STAGING_N, STAGING_M}});
    job->chosen_run = run;
}

const Family matmul_wgmma = {"wgmma",
                             ISA_SM90,
                             .is_persistent = true,
                             .shared_bytes = shared_bytes,
                             .takes = takes,
                             .describe = describe,
                             .prepare = prepare};

/* Describes and launches the kernel of kernel.cu.h, for its three families. wgmma's f32 is the emulation. */
#include "bench/matmul/gpu/gpu.h"

extern const Module matmul_gpu_hopper_ffma_module, matmul_gpu_hopper_dmma_module,
    matmul_gpu_hopper_wgmma_module;

enum { MULTIPROCESSOR_KIB = 228 };
/* As in the kernel. */
enum { GROUP = 128, SWIZZLE_BYTES = 128, PART_M = 16, PART_N = 32, MOST_STAGES = 16, BARRIER_BYTES = 16 };

typedef struct Hopper {
    Launch launch;
    uint32_t sharers;
    uint64_t share;
    Span parts, flags;
    TensorMap a_map, b_map, c_map;
} Hopper;

static bool emulates(const Config *config, Type type) {
    return config->family == &matmul_wgmma && type == TYPE_F32;
}

static uint64_t stage_bytes(const Config *config, Type type, uint64_t tile_m) {
    uint64_t size = emulates(config, type) ? BF16_PIECES * type_size(TYPE_BF16) : type_size(type);
    return size * config->tile_k * (tile_m + config->tile_n);
}

/* For wgmma's sums on their way out: a few parts for each pair of consumer warps. */
static uint32_t staging_bytes(const Config *config) {
    uint32_t pairs = (config->threads - GROUP) / 64, parts = pairs > 4 ? 3 : 4;
    return config->family == &matmul_wgmma ? pairs * parts * PART_M * PART_N * (uint32_t)sizeof(float) : 0;
}

/* Its share of a multiprocessor's, of which each block leaves 1 KiB to the system. */
static uint64_t shared_bytes(const Config *config, Type type) {
    (void)type;
    return (MULTIPROCESSOR_KIB / config->occupancy - 1) * UINT64_C(1024) - SWIZZLE_BYTES;
}

/* Tensor copies have signed 32-bit coordinates, which run a little past the edges. */
static bool takes(const Config *config, Product product) {
    return size_max(size_max(product.m, product.n), product.k) <= 1 << 30 &&
           product.n > (matmul_blocks_across(config) - 1) * (uint64_t)config->tile_n &&
           product.m > (matmul_blocks_down(config) - 1) * (uint64_t)TILE_M_STEP;
}

static void describe(const Job *job, Plan *plan) {
    plan->layouts[0] = plan->layouts[1] =
        (Layout){.has_vectors = true, .is_in_pieces = emulates(plan->config, job->problem->type)};
}

static TensorMap map_operand(const Job *job, const Plan *plan, const Operand *from, uint32_t box_width,
                             uint32_t box_height) {
    bool is_in_pieces = plan->layouts[0].is_in_pieces;
    return span_map_tensor(from->span,
                           (TensorLayout){is_in_pieces ? TYPE_BF16 : job->problem->type,
                                          {from->pitch, from->height, is_in_pieces ? BF16_PIECES : 1},
                                          {box_width, box_height}});
}

/* The columns of B that one copy takes. */
static uint32_t box_columns(const Config *config, Type type) {
    if (config->family == &matmul_ffma)
        return config->tile_n;
    return emulates(config, type) || matmul_has_transposed_b(type)
               ? 64
               : SWIZZLE_BYTES / (uint32_t)type_size(type);
}

/* Tensor copies take rows of whole 16-byte vectors. */
static bool maps_c(const Job *job, const Plan *plan) {
    return staging_bytes(plan->config) && matmul_product(job->problem).n % 4 == 0 && plan->sharers == 1;
}

static void map_tensors(const Job *job, const Plan *plan, Hopper *hopper) {
    const Config *config = plan->config;
    const Launch *launch = &hopper->launch;
    Product product = matmul_product(job->problem);
    uint32_t columns = box_columns(config, job->problem->type);
    uint32_t across = matmul_blocks_across(config), down = matmul_blocks_down(config);
    uint64_t rows = across > 1 ? plan->tile_m / across : size_min(product.m, plan->tile_m);
    hopper->a_map = map_operand(job, plan, &launch->a, config->tile_k, (uint32_t)rows);
    hopper->b_map = matmul_has_transposed_b(job->problem->type)
                        ? map_operand(job, plan, &launch->b, config->tile_k, columns / down)
                        : map_operand(job, plan, &launch->b, columns, config->tile_k / down);
    if (maps_c(job, plan))
        hopper->c_map = span_map_tensor(launch->c, (TensorLayout){matmul_result_type(job->problem),
                                                                  {product.n, product.m, plan->split_k.count},
                                                                  {PART_N, PART_M}});
}

static void run(Job *job) {
    const Hopper *hopper = job->state;
    const Launch *launch = &hopper->launch;
    Product product = matmul_product(job->problem);
    MATMUL_LAUNCH(job, launch, ARG_STRUCT(hopper->a_map), ARG_STRUCT(hopper->b_map),
                  ARG_STRUCT(hopper->c_map), ARG_SPAN(launch->c), ARG_U32(product.m), ARG_U32(product.n),
                  ARG_U32(product.k), ARG_U32(launch->split_k.length), ARG_U32(hopper->sharers),
                  ARG_U32(hopper->share), ARG_SPAN(hopper->parts), ARG_SPAN(hopper->flags));
}

static void prepare(Job *job, const Plan *plan) {
    const Config *config = plan->config;
    Type type = job->problem->type;
    uint64_t room =
        shared_bytes(config, type) - staging_bytes(config) - (uint64_t)MOST_STAGES * BARRIER_BYTES;
    uint64_t stages = size_min(MOST_STAGES, room / stage_bytes(config, type, plan->tile_m));
    const Module *module = config->family == &matmul_ffma   ? &matmul_gpu_hopper_ffma_module
                           : config->family == &matmul_dmma ? &matmul_gpu_hopper_dmma_module
                                                            : &matmul_gpu_hopper_wgmma_module;
    Kernel *kernel = job_kernel(
        job, module, "matmul_hopper",
        "TYPE=%s TILE_M=%u TILE_N=%u TILE_K=%u THREADS=%u STAGES=%u OCCUPANCY=%u "
        "CLUSTER=%u STACKED=%d BOX_N=%u STAGING_BYTES=%u SHARES=%d MAPPED=%d STREAMS=%d",
        type_macro(type), plan->tile_m, config->tile_n, config->tile_k, config->threads, (unsigned)stages,
        config->occupancy, config->cluster, config->is_stacked, box_columns(config, type),
        staging_bytes(config), plan->sharers > 1, maps_c(job, plan), plan->share > 0);
    Hopper *hopper = job_state(job, sizeof *hopper);
    Launch *launch = &hopper->launch;
    *launch = matmul_launch_prepare(job, plan, kernel);
    uint64_t wave = matmul_wave(job, config);
    hopper->sharers = plan->sharers;
    hopper->share = plan->share;
    launch->grid.blocks[0] = plan->share         ? wave
                             : plan->sharers > 1 ? plan->tiles * plan->sharers
                                                 : size_min(plan->tiles, wave);
    if (plan->share) {
        hopper->parts = job_scratch(job, wave * plan->tile_m * config->tile_n *
                                             type_size(matmul_result_type(job->problem)));
        hopper->flags = job_scratch(job, wave * sizeof(uint32_t));
        queue_fill(job->queue, hopper->flags, 0); /* every run leaves them so */
    }
    launch->grid.cluster = config->cluster * plan->sharers;
    launch->grid.shared_bytes = shared_bytes(config, type);
    launch->grid.starts_early = launch->a.kernel || launch->b.kernel || launch->emulation.split;
    map_tensors(job, plan, hopper);
    job->chosen_run = run;
}

#define HOPPER_FAMILY(name)                                                                                  \
    {                                                                                                        \
        name, ISA_SM90, .is_hopper = true, .shared_bytes = shared_bytes, .takes = takes,                     \
                        .describe = describe, .prepare = prepare                                             \
    }

const Family matmul_ffma = HOPPER_FAMILY("ffma"), matmul_dmma = HOPPER_FAMILY("dmma"),
             matmul_wgmma = HOPPER_FAMILY("wgmma");

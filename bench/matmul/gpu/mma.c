/* Describes and launches the kernel of mma.cu. f32 is the emulation. */
#include "bench/matmul/gpu/gpu.h"

extern const Module matmul_gpu_mma_module;

/* With the kernel's pitches. */
static uint64_t shared_bytes(const Config *config, Type type) {
    uint64_t size = type_size(type == TYPE_F32 ? TYPE_BF16 : type),
             pieces = type == TYPE_F32 ? BF16_PIECES : 1;
    if (matmul_has_transposed_b(type))
        return (uint64_t)config->stages * (config->tile_m + config->tile_n) * (config->tile_k + 16);
    uint64_t a_pitch = config->tile_k + (size == 2 ? 8 : 4), b_pitch = config->tile_n + (size == 8 ? 4 : 8);
    return config->stages * pieces * (config->tile_m * a_pitch + config->tile_k * b_pitch) * size;
}

/* Small tiles also read rows that are not whole vectors, if an element is large enough to copy alone. */
static bool reads_any_row(const Config *config, Type type) {
    return config->tile_m < 128 && (type == TYPE_TF32 || type == TYPE_F64);
}

static void describe(const Job *job, Plan *plan) {
    Type type = job->problem->type;
    bool in_place = reads_any_row(plan->config, type);
    plan->layouts[0] = plan->layouts[1] =
        (Layout){.has_vectors = !in_place, .is_in_pieces = type == TYPE_F32};
    plan->has_ragged_loads = in_place && (matmul_is_ragged(job, 0) || matmul_is_ragged(job, 1));
}

static void run(Job *job) {
    const Launch *launch = job->state;
    Product product = matmul_product(job->problem);
    MATMUL_LAUNCH(job, launch, ARG_SPAN(launch->a.span), ARG_U64(launch->a.pitch), ARG_SPAN(launch->b.span),
                  ARG_U64(launch->b.pitch), ARG_SPAN(launch->c), ARG_U64(product.m), ARG_U64(product.n),
                  ARG_U64(product.k), ARG_U64(launch->split_k.length));
}

static void prepare(Job *job, const Plan *plan) {
    const Config *config = plan->config;
    Type type = job->problem->type;
    Kernel *kernel = job_kernel(
        job, &matmul_gpu_mma_module, "matmul_mma",
        "TYPE=%s TILE_M=%u TILE_N=%u TILE_K=%u THREADS=%u STAGES=%u OCCUPANCY=%u ANY_ROW=%d WIDE=%d",
        type_macro(type), config->tile_m, config->tile_n, config->tile_k, config->threads, config->stages,
        config->occupancy, reads_any_row(config, type), type == TYPE_F64 && job->isa >= ISA_SM90);
    Launch *launch = job_state(job, sizeof *launch);
    *launch = matmul_launch_prepare(job, plan, kernel);
    launch->grid.shared_bytes = shared_bytes(config, type);
    job->chosen_run = run;
}

const Family matmul_mma = {"mma", ISA_SM80, .shared_bytes = shared_bytes, .describe = describe,
                           .prepare = prepare};

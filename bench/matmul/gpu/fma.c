/* Describes and launches the kernel of fma.cl. */
#include "bench/matmul/gpu/gpu.h"

extern const Module matmul_gpu_fma_module;

typedef struct Fma {
    Launch launch;
    uint64_t iterations, split_iterations;
} Fma;

static uint64_t shared_bytes(const Config *config, Type type) {
    return type_size(type) * config->stages * config->tile_k * (config->tile_m + config->tile_n);
}

static void describe(const Job *job, Plan *plan) {
    (void)job;
    plan->layouts[0] = plan->layouts[1] =
        (Layout){.has_vectors = true, .height_multiple = plan->config->tile_k};
    plan->layouts[0].is_transposed = true;
}

static void run(Job *job) {
    const Fma *state = job->state;
    const Launch *launch = &state->launch;
    Product product = matmul_product(job->problem);
    MATMUL_LAUNCH(job, launch, ARG_SPAN(launch->a.span), ARG_SPAN(launch->b.span), ARG_SPAN(launch->c),
                  ARG_U64(product.m), ARG_U64(product.n), ARG_U32(state->iterations),
                  ARG_U32(state->split_iterations));
}

static void prepare(Job *job, const Plan *plan) {
    const Config *config = plan->config;
    Kernel *kernel = job_kernel(job, &matmul_gpu_fma_module, "matmul_fma",
                                "TYPE=%s TILE_M=%u TILE_N=%u TILE_K=%u THREADS=%u OCCUPANCY=%u",
                                type_macro(job->problem->type), config->tile_m, config->tile_n,
                                config->tile_k, config->threads, config->occupancy);
    Fma *state = job_state(job, sizeof *state);
    state->launch = matmul_launch_prepare(job, plan, kernel);
    state->iterations = size_divide_up(matmul_product(job->problem).k, config->tile_k);
    state->split_iterations = plan->split_k.length / config->tile_k;
    job->chosen_run = run;
}

const Family matmul_fma = {"fma", .shared_bytes = shared_bytes, .describe = describe, .prepare = prepare};

/* Describes and launches the kernel of narrow.cl. */
#include "bench/matmul/gpu/gpu.h"

extern const Module matmul_gpu_narrow_module;

/* Every type is widened to f32 there, and A's rows are padded. */
static uint64_t shared_bytes(const Config *config, Type type) {
    (void)type;
    return sizeof(float) * (config->tile_m * (config->tile_k + 4) + config->tile_k * config->tile_n);
}

static void run(Job *job) {
    const Launch *launch = job->state;
    Product product = matmul_product(job->problem);
    MATMUL_LAUNCH(job, launch, ARG_SPAN(launch->a.span), ARG_SPAN(launch->b.span), ARG_SPAN(launch->c),
                  ARG_U64(product.m), ARG_U64(product.n), ARG_U64(product.k),
                  ARG_U64(launch->split_k.length));
}

static void prepare(Job *job, const Plan *plan) {
    const Config *config = plan->config;
    Kernel *kernel =
        job_kernel(job, &matmul_gpu_narrow_module, "matmul_narrow",
                   "TYPE=%s TILE_M=%u TILE_N=%u TILE_K=%u THREADS=%u OCCUPANCY=%u", matmul_stored_type(job),
                   config->tile_m, config->tile_n, config->tile_k, config->threads, config->occupancy);
    Launch *launch = job_state(job, sizeof *launch);
    *launch = matmul_launch_prepare(job, plan, kernel);
    job->chosen_run = run;
}

const Family matmul_narrow = {"narrow", .shared_bytes = shared_bytes, .prepare = prepare};

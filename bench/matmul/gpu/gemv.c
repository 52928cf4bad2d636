/* Describes and launches the kernel of gemv.cl. */
#include "bench/matmul/gpu/gpu.h"

extern const Module matmul_gpu_gemv_module;

/* Each thread's sums, and one more value for each thread as padding. */
static uint64_t shared_bytes(const Config *config, Type type) {
    size_t size = type == TYPE_F64 ? sizeof(double) : sizeof(float);
    return size * config->threads * (config->tile_m * config->tile_n + 1);
}

static bool takes(const Config *config, Product product) {
    return product.n <= config->tile_n;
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
    Kernel *kernel = job_kernel(job, &matmul_gpu_gemv_module, "matmul_gemv",
                                "TYPE=%s TILE_M=%u TILE_N=%u TILE_K=%u THREADS=%u", matmul_stored_type(job),
                                config->tile_m, config->tile_n, config->tile_k, config->threads);
    Launch *launch = job_state(job, sizeof *launch);
    *launch = matmul_launch_prepare(job, plan, kernel);
    job->chosen_run = run;
}

const Family matmul_gemv = {"gemv", .shared_bytes = shared_bytes, .takes = takes, .prepare = prepare};

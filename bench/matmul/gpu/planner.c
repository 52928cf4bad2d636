/* Chooses a configuration and its split-K, by an estimate of each one's time. A trial would follow the
 * machine's noise, and then neither the answer nor the time would repeat. */
#include "bench/matmul/gpu/gpu.h"

#include <math.h>

/* In nanoseconds, like the families' Costs, and from the same fit: least squares on the logarithms of every
 * configuration's time, over squares and thin shapes. */
static const double LAUNCH_NS = 3900, BLOCK_NS = 130, FIRST_LOAD_NS = 350, READ_BYTE_NS = 2e-4,
                    COPIED_BYTE_NS = 4e-4;

/* At most `wanted` splits, and one at least, each of whole K iterations. */
static SplitK split_k(const Job *job, const Config *config, uint64_t wanted) {
    uint64_t k = matmul_product(job->problem).k;
    uint64_t length = size_divide_up(size_divide_up(k, config->tile_k), size_max(wanted, 1)) * config->tile_k;
    return (SplitK){size_divide_up(k, length), length};
}

/* The busiest multiprocessor's work, its waits and the device's memory overlap, though not wholly. Copies and
 * the sum of the splits come on top. */
static double estimate_ns(const Job *job, const Plan *plan) {
    const Config *config = plan->config;
    Costs costs = plan->costs;
    uint64_t splits = plan->split_k.count;
    uint64_t blocks = size_divide_up(plan->tiles * splits, size_max(job->device->info.units, 1));
    double entries = (double)config->tile_m * config->tile_n, length = (double)plan->split_k.length;
    double loads = config->tile_m + (double)config->tile_n / config->cluster;
    double work = (double)blocks * ((costs.multiply * entries + costs.load * loads) * length +
                                    costs.store * entries + BLOCK_NS);
    double waves = (double)size_divide_up(blocks, config->occupancy);
    double waits = waves * costs.iteration * length / config->tile_k +
                   (config->family->is_persistent ? 1 : waves) * FIRST_LOAD_NS;
    double ns = hypot(hypot(work, waits), READ_BYTE_NS * (double)problem_bytes(job->problem));
    for (int port = 0; port < 2; port++)
        if (matmul_needs_copy(job, port, plan->layouts[port]))
            ns += LAUNCH_NS + COPIED_BYTE_NS * (double)job->problem->inputs[port].bytes;
    if (splits > 1)
        ns += LAUNCH_NS + COPIED_BYTE_NS * (double)(splits * job->problem->outputs[0].bytes);
    return ns;
}

/* With its best split-K. There are never more splits than fit in one wave, which also bounds their scratch
 * memory. */
static Plan plan_config(const Job *job, const Config *config) {
    enum { LEAST_GEMV_ITERATIONS = 4 };
    Product product = matmul_product(job->problem);
    Plan plan = {config, .tiles = size_round_up(size_divide_up(product.m, config->tile_m), config->cluster) *
                                  size_divide_up(product.n, config->tile_n)};
    uint64_t most = (uint64_t)config->occupancy * job->device->info.units / plan.tiles;
    if (config->family == &matmul_gemv) { /* it only streams A, so it fills the wave */
        plan.split_k =
            split_k(job, config, size_min(most, product.k / config->tile_k / LEAST_GEMV_ITERATIONS));
        return plan;
    }
    config->family->describe(job, &plan);
    Plan best = {0};
    for (uint64_t wanted = size_max(most, 1); wanted > 0; wanted /= 2) {
        plan.split_k = split_k(job, config, wanted);
        plan.ns = estimate_ns(job, &plan);
        if (!best.config || plan.ns < best.ns)
            best = plan;
    }
    return best;
}

static bool allows(const Job *job, const Config *config) {
    return matmul_config_allows(config, job->problem, &job->device->info, job->isa);
}

/* Whether a large tile on tensor cores is allowed. The cards with too little shared memory for that in f64
 * are those whose tensor cores are no faster at f64 than plain multiply-adds. */
static bool uses_tensor_cores(const Job *job, const ConfigTable *table) {
    enum { LARGE_TILE = 128 };
    for (const Config *config = table->configs; config < table->configs + table->count; config++)
        if (config->family == &matmul_mma && config->tile_m >= LARGE_TILE && allows(job, config))
            return true;
    return false;
}

/* Keeps each family to the problems that its costs were fitted on. */
static bool suits(const Config *config, Product product, bool on_tensor_cores) {
    enum { FLAT_SIDE = 32 }; /* up to which an extent leaves the tensor cores little to do */
    if (config->family == &matmul_gemv)
        return product.k >= config->threads;
    if (config->family == &matmul_narrow)
        return !on_tensor_cores || size_min(size_min(product.m, product.n), product.k) <= FLAT_SIDE;
    return config->family == &matmul_fma ? !on_tensor_cores : on_tensor_cores;
}

Plan matmul_plan(const Job *job, const ConfigTable *table) {
    if (job->config != CONFIG_AUTO)
        return plan_config(job, &table->configs[job->config]);
    bool on_tensor_cores = uses_tensor_cores(job, table);
    Plan best = {0};
    for (const Config *config = table->configs; config < table->configs + table->count; config++) {
        if (!allows(job, config) || !suits(config, matmul_product(job->problem), on_tensor_cores))
            continue;
        Plan plan = plan_config(job, config);
        if (config->family == &matmul_gemv) /* wherever it suits, it needs no estimate */
            return plan;
        if (!best.config || plan.ns < best.ns)
            best = plan;
    }
    return best;
}

static void prepare(Job *job, const ConfigTable *table, bool needs_tensor_cores) {
    Plan plan = matmul_plan(job, table);
    if (plan.config) {
        job_use_config(job, (int)(plan.config - table->configs));
        plan.config->family->prepare(job, &plan);
    } else if (needs_tensor_cores && job->isa < ISA_SM80) {
        job_skip(job, "needs %s", isa_name(ISA_SM80));
    } else {
        job_skip(job, "no configuration fits this device's limits of %d threads and %s of shared memory",
                 job->device->info.max_block, label_bytes((double)job->device->info.shared_bytes).text);
    }
}

void matmul_gpu_tuned_prepare(Job *job) {
    prepare(job, &matmul_tuned_table, matmul_needs_tensor_cores(job->problem));
}

void matmul_emulated_prepare(Job *job) {
    prepare(job, &matmul_emulated_table, true);
}

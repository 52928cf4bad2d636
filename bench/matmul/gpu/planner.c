/* Chooses a configuration, its tile's height and how to share K, by an estimate of each plan's time. A trial
 * would follow the machine's noise, and then neither the answer nor the time would repeat. */
#include "bench/matmul/gpu/gpu.h"

#include "bench/tuning/tuning.h"

/* At most `wanted` splits, and one at least, each of whole K iterations. */
static SplitK split_k(const Job *job, const Config *config, uint64_t wanted) {
    uint64_t k = matmul_product(job->problem).k;
    uint64_t length = size_divide_up(size_divide_up(k, config->tile_k), size_max(wanted, 1)) * config->tile_k;
    return (SplitK){size_divide_up(k, length), length};
}

static Plan estimated(const Job *job, Plan plan, const Terms *costs) {
    Terms counts = matmul_count_terms(job, &plan);
    plan.ns = costs_estimate(&matmul_tuned_model, &counts, costs, NULL);
    return plan;
}

static Plan with_splits(const Job *job, Plan plan, uint64_t wanted, const Terms *costs) {
    const Config *config = plan.config;
    plan.split_k = split_k(job, config, wanted);
    uint64_t size = plan.split_k.count * config->cluster;
    bool shares = config->family->is_hopper && size <= LARGEST_CLUSTER &&
                  plan.tiles / config->cluster <= matmul_cluster_room(job, size, config->occupancy);
    plan.sharers = shares ? (uint32_t)plan.split_k.count : 1;
    return estimated(job, plan, costs);
}

/* With stream-K, if its last wave has room. One block adds up a tile's parts, so there are only a few. */
static Plan with_stream(const Job *job, Plan plan, const Terms *costs) {
    enum { MOST_PARTS = 3 };
    plan.split_k = split_k(job, plan.config, 1);
    plan.sharers = 1;
    uint64_t wave = matmul_wave(job, plan.config), iterations = plan.split_k.length / plan.config->tile_k;
    uint64_t left = plan.tiles % wave * iterations;
    uint64_t share = size_max(size_divide_up(left, wave), size_divide_up(iterations, MOST_PARTS));
    plan.share = left && share < iterations && wave * share <= UINT32_MAX ? share : 0;
    return estimated(job, plan, costs);
}

static Plan faster(Plan first, Plan second) {
    return second.ns < first.ns ? second : first;
}

/* With its best split-K. There are never more splits than fit in one wave, which also bounds their scratch
 * memory. */
static Plan with_height(const Job *job, Plan plan, uint32_t tile_m, const Terms *costs) {
    enum { LEAST_GEMV_ITERATIONS = 4 };
    const Config *config = plan.config;
    Product product = matmul_product(job->problem);
    plan.tile_m = tile_m;
    plan.tiles = size_round_up(size_divide_up(product.m, tile_m), matmul_blocks_down(config)) *
                 size_round_up(size_divide_up(product.n, config->tile_n), matmul_blocks_across(config));
    uint64_t most = matmul_wave(job, config) / plan.tiles;
    if (config->family == &matmul_gemv) /* it only streams A, so it fills the wave */
        return with_splits(job, plan, size_min(most, product.k / config->tile_k / LEAST_GEMV_ITERATIONS),
                           costs);
    Plan best = with_splits(job, plan, most, costs);
    for (uint64_t wanted = most / 2; wanted > 0; wanted /= 2)
        best = faster(best, with_splits(job, plan, wanted, costs));
    if (!config->family->is_hopper)
        return best;
    for (uint64_t wanted = 2; wanted <= size_min(most, LARGEST_CLUSTER); wanted++)
        best = faster(best, with_splits(job, plan, wanted, costs));
    return faster(best, with_stream(job, plan, costs));
}

Plan matmul_plan_config(const Job *job, const Config *config, const Terms *costs) {
    Plan plan = {config};
    if (config->family->describe)
        config->family->describe(job, &plan);
    Plan best = with_height(job, plan, config->tile_m, costs);
    for (uint32_t height = TILE_M_STEP; config->family->is_hopper && height < config->tile_m;
         height += TILE_M_STEP)
        best = faster(best, with_height(job, plan, height, costs));
    return best;
}

/* `entry` may be NULL. */
static Plan plan_by_entry(const Job *job, const ConfigTable *table, const TuningEntry *entry,
                          const Config *config) {
    Label name = matmul_config_name(config);
    const Terms *own = tuning_costs(entry, name.text);
    Terms costs =
        own ? *own : tuning_borrow_costs(job->problem, &job->device->info, table->variant, name.text);
    return matmul_plan_config(job, config, &costs);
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

/* Keeps each family to the problems that it was written for. */
static bool suits(const Config *config, Product product, bool on_tensor_cores) {
    enum { FLAT_SIDE = 32 }; /* up to which an extent leaves the tensor cores little to do */
    if (config->family == &matmul_gemv)
        return product.k >= config->threads;
    if (config->family == &matmul_narrow)
        return !on_tensor_cores || size_min(size_min(product.m, product.n), product.k) <= FLAT_SIDE;
    return config->family == &matmul_fma || config->family == &matmul_ffma ? !on_tensor_cores
                                                                           : on_tensor_cores;
}

/* How good a reason there is to run a configuration. Estimates decide only among those of the best standing.
 */
typedef enum Standing {
    STANDING_REJECTED,
    STANDING_UNSUITED,
    STANDING_UNMEASURED, /* borrowed costs do not compare with a table's own */
    STANDING_ESTIMATED,
    STANDING_CERTAIN, /* gemv needs no estimate where it suits, unless a table has measured it */
} Standing;

static Standing standing_of(const Config *config, Product product, bool on_tensor_cores,
                            const TuningEntry *entry) {
    Label name = matmul_config_name(config);
    bool has_costs = tuning_costs(entry, name.text), is_gemv = config->family == &matmul_gemv;
    if (entry && words_contain(&entry->rejected, name.text))
        return STANDING_REJECTED;
    if (!(is_gemv && has_costs) && !suits(config, product, on_tensor_cores))
        return STANDING_UNSUITED;
    return has_costs ? STANDING_ESTIMATED : is_gemv ? STANDING_CERTAIN : STANDING_UNMEASURED;
}

Plan matmul_plan(const Job *job, const ConfigTable *table) {
    const TuningEntry *entry = tuning_find(job->problem, &job->device->info, table->variant);
    if (job->config != CONFIG_AUTO)
        return plan_by_entry(job, table, entry, &table->configs[job->config]);
    bool on_tensor_cores = uses_tensor_cores(job, table);
    Standing highest = STANDING_UNSUITED;
    Plan best = {0};
    for (const Config *config = table->configs; config < table->configs + table->count; config++) {
        Standing standing = standing_of(config, matmul_product(job->problem), on_tensor_cores, entry);
        if (standing < highest || !allows(job, config))
            continue;
        Plan plan = plan_by_entry(job, table, entry, config);
        if (!best.config || standing > highest || plan.ns < best.ns)
            best = plan;
        highest = standing;
    }
    return best;
}

static void prepare(Job *job, const ConfigTable *table, bool needs_tensor_cores) {
    matmul_require_instructions(job, job->problem->type);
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

/* Chooses a configuration and its split-K, by an estimate of each one's time. A trial would follow the
 * machine's noise, and then neither the answer nor the time would repeat. This file counts what a plan would
 * do, and the tuning tables say what each of those things costs. */
#include "bench/matmul/gpu/gpu.h"

#include "bench/tuning/tuning.h"

enum {
    MULTIPLY,
    LOAD,
    RAGGED_LOAD,
    STORE,
    BLOCK,
    ITERATION,
    FIRST_LOAD,
    READ_BYTE,
    LAUNCH,
    COPIED_BYTE,
    SUMMED_BYTE
};

/* The first seven are counted on the busiest multiprocessor. */
static const CostTerm terms[] = {
    [MULTIPLY] = {"multiply", RESOURCE_CORE, SCALING_ARITHMETIC},
    [LOAD] = {"load", RESOURCE_CORE},               /* an entry of A or B */
    [RAGGED_LOAD] = {"ragged_load", RESOURCE_CORE}, /* on top of that */
    [STORE] = {"store", RESOURCE_CORE},             /* an entry of C */
    [BLOCK] = {"block", RESOURCE_CORE},
    /* The wait for a K iteration's loads, which the blocks of a wave sit out together. */
    [ITERATION] = {"iteration", RESOURCE_LATENCY},
    [FIRST_LOAD] = {"first_load", RESOURCE_LATENCY},
    [READ_BYTE] = {"read_byte", RESOURCE_MEMORY, SCALING_BANDWIDTH},
    [LAUNCH] = {"launch", RESOURCE_SERIAL},
    [COPIED_BYTE] = {"copied_byte", RESOURCE_SERIAL, SCALING_BANDWIDTH}, /* to pad or transpose */
    [SUMMED_BYTE] = {"summed_byte", RESOURCE_SERIAL, SCALING_BANDWIDTH}, /* of the splits' products */
};

/* At most `wanted` splits, and one at least, each of whole K iterations. */
static SplitK split_k(const Job *job, const Config *config, uint64_t wanted) {
    uint64_t k = matmul_product(job->problem).k;
    uint64_t length = size_divide_up(size_divide_up(k, config->tile_k), size_max(wanted, 1)) * config->tile_k;
    return (SplitK){size_divide_up(k, length), length};
}

static Terms count_terms(const Job *job, const Plan *plan) {
    const Config *config = plan->config;
    uint64_t splits = plan->split_k.count;
    uint64_t blocks = size_divide_up(plan->tiles * splits, size_max(job->device->info.units, 1));
    double waves = (double)size_divide_up(blocks, config->occupancy), length = (double)plan->split_k.length;
    double entries = (double)blocks * config->tile_m * config->tile_n;
    double loads = (double)blocks * (config->tile_m + (double)config->tile_n / config->cluster) * length;
    Terms counts = {{
        [MULTIPLY] = entries * length,
        [LOAD] = loads,
        [RAGGED_LOAD] = plan->has_ragged_loads ? loads : 0,
        [STORE] = entries,
        [BLOCK] = (double)blocks,
        [ITERATION] = waves * length / config->tile_k,
        [FIRST_LOAD] = config->family->is_persistent ? 1 : waves,
        [READ_BYTE] = (double)problem_bytes(job->problem),
        [LAUNCH] = splits > 1 ? 2 : 1,
        [SUMMED_BYTE] = splits > 1 ? (double)(splits * job->problem->outputs[0].bytes) : 0,
    }};
    for (int port = 0; port < 2; port++) {
        if (matmul_needs_copy(job, port, plan->layouts[port])) {
            counts.of[LAUNCH]++;
            counts.of[COPIED_BYTE] += (double)job->problem->inputs[port].bytes;
        }
    }
    return counts;
}

static Plan with_splits(const Job *job, Plan plan, uint64_t wanted, const Terms *costs) {
    plan.split_k = split_k(job, plan.config, wanted);
    Terms counts = count_terms(job, &plan);
    plan.ns = costs_estimate(&matmul_tuned_model, &counts, costs, NULL);
    return plan;
}

/* With its best split-K. There are never more splits than fit in one wave, which also bounds their scratch
 * memory. */
static Plan plan_config(const Job *job, const Config *config, const Terms *costs) {
    enum { LEAST_GEMV_ITERATIONS = 4 };
    Product product = matmul_product(job->problem);
    Plan plan = {config, .tiles = size_round_up(size_divide_up(product.m, config->tile_m), config->cluster) *
                                  size_divide_up(product.n, config->tile_n)};
    uint64_t most = (uint64_t)config->occupancy * job->device->info.units / plan.tiles;
    if (config->family->describe)
        config->family->describe(job, &plan);
    if (config->family == &matmul_gemv) /* it only streams A, so it fills the wave */
        return with_splits(job, plan, size_min(most, product.k / config->tile_k / LEAST_GEMV_ITERATIONS),
                           costs);
    Plan best = with_splits(job, plan, most, costs);
    for (uint64_t wanted = most / 2; wanted > 0; wanted /= 2) {
        plan = with_splits(job, plan, wanted, costs);
        if (plan.ns < best.ns)
            best = plan;
    }
    return best;
}

static Terms count_config(const Config *config, const Problem *problem, const DeviceInfo *info,
                          const Terms *costs) {
    Job job = {problem, &(Device){*info}};
    Plan plan = plan_config(&job, config, costs);
    return count_terms(&job, &plan);
}

static Terms count_tuned(int index, const Problem *problem, const DeviceInfo *device, const Terms *costs) {
    return count_config(&matmul_tuned_table.configs[index], problem, device, costs);
}

static Terms count_emulated(int index, const Problem *problem, const DeviceInfo *device, const Terms *costs) {
    return count_config(&matmul_emulated_table.configs[index], problem, device, costs);
}

const CostModel matmul_tuned_model = {terms, COUNT_OF(terms), count_tuned};
const CostModel matmul_emulated_model = {terms, COUNT_OF(terms), count_emulated};

/* `entry` may be NULL. */
static Plan plan_by_entry(const Job *job, const ConfigTable *table, const TuningEntry *entry,
                          const Config *config) {
    Label name = matmul_config_name(config);
    const Terms *own = tuning_costs(entry, name.text);
    Terms costs =
        own ? *own : tuning_borrow_costs(job->problem, &job->device->info, table->variant, name.text);
    return plan_config(job, config, &costs);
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
    return config->family == &matmul_fma ? !on_tensor_cores : on_tensor_cores;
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

/* Counts what a plan would do. The tuning tables say what each of those things costs. */
#include "bench/matmul/gpu/gpu.h"

enum {
    MULTIPLY,
    LOAD,
    RAGGED_LOAD,
    STORE,
    RAGGED_STORE,
    BLOCK,
    IDLE_MULTIPLY,
    ITERATION,
    FIRST_LOAD,
    READ_BYTE,
    CACHED_BYTE,
    MISALIGNED_BYTE,
    START,
    LAUNCH,
    COPIED_BYTE,
    SUMMED_BYTE,
    SHARED_SUM,
    EXCHANGE,
    HANDED_SUM,
    LAST_STORE
};

static const CostTerm terms[] = {
    /* On the busiest multiprocessor. */
    [MULTIPLY] = {"multiply", RESOURCE_CORE, SCALING_ARITHMETIC},
    [LOAD] = {"load", RESOURCE_CORE},               /* an entry of A or B */
    [RAGGED_LOAD] = {"ragged_load", RESOURCE_CORE}, /* on top of that */
    [STORE] = {"store", RESOURCE_CORE},             /* an entry of C */
    [RAGGED_STORE] = {"ragged_store", RESOURCE_CORE},
    [BLOCK] = {"block", RESOURCE_CORE},
    /* What would fit in the last wave's empty places, which are not spread evenly. */
    [IDLE_MULTIPLY] = {"idle_multiply", RESOURCE_CORE, SCALING_ARITHMETIC},
    /* The wait for a K iteration's loads, which the blocks of a wave sit out together. */
    [ITERATION] = {"iteration", RESOURCE_LATENCY},
    [FIRST_LOAD] = {"first_load", RESOURCE_LATENCY},

    /* On the whole device: the matrices, all that the blocks load of them, and what straddles the cache's
       lines. */
    [READ_BYTE] = {"read_byte", RESOURCE_MEMORY, SCALING_BANDWIDTH},
    [CACHED_BYTE] = {"cached_byte", RESOURCE_MEMORY, SCALING_BANDWIDTH},
    [MISALIGNED_BYTE] = {"misaligned_byte", RESOURCE_MEMORY, SCALING_BANDWIDTH},

    [START] = {"start", RESOURCE_SERIAL},
    [LAUNCH] = {"launch", RESOURCE_SERIAL},                              /* after the first */
    [COPIED_BYTE] = {"copied_byte", RESOURCE_SERIAL, SCALING_BANDWIDTH}, /* to pad or transpose */
    [SUMMED_BYTE] = {"summed_byte", RESOURCE_SERIAL, SCALING_BANDWIDTH}, /* of the splits' products */
    [SHARED_SUM] = {"shared_sum", RESOURCE_SERIAL}, /* an entry of a tile that a cluster adds up */
    [EXCHANGE] = {"exchange", RESOURCE_SERIAL},     /* blocks wait for each other's sums */
    [HANDED_SUM] = {"handed_sum", RESOURCE_SERIAL}, /* an entry that passes between blocks in stream-K */
    [LAST_STORE] = {"last_store", RESOURCE_SERIAL}, /* an entry of the last tile, which nothing overlaps */
};

uint64_t matmul_wave(const Job *job, const Config *config) {
    return matmul_cluster_room(job, config->cluster, config->occupancy) * config->cluster;
}

/* A cluster stays within one of the card's groups of multiprocessors. Most groups have 16 or 18, but some
 * cards have a smaller one. */
uint64_t matmul_cluster_room(const Job *job, uint64_t size, uint64_t occupancy) {
    uint64_t units = (uint64_t)job->device->info.units;
    return size_max(size <= 2 ? units * occupancy / size : units * 10 / 11 * (16 * occupancy / size) / 16, 1);
}

/* How often a row's part of a tile straddles a cache line of 128 bytes, and once more if a sector of 32. */
static double misalignment(uint64_t row_bytes) {
    uint64_t pitch = size_round_up(row_bytes, 16), alignment = size_min(pitch & -pitch, 128);
    return 1 - (double)alignment / 128 + (alignment < 32);
}

/* The work of the busiest multiprocessor. */
typedef struct Load {
    double blocks, waves;
    double depth, wave_depth; /* steps of K: in all its blocks, and in one block after another */
} Load;

static Load load_of(const Job *job, const Plan *plan) {
    const Config *config = plan->config;
    double length = (double)plan->split_k.length;
    if (plan->share) {
        uint64_t whole = plan->tiles / matmul_wave(job, config);
        double depth = (double)whole * length + (double)(plan->share * config->tile_k);
        return (Load){(double)((whole + 1) * config->occupancy), (double)whole + 1, depth * config->occupancy,
                      depth};
    }
    uint64_t size = (uint64_t)config->cluster * plan->sharers;
    uint64_t blocks =
        size_divide_up(plan->tiles * plan->split_k.count / size, matmul_cluster_room(job, size, 1));
    uint64_t waves = size_divide_up(blocks, config->occupancy);
    /* Persistent blocks cannot move, and some of those that get one tile more share a multiprocessor. */
    if (config->family->is_hopper && waves > 1)
        blocks = waves * config->occupancy;
    return (Load){(double)blocks, (double)waves, (double)blocks * length, (double)waves * length};
}

Terms matmul_count_terms(const Job *job, const Plan *plan) {
    const Config *config = plan->config;
    const Problem *problem = job->problem;
    Product product = matmul_product(problem);
    Load load = load_of(job, plan);
    uint64_t size = type_size(problem->type), splits = plan->split_k.count / plan->sharers;
    uint64_t iterations = plan->split_k.length / config->tile_k;
    double area = (double)plan->tile_m * config->tile_n,
           a_lines = (double)plan->tile_m / matmul_blocks_across(config);
    double b_lines = (double)config->tile_n / matmul_blocks_down(config);
    double loads = load.depth * (a_lines + b_lines), stores = load.blocks * area;
    double line_bytes = (double)(plan->tiles * plan->split_k.count) * (double)(plan->split_k.length * size);
    uint64_t b_row = matmul_has_transposed_b(problem->type) ? product.k : product.n;
    Terms counts = {{
        [MULTIPLY] = area * load.depth,
        [LOAD] = loads,
        [RAGGED_LOAD] = plan->has_ragged_loads ? loads : 0,
        [STORE] = stores,
        [RAGGED_STORE] = product.n * type_size(matmul_result_type(problem)) % 16 ? stores : 0,
        [BLOCK] = load.blocks,
        [IDLE_MULTIPLY] = load.waves > 1 ? area * (load.wave_depth * config->occupancy - load.depth) : 0,
        [ITERATION] = load.wave_depth / config->tile_k,
        [FIRST_LOAD] = config->family->is_hopper ? 1 : load.waves,
        [READ_BYTE] = (double)problem_bytes(problem),
        [CACHED_BYTE] = line_bytes * (a_lines + b_lines),
        [MISALIGNED_BYTE] =
            line_bytes * (a_lines * misalignment(product.k * size) + b_lines * misalignment(b_row * size)),
        [START] = 1,
        [LAUNCH] = splits > 1,
        [SUMMED_BYTE] = splits > 1 ? (double)(splits * problem->outputs[0].bytes) : 0,
        [SHARED_SUM] = plan->sharers > 1 ? stores : 0,
        [EXCHANGE] = plan->sharers > 1 || plan->share,
        [HANDED_SUM] = plan->share ? area * (double)(1 + size_divide_up(iterations, plan->share)) : 0,
        [LAST_STORE] = area,
    }};
    for (int port = 0; port < 2; port++) {
        if (matmul_needs_copy(job, port, plan->layouts[port])) {
            counts.of[LAUNCH]++;
            counts.of[COPIED_BYTE] += (double)problem->inputs[port].bytes;
        }
    }
    return counts;
}

static Terms count_config(const Config *config, const Problem *problem, const DeviceInfo *info,
                          const Terms *costs) {
    Job job = {problem, &(Device){*info}};
    Plan plan = matmul_plan_config(&job, config, costs);
    return matmul_count_terms(&job, &plan);
}

static Terms count_tuned(int index, const Problem *problem, const DeviceInfo *device, const Terms *costs) {
    return count_config(&matmul_tuned_table.configs[index], problem, device, costs);
}

static Terms count_emulated(int index, const Problem *problem, const DeviceInfo *device, const Terms *costs) {
    return count_config(&matmul_emulated_table.configs[index], problem, device, costs);
}

const CostModel matmul_tuned_model = {terms, COUNT_OF(terms), count_tuned};
const CostModel matmul_emulated_model = {terms, COUNT_OF(terms), count_emulated};

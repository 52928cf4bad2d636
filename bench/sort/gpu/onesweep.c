/* CUDA's tuned sort: its configurations, and the launches of onesweep.cu. */
#include "bench/sort/gpu/shapes.h"
#include "bench/sort/gpu/small.h"

extern const Module sort_gpu_onesweep_module;

enum { KEYS_PER_COUNTER = 4 }; /* the fewest that repay clearing and summing a copy of the bins */

typedef struct Tiling {
    uint32_t key_bits;
    bool has_values;
    uint32_t threads;       /* a multiple of 32, and at least one for each digit */
    uint32_t items;         /* of a thread: a multiple of 4 */
    uint32_t blocks_per_sm; /* the occupancy that the compiler must leave registers for */
} Tiling;

/* The configurations that follow those of small.h: for each kind of item, a small tile and then a large one.
 */
static const Tiling tilings[] = {
    {32, false, 256, 32, 4}, {32, false, 512, 32, 2}, {32, true, 256, 20, 3}, {32, true, 256, 36, 2},
    {64, false, 256, 24, 3}, {64, false, 256, 40, 2}, {64, true, 256, 12, 3}, {64, true, 256, 24, 2},
};

static bool serves(Tiling tiling, const Problem *problem) {
    return tiling.key_bits == sort_key_bits(problem) && tiling.has_values == sort_has_values(problem);
}

static uint64_t tile_items(Tiling tiling) {
    return (uint64_t)tiling.threads * tiling.items;
}

/* The size of onesweep.cu's Tile. */
static uint64_t tile_bytes(Tiling tiling) {
    return tile_items(tiling) *
           (tiling.key_bits / 8 + (tiling.has_values ? sizeof(uint32_t) + sizeof(uint16_t) : 0));
}

static Label config_name(int index) {
    if (index < SMALL_CONFIGS)
        return sort_small_name(index);
    if (index - SMALL_CONFIGS >= (int)COUNT_OF(tilings))
        return (Label){0};
    Tiling tiling = tilings[index - SMALL_CONFIGS];
    return label_printf("onesweep-%ux%u", tiling.threads, tiling.items);
}

static bool config_allows(int index, const Problem *problem, const DeviceInfo *device, Isa isa) {
    (void)isa;
    if (index < SMALL_CONFIGS)
        return sort_small_allows(index, problem, device);
    Tiling tiling = tilings[index - SMALL_CONFIGS];
    /* BlockState has a row of counters for each warp, a row of offsets, and under 16 words more. */
    uint64_t state_bytes = ((tiling.threads / 32 + 1) * BYTE_VALUES + 16) * sizeof(uint32_t);
    return problem->elements && serves(tiling, problem) &&
           tile_bytes(tiling) + state_bytes <= device->shared_bytes;
}

const ConfigList sort_onesweep_configs = {config_name, config_allows};

/* Large tiles write longer runs and look back less, but need several waves of blocks to keep the device
 * level, and more shared memory than older cards have. */
static int choose_tiling(const Problem *problem, const DeviceInfo *device) {
    enum { LEAST_WAVES = 2, LEAST_SHARED = 160 << 10 };
    int small = 0;
    while (!serves(tilings[small], problem))
        small++;
    Tiling large = tilings[small + 1];
    uint64_t wave = (uint64_t)device->units * large.blocks_per_sm * tile_items(large);
    return small + (problem->elements >= LEAST_WAVES * wave && device->shared_bytes >= LEAST_SHARED);
}

static int choose_config(const Problem *problem, const DeviceInfo *device) {
    int small = sort_small_choose(problem, device, 1 + sort_key_bits(problem) / BYTE_BITS);
    return small != CONFIG_AUTO ? small : SMALL_CONFIGS + choose_tiling(problem, device);
}

typedef struct Onesweep {
    Kernel *count, *pass;
    Grid count_grid, grid;
    uint32_t passes, copies;
    Span histograms, tickets, statuses;
    Spans spare;
} Onesweep;

/* A block on each multiprocessor, with as many copies of the bins as help and fit. */
static void plan_count(const Job *job, Onesweep *plan) {
    const DeviceInfo *info = &job->device->info;
    uint64_t count = job->problem->elements, bins = plan->passes * BYTE_VALUES;
    uint64_t blocks = size_min(size_divide_up(count, KEYS_PER_COUNTER * bins), info->units);
    uint64_t most = size_min(info->shared_bytes / sizeof(uint32_t), count / blocks / KEYS_PER_COUNTER) / bins;
    plan->copies = 1U << size_log2(size_max(size_min(most, 32), 1));
    plan->count_grid = (Grid){{blocks}, {ONESWEEP_COUNT_THREADS}, plan->copies * bins * sizeof(uint32_t)};
}

static void run_passes(Job *job) {
    const Onesweep *plan = job->state;
    KeyOrder order = sort_order(job->problem->type);
    Spans input = spans_of(job->inputs), output = spans_of(job->outputs);
    JOB_LAUNCH(job, plan->count, plan->count_grid, ARG_SPAN(input.keys), ARG_U32(job->problem->elements),
               ARG_STRUCT(order), ARG_SPAN(plan->histograms), ARG_SPAN(plan->tickets),
               ARG_SPAN(plan->statuses), ARG_U32(plan->grid.blocks[0]), ARG_U32(plan->copies));
    for (uint32_t pass = 0; pass < plan->passes; pass++)
        JOB_LAUNCH(job, plan->pass, plan->grid, ARG_SPAN(input.keys), ARG_SPAN(input.values),
                   ARG_SPAN(output.keys), ARG_SPAN(output.values), ARG_SPAN(plan->spare.keys),
                   ARG_SPAN(plan->spare.values), ARG_U32(job->problem->elements), ARG_STRUCT(order),
                   ARG_U32(pass), ARG_SPAN(plan->histograms), ARG_SPAN(plan->tickets),
                   ARG_SPAN(plan->statuses), ARG_U32(job->is_untimed ? 1 : UINT32_MAX));
}

static Kernel *tiled_kernel(Job *job, const char *name, Tiling tiling) {
    return job_kernel(job, &sort_gpu_onesweep_module, name,
                      "KEY_BITS=%u PAIRS=%d THREADS=%u ITEMS=%u BLOCKS_PER_SM=%u", tiling.key_bits,
                      tiling.has_values, tiling.threads, tiling.items, tiling.blocks_per_sm);
}

static void prepare_passes(Job *job, Tiling tiling) {
    job->chosen_run = run_passes;
    Onesweep *plan = job_state(job, sizeof *plan);
    uint64_t tiles = size_divide_up(job->problem->elements, tile_items(tiling));
    plan->grid = (Grid){{tiles}, {tiling.threads}, tile_bytes(tiling), .starts_early = true};
    plan->pass = tiled_kernel(job, "onesweep_pass", tiling);
    plan->count = tiled_kernel(job, "onesweep_count", tiling);
    plan->passes = tiling.key_bits / BYTE_BITS;
    plan_count(job, plan);
    plan->spare = spans_scratch(job, job->problem->elements);
    plan->statuses = job_scratch(job, 2 * tiles * BYTE_VALUES * sizeof(uint32_t));
    plan->tickets = job_scratch(job, plan->passes * sizeof(uint32_t));
    plan->histograms = job_scratch(job, plan->passes * BYTE_VALUES * sizeof(uint32_t));
    /* Every sort leaves these as it found them. */
    queue_fill(job->queue, plan->tickets, 0);
    queue_fill(job->queue, plan->histograms, 0);
}

void sort_onesweep_prepare(Job *job) {
    int index = job->config == CONFIG_AUTO ? choose_config(job->problem, &job->device->info) : job->config;
    job_use_config(job, index);
    if (index < SMALL_CONFIGS)
        sort_small_prepare(job, index);
    else
        prepare_passes(job, tilings[index - SMALL_CONFIGS]);
}

/* The portable tuned sort: its configurations, and the launches of runs.cl. */
#include "bench/sort/gpu/shapes.h"
#include "bench/sort/gpu/small.h"

extern const Module sort_gpu_runs_module;

enum {
    WAVES = 4,                     /* segments for each block that fits on the device, to even out the load */
    MOST_STATIC_SHARED = 48 << 10, /* CUDA's limit on the shared memory that a kernel declares */
};

typedef struct Tiling {
    /* Of a thread. Odd, so that threads' items start in different banks, and at least 9, so that a tile has
     * room for its counters. */
    uint32_t items;
    uint32_t item_bytes; /* the width for which this is the default: its block stays within 32 KiB */
} Tiling;

/* The configurations that follow those of small.h. */
static const Tiling tilings[] = {{19, 4}, {13, 8}, {9, 12}};

static Label config_name(int index) {
    if (index < SMALL_CONFIGS)
        return sort_small_name(index);
    if (index - SMALL_CONFIGS >= (int)COUNT_OF(tilings))
        return (Label){0};
    return label_printf("runs-%dx%u", RUNS_THREADS, tilings[index - SMALL_CONFIGS].items);
}

static bool config_allows(int index, const Problem *problem, const DeviceInfo *device, Isa isa) {
    (void)isa;
    if (index < SMALL_CONFIGS)
        return sort_small_allows(index, problem, device);
    Tiling tiling = tilings[index - SMALL_CONFIGS];
    uint64_t shared = (uint64_t)RUNS_THREADS * tiling.items * sort_item_bytes(problem) +
                      (BYTE_VALUES + SCAN_WORDS + 8) * sizeof(uint32_t); /* with room for alignment */
    /* The tile trades occupancy for longer runs, which is no choice on a CPU. */
    return (device->is_gpu || tiling.item_bytes == sort_item_bytes(problem)) &&
           device->max_block >= RUNS_THREADS && shared <= size_min(device->shared_bytes, MOST_STATIC_SHARED);
}

const ConfigList sort_runs_configs = {config_name, config_allows};

static int choose_config(const Problem *problem, const DeviceInfo *device) {
    int small = sort_small_choose(problem, device, 3 * sort_key_bits(problem) / BYTE_BITS), index = 0;
    if (small != CONFIG_AUTO)
        return small;
    while (tilings[index].item_bytes != sort_item_bytes(problem))
        index++;
    return SMALL_CONFIGS + index;
}

typedef struct Runs {
    Kernel *count, *scan, *scatter;
    Grid grid, scan_grid;
    uint64_t segment;
    Span counts, totals;
    Spans spare;
} Runs;

static Kernel *runs_kernel(Job *job, const char *name, uint32_t items) {
    return job_kernel(job, &sort_gpu_runs_module, name, "KEY_BITS=%u PAIRS=%d ITEMS=%u",
                      sort_key_bits(job->problem), sort_has_values(job->problem), items);
}

static void run_passes(Job *job) {
    const Runs *runs = job->state;
    KeyOrder order = sort_order(job->problem->type);
    Spans from = spans_of(job->inputs);
    for (uint32_t pass = 0; pass < sort_key_bits(job->problem) / BYTE_BITS && job->problem->elements;
         pass++) {
        Spans to = pass % 2 ? spans_of(job->outputs) : runs->spare;
        uint32_t shift = pass * BYTE_BITS;
        JOB_LAUNCH(job, runs->count, runs->grid, ARG_SPAN(from.keys), ARG_U32(job->problem->elements),
                   ARG_STRUCT(order), ARG_U32(shift), ARG_U32(runs->segment), ARG_SPAN(runs->counts));
        JOB_LAUNCH(job, runs->scan, runs->scan_grid, ARG_SPAN(runs->counts), ARG_SPAN(runs->totals),
                   ARG_U32(runs->grid.blocks[0]));
        JOB_LAUNCH(job, runs->scatter, runs->grid, MOVE_ARGUMENTS(job, from, to, order), ARG_U32(shift),
                   ARG_U32(runs->segment), ARG_SPAN(runs->counts), ARG_SPAN(runs->totals));
        from = to;
    }
}

/* Cuts the input into segments of whole tiles. */
static void prepare_passes(Job *job, uint32_t items) {
    const DeviceInfo *info = &job->device->info;
    if (info->max_block < RUNS_THREADS)
        job_skip(job, "needs blocks of %d threads, one for each digit", RUNS_THREADS);
    Runs *runs = job_state(job, sizeof *runs);
    runs->count = runs_kernel(job, "runs_count", items);
    runs->scan = runs_kernel(job, "runs_scan", items);
    runs->scatter = runs_kernel(job, "runs_scatter", items);
    if (!job_ok(job))
        return;
    uint64_t count = job->problem->elements, tile = (uint64_t)RUNS_THREADS * items;
    uint64_t wave = (uint64_t)info->units * kernel_occupancy(runs->scatter, RUNS_THREADS, 0);
    runs->segment = size_round_up(size_max(size_divide_up(count, WAVES * wave), 1), tile);
    runs->grid = (Grid){{size_divide_up(count, runs->segment)}, {RUNS_THREADS}};
    /* A CPU has so few segments that one thread scans them all. */
    uint32_t scan_threads = job_block(job, runs->scan, RUNS_THREADS);
    runs->scan_grid = info->is_gpu ? (Grid){{BYTE_VALUES}, {scan_threads}} : (Grid){{1}, {1}};
    runs->counts = job_scratch(job, BYTE_VALUES * runs->grid.blocks[0] * sizeof(uint32_t));
    runs->totals = job_scratch(job, BYTE_VALUES * sizeof(uint32_t));
    runs->spare = spans_scratch(job, job->problem->elements);
    job->chosen_run = run_passes;
}

void sort_runs_prepare(Job *job) {
    int index = job->config == CONFIG_AUTO ? choose_config(job->problem, &job->device->info) : job->config;
    job_use_config(job, index);
    if (index < SMALL_CONFIGS)
        sort_small_prepare(job, index);
    else
        prepare_passes(job, tilings[index - SMALL_CONFIGS].items);
}

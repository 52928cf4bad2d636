/* Launches small.cl. */
#include "bench/sort/gpu/small.h"

#include "bench/sort/gpu/shapes.h"

extern const Module sort_gpu_small_module;

typedef struct Network {
    Kernel *steps, *tile;
    uint32_t threads;
} Network;

static uint64_t tile_bytes(const Problem *problem, uint64_t threads) {
    return (HELD + 1) * threads * sort_item_bytes(problem);
}

bool sort_network_fits(const Problem *problem, const DeviceInfo *device) {
    return tile_bytes(problem, size_min(sort_usual_block(device), device->max_block)) <= device->shared_bytes;
}

uint32_t sort_network_launches(const Problem *problem, const DeviceInfo *device) {
    uint64_t tile = (uint64_t)sort_usual_block(device) * HELD, launches = 2;
    for (int merges = 1; tile << (merges - 1) < problem->elements; merges++)
        launches += size_divide_up((uint64_t)merges, FUSED) + 1;
    return (uint32_t)launches;
}

/* Launches a thread for every HELD items, over whole runs of 2^level. `steps` is 0 for the tile kernel, which
 * does not take it. */
static void launch(Job *job, Kernel *kernel, uint32_t level, bool flag, uint32_t steps) {
    const Network *network = job->state;
    uint64_t count = job->problem->elements, groups = size_round_up(count, UINT64_C(1) << level) / HELD;
    Grid grid = {{size_divide_up(groups, network->threads)}, {network->threads}};
    if (kernel == network->tile)
        grid.shared_bytes = tile_bytes(job->problem, network->threads);
    Spans items = spans_of(job->outputs);
    KeyOrder order = sort_order(job->problem->type);
    Argument arguments[] = {ARG_SPAN(items.keys), ARG_SPAN(items.values), ARG_U32(count), ARG_STRUCT(order),
                            ARG_U32(level),       ARG_U32(flag),          ARG_U32(steps)};
    queue_launch(job->queue, kernel, grid, arguments, COUNT_OF(arguments) - (steps == 0));
}

/* A merge at `level` makes sorted runs of 2^level items. */
static void run_network(Job *job) {
    const Network *network = job->state;
    uint32_t tile_level = (uint32_t)size_log2((uint64_t)network->threads * HELD);
    sort_copy_input(job);
    launch(job, network->tile, tile_level, true, 0);
    for (uint32_t merge = tile_level + 1; UINT64_C(1) << (merge - 1) < job->problem->elements; merge++) {
        for (uint32_t level = merge, steps; level > tile_level; level -= steps) {
            steps = (level - tile_level - 1) % FUSED + 1;
            launch(job, network->steps, level, level == merge, steps);
        }
        launch(job, network->tile, tile_level, false, 0);
    }
}

void sort_network_prepare(Job *job) {
    Network *network = job_state(job, sizeof *network);
    network->steps = sort_kernel(job, &sort_gpu_small_module, "bitonic_fused");
    network->tile = sort_kernel(job, &sort_gpu_small_module, "bitonic_tile");
    network->threads = sort_block(job, network->steps, network->tile);
    job->chosen_run = run_network;
}

typedef struct Rank {
    Kernel *kernel;
    Grid grid;
} Rank;

static void run_rank(Job *job) {
    const Rank *rank = job->state;
    KeyOrder order = sort_order(job->problem->type);
    JOB_LAUNCH(job, rank->kernel, rank->grid,
               MOVE_ARGUMENTS(job, spans_of(job->inputs), spans_of(job->outputs), order));
}

void sort_rank_prepare(Job *job) {
    Rank *rank = job_state(job, sizeof *rank);
    rank->kernel = sort_kernel(job, &sort_gpu_small_module, "rank_all");
    uint32_t threads = sort_block(job, rank->kernel, NULL);
    rank->grid = (Grid){{size_divide_up(job->problem->elements, threads)}, {threads}};
    job->chosen_run = run_rank;
}

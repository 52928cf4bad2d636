/* The configurations and launches of small.cl. The first is `rank`, and the others merge ever larger tiles.
 */
#include "bench/sort/gpu/small.h"

#include "bench/sort/gpu/shapes.h"

extern const Module sort_gpu_small_module;

enum {
    CONFIG_RANK,
    LEAST_TILE = 256,
    /* The work of both methods grows with the square of the size. Past these it is too much even to try. */
    MOST_RANKED = 1 << 13,
    MOST_TILES = 128,
    /* Threads that share the count for one item. */
    RANK_PARTS = 32,
    MERGE_PARTS = 8,
    /* What a multiprocessor can do in about the time of a launch. */
    COMPARISONS_A_LAUNCH = 1 << 16,
    SEARCHES_A_LAUNCH = 1 << 13,
};

static uint32_t tile_items(int index) {
    return LEAST_TILE << (index - 1);
}

static uint64_t tile_bytes(const Problem *problem, uint64_t threads) {
    return (HELD + 1) * threads * sort_item_bytes(problem);
}

Label sort_small_name(int index) {
    return index == CONFIG_RANK ? label_printf("rank") : label_printf("merge-%u", tile_items(index));
}

bool sort_small_allows(int index, const Problem *problem, const DeviceInfo *device) {
    if (index == CONFIG_RANK)
        return problem->elements <= MOST_RANKED;
    uint32_t threads = tile_items(index) / HELD;
    /* A CPU gains nothing from a large block. */
    return (device->is_gpu || tile_items(index) == LEAST_TILE) && threads <= (uint32_t)device->max_block &&
           tile_bytes(problem, threads) <= device->shared_bytes &&
           problem->elements <= (uint64_t)MOST_TILES * tile_items(index);
}

int sort_small_choose(const Problem *problem, const DeviceInfo *device, uint32_t radix_launches) {
    uint64_t count = problem->elements, units = device->is_gpu ? device->units : 1, tiles = 0;
    if (count <= MOST_RANKED && count * count <= units * COMPARISONS_A_LAUNCH)
        return CONFIG_RANK;
    /* The smallest tile that leaves each thread one round of searches, or else the largest. */
    int best = CONFIG_AUTO;
    for (int index = CONFIG_RANK + 1; index < SMALL_CONFIGS; index++)
        if (sort_small_allows(index, problem, device) && (!tiles || tiles > MERGE_PARTS * SEARCHES)) {
            best = index;
            tiles = size_divide_up(count, tile_items(index));
        }
    return count * tiles <= units * radix_launches * SEARCHES_A_LAUNCH ? best : CONFIG_AUTO;
}

typedef struct Small {
    Kernel *sort_tiles, *place;
    Grid tiles_grid, place_grid;
    uint32_t tile_level, group;
    Spans tiles;
} Small;

static void run_rank(Job *job) {
    const Small *small = job->state;
    KeyOrder order = sort_order(job->problem->type);
    JOB_LAUNCH(job, small->place, small->place_grid,
               MOVE_ARGUMENTS(job, spans_of(job->inputs), spans_of(job->outputs), order),
               ARG_U32(small->group));
}

static void run_merge(Job *job) {
    const Small *small = job->state;
    KeyOrder order = sort_order(job->problem->type);
    JOB_LAUNCH(job, small->sort_tiles, small->tiles_grid,
               MOVE_ARGUMENTS(job, spans_of(job->inputs), small->tiles, order), ARG_U32(small->tile_level));
    JOB_LAUNCH(job, small->place, small->place_grid,
               MOVE_ARGUMENTS(job, small->tiles, spans_of(job->outputs), order), ARG_U32(small->group),
               ARG_U32(small->tile_level));
}

static void prepare_tiles(Job *job, Small *small, uint32_t wanted) {
    small->sort_tiles = sort_kernel(job, &sort_gpu_small_module, "sort_tiles");
    uint32_t threads = job_block(job, small->sort_tiles, wanted / HELD);
    small->tile_level = (uint32_t)size_log2((uint64_t)threads * HELD);
    uint64_t tiles = size_divide_up(job->problem->elements, (uint64_t)threads * HELD);
    small->tiles_grid = (Grid){{tiles}, {threads}, tile_bytes(job->problem, threads)};
    small->tiles = spans_scratch(job, tiles << small->tile_level);
}

void sort_small_prepare(Job *job, int index) {
    Small *small = job_state(job, sizeof *small);
    bool merges = index != CONFIG_RANK;
    if (merges)
        prepare_tiles(job, small, tile_items(index));
    small->place = sort_kernel(job, &sort_gpu_small_module, merges ? "merge_tiles" : "rank_all");
    uint32_t threads = (uint32_t)size_min(sort_block(job, small->place, NULL), PLACING_THREADS);
    small->group = (uint32_t)size_divide_up(threads, merges ? MERGE_PARTS : RANK_PARTS);
    small->place_grid = (Grid){{size_divide_up(job->problem->elements, small->group)}, {threads}};
    job->chosen_run = merges ? run_merge : run_rank;
}

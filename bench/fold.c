#include "bench/fold.h"

enum {
    USUAL_PARTIAL_BYTES = 16,
    LEAST_WAVE_TILES = 16, /* of a block, to repay its barriers where there are no warps to fold in */
    MOST_LONE_TILES = 6,   /* that one block does sooner than a second launch would start */
};

typedef struct Config {
    uint32_t loads; /* more hide more of memory's latency, and take more registers */
    uint32_t waves; /* more even out the multiprocessors' work, and leave more partials to fold */
} Config;

static const Config configs[] = {{4, 4}, {4, 1}, {4, 16}, {2, 4}, {8, 4}};
enum { USUAL_CONFIG = 0 };

static Label config_name(int index) {
    if (index >= (int)COUNT_OF(configs))
        return (Label){0};
    return label_printf("loads%u-waves%u", configs[index].loads, configs[index].waves);
}

/* The others trade latency against occupancy, which is no choice on a CPU. */
static bool config_allows(int index, const Problem *problem, const DeviceInfo *device, Isa isa) {
    (void)problem, (void)isa;
    return device->is_gpu || index == USUAL_CONFIG;
}

const ConfigList fold_configs = {config_name, config_allows};

/* A wave is the blocks that fit on the device at once. */
static uint64_t most_blocks(bool launches_twice, uint64_t tiles, uint64_t wave, uint32_t waves) {
    if (!launches_twice)
        return waves * wave;
    if (tiles <= MOST_LONE_TILES)
        return 1;
    return size_min(size_divide_up(tiles, LEAST_WAVE_TILES * wave), waves) * wave;
}

static void plan(Fold *fold, Job *job, const Module *module, const char *name, const char *defines,
                 uint64_t items, uint32_t items_per_thread, uint32_t waves) {
    const DeviceInfo *info = &job->device->info;
    bool is_cuda = info->backend == BACKEND_CUDA;
    fold->kernel = job_kernel(job, module, name, "%s", defines);
    fold->finish = is_cuda ? NULL : job_kernel(job, module, "fold_finish", "%s", defines);
    /* A CPU runs a block's threads one after another, so only a block of one reads memory in order. */
    uint32_t threads = job_block(job, fold->kernel, info->is_gpu ? 256 : 1);
    if (is_cuda && threads < 32)
        job_skip(job, "works in whole warps, so --block must be at least 32");
    if (fold->finish && !job->block)
        threads = job_block(job, fold->finish, threads);

    uint64_t partial_bytes = size_max(fold->partial_bytes, USUAL_PARTIAL_BYTES);
    uint64_t shared = partial_bytes * (is_cuda ? 32 : threads);
    uint64_t wave = (uint64_t)info->units * (uint64_t)kernel_occupancy(fold->kernel, (int)threads, shared);
    uint64_t tiles = size_max(size_divide_up(items, (uint64_t)threads * items_per_thread), 1);
    fold->tiles_per_block = (uint32_t)size_divide_up(tiles, most_blocks(!is_cuda, tiles, wave, waves));
    fold->grid = (Grid){{size_divide_up(tiles, fold->tiles_per_block)}, {threads}, shared};
    fold->slots = job_scratch(job, fold->grid.blocks[0] * 2 * partial_bytes); /* with CUDA's tags */
}

void fold_prepare(Fold *fold, Job *job, const Module *module, const char *name, const char *defines,
                  uint64_t items, uint32_t items_per_thread) {
    plan(fold, job, module, name, defines, items, items_per_thread, configs[USUAL_CONFIG].waves);
}

void fold_prepare_tuned(Fold *fold, Job *job, const Module *module, const char *name, const char *defines,
                        uint64_t vectors) {
    int index = job->config == CONFIG_AUTO ? USUAL_CONFIG : job->config;
    Config config = configs[index];
    job_use_config(job, index);
    Label all = label_printf("%s%sLOADS=%u", defines, *defines ? " " : "", config.loads);
    plan(fold, job, module, name, all.text, vectors, config.loads, config.waves);
}

void fold_widen_blocks(Fold *fold, uint32_t least_tiles) {
    if (fold->tiles_per_block >= least_tiles)
        return;
    fold->grid.blocks[0] = size_divide_up(fold->grid.blocks[0] * fold->tiles_per_block, least_tiles);
    fold->tiles_per_block = least_tiles;
}

void fold_run(Fold *fold, Job *job, uint64_t count) {
    Span second = job->inputs[job->inputs[1].buffer != NULL];
    fold->ticket++;
    JOB_LAUNCH(job, fold->kernel, fold->grid, ARG_SPAN(job->inputs[0]), ARG_SPAN(second), ARG_U64(count),
               ARG_SPAN(job->outputs[0]), ARG_SPAN(fold->slots), ARG_U32(fold->tiles_per_block),
               ARG_U32(fold->ticket));
    if (fold->finish && fold->grid.blocks[0] > 1) {
        Grid one_block = fold->grid;
        one_block.blocks[0] = 1;
        JOB_LAUNCH(job, fold->finish, one_block, ARG_U64(count), ARG_SPAN(job->outputs[0]),
                   ARG_SPAN(fold->slots), ARG_U32(fold->grid.blocks[0]));
    }
}

/* Launches CUDA's tuned sort. */
#include "bench/sort/launch.h"

#include "bench/sort/shapes.h"

extern const Module sort_sweep_module;

enum { KEYS_PER_COUNTER = 4 }; /* the fewest that repay clearing and summing a copy of the bins */

typedef struct Sweep {
    Kernel *count, *pass;
    Grid count_grid, grid;
    uint32_t passes, copies;
    Span histograms, tickets, statuses[2];
    Spans spare;
} Sweep;

/* A block on each multiprocessor, with as many copies of the bins as help and fit. */
static void plan_count(const Job *job, Sweep *sweep) {
    const DeviceInfo *info = &job->device->info;
    uint64_t count = job->problem->elements, bins = sweep->passes * BYTE_VALUES;
    uint64_t blocks = size_min(size_divide_up(count, KEYS_PER_COUNTER * bins), info->units);
    uint64_t most = size_min(info->shared_bytes / sizeof(uint32_t), count / blocks / KEYS_PER_COUNTER) / bins;
    sweep->copies = 1U << size_log2(size_max(size_min(most, 32), 1));
    sweep->count_grid = (Grid){{blocks}, {SWEEP_COUNT_THREADS}, sweep->copies * bins * sizeof(uint32_t)};
}

/* As in sweep.cu's define-sets. `fit` blocks share a multiprocessor. */
typedef struct Tiling {
    uint32_t threads, items, fit;
} Tiling;

/* Large tiles write longer runs and look back less, but need several rounds of blocks to keep the device
 * level, and more shared memory than older cards have. */
static Tiling choose_tiling(const Job *job) {
    enum { LEAST_ROUNDS = 2, LEAST_SHARED = 160 << 10 };
    static const Tiling tilings[2][2][2] = {{{{256, 32, 4}, {512, 32, 2}}, {{256, 20, 3}, {256, 36, 2}}},
                                            {{{256, 24, 3}, {256, 40, 2}}, {{256, 12, 3}, {256, 24, 2}}}};
    const DeviceInfo *info = &job->device->info;
    const Tiling *pair = tilings[sort_key_bits(job) == 64][sort_has_values(job->problem)];
    uint64_t round = (uint64_t)info->units * pair[1].fit * pair[1].threads * pair[1].items;
    return pair[job->problem->elements >= LEAST_ROUNDS * round && info->shared_bytes >= LEAST_SHARED];
}

/* A few tiles leave the device idle through a sweep for each byte, and the network's shorter launches win. */
static bool suits_network(const Job *job) {
    static const uint32_t most_items[2][2] = {{1 << 14, 0}, {1 << 16, 1 << 14}};
    Tiling tiling = choose_tiling(job);
    uint64_t count = job->problem->elements;
    return count > (uint64_t)tiling.threads * tiling.items &&
           count <= most_items[sort_key_bits(job) == 64][sort_has_values(job->problem)];
}

static void run_sweeps(Job *job) {
    const Sweep *sweep = job->state;
    KeyOrder order = sort_order(job->problem->type);
    Spans from = spans_of(job->inputs), output = spans_of(job->outputs);
    if (sweep->grid.blocks[0] <= 1) {
        JOB_LAUNCH(job, sweep->pass, sweep->grid, MOVE_ARGUMENTS(job, from, output, order));
        return;
    }
    JOB_LAUNCH(job, sweep->count, sweep->count_grid, ARG_SPAN(from.keys), ARG_U32(job->problem->elements),
               ARG_STRUCT(order), ARG_SPAN(sweep->histograms), ARG_SPAN(sweep->tickets),
               ARG_SPAN(sweep->statuses[0]), ARG_U32(sweep->grid.blocks[0]), ARG_U32(sweep->copies));
    for (uint32_t pass = 0; pass < sweep->passes; pass++) {
        Spans to = pass % 2 ? output : sweep->spare;
        JOB_LAUNCH(job, sweep->pass, sweep->grid, MOVE_ARGUMENTS(job, from, to, order), ARG_U32(pass),
                   ARG_SPAN(sweep->histograms), ARG_SPAN(sweep->tickets), ARG_SPAN(sweep->statuses[pass % 2]),
                   ARG_SPAN(sweep->statuses[1 - pass % 2]), ARG_U32(job->is_untimed ? 1 : UINT32_MAX));
        from = to;
    }
}

void sort_sweep_prepare(Job *job) {
    if (suits_network(job)) {
        sort_tiled_prepare(job);
        return;
    }
    job->chosen_run = run_sweeps;
    Sweep *sweep = job_state(job, sizeof *sweep);
    Tiling tiling = choose_tiling(job);
    Label set = label_printf("KEY_BITS=%u PAIRS=%d THREADS=%u ITEMS=%u FIT=%u", sort_key_bits(job),
                             sort_has_values(job->problem), tiling.threads, tiling.items, tiling.fit);
    uint64_t tile = (uint64_t)tiling.threads * tiling.items,
             tiles = size_divide_up(job->problem->elements, tile);
    uint64_t slot_bytes = sort_item_bytes(job) + (sort_has_values(job->problem) ? sizeof(uint16_t) : 0);
    sweep->grid = (Grid){{tiles}, {tiling.threads}, tile * slot_bytes};
    sweep->pass =
        job_kernel(job, &sort_sweep_module, tiles > 1 ? "sweep_pass" : "sweep_single", "%s", set.text);
    if (tiles <= 1)
        return;
    sweep->count = job_kernel(job, &sort_sweep_module, "sweep_count", "%s", set.text);
    sweep->passes = sort_key_bits(job) / BYTE_BITS;
    plan_count(job, sweep);
    sweep->spare = spans_scratch(job);
    for (int i = 0; i < 2; i++)
        sweep->statuses[i] = job_scratch(job, tiles * BYTE_VALUES * sizeof(uint32_t));
    sweep->tickets = job_scratch(job, sweep->passes * sizeof(uint32_t));
    sweep->histograms = job_scratch(job, sweep->passes * BYTE_VALUES * sizeof(uint32_t));
    queue_fill(job->queue, sweep->histograms, 0); /* every sort leaves them so */
}

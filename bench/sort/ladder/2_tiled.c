/* Launches 2_tiled.cl. */
#include "bench/sort/launch.h"

extern const Module sort_ladder_tiled_module;

enum { TILE = 2048 }; /* as in 2_tiled.cl */

typedef struct Tiled {
    Kernel *long_step, *short_steps;
    uint32_t threads;
} Tiled;

void sort_tiled_prepare(Job *job) {
    Tiled *tiled = job_state(job, sizeof *tiled);
    tiled->long_step = sort_kernel(job, &sort_ladder_tiled_module, "long_step");
    tiled->short_steps = sort_kernel(job, &sort_ladder_tiled_module, "short_steps");
    tiled->threads = sort_block(job, tiled->long_step, tiled->short_steps);
}

void sort_tiled_run(Job *job) {
    const Tiled *tiled = job->state;
    uint64_t count = job->problem->elements;
    KeyOrder order = sort_order(job->problem->type);
    Spans items = spans_of(job->outputs);
    Grid tiles = {{size_divide_up(count, TILE)}, {tiled->threads}};
    sort_copy_input(job);
    /* One launch sorts every tile. Each later merge has long steps, and then ends within the tiles. */
    JOB_LAUNCH(job, tiled->short_steps, tiles, ARG_SPAN(items.keys), ARG_SPAN(items.values), ARG_U32(count),
               ARG_STRUCT(order), ARG_U32(1), ARG_U32(size_log2(TILE)));
    for (uint64_t run = TILE; run < count; run *= 2) {
        for (uint64_t stride = run; stride >= TILE; stride /= 2) {
            uint64_t pairs = size_round_up(count, 2 * stride) / 2;
            Grid grid = {{size_divide_up(pairs, tiled->threads)}, {tiled->threads}};
            JOB_LAUNCH(job, tiled->long_step, grid, ARG_SPAN(items.keys), ARG_SPAN(items.values),
                       ARG_U32(count), ARG_STRUCT(order), ARG_U32(run), ARG_U32(stride));
        }
        JOB_LAUNCH(job, tiled->short_steps, tiles, ARG_SPAN(items.keys), ARG_SPAN(items.values),
                   ARG_U32(count), ARG_STRUCT(order), ARG_U32(run), ARG_U32(1));
    }
}

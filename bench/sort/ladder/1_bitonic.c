/* Launches 1_bitonic.cl. */
#include "bench/sort/launch.h"

extern const Module sort_ladder_bitonic_module;

typedef struct Bitonic {
    Kernel *step;
    uint32_t threads;
} Bitonic;

void sort_bitonic_prepare(Job *job) {
    Bitonic *bitonic = job_state(job, sizeof *bitonic);
    bitonic->step = sort_kernel(job, &sort_ladder_bitonic_module, "bitonic_step");
    bitonic->threads = sort_block(job, bitonic->step, NULL);
}

void sort_bitonic_run(Job *job) {
    const Bitonic *bitonic = job->state;
    uint64_t count = job->problem->elements;
    KeyOrder order = sort_order(job->problem->type);
    Spans items = spans_of(job->outputs);
    sort_copy_input(job);
    for (uint64_t run = 1; run < count; run *= 2) {
        for (uint64_t stride = run; stride > 0; stride /= 2) {
            uint64_t pairs = size_round_up(count, 2 * stride) / 2;
            Grid grid = {{size_divide_up(pairs, bitonic->threads)}, {bitonic->threads}};
            JOB_LAUNCH(job, bitonic->step, grid, ARG_SPAN(items.keys), ARG_SPAN(items.values), ARG_U32(count),
                       ARG_STRUCT(order), ARG_U32(run), ARG_U32(stride));
        }
    }
}

/* Launches 3_radix.cl. */
#include "bench/sort/launch.h"

extern const Module sort_ladder_radix_module;

enum { DIGIT_BITS = 4, DIGITS = 1 << DIGIT_BITS, ITEMS = 8, PITCH = DIGITS + 2 }; /* as in 3_radix.cl */
enum { MOST_BLOCKS = 1024 }; /* enough to fill a GPU, and few enough for one block to scan their counts */

typedef struct Radix {
    Kernel *count, *scan, *scatter;
    uint32_t threads, scan_threads;
    uint64_t segment, blocks;
    Span table;
    Spans spare;
} Radix;

void sort_radix_prepare(Job *job) {
    Radix *radix = job_state(job, sizeof *radix);
    radix->count = sort_kernel(job, &sort_ladder_radix_module, "radix_count");
    radix->scan = job_kernel(job, &sort_ladder_radix_module, "radix_scan", "KEY_BITS=32 PAIRS=0");
    radix->scatter = sort_kernel(job, &sort_ladder_radix_module, "radix_scatter");
    radix->threads = sort_block(job, radix->count, radix->scatter);
    radix->scan_threads = sort_block(job, radix->scan, NULL);
    uint64_t count = job->problem->elements, tile = (uint64_t)ITEMS * radix->threads;
    radix->segment = size_round_up(count / MOST_BLOCKS + 1, tile);
    radix->blocks = size_divide_up(count, radix->segment);
    radix->table = job_scratch(job, DIGITS * radix->blocks * sizeof(uint32_t));
    radix->spare = spans_scratch(job, job->problem->elements);
}

void sort_radix_run(Job *job) {
    const Radix *radix = job->state;
    uint64_t count = job->problem->elements;
    KeyOrder order = sort_order(job->problem->type);
    Grid count_grid = {{radix->blocks}, {radix->threads}}, scan_grid = {{1}, {radix->scan_threads}};
    Grid scatter_grid = {{radix->blocks}, {radix->threads}, sizeof(uint16_t[PITCH]) * radix->threads};
    Spans from = spans_of(job->inputs);
    /* The passes are even in number, so the last one writes the output. */
    for (uint32_t pass = 0; pass < sort_key_bits(job->problem) / DIGIT_BITS && count; pass++) {
        Spans to = pass % 2 ? spans_of(job->outputs) : radix->spare;
        uint32_t shift = pass * DIGIT_BITS;
        JOB_LAUNCH(job, radix->count, count_grid, ARG_SPAN(from.keys), ARG_U32(count), ARG_STRUCT(order),
                   ARG_U32(shift), ARG_U32(radix->segment), ARG_SPAN(radix->table));
        JOB_LAUNCH(job, radix->scan, scan_grid, ARG_SPAN(radix->table), ARG_U32(DIGITS * radix->blocks));
        JOB_LAUNCH(job, radix->scatter, scatter_grid, MOVE_ARGUMENTS(job, from, to, order), ARG_U32(shift),
                   ARG_U32(radix->segment), ARG_SPAN(radix->table));
        from = to;
    }
}

/* Launches the sort's portable kernels, on CUDA and OpenCL alike. */
#include "bench/sort/launch.h"

#include "bench/sort/shapes.h"

extern const Module sort_bitonic_module, sort_radix_module;

enum {
    FUSED = 3, /* as in bitonic.cl */
    HELD = 1 << FUSED,
    FEW_ITEMS = 256, /* up to which comparing all with all beats a dozen launches */
    WAVES = 4,       /* segments for each block that fits on the device, to even out the load */
};

/* A CPU gains nothing from a large block, and would spend small inputs on its padding. */
static uint32_t block_for(const Job *job, const Kernel *one, const Kernel *other) {
    return job_block(job, one, job_block(job, other, job->device->info.is_gpu ? 256 : 32));
}

typedef struct Bitonic {
    Kernel *steps, *tile;
    uint32_t threads;
} Bitonic;

/* A merge at `level` makes sorted runs of 2^level items; the last makes one run. */
static uint32_t last_level(const Job *job) {
    return job->problem->elements > 1 ? (uint32_t)size_log2(job->problem->elements - 1) + 1 : 0;
}

/* Launches a thread for every 2^held_level items, over whole runs of 2^level. `steps` is 0 for the
 * kernels that do not take it. */
static void launch_network(Job *job, Kernel *kernel, uint32_t held_level, uint32_t level, bool flag,
                           uint32_t steps) {
    const Bitonic *bitonic = job->state;
    uint64_t count = job->problem->elements;
    uint64_t groups = size_round_up(count, UINT64_C(1) << level) >> held_level;
    uint32_t threads = bitonic->threads;
    Grid grid = {{size_divide_up(groups, threads)}, {threads}};
    if (kernel == bitonic->tile)
        grid.shared_bytes = (HELD + 1) * threads * sort_item_bytes(job);
    Spans items = spans_of(job->outputs);
    KeyOrder order = sort_order(job->problem->type);
    Argument arguments[] = {ARG_SPAN(items.keys), ARG_SPAN(items.values), ARG_U32(count), ARG_STRUCT(order),
                            ARG_U32(level),       ARG_U32(flag),          ARG_U32(steps)};
    queue_launch(job->queue, kernel, grid, arguments, COUNT_OF(arguments) - (steps == 0));
}

void sort_bitonic_prepare(Job *job) {
    Bitonic *bitonic = job_state(job, sizeof *bitonic);
    bitonic->steps = sort_kernel(job, &sort_bitonic_module, "bitonic_step");
    bitonic->threads = block_for(job, bitonic->steps, NULL);
}

void sort_bitonic_run(Job *job) {
    const Bitonic *bitonic = job->state;
    sort_copy_input(job);
    for (uint32_t merge = 1; merge <= last_level(job); merge++)
        for (uint32_t level = merge; level > 0; level--)
            launch_network(job, bitonic->steps, 1, level, level == merge, 0);
}

void sort_tiled_prepare(Job *job) {
    job->chosen_run = sort_tiled_run;
    Bitonic *bitonic = job_state(job, sizeof *bitonic);
    bitonic->steps = sort_kernel(job, &sort_bitonic_module, "bitonic_fused");
    bitonic->tile = sort_kernel(job, &sort_bitonic_module, "bitonic_tile");
    bitonic->threads = block_for(job, bitonic->steps, bitonic->tile);
}

void sort_tiled_run(Job *job) {
    const Bitonic *bitonic = job->state;
    uint32_t tile_level = (uint32_t)size_log2((uint64_t)bitonic->threads * HELD);
    sort_copy_input(job);
    launch_network(job, bitonic->tile, FUSED, tile_level, true, 0);
    for (uint32_t merge = tile_level; merge++ < last_level(job);) {
        for (uint32_t level = merge, steps; level > tile_level; level -= steps) {
            steps = (level - tile_level - 1) % FUSED + 1;
            launch_network(job, bitonic->steps, FUSED, level, level == merge, steps);
        }
        launch_network(job, bitonic->tile, FUSED, tile_level, false, 0);
    }
}

typedef struct Radix {
    Kernel *count, *scan, *scatter;
    Grid grid, scan_grid; /* the first is the scatter's */
    uint32_t digit_bits;
    uint64_t segment;
    Span counts, totals;
    Spans spare;
} Radix;

static Radix *radix_open(Job *job, const char *scatter, uint32_t digit_bits) {
    Radix *radix = job_state(job, sizeof *radix);
    radix->count = sort_kernel(job, &sort_radix_module, "radix_count");
    radix->scan = job_kernel(job, &sort_radix_module, "radix_scan", "KEY_BITS=32 PAIRS=0");
    radix->scatter = sort_kernel(job, &sort_radix_module, scatter);
    radix->digit_bits = digit_bits;
    return radix;
}

/* Cuts the input into segments of whole tiles. */
static void radix_divide(Job *job, Radix *radix, uint32_t threads, uint64_t items, uint64_t shared_bytes) {
    if (!job_ok(job))
        return;
    const DeviceInfo *info = &job->device->info;
    uint64_t count = job->problem->elements, digits = 1U << radix->digit_bits;
    uint64_t resident = (uint64_t)info->units * kernel_resident_blocks(radix->scatter, threads, shared_bytes);
    radix->segment = size_round_up(size_max(size_divide_up(count, WAVES * resident), 1), threads * items);
    radix->grid = (Grid){{size_divide_up(count, radix->segment)}, {threads}, shared_bytes};
    /* A CPU has so few segments that one thread scans them all. */
    uint32_t scan_threads = 1U << size_log2(size_min(TUNED_THREADS, radix->scan->max_block));
    radix->scan_grid = info->is_gpu ? (Grid){{digits}, {scan_threads}} : (Grid){{1}, {1}};
    radix->counts = job_scratch(job, digits * radix->grid.blocks[0] * sizeof(uint32_t));
    radix->totals = job_scratch(job, digits * sizeof(uint32_t));
    radix->spare = spans_scratch(job);
}

void sort_radix_prepare(Job *job) {
    Radix *radix = radix_open(job, "scatter_direct", NIBBLE_BITS);
    uint32_t threads = block_for(job, radix->count, radix->scatter);
    radix_divide(job, radix, threads, RADIX_ITEMS,
                 (COUNTER_ROWS * threads + SCAN_WORDS(threads)) * sizeof(uint32_t));
}

/* Small inputs cost a GPU only their launches, and up to here the network has fewer than three for each byte.
 */
static bool suits_network(const Job *job) {
    uint64_t count = job->problem->elements;
    return job->device->info.is_gpu && count > FEW_ITEMS &&
           count <= 1U << (sort_key_bits(job) == 64 ? 18 : 15);
}

void sort_tuned_prepare(Job *job) {
    if (suits_network(job)) {
        sort_tiled_prepare(job);
        return;
    }
    job->chosen_run = sort_radix_run;
    if (job->problem->elements <= FEW_ITEMS) {
        Radix *radix = job_state(job, sizeof *radix);
        radix->scatter = sort_kernel(job, &sort_radix_module, "place_few");
        uint32_t threads = block_for(job, radix->scatter, NULL);
        radix->grid = (Grid){{size_divide_up(job->problem->elements, threads)}, {threads}};
        return;
    }
    if (job->device->info.max_block < TUNED_THREADS)
        job_skip(job, "needs blocks of %d threads, one for each digit", TUNED_THREADS);
    radix_divide(job, radix_open(job, "scatter_runs", BYTE_BITS), TUNED_THREADS,
                 TUNED_ITEMS(sort_item_bytes(job)), 0);
}

void sort_radix_run(Job *job) {
    const Radix *radix = job->state;
    KeyOrder order = sort_order(job->problem->type);
    Spans from = spans_of(job->inputs), output = spans_of(job->outputs);
    if (!radix->count) { /* place_few */
        JOB_LAUNCH(job, radix->scatter, radix->grid, MOVE_ARGUMENTS(job, from, output, order));
        return;
    }
    uint32_t digits = 1U << radix->digit_bits, passes = sort_key_bits(job) / radix->digit_bits;
    Grid count_grid = {{radix->grid.blocks[0]}, {radix->grid.threads[0]}};
    for (uint32_t pass = 0; pass < passes && job->problem->elements; pass++) {
        Spans to = pass % 2 ? output : radix->spare;
        uint32_t shift = pass * radix->digit_bits;
        JOB_LAUNCH(job, radix->count, count_grid, ARG_SPAN(from.keys), ARG_U32(job->problem->elements),
                   ARG_STRUCT(order), ARG_U32(shift), ARG_U32(radix->segment), ARG_U32(digits),
                   ARG_SPAN(radix->counts));
        JOB_LAUNCH(job, radix->scan, radix->scan_grid, ARG_SPAN(radix->counts), ARG_SPAN(radix->totals),
                   ARG_U32(radix->grid.blocks[0]), ARG_U32(digits));
        JOB_LAUNCH(job, radix->scatter, radix->grid, MOVE_ARGUMENTS(job, from, to, order), ARG_U32(shift),
                   ARG_U32(radix->segment), ARG_SPAN(radix->counts), ARG_SPAN(radix->totals));
        from = to;
    }
}

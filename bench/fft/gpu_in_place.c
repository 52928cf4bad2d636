/* Sizes and launches the kernel of in_place.cl. */
#include "bench/fft/gpu.h"

extern const Module fft_in_place_module;

enum {
    MOST_RADIX = 16,
    LEAST_THREADS = 128,
    CACHE_LINE_BYTES = 128,
    SMALL_TILE_BYTES = 36 << 10, /* a multiprocessor holds enough of these that some are always loading */
};

/* A Pass's `radices` for `length` in just that many stages, or 0. They fall from the first, which is at most
 * `most`, and are as even as they can be. */
// NOLINTNEXTLINE(misc-no-recursion): a level for each stage
static uint64_t radices_in(uint64_t length, int stages, uint64_t most) {
    if (stages == 1)
        return length <= most ? length - 1 : 0;
    for (uint64_t radix = 2; radix <= most; radix++) {
        uint64_t later = length % radix ? 0 : radices_in(length / radix, stages - 1, radix);
        if (later)
            return later * 16 + radix - 1;
    }
    return 0;
}

static uint64_t fewest_radices(uint64_t length) {
    uint64_t radices = 0;
    for (int stages = 1; !radices && stages <= size_log2(length); stages++)
        radices = radices_in(length, stages, MOST_RADIX);
    return radices;
}

static Complex table_entry(uint64_t index, const void *context) {
    const Pass *pass = context;
    if (index < ODD_ROOTS + pass->length)
        return mixed_root(index, &pass->radices);
    index -= ODD_ROOTS + pass->length;
    uint64_t before = 1;
    for (uint64_t radices = pass->radices; index >= before * (radices % 16 + 1); radices /= 16)
        before *= radices % 16 + 1;
    uint64_t start = 0, k = index % before, after = pass->length;
    for (uint64_t radices = pass->radices; k; radices /= 16) {
        uint64_t radix = radices % 16 + 1;
        after /= radix;
        start += k % radix * (after | (radices == pass->radices));
        k /= radix;
    }
    return (Complex){(double)start, 0};
}

/* Room for the first stage's padding. Each line starts just past the banks that the one before it takes. */
static uint64_t pitch_of(const Plan *plan, uint64_t length, uint64_t lines) {
    uint64_t banks = 128 / plan_point_bytes(plan), first_radix = fewest_radices(length) % 16 + 1;
    return size_round_up(first_radix * (length / first_radix | 1), banks) + size_divide_up(banks, lines);
}

static uint64_t tile_bytes(const Plan *plan, uint64_t length, uint64_t lines) {
    return lines * pitch_of(plan, length, lines) * plan_point_bytes(plan);
}

bool in_place_fits(const Plan *plan, uint64_t length, uint64_t lines) {
    const DeviceInfo *device = &plan->job->device->info;
    return device->max_block >= LEAST_THREADS && tile_bytes(plan, length, lines) < device->shared_bytes;
}

uint64_t in_place_butterflies(uint64_t length) {
    return length / (fewest_radices(length) % 16 + 1);
}

/* Strided lines lie abreast up to a cache line, while the tile stays small and the device full. Short lines
 * are joined until each thread has a butterfly. */
static bool wants_more_lines(const Plan *plan, const Pass *pass, uint64_t lines) {
    if (!in_place_fits(plan, pass->length, 2 * lines))
        return false;
    return 2 * lines * in_place_butterflies(pass->length) <= LEAST_THREADS ||
           (pass->read_stride > 1 && lines * plan_point_bytes(plan) < CACHE_LINE_BYTES &&
            tile_bytes(plan, pass->length, 2 * lines) <= SMALL_TILE_BYTES &&
            pass->count / lines >= 4 * (uint64_t)plan->job->device->info.units);
}

void in_place_add(Plan *plan, uint64_t lines, Step step) {
    Job *job = plan->job;
    const DeviceInfo *device = &job->device->info;
    Pass *pass = &step.pass;
    while (wants_more_lines(plan, pass, lines))
        lines *= 2;
    uint64_t bytes = tile_bytes(plan, pass->length, lines),
             butterflies = lines * in_place_butterflies(pass->length);
    /* Small blocks wait less at barriers. Only one that has a multiprocessor to itself needs to be large. */
    uint64_t blocks = size_divide_up(pass->count, lines);
    uint32_t threads = 2 * bytes > device->shared_bytes || blocks <= (uint64_t)device->units ? 512 : 256;
    while (threads > LEAST_THREADS && (threads > (uint32_t)device->max_block || threads >= 2 * butterflies))
        threads /= 2;
    step.kernel = job_kernel(job, &fft_in_place_module, "fft_in_place", "TYPE=%s THREADS=%u",
                             type_macro(job->problem->type), threads);
    step.grid = (Grid){{blocks}, {threads}, bytes};
    pass->radices = fewest_radices(pass->length);
    pass->lines_per_block = lines;
    pass->pitch = pitch_of(plan, pass->length, lines);
    step.roots = plan_table(plan, ODD_ROOTS + 2 * (uint64_t)pass->length, table_entry, pass);
    plan_add(plan, step);
}

/* Sizes and launches the kernel of in_place.cl. */
#include "bench/fft/gpu.h"

extern const Module fft_in_place_module;

enum {
    MOST_RADIX = 16,
    LONGEST_LONE_STAGE = 6,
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

/* Completes a pass that has its length and strides, but for its tile. A dense line of one stage would be
 * stored by one thread, far from its neighbours' lines. So all but the shortest take two stages or, if prime,
 * are a leftover. */
static Pass with_radices(Pass pass) {
    pass.leftover = mixed_leftover(pass.length);
    pass.radices = 0;
    if (pass.read_stride == 1 && pass.length > LONGEST_LONE_STAGE && pass.length <= MOST_RADIX) {
        pass.radices = radices_in(pass.length, 2, MOST_RADIX);
        pass.leftover = pass.radices ? 1 : pass.length;
    }
    uint64_t length = pass.length / pass.leftover;
    for (int stages = 1; !pass.radices && stages <= size_log2(length); stages++)
        pass.radices = radices_in(length, stages, MOST_RADIX);
    return pass;
}

/* Where transform `k` starts, of those that the first stages have made. */
static uint64_t start_of(const Pass *pass, uint64_t k) {
    uint64_t after = pass->length / pass->leftover, start = k % pass->leftover * (after | 1);
    k /= pass->leftover;
    for (uint64_t radices = pass->radices; k; radices /= 16) {
        uint64_t radix = radices % 16 + 1;
        bool is_first = after == pass->length;
        after /= radix;
        start += k % radix * (after | is_first);
        k /= radix;
    }
    return start;
}

static Complex table_entry(uint64_t index, const void *context) {
    const Pass *pass = context;
    uint64_t before = pass->leftover, side = GROUP * GROUPS(before);
    if (index < ODD_ROOTS + pass->length)
        return mixed_root(index, before, pass->radices);
    index -= ODD_ROOTS + pass->length;
    if (index >= pass->length)
        return fft_root((1 + (index - pass->length) / side) * (1 + (index - pass->length) % side),
                        pass->leftover);
    for (uint64_t radices = pass->radices; index >= before * (radices % 16 + 1); radices /= 16)
        before *= radices % 16 + 1;
    return (Complex){(double)start_of(pass, index % before), 0};
}

/* Room for the first stage's padding. Each line starts just past the banks that the one before it takes. */
static uint64_t pitch_of(const Plan *plan, const Pass *pass, uint64_t lines) {
    uint64_t banks = 128 / plan_point_bytes(plan);
    uint64_t first_radix = pass->leftover > 1 ? pass->leftover : pass->radices % 16 + 1;
    return size_round_up(first_radix * (pass->length / first_radix | 1), banks) +
           size_divide_up(banks, lines);
}

static uint64_t tile_bytes(const Plan *plan, const Pass *pass, uint64_t lines) {
    return (lines * pitch_of(plan, pass, lines) + SUM_ROOTS((uint64_t)pass->leftover)) *
           plan_point_bytes(plan);
}

bool in_place_fits(const Plan *plan, Pass pass, uint64_t lines) {
    const DeviceInfo *device = &plan->job->device->info;
    pass = with_radices(pass);
    return device->max_block >= LEAST_THREADS && tile_bytes(plan, &pass, lines) < device->shared_bytes;
}

uint64_t in_place_butterflies(Pass pass) {
    pass = with_radices(pass);
    return pass.leftover > 1 ? pass.length / pass.leftover * GROUPS(pass.leftover)
                             : pass.length / (pass.radices % 16 + 1);
}

/* Strided lines lie abreast up to a cache line, while the tile stays small and the device full. Short lines
 * are joined until each thread has a butterfly. */
static bool wants_more_lines(const Plan *plan, const Pass *pass, uint64_t lines) {
    if (!in_place_fits(plan, *pass, 2 * lines))
        return false;
    return 2 * lines * in_place_butterflies(*pass) <= LEAST_THREADS ||
           (pass->read_stride > 1 && lines * plan_point_bytes(plan) < CACHE_LINE_BYTES &&
            tile_bytes(plan, pass, 2 * lines) <= SMALL_TILE_BYTES &&
            pass->count / lines >= 4 * (uint64_t)plan->job->device->info.units);
}

void in_place_add(Plan *plan, uint64_t lines, bool modulates, Step step) {
    Job *job = plan->job;
    const DeviceInfo *device = &job->device->info;
    Pass *pass = &step.pass;
    *pass = with_radices(*pass);
    while (wants_more_lines(plan, pass, lines))
        lines *= 2;
    uint64_t bytes = tile_bytes(plan, pass, lines), butterflies = lines * in_place_butterflies(*pass);
    /* Small blocks wait less at barriers. Only one that has a multiprocessor to itself needs to be large. */
    uint64_t blocks = size_divide_up(pass->count, lines);
    uint32_t threads = 2 * bytes > device->shared_bytes || blocks <= (uint64_t)device->units ? 512 : 256;
    while (threads > LEAST_THREADS && (threads > (uint32_t)device->max_block || threads >= 2 * butterflies))
        threads /= 2;
    step.kernel = job_kernel(job, &fft_in_place_module, "fft_in_place", "TYPE=%s THREADS=%u MODULATES=%d",
                             type_macro(job->problem->type), threads, modulates);
    step.grid = (Grid){{blocks}, {threads}, bytes};
    pass->lines_per_block = lines;
    pass->pitch = pitch_of(plan, pass, lines);
    uint64_t entries = ODD_ROOTS + 2 * (uint64_t)pass->length + SUM_ROOTS((uint64_t)pass->leftover);
    step.roots = plan_table(plan, entries, table_entry, pass);
    plan_add(plan, step);
}

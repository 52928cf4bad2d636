/* Sizes and launches the kernel of in_place.cl. */
#include "bench/fft/gpu/plan.h"

extern const Module fft_gpu_in_place_module;

enum {
    MOST_RADIX = 16,
    LEAST_THREADS = 128,
    CACHE_LINE_BYTES = 128,
    SMALL_TILE_BYTES = 36 << 10, /* a multiprocessor holds enough of these that some are always loading */
    SHORT_PASS_BYTES = 40 << 20,
    /* The wide kernel is the one that has the prime radices over 16. */
    MOST_WIDE_THREADS = 256,
    WIDE_TILE_BYTES = 50 << 10,
    WIDE_ROUND_BYTES = 2048, /* of one point from each of a tile's wide butterflies */
};

bool in_place_has_radix(uint64_t radix) {
    return radix <= MOST_RADIX || (radix <= MOST_PRIME_RADIX && mixed_leftover(radix) == radix);
}

/* A Pass's `radices` for `length` in just that many stages, or 0. They fall from the first, which is at most
 * `most`, and are as even as they can be. */
// NOLINTNEXTLINE(misc-no-recursion): a level for each stage
static uint64_t radices_in(uint64_t length, int stages, uint64_t most) {
    if (stages == 1)
        return length <= most && in_place_has_radix(length) ? length : 0;
    for (uint64_t radix = 2; radix <= most; radix++) {
        uint64_t later =
            length % radix || !in_place_has_radix(radix) ? 0 : radices_in(length / radix, stages - 1, radix);
        if (later)
            return later << RADIX_BITS | radix;
    }
    return 0;
}

/* Completes a pass that has its length and strides, but for its tile. */
static Pass with_radices(Pass pass) {
    pass.leftover = size_max(pass.leftover, 1);
    pass.radices = 0;
    uint64_t length = pass.length / pass.leftover;
    for (int stages = 1; !pass.radices && stages <= size_log2(length); stages++)
        pass.radices = radices_in(length, stages, MOST_PRIME_RADIX);
    return pass;
}

/* Where transform `k` starts, of those that the first stages have made. */
static uint64_t start_of(const Pass *pass, uint64_t k) {
    uint64_t after = pass->length / pass->leftover, start = k % pass->leftover * (after | 1);
    k /= pass->leftover;
    for (uint64_t radices = pass->radices; k; radices >>= RADIX_BITS) {
        uint64_t radix = FIRST_RADIX(radices);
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
    for (uint64_t radices = pass->radices; index >= before * FIRST_RADIX(radices); radices >>= RADIX_BITS)
        before *= FIRST_RADIX(radices);
    return (Complex){(double)start_of(pass, index % before), 0};
}

static uint64_t first_stage_radix(const Pass *pass) {
    return pass->leftover > 1 ? pass->leftover : size_max(FIRST_RADIX(pass->radices), 1);
}

/* Room for the first stage's padding. Each line starts just past the banks that the one before it takes. */
static uint64_t pitch_of(const Plan *plan, const Pass *pass, uint64_t lines) {
    uint64_t banks = 128 / plan_point_bytes(plan);
    uint64_t first_radix = first_stage_radix(pass);
    return size_round_up(first_radix * (pass->length / first_radix | 1), banks) +
           size_divide_up(banks, lines);
}

static uint64_t tile_bytes(const Plan *plan, const Pass *pass, uint64_t lines) {
    return (lines * pitch_of(plan, pass, lines) + SUM_ROOTS((uint64_t)pass->leftover)) *
           plan_point_bytes(plan);
}

bool in_place_fits(const Plan *plan, Pass pass, uint64_t lines) {
    const DeviceInfo *device = plan->device;
    pass = with_radices(pass);
    return pass.radices && device->max_block >= LEAST_THREADS &&
           tile_bytes(plan, &pass, lines) < device->shared_bytes;
}

uint64_t in_place_butterflies(Pass pass) {
    pass = with_radices(pass);
    return pass.length / first_stage_radix(&pass) * (pass.leftover > 1 ? GROUPS(pass.leftover) : 1);
}

static bool is_wide(const Pass *pass) {
    return FIRST_RADIX(pass->radices) > MOST_RADIX;
}

/* Strided lines lie abreast up to a cache line, while the tile stays small and the device full. Short lines
 * are joined until each thread has a butterfly. After a wide radix that leaves each thread many small ones,
 * so the device must be full for that too; and the wide kernel's few blocks can each have a larger tile. */
static bool wants_more_lines(const Plan *plan, const Pass *pass, uint64_t lines) {
    if (!in_place_fits(plan, *pass, 2 * lines))
        return false;
    uint64_t butterflies = 2 * lines * in_place_butterflies(*pass), bytes = tile_bytes(plan, pass, 2 * lines);
    bool is_full = pass->count / lines >= 4 * (uint64_t)plan->device->units;
    bool is_narrow = pass->read_stride > 1 && lines * plan_point_bytes(plan) < CACHE_LINE_BYTES;
    if (is_wide(pass))
        return is_full && bytes <= WIDE_TILE_BYTES && lines < LEAST_THREADS &&
               (is_narrow || butterflies * plan_point_bytes(plan) <= WIDE_ROUND_BYTES);
    return butterflies <= LEAST_THREADS || (is_full && is_narrow && bytes <= SMALL_TILE_BYTES);
}

/* Small blocks wait less at barriers. They are large only where a multiprocessor has too few of them. */
static uint32_t threads_for(const Plan *plan, const Pass *pass, Grid grid) {
    const DeviceInfo *device = plan->device;
    uint64_t blocks = grid.blocks[0], held = device->shared_bytes / grid.shared_bytes, units = device->units;
    uint64_t butterflies = pass->lines_per_block * in_place_butterflies(*pass);
    uint32_t threads = held < 2 || blocks <= units ? 512 : 256;
    if (is_wide(pass)) {
        uint64_t most_held = plan->problem->type == TYPE_F32 ? 4 : 2; /* small blocks, by their registers */
        threads = held < most_held || 2 * blocks <= most_held * units ? MOST_WIDE_THREADS : LEAST_THREADS;
        if (pass->radices >> RADIX_BITS)
            butterflies =
                (uint64_t)pass->lines_per_block * pass->length / FIRST_RADIX(pass->radices >> RADIX_BITS);
    }
    while (threads > LEAST_THREADS && (threads > (uint32_t)device->max_block || threads >= 2 * butterflies))
        threads /= 2;
    return threads;
}

static const FftConfig *config_for(uint32_t threads, bool wide) {
    return wide ? fft_config_find(FAMILY_IN_PLACE, MOST_PRIME_RADIX, size_min(threads, MOST_WIDE_THREADS))
                : fft_config_find(FAMILY_IN_PLACE, MOST_RADIX, threads);
}

/* The wide kernel has every radix, but does not modulate. */
static bool forced_serves(const Plan *plan, const Pass *pass, bool modulates) {
    return plan_forces(plan, FAMILY_IN_PLACE) &&
           (plan->forced->points > MOST_RADIX ? !modulates : !is_wide(pass));
}

/* A CPU's OpenCL compiler is slow on this large kernel, so there one program serves every block size. */
static void set_kernel(const Plan *plan, Step *step, const FftConfig *config, bool modulates) {
    Label threads = plan->device->is_gpu ? label_printf(" THREADS=%u", config->threads) : (Label){""};
    Label defines = label_printf("%s POINTS=%u MODULATES=%d", threads.text, config->points, modulates);
    step->config = config;
    step->grid.threads[0] = config->threads;
    step->kernel = plan_kernel(plan, &fft_gpu_in_place_module, "fft_in_place", defines.text);
}

/* Changing from one of these large kernels to another costs several microseconds, so a plan's short passes
 * all take one that can do the work of each. */
static void share_kernel(const Plan *plan) {
    Step *end = plan->steps + plan->step_count;
    uint32_t threads = 0;
    bool wide = false;
    for (const Step *step = plan->steps; step < end; step++)
        if (step->shares_kernel) {
            threads = size_max(threads, step->grid.threads[0]);
            wide |= is_wide(&step->pass);
        }
    for (Step *step = plan->steps; step < end; step++)
        if (step->shares_kernel)
            set_kernel(plan, step, config_for(threads, wide), false);
}

void in_place_add(Plan *plan, uint64_t lines, bool modulates, Step step) {
    Pass *pass = &step.pass;
    *pass = with_radices(*pass);
    while (wants_more_lines(plan, pass, lines))
        lines *= 2;
    pass->lines_per_block = lines;
    pass->pitch = pitch_of(plan, pass, lines);
    pass->pooled = pass->read_stride == 1 && pass->write_stride == 1 && lines > 1;
    uint64_t entries = ODD_ROOTS + 2 * (uint64_t)pass->length + SUM_ROOTS((uint64_t)pass->leftover);
    step.roots = plan_table(plan, entries, table_entry, pass);
    step.grid = (Grid){{size_divide_up(pass->count, lines)}, {0}, tile_bytes(plan, pass, lines)};
    step.grid.threads[0] = threads_for(plan, pass, step.grid);
    bool is_forced = forced_serves(plan, pass, modulates);
    step.shares_kernel = !is_forced && !modulates && step.bytes <= SHORT_PASS_BYTES;
    Step *added = plan_add(plan, step);
    if (step.shares_kernel)
        share_kernel(plan);
    else
        set_kernel(plan, added, is_forced ? plan->forced : config_for(step.grid.threads[0], is_wide(pass)),
                   modulates);
}

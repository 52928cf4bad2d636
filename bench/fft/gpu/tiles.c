/* Chooses among the kernels of registers.cl. */
#include "bench/fft/gpu/plan.h"

extern const Module fft_gpu_registers_module;

static Tile tile_of(const Plan *plan, TileKind kind, unsigned length, const FftConfig *config) {
    unsigned points = config->points;
    Tile tile = {kind, length, points, points * config->threads / length, .config = config};
    uint64_t banks = 128 / plan_point_bytes(plan);
    uint64_t pitch =
        kind & TILE_ANY_ROWS ? ROW_PITCH(length, points) : COLUMN_PITCH(length, points, tile.lines, banks);
    tile.shared_bytes = tile.lines * pitch * plan_point_bytes(plan);
    return tile;
}

static Kernel *kernel_of(const Plan *plan, Tile tile) {
    /* In the order of TileKind's bits. */
    static const char *const kinds[][2] = {
        {"ROWS", "fft_rows"},         {"COLUMNS", "fft_columns"},         {"TRANSPOSE", "fft_columns"},
        {"LOW_ROWS", "fft_low_rows"}, {"LOW_COLUMNS", "fft_low_columns"}, {"HIGH_ROWS", "fft_high_rows"},
        {"CHIRP", "fft_chirp"}};
    const char *const *kind = kinds[size_log2(tile.kind)];
    Label defines = label_printf(" KIND=%s POINTS=%u TILE=%u LENGTH=%u", kind[0], tile.points,
                                 tile.lines * tile.length, tile.length);
    return plan_kernel(plan, &fft_gpu_registers_module, kind[1], defines.text);
}

/* Whether most multiprocessors get a block, with more than a warp for each of their four schedulers. */
static bool fills_device(const DeviceInfo *device, Tile tile, uint64_t count) {
    uint64_t blocks = count / tile.lines, units = (uint64_t)device->units;
    return 4 * blocks >= 3 * units && blocks * tile.config->threads >= 192 * units;
}

static bool serves(const FftConfig *config, Type type, TileKind kind, uint64_t length) {
    for (const TileUse *use = config->uses; use < config->uses + TILE_USES; use++)
        if (use->type == type && (use->kinds & kind) && (use->lengths & length))
            return size_is_power_of_two(length);
    return false;
}

/* The filter's row kernels do not test for lines past the last. */
static bool can_take(Tile tile, uint64_t count) {
    return !(tile.kind & (TILE_LOW_ROWS | TILE_HIGH_ROWS)) || count % tile.lines == 0;
}

static Tile best_tile(const Plan *plan, TileKind kind, uint64_t length, uint64_t count) {
    const DeviceInfo *device = plan->device;
    Tile best = {0};
    for (const FftConfig *config = fft_configs; config->threads; config++) {
        if (!serves(config, plan->problem->type, kind, length))
            continue;
        Tile tile = tile_of(plan, kind, length, config);
        if (tile.shared_bytes >= device->shared_bytes || config->threads > (uint32_t)device->max_block)
            continue;
        if (config == plan->forced && can_take(tile, count))
            return tile;
        if (!best.length || !fills_device(device, best, count))
            best = tile;
    }
    return best;
}

bool tile_fits(const Plan *plan, TileKind kind, uint64_t length) {
    return best_tile(plan, kind, length, 1).length;
}

Tile tile_find(const Plan *plan, TileKind kind, uint64_t length, uint64_t count) {
    Tile best = best_tile(plan, kind, length, count);
    if (!best.length || !can_take(best, count))
        return (Tile){0};
    const Kernel *kernel = kernel_of(plan, best);
    return !kernel || (uint32_t)kernel->max_block >= best.config->threads ? best : (Tile){0};
}

static Complex root_entry(uint64_t index, const void *context) {
    (void)context;
    uint64_t half = UINT64_C(1) << size_log2(size_max(index, 1));
    return fft_root(index % half, 2 * half);
}

/* The table that tile.cl.h describes. Steps share one where they can, and so find it cached. */
static Span tile_roots(Plan *plan, uint64_t length) {
    if (plan->roots.bytes < length * plan_point_bytes(plan))
        plan->roots = plan_table(plan, length, root_entry, NULL);
    return plan->roots;
}

void tile_add(Plan *plan, Tile tile, Step step) {
    step.config = tile.config;
    step.kernel = kernel_of(plan, tile);
    step.grid =
        (Grid){{size_divide_up(step.pass.count, tile.lines)}, {tile.config->threads}, tile.shared_bytes};
    step.roots = tile_roots(plan, tile.length);
    plan_add(plan, step);
}

/* Chooses among the kernels of registers.cl. */
#include "bench/fft/gpu.h"

extern const Module fft_registers_module;

enum { TILE_ANY_ROWS = TILE_ROWS | TILE_LOW_ROWS | TILE_HIGH_ROWS };

/* A block holds `tile` points, and a thread `points` of them. Of the entries for one kind and length, the
 * best for a large problem comes first. Later ones are for devices with less shared memory, and for problems
 * that would leave multiprocessors idle. */
static const struct {
    Type type;
    unsigned kinds, points, tile, lengths;
} choices[] = {
    {TYPE_F32, TILE_ANY_ROWS, 16, 2048, 64 | 128 | 256 | 512 | 1024 | 2048},
    {TYPE_F32, TILE_ANY_ROWS, 16, 4096, 4096},
    {TYPE_F32, TILE_ANY_ROWS | TILE_CHIRP, 32, 8192, 8192},
    {TYPE_F32, TILE_ANY_ROWS | TILE_CHIRP, 32, 16384, 16384},
    {TYPE_F32, TILE_COLUMNS, 16, 16384, 2048 | 4096},
    {TYPE_F32, TILE_COLUMNS | TILE_TURN, 32, 8192, 512 | 1024 | 2048},
    {TYPE_F32, TILE_COLUMNS | TILE_TURN, 16, 4096, 64 | 128 | 256 | 1024},
    {TYPE_F32, TILE_COLUMNS | TILE_TURN, 16, 2048, 64 | 128 | 256 | 512},
    {TYPE_F32, TILE_COLUMNS, 16, 2048, 32},
    {TYPE_F32, TILE_LOW_COLUMNS, 32, 8192, 4096},
    {TYPE_F32, TILE_LOW_COLUMNS | TILE_CHIRP, 16, 1024, 64 | 128 | 256 | 512 | 1024},
    {TYPE_F32, TILE_LOW_COLUMNS | TILE_CHIRP, 16, 4096, 2048 | 4096},
    {TYPE_F32, TILE_LOW_COLUMNS, 32, 16384, 8192 | 16384},
    {TYPE_F32, TILE_ANY_ROWS | TILE_LOW_COLUMNS, 8, 1024, 128 | 256 | 512},
    {TYPE_F32, TILE_COLUMNS, 8, 2048, 128 | 256 | 512},
    {TYPE_F64, TILE_ANY_ROWS | TILE_LOW_COLUMNS | TILE_CHIRP, 16, 1024, 64 | 128 | 256 | 512 | 1024},
    {TYPE_F64, TILE_ANY_ROWS | TILE_LOW_COLUMNS | TILE_CHIRP, 16, 2048, 2048},
    {TYPE_F64, TILE_ANY_ROWS | TILE_LOW_COLUMNS | TILE_CHIRP, 16, 4096, 4096},
    {TYPE_F64, TILE_ANY_ROWS | TILE_LOW_COLUMNS, 16, 8192, 8192},
    {TYPE_F64, TILE_COLUMNS, 16, 1024, 32},
    {TYPE_F64, TILE_COLUMNS | TILE_TURN, 16, 1024, 64},
    {TYPE_F64, TILE_COLUMNS | TILE_TURN, 16, 2048, 128 | 256 | 512},
    {TYPE_F64, TILE_COLUMNS | TILE_TURN, 16, 4096, 1024},
};

static Tile tile_of(const Plan *plan, TileKind kind, unsigned length, unsigned points, unsigned size) {
    Tile tile = {kind, length, points, size / length};
    uint64_t banks = 128 / plan_point_bytes(plan);
    uint64_t pitch =
        kind & TILE_ANY_ROWS ? ROW_PITCH(length, points) : COLUMN_PITCH(length, points, tile.lines, banks);
    tile.shared_bytes = tile.lines * pitch * plan_point_bytes(plan);
    return tile;
}

static uint32_t threads_of(Tile tile) {
    return tile.lines * tile.length / tile.points;
}

static Kernel *kernel_of(const Plan *plan, Tile tile) {
    /* In the order of TileKind's bits. */
    static const char *const kinds[][2] = {
        {"ROWS", "fft_rows"},         {"COLUMNS", "fft_columns"},         {"TURN", "fft_columns"},
        {"LOW_ROWS", "fft_low_rows"}, {"LOW_COLUMNS", "fft_low_columns"}, {"HIGH_ROWS", "fft_high_rows"},
        {"CHIRP", "fft_chirp"}};
    const char *const *kind = kinds[size_log2(tile.kind)];
    return job_kernel(plan->job, &fft_registers_module, kind[1],
                      "TYPE=%s KIND=%s POINTS=%u TILE=%u LENGTH=%u", type_macro(plan->job->problem->type),
                      kind[0], tile.points, tile.lines * tile.length, tile.length);
}

/* Whether most multiprocessors get a block, with more than a warp for each of their four schedulers. */
static bool fills_device(const DeviceInfo *device, Tile tile, uint64_t count) {
    uint64_t blocks = count / tile.lines, units = (uint64_t)device->units;
    return 4 * blocks >= 3 * units && blocks * threads_of(tile) >= 192 * units;
}

static Tile best_tile(const Plan *plan, TileKind kind, uint64_t length, uint64_t count) {
    const DeviceInfo *device = &plan->job->device->info;
    Tile best = {0};
    for (size_t i = 0; i < COUNT_OF(choices) && size_is_power_of_two(length); i++) {
        if (choices[i].type != plan->job->problem->type || !(choices[i].kinds & kind) ||
            !(choices[i].lengths & length))
            continue;
        Tile tile = tile_of(plan, kind, length, choices[i].points, choices[i].tile);
        bool fits =
            tile.shared_bytes < device->shared_bytes && threads_of(tile) <= (uint32_t)device->max_block;
        if (fits && !(best.length && fills_device(device, best, count)))
            best = tile;
    }
    return best;
}

bool tile_fits(const Plan *plan, TileKind kind, uint64_t length) {
    return best_tile(plan, kind, length, 1).length;
}

Tile tile_find(const Plan *plan, TileKind kind, uint64_t length, uint64_t count) {
    Tile best = best_tile(plan, kind, length, count);
    const Kernel *kernel = best.length ? kernel_of(plan, best) : NULL;
    return kernel && (uint32_t)kernel->max_block >= threads_of(best) ? best : (Tile){0};
}

static Complex root_entry(uint64_t index, const void *context) {
    (void)context;
    uint64_t half = UINT64_C(1) << size_log2(size_max(index, 1));
    return fft_root(index % half, 2 * half);
}

Span tile_roots(Plan *plan, uint64_t length) {
    if (plan->roots.bytes < length * plan_point_bytes(plan))
        plan->roots = plan_table(plan, length, root_entry, NULL);
    return plan->roots;
}

void tile_add(Plan *plan, Tile tile, Step step) {
    step.kernel = kernel_of(plan, tile);
    step.grid = (Grid){{size_divide_up(step.pass.count, tile.lines)}, {threads_of(tile)}, tile.shared_bytes};
    step.roots = tile_roots(plan, tile.length);
    plan_add(plan, step);
}

/* Chooses among the kernels of registers.cl, whose define-sets are the only list of them. */
#include "bench/fft/gpu.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

extern const Module fft_registers_module;

static unsigned number_after(const char *set, const char *name) {
    return (unsigned)strtoul(strstr(set, name) + strlen(name), NULL, 10);
}

static Tile tile_of_set(const Plan *plan, const char *kind, const char *set) {
    Tile tile = {kind, set, number_after(set, "LENGTH="), number_after(set, "POINTS=")};
    tile.lines = number_after(set, "TILE=") / tile.length;
    uint64_t banks = 128 / plan_point_bytes(plan);
    uint64_t pitch = strstr(kind, "ROWS") ? ROW_PITCH(tile.length, tile.points)
                                          : COLUMN_PITCH(tile.length, tile.points, tile.lines, banks);
    tile.shared_bytes = tile.lines * pitch * plan_point_bytes(plan);
    return tile;
}

static uint32_t threads_of(Tile tile) {
    return tile.lines * tile.length / tile.points;
}

static Kernel *kernel_of(const Plan *plan, Tile tile) {
    Label name = label_printf("fft_%s", strcmp(tile.kind, "TURN") == 0 ? "COLUMNS" : tile.kind);
    for (char *letter = name.text; *letter; letter++)
        *letter = (char)tolower(*letter);
    return job_kernel(plan->job, &fft_registers_module, name.text, "%s", tile.set);
}

/* Whether most multiprocessors get a block, with more than a warp for each of their four schedulers. */
static bool fills_device(const DeviceInfo *device, Tile tile, uint64_t count) {
    uint64_t blocks = count / tile.lines, units = (uint64_t)device->units;
    return 4 * blocks >= 3 * units && blocks * threads_of(tile) >= 192 * units;
}

static Tile best_tile(const Plan *plan, const char *kind, uint64_t length, uint64_t count) {
    const DeviceInfo *device = &plan->job->device->info;
    Label start = label_printf("TYPE=%s KIND=%s ", type_macro(plan->job->problem->type), kind);
    Tile best = {0};
    for (int i = 0; i < fft_registers_module.set_count; i++) {
        const char *set = fft_registers_module.sets[i];
        if (strncmp(set, start.text, strlen(start.text)) != 0)
            continue;
        Tile tile = tile_of_set(plan, kind, set);
        bool fits =
            tile.shared_bytes < device->shared_bytes && threads_of(tile) <= (uint32_t)device->max_block;
        if (tile.length == length && fits && !(best.set && fills_device(device, best, count)))
            best = tile;
    }
    return best;
}

bool tile_fits(const Plan *plan, const char *kind, uint64_t length) {
    return best_tile(plan, kind, length, 1).set;
}

Tile tile_find(const Plan *plan, const char *kind, uint64_t length, uint64_t count) {
    Tile best = best_tile(plan, kind, length, count);
    const Kernel *kernel = best.set ? kernel_of(plan, best) : NULL;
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

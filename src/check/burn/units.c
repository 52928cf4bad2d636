#include "src/check/burn/units.h"

#include "backends/threads.h"
#include "base/memory.h"
#include "base/random.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

extern const Module src_check_burn_units_module, src_check_burn_tensor_module;

enum { MOST_THREADS = 256, LEAST_THREADS = 4, NAMED_PLACES = 6 };

/* A GPU's steps take a few tenths of a millisecond. */
static const struct {
    const char *name, *kernel;
    uint32_t gpu_steps;
} kinds[UNIT_COUNT] = {
    [UNIT_TENSOR] = {"tensor", "unit_tensor", 64},    [UNIT_F32] = {"f32", "unit_f32", 1024},
    [UNIT_F64] = {"f64", "unit_f64", 1024},           [UNIT_INTEGER] = {"integer", "unit_integer", 512},
    [UNIT_SHARED] = {"shared memory", "unit_shared"},
};

const char *unit_name(UnitId unit) {
    return kinds[unit].name;
}

/* OpenCL drivers keep a little of the shared memory for themselves. */
static uint32_t shared_words(const DeviceInfo *info) {
    uint64_t bytes = info->backend == BACKEND_CUDA ? info->shared_bytes : info->shared_bytes / 32 * 31;
    return (uint32_t)(size_min(bytes, info->is_gpu ? UINT32_MAX : 16 << 10) / sizeof(uint32_t));
}

static Unit find_unit(Device *device, UnitId id) {
    const DeviceInfo *info = &device->info;
    Unit unit = {id == UNIT_TENSOR   ? info->backend == BACKEND_CUDA
                 : id == UNIT_SHARED ? device_runs_kernels(device)
                                     : id != UNIT_F64 || info->has_fp64};
    unit.steps = id == UNIT_SHARED ? shared_words(info) : kinds[id].gpu_steps / (info->is_gpu ? 1 : 16);
    if (unit.is_present && device_runs_kernels(device))
        unit.kernel = device_kernel(
            device, id == UNIT_TENSOR ? &src_check_burn_tensor_module : &src_check_burn_units_module,
            kinds[id].kernel, "");
    return unit;
}

static BlockWork work_of(const Units *units, UnitId id, uint64_t set) {
    return (BlockWork){(uint32_t)random_bits(id, set), units->each[id].steps, units->threads};
}

static void upload_expected(Units *units, UnitId id) {
    Device *device = units->comparer.device;
    uint32_t results[UNIT_DATA_SETS][MOST_THREADS];
#pragma omp parallel for if (device->info.is_gpu)
    for (uint64_t set = 0; set < UNIT_DATA_SETS; set++)
        unit_reference(id, work_of(units, id, set), results[set]);
    for (int set = 0; set < UNIT_DATA_SETS; set++) {
        units->each[id].expected[set] = device_allocate(device, units->threads * sizeof(uint32_t));
        queue_upload(units->comparer.queue, units->each[id].expected[set], results[set]);
    }
    queue_finish(units->comparer.queue);
}

void units_open(Units *units, Device *device) {
    const DeviceInfo *info = &device->info;
    /* More blocks than fit on a GPU at once, so that no multiprocessor is left out. */
    *units = (Units){comparer_open(device), .blocks = (uint32_t)info->units * (info->is_gpu ? 32 : 2),
                     .threads = info->is_gpu ? MOST_THREADS : 32};
    for (UnitId id = 0; id < UNIT_COUNT; id++) {
        const Kernel *kernel = (units->each[id] = find_unit(device, id)).kernel;
        while (kernel && units->threads > size_max((uint64_t)kernel->max_block, LEAST_THREADS))
            units->threads /= 2;
    }
    units->results = device_allocate(device, (uint64_t)units->blocks * units->threads * sizeof(uint32_t));
    units->places = device_allocate(device, units->blocks * sizeof(uint32_t));
    for (UnitId id = 0; id < UNIT_COUNT; id++)
        if (units->each[id].is_present && device_ok(device) && !device->is_stand_in)
            upload_expected(units, id);
}

void units_close(Units *units) {
    for (UnitId id = 0; id < UNIT_COUNT; id++)
        for (int set = 0; set < UNIT_DATA_SETS; set++)
            device_free(units->each[id].expected[set]);
    device_free(units->results);
    device_free(units->places);
    comparer_close(&units->comparer);
}

typedef struct HostRun {
    const Units *units;
    UnitId id;
    BlockWork work;
    uint32_t bad_place;
} HostRun;

static void run_blocks(void *context, Range blocks, int part) {
    HostRun run = *(const HostRun *)context;
    uint32_t *results = span_native(run.units->results), *places = span_native(run.units->places);
    run.work.flaw = (uint32_t)part == run.bad_place;
    for (uint64_t block = blocks.begin; block < blocks.end; block++) {
        places[block] = (uint32_t)part;
        unit_reference(run.id, run.work, results + block * run.work.threads);
    }
}

static void *fetch(Units *units, Span span) {
    void *copy = memory_new(span.bytes + 1, 1);
    queue_download(units->comparer.queue, copy, span);
    queue_finish(units->comparer.queue);
    return copy;
}

uint32_t units_last_place(Units *units) {
    uint32_t *places = fetch(units, units->places),
             last = units->places.bytes ? places[units->blocks - 1] : 0;
    free(places);
    return last;
}

static void append_places(Text *text, BackendId backend, const Words *places) {
    if (backend == BACKEND_OPENCL || !places->count)
        return;
    text_append(text, ", on %s%s", backend == BACKEND_CUDA ? "multiprocessor" : "thread",
                places->count > 1 ? "s" : "");
    for (size_t i = 0; i < size_min(places->count, NAMED_PLACES); i++)
        text_append(text, "%s %s", i ? "," : "", places->items[i]);
    if (places->count > NAMED_PLACES)
        text_append(text, " and %zu more", places->count - NAMED_PLACES);
}

/* The host compares again, to tell the blocks apart. */
static void name_fault(Units *units, UnitId id, Span expected) {
    uint32_t *results = fetch(units, units->results), *right = fetch(units, expected);
    uint32_t *places = fetch(units, units->places), wrong = 0;
    Score *score = &units->each[id].score;
    Words bad_places = {0};
    for (size_t block = 0; block < units->blocks; block++) {
        if (memcmp(results + block * units->threads, right, expected.bytes) == 0)
            continue;
        score->where = wrong++ ? score->where : places[block];
        words_intern(&bad_places, label_printf("%u", places[block]).text);
    }
    Text where = {0};
    append_places(&where, units->comparer.device->info.backend, &bad_places);
    if (wrong)
        error_set(&score->fault, ERROR_WRONG, "%s: %u of %u blocks are wrong%s", kinds[id].name, wrong,
                  units->blocks, text_string(&where));
    error_set(&score->fault, ERROR_WRONG,
              "%s: the device found a wrong result that the host then read as right", kinds[id].name);
    text_free(&where);
    words_free(&bad_places);
    free(results);
    free(right);
    free(places);
}

void units_run(Units *units, UnitId id, uint32_t bad_place) {
    Device *device = units->comparer.device;
    Unit *unit = &units->each[id];
    if (!unit->is_present || !device_ok(device))
        return;
    uint64_t set = unit->score.compared / units->blocks % UNIT_DATA_SETS;
    BlockWork work = work_of(units, id, set);
    Grid grid = {{units->blocks}, {units->threads}, id == UNIT_SHARED ? work.steps * sizeof(uint32_t) : 0};
    if (unit->kernel)
        QUEUE_LAUNCH(units->comparer.queue, unit->kernel, grid, ARG_SPAN(units->results),
                     ARG_SPAN(units->places), ARG_U32(work.seed), ARG_U32(work.steps),
                     ARG_U32(device->info.units), ARG_U32(bad_place));
    else
        threads_share(device->info.units, units->blocks, 1, run_blocks,
                      &(HostRun){units, id, work, bad_place});
    comparer_add(&units->comparer, units->results, unit->expected[set]);
    if (comparer_collect(&units->comparer).bits && error_ok(&unit->score.fault))
        name_fault(units, id, unit->expected[set]);
    unit->score.compared += units->blocks;
}

void units_find_faults(const Units *units, Error *fault) {
    Text all = {0};
    for (UnitId id = 0; id < UNIT_COUNT; id++)
        if (!error_ok(&units->each[id].score.fault))
            text_append_item(&all, "; ", units->each[id].score.fault.text);
    if (all.length)
        error_set(fault, ERROR_WRONG, "%s", all.data);
    text_free(&all);
}

void units_describe(const Units *units, Text *text) {
    uint64_t blocks = 0;
    for (UnitId id = 0; id < UNIT_COUNT; id++) {
        if (units->each[id].is_present)
            text_append_item(text, ", ", kinds[id].name);
        blocks += units->each[id].score.compared;
    }
    text_append(text, ": all %" PRIu64 " blocks match the host", blocks);
}

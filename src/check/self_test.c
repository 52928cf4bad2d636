/* Injects single faults into the data that the check compares, and shows that each is caught and placed. */
#include "base/system.h"
#include "base/terminal.h"
#include "src/check/burn/burner.h"
#include "src/check/burn/patterns.h"
#include "src/check/device_test.h"

#include <inttypes.h>
#include <math.h>

enum { MOST_PRODUCTS = 4000, LEAST_PRODUCTS = 16, MEMORY_GRAIN = 64 };

static const double PRODUCTS_NS = 5e9;

typedef struct Trial {
    Device *device;
    FILE *file;
    SelfTestCount *count;
} Trial;

static void print(const Trial *trial, const char *outcome, const char *what, const char *detail) {
    Text text = {0};
    text_append(&text, "  %-7s %s%s%s", outcome, what, *detail ? "\n          " : "", detail);
    terminal_wrap(trial->file, text.data, 0, 10);
    text_free(&text);
    fflush(trial->file);
}

static bool has_run(const Trial *trial, const char *what) {
    Error error = {0};
    if (device_settle(trial->device, &error))
        return true;
    print(trial, "ERROR", what, error.text);
    trial->count->failed++;
    return false;
}

/* Without a fault nothing may be found, or a catch would prove nothing. */
static bool expect_clean(const Trial *trial, const char *what, const Error *fault) {
    if (!has_run(trial, what))
        return false;
    print(trial, error_ok(fault) ? "clean" : "ERROR", what, error_ok(fault) ? "" : fault->text);
    trial->count->failed += !error_ok(fault);
    return error_ok(fault);
}

/* Clears the score's fault. */
static void expect_caught(const Trial *trial, const char *what, Score *score, uint64_t where) {
    bool is_found = !error_ok(&score->fault), is_caught = is_found && score->where == where;
    if (has_run(trial, what)) {
        print(trial, is_caught ? "caught" : "MISSED", what, is_found ? score->fault.text : "");
        trial->count->caught += is_caught;
        trial->count->failed += !is_caught;
    }
    score->fault.kind = ERROR_NONE;
}

static void try_products(const Trial *trial, Burner *burner) {
    Products *products = &burner->products;
    uint64_t count = (uint64_t)fmin(MOST_PRODUCTS, fmax(LEAST_PRODUCTS, PRODUCTS_NS / burner->product_ns));
    uint64_t flawed = products->score.compared + count * 2 / 3;
    products_add(products, count, flawed);
    products_collect(products);
    expect_caught(trial, label_printf("one flipped bit in one product of %" PRIu64, count).text,
                  &products->score, flawed);
}

static void try_units(const Trial *trial, Units *units) {
    uint32_t place = units_last_place(units);
    BackendId backend = trial->device->info.backend;
    Label where = backend == BACKEND_OPENCL
                      ? label_printf("one compute unit's share of the blocks")
                      : label_printf("%s %u", backend == BACKEND_CUDA ? "multiprocessor" : "thread", place);
    for (UnitId id = 0; id < UNIT_COUNT; id++) {
        if (!units->each[id].is_present)
            continue;
        units_run(units, id, place);
        expect_caught(trial, label_printf("bad %s in %s", unit_name(id), where.text).text,
                      &units->each[id].score, place);
    }
}

static void try_transfers(const Trial *trial, Transfers *transfers) {
    for (Direction direction = 0; direction < DIRECTION_NONE; direction++) {
        transfers_start(transfers);
        transfers_finish(transfers, direction);
        expect_caught(trial,
                      direction == DIRECTION_UP ? "one flipped bit in an upload"
                                                : "one flipped bit in a download",
                      &transfers->scores[direction], transfers->bytes / 2);
    }
}

static void try_load(const Trial *trial) {
    Device *device = trial->device;
    Operands operands = {0};
    Burner burner;
    /* A CPU gets through thousands of products only if they are small. */
    burner_open(&burner, device, device->info.is_gpu ? NULL : "16", &operands);
    operands_free(&operands);
    device_enter(device, products_threads(&burner.products));
    for (int i = 0; i < 4 && device_ok(device); i++) {
        burner_burst(&burner, 10e6);
        burner_run_units(&burner);
    }
    Error fault = {0};
    burner_find_fault(&burner, &fault);
    if (expect_clean(trial, "the load, with no fault", &fault)) {
        try_products(trial, &burner);
        try_units(trial, &burner.units);
        try_transfers(trial, &burner.transfers);
    }
    device_leave(device);
    burner_close(&burner);
}

static void try_memory(const Trial *trial, uint64_t wanted) {
    Score score = patterns_test(trial->device, (MemoryTest){wanted, 1});
    if (!expect_clean(
            trial, label_printf("%s of memory, with no fault", label_bytes((double)score.compared).text).text,
            &score.fault))
        return;
    /* As if the highest address line were dead. */
    uint64_t bytes = score.compared, line = UINT64_C(1) << size_log2(bytes - 1);
    uint64_t low = (bytes - line) / 3 / MEMORY_GRAIN * MEMORY_GRAIN + 8, high = line + low;
    const struct {
        MemoryFlaw flaw;
        Label what;
    } faults[] = {
        {{MEMORY_STUCK_AT_0, high}, label_printf("a bit stuck at 0, at 0x%" PRIx64, high)},
        {{MEMORY_STUCK_AT_1, high}, label_printf("the same bit stuck at 1")},
        {{MEMORY_ALIASED, low, high}, label_printf("0x%" PRIx64 " aliased with 0x%" PRIx64, low, high)},
    };
    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        score = patterns_test(trial->device, (MemoryTest){bytes, 1, faults[i].flaw});
        expect_caught(trial, faults[i].what.text, &score, faults[i].flaw.address);
    }
}

void device_test_self(DeviceTest *tested, FILE *file, SelfTestCount *count) {
    const DeviceInfo *info = &tested->info;
    Trial trial = {device_test_device(tested), file, count};
    fprintf(file, "%s %s:%d %s\n", system_host_name(), backend_name(info->backend), info->index, info->name);
    try_load(&trial);
    try_memory(&trial, device_test_memory_bytes(tested));
    fputc('\n', file);
}

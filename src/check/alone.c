/* The tests that have a device to themselves. */
#include "base/memory.h"
#include "bench/ceiling/ceiling.h"
#include "src/check/burn/patterns.h"
#include "src/check/device_test.h"
#include "src/measure/fixture/kind.h"

#include <string.h>

static const Timing PROBE_TIMING = {3, 60e6, 300e6};

enum { MEMORY_GRAIN = 1 << 20, LEAST_PROBE_BYTES = 16 << 20 };

static void verify_group(const DeviceTest *tested, const Group *group, Error *failure) {
    Fixture fixture;
    fixture_open(&fixture, tested->machine, group);
    fixture_verify(&fixture, &group->cases[0], &(Verdict){0}, failure);
    fixture_close(&fixture);
}

static void test_answers(DeviceTest *tested) {
    static const struct {
        const char *workload, *type, *on_gpu, *on_cpu;
    } trials[] = {
        {"reduction", "i32", "2^24", "2^16"}, {"sort", NULL, "2^22", "2^12"},   {"fft", NULL, "1024", "64"},
        {"matmul", "f32", "2048", "128"},     {"matmul", "f64", "1024", "128"},
    };
    Error failure = {0};
    Text right = {0};
    for (size_t i = 0; i < COUNT_OF(trials); i++) {
        device_test_tell(tested, "answers");
        const char *type = trials[i].type;
        if (type && strcmp(type, "f64") == 0 && !tested->info.has_fp64)
            continue;
        CaseList list;
        Error error = {0};
        if (device_test_plan(&tested->info, trials[i].workload, type,
                             tested->info.is_gpu ? trials[i].on_gpu : trials[i].on_cpu, &list, &error))
            verify_group(tested, &list.groups[0], &error);
        cases_free(&list);
        Label name = label_printf("%s%s%s", trials[i].workload, type ? " " : "", type ? type : "");
        if (failure.kind == ERROR_LIMIT && !error_ok(&error) && error.kind != ERROR_LIMIT)
            failure = (Error){0}; /* a fault outranks a skip */
        if (error_ok(&error))
            text_append_item(&right, ", ", name.text);
        else
            error_set(&failure, error.kind, "%s: %s", name.text, error.text);
    }
    text_append(&right, " are right");
    if (device_test_settle(tested, TEST_ANSWERS, &failure))
        tested->rows[TEST_ANSWERS].answer = device_test_keep(tested, right.data);
    text_free(&right);
}

/* The first of the ceiling's probes that is our own kernel, where the backend has kernels. */
static Group probe_group(const DeviceTest *tested, Ceiling ceiling, uint64_t size, Case *one) {
    const DeviceInfo *info = &tested->info;
    Group group = group_resident(ceiling_problem(ceiling, size), info);
    group.cases = one;
    group.case_count = 1;
    ceiling_workload.plan(&group.problem, &(Error){0});
    *one = (Case){.threads = info->backend == BACKEND_OPENMP ? info->units : 0, .isa = info->isa};
    unsigned family = (1U << info->backend) & ON_HOST ? ON_HOST : ON_KERNELS;
    for (const Variant *variant = ceiling_workload.variants; variant->name && !one->variant; variant++)
        if (variant->backends == family && variant->applies(&group.problem))
            one->variant = variant;
    return group;
}

/* A device that uses the host's memory is given only enough to pass its caches. */
static uint64_t usable_bytes(const DeviceTest *tested) {
    const Device *device = device_test_device(tested);
    uint64_t bytes = device->budget / 16 * 15;
    if (tested->info.uses_host_memory)
        bytes = size_min(size_min(bytes, memory_available() / 2),
                         size_max(1 << 30, 4 * tested->info.cache_bytes));
    return bytes;
}

uint64_t device_test_memory_bytes(const DeviceTest *tested) {
    return size_max(usable_bytes(tested) / MEMORY_GRAIN, 1) * MEMORY_GRAIN;
}

static void test_memory(DeviceTest *tested) {
    Device *device = device_test_device(tested);
    int rounds = tested->info.uses_host_memory ? 1 : 4;
    device_test_tell(tested, "memory");
    Score score = patterns_test(device, (MemoryTest){device_test_memory_bytes(tested), rounds});
    device_settle(device, &score.fault);
    Row *row = &tested->rows[TEST_MEMORY];
    row->size = device_test_keep(tested, label_shape((Shape){1, {size_max(score.compared, 1)}}).text);
    if (device_test_settle(tested, TEST_MEMORY, &score.fault))
        row->answer = device_test_keep(
            tested,
            label_printf("%s of %s read back right, in %d patterns", label_bytes((double)score.compared).text,
                         label_bytes((double)tested->info.memory_bytes).text, 2 * rounds)
                .text);
}

/* A power of two, for a few milliseconds of work. */
static uint64_t probe_size(const DeviceTest *tested, Ceiling ceiling, Error *unfit) {
    const DeviceInfo *info = &tested->info;
    if (ceiling == CEILING_FMA_F32 || ceiling == CEILING_FMA_F64)
        return UINT64_C(1) << (size_log2((uint64_t)info->units | 1) + (info->is_gpu ? 30 : 24));
    bool is_link = ceiling == CEILING_UPLOAD || ceiling == CEILING_DOWNLOAD;
    uint64_t usable = size_min(usable_bytes(tested), info->max_buffer_bytes);
    uint64_t bytes = size_min(usable / (ceiling == CEILING_READ ? 1 : 2), is_link ? 64 << 20 : 1U << 31);
    if (is_link && info->uses_host_memory)
        error_set(unfit, ERROR_LIMIT, "the device shares the host's memory");
    if (bytes < LEAST_PROBE_BYTES)
        error_set(unfit, ERROR_LIMIT, "too little memory is free or allowed (--max-memory)");
    return UINT64_C(1) << size_log2(bytes | 1);
}

static void test_rate(DeviceTest *tested, TestId test, Ceiling ceiling, double specified) {
    Outcome outcome = {0};
    Row *row = &tested->rows[test];
    device_test_tell(tested, row->variant);
    Case one;
    Group group = probe_group(tested, ceiling, probe_size(tested, ceiling, &outcome.failure), &one);
    if (error_ok(&outcome.failure)) {
        Fixture fixture;
        fixture_open(&fixture, tested->machine, &group);
        sampler_rounds(&fixture, &group, PROBE_TIMING, &outcome);
        fixture_close(&fixture);
        row->size = device_test_keep(tested, label_shape(group.problem.shape).text);
    }
    if (device_test_settle(tested, test, &outcome.failure)) {
        /* A fault slows every round, and a passing disturbance only some. */
        row->median_ns = statistics_summarise(outcome.rounds, outcome.round_count).least;
        row->samples = (double)outcome.sample_count;
        row->rate = group.problem.work.amount / row->median_ns;
        row->unit = group.problem.work.unit;
        row->ceiling = specified;
    }
    outcome_free(&outcome);
}

void device_test_alone(DeviceTest *tested) {
    Specification specified = tested->info.specified;
    double link = device_test_link_rate(tested);
    test_rate(tested, TEST_READ, CEILING_READ, specified.memory);
    test_rate(tested, TEST_COPY, CEILING_COPY, specified.memory);
    test_rate(tested, TEST_F32, CEILING_FMA_F32, specified.f32);
    test_rate(tested, TEST_F64, CEILING_FMA_F64, specified.f64);
    test_rate(tested, TEST_UPLOAD, CEILING_UPLOAD, link);
    test_rate(tested, TEST_DOWNLOAD, CEILING_DOWNLOAD, link);
    /* The driver clears freed memory in the background, which would slow a timed test that came next. */
    test_memory(tested);
    test_answers(tested);
}

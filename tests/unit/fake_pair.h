/* Several fake devices that are the host's memory behind CUDA's name, with peer access and speeds on demand.
 * They run one kernel: the vector workload's addition of f32. */
#pragma once

#include "backends/backend.h"
#include "backends/checksum.h"
#include "base/system.h"

#include <math.h>
#include <string.h>
#include <time.h>

enum { PAIR_DEVICES = 3 };

typedef struct FakePair {
    bool reaches[PAIR_DEVICES][PAIR_DEVICES];
    double element_ns[PAIR_DEVICES]; /* how long a kernel takes for each element */
    int enabled[PAIR_DEVICES][PAIR_DEVICES];
} FakePair;

static FakePair pair;

static int pair_count(Error *why) {
    (void)why;
    return PAIR_DEVICES;
}

static void pair_describe(int index, DeviceInfo *info) {
    host_backend.describe(index, info);
    info->max_block = 256;
    info->lowest_isa = info->isa = ISA_SM75;
}

static bool pair_can_reach(Device *device, const Device *peer) {
    return pair.reaches[device->info.index][peer->info.index];
}

static void pair_enable_reach(Device *device, const Device *peer) {
    pair.enabled[device->info.index][peer->info.index]++;
}

static void pair_build(Program *program) {
    program->native = program;
}

static void pair_free_program(Program *program) {
    (void)program;
}

static void pair_find_kernel(Kernel *kernel) {
    kernel->native = kernel;
    kernel->max_block = 256;
}

/* Stands in for the kernels that the runner launches. Returns false for the workload's. */
static bool pair_audits(const Kernel *kernel, const Argument arguments[]) {
    Span span = arguments[0].span;
    if (strcmp(kernel->name, "checksum") == 0)
        *(uint64_t *)span_native(arguments[3].span) = host_checksum(span_native(span), span.bytes);
    else if (strcmp(kernel->name, "flip_bits") == 0)
        host_flip_bits(span_native(span), span.bytes, *(const uint32_t *)arguments[3].value);
    return strncmp(kernel->program->module->name, "backends/", strlen("backends/")) == 0;
}

static void pair_launch(Queue *queue, Kernel *kernel, Grid grid, const Argument arguments[], size_t count) {
    (void)grid, (void)count;
    if (pair_audits(kernel, arguments))
        return;
    float *c = span_native(arguments[0].span);
    const float *a = span_native(arguments[1].span), *b = span_native(arguments[2].span);
    uint64_t elements = *(const uint64_t *)arguments[3].value;
    double end_ns = system_now_ns() + (double)elements * pair.element_ns[queue->device->info.index];
    for (uint64_t i = 0; i < elements; i++)
        c[i] = a[i] + b[i];
    double left_ns = end_ns - system_now_ns();
    if (left_ns > 0)
        nanosleep(&(struct timespec){(time_t)(left_ns / 1e9), (long)fmod(left_ns, 1e9)}, NULL);
}

static void pair_install(FakePair settings) {
    static Backend backend;
    backend = host_backend;
    backend.count = pair_count;
    backend.describe = pair_describe;
    backend.can_reach = pair_can_reach;
    backend.enable_reach = pair_enable_reach;
    backend.build = pair_build;
    backend.free_program = pair_free_program;
    backend.find_kernel = pair_find_kernel;
    backend.launch = pair_launch;
    pair = settings;
    backend_replace(BACKEND_CUDA, &backend);
}

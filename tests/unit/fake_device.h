/* A fake device: the real OpenCL one, with odd limits and failures on demand. */
#pragma once

#include "backends/backend.h"

#include <string.h>

typedef struct Fake {
    int max_block, kernel_max_block;
    uint64_t max_buffer_bytes, shared_bytes;
    /* Each names the kernel that it happens to. */
    const char *unbuildable, *refused, *ignored, *faulting, *overrunning;
    int spared_launches;   /* that go well before any of that */
    double run_ns;         /* what the timer reads, if not 0 */
    bool has_broken_timer; /* it reads that during the test of the clock too */
    bool absent, no_fp64, is_gpu;
    bool cannot_hold; /* as under a profiler */
} Fake;

static Fake fake;
static bool fault_pending;

static bool is_kernel(const Kernel *kernel, const char *name) {
    return name && fake.spared_launches < 0 && strcmp(kernel->name, name) == 0;
}

static int fake_count(Error *why) {
    return fake.absent ? error_set(why, ERROR_SYSTEM, "no platform") : opencl_backend.count(why);
}

static void fake_describe(int index, DeviceInfo *info) {
    opencl_backend.describe(index, info);
    info->is_gpu |= fake.is_gpu;
    info->has_fp64 &= !fake.no_fp64;
    info->max_block = fake.max_block ? fake.max_block : info->max_block;
    info->max_buffer_bytes = fake.max_buffer_bytes ? fake.max_buffer_bytes : info->max_buffer_bytes;
    info->shared_bytes = fake.shared_bytes ? fake.shared_bytes : info->shared_bytes;
}

static void fake_build(Program *program) {
    const Module *real = program->module;
    Module broken = *real;
    broken.source = "__kernel void broken(void) { undeclared_name = 1; }";
    program->module = fake.unbuildable && strcmp(real->name, fake.unbuildable) == 0 ? &broken : real;
    opencl_backend.build(program);
    program->module = real;
}

static void fake_find_kernel(Kernel *kernel) {
    opencl_backend.find_kernel(kernel);
    if (fake.kernel_max_block && kernel->max_block > fake.kernel_max_block)
        kernel->max_block = fake.kernel_max_block;
}

static void fake_launch(Queue *queue, Kernel *kernel, Grid grid, const Argument arguments[], size_t count) {
    Span first = arguments[0].span;
    fake.spared_launches -= fake.spared_launches >= 0;
    fault_pending |= is_kernel(kernel, fake.faulting);
    if (is_kernel(kernel, fake.refused))
        error_set(&queue->device->error, ERROR_SYSTEM, "launch refused");
    else if (is_kernel(kernel, fake.overrunning))
        opencl_backend.fill(queue, span_part(first, 0, first.bytes + 4), 0);
    else if (!is_kernel(kernel, fake.ignored))
        opencl_backend.launch(queue, kernel, grid, arguments, count);
}

/* Like a GPU, it reports a fault only when it is next waited for. */
static void fake_finish(Queue *queue) {
    opencl_backend.finish(queue);
    if (fault_pending) {
        error_set(&queue->device->error, ERROR_SYSTEM, "illegal address");
        queue->device->lost = true;
    }
    fault_pending = false;
}

static bool holding;

static void fake_start_timer(Queue *queue, bool hold) {
    holding = hold;
    opencl_backend.start_timer(queue, hold);
}

static double fake_stop_timer(Queue *queue, bool *hold_failed) {
    double nanoseconds = opencl_backend.stop_timer(queue, hold_failed);
    *hold_failed = holding && fake.cannot_hold;
    return fake.run_ns > 0 && (fake.has_broken_timer || queue->device->clock == CLOCK_WORKING) ? fake.run_ns
                                                                                               : nanoseconds;
}

static void fake_install(Fake settings) {
    static Backend backend;
    backend = opencl_backend;
    backend.count = fake_count;
    backend.describe = fake_describe;
    backend.build = fake_build;
    backend.find_kernel = fake_find_kernel;
    backend.launch = fake_launch;
    backend.finish = fake_finish;
    backend.start_timer = fake_start_timer;
    backend.stop_timer = fake_stop_timer;
    fake = settings;
    backend_replace(BACKEND_OPENCL, &backend);
}

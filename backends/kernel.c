/* The front's kernels: built once per device, and checked against its limits at each launch. */
#include "backends/backend.h"

#include "backends/launch_log.h"
#include "base/memory.h"
#include "base/system.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

extern const Module backends_blocking_module, backends_checksum_module, backends_delay_module,
    backends_evict_module;

static Program *find_program(Device *device, const Module *module, const char *defines) {
    if (!device->backend->build) {
        error_set(&device->error, ERROR_SYSTEM, "internal error: this device cannot run %s", module->name);
        return NULL;
    }
    for (Program *program = device->programs; program; program = program->next)
        if (program->module == module && strcmp(program->defines, defines) == 0)
            return program;

    Program *program = memory_new(1, sizeof *program + strlen(defines) + 1);
    *program = (Program){.device = device, .module = module, .next = device->programs};
    program->defines = memcpy(program + 1, defines, strlen(defines) + 1);
    double start = system_now_ns();
    device->backend->build(program);
    program->build_ns = system_now_ns() - start;
    if (!program->native) {
        free(program);
        return NULL;
    }
    return device->programs = program;
}

Kernel *device_kernel(Device *device, const Module *module, const char *name, const char *defines) {
    Program *program = device_ok(device) ? find_program(device, module, defines) : NULL;
    if (!program)
        return NULL;
    for (Kernel *kernel = program->kernels; kernel; kernel = kernel->next)
        if (strcmp(kernel->name, name) == 0)
            return kernel;

    Kernel *kernel = memory_new(1, sizeof *kernel + strlen(name) + 1);
    kernel->name = memcpy(kernel + 1, name, strlen(name) + 1);
    kernel->program = program;
    kernel->next = program->kernels;
    device->backend->find_kernel(kernel);
    if (!kernel->native) {
        free(kernel);
        return NULL;
    }
    if (kernel->max_block > device->info.max_block)
        kernel->max_block = device->info.max_block;
    return program->kernels = kernel;
}

void device_build(Device *device, const Module *module, const char *defines) {
    if (device_ok(device))
        find_program(device, module, defines);
}

void device_ask_for_own_kernels(Device *device) {
    const Module *const modules[] = {&backends_blocking_module, &backends_checksum_module,
                                     &backends_delay_module, &backends_evict_module};
    for (size_t i = 0; i < COUNT_OF(modules); i++)
        device_build(device, modules[i], "");
}

void programs_free(Device *device) {
    while (device->programs) {
        Program *program = device->programs;
        device->programs = program->next;
        device->backend->free_program(program);
        for (Kernel *kernel = program->kernels, *next; kernel; kernel = next) {
            next = kernel->next;
            free(kernel);
        }
        free(program);
    }
}

double kernel_build_ns(const Kernel *kernel) {
    return kernel ? kernel->program->build_ns : 0;
}

int kernel_occupancy(const Kernel *kernel, int threads, uint64_t shared_bytes) {
    if (!kernel || !device_ok(kernel->program->device))
        return 1;
    int blocks = kernel->program->device->backend->occupancy(kernel, threads, shared_bytes);
    return blocks > 1 ? blocks : 1;
}

static bool grid_fits(Device *device, const Kernel *kernel, Grid grid) {
    uint64_t threads = (uint64_t)grid.threads[0] * grid.threads[1] * grid.threads[2];
    uint64_t shared = grid.shared_bytes + kernel->static_shared_bytes;
    device->most_shared_bytes = size_max(device->most_shared_bytes, shared);
    if (threads == 0 || threads > (uint64_t)kernel->max_block)
        return error_set(&device->error, ERROR_LIMIT,
                         "a block of %" PRIu64 " threads is past this kernel's limit of %d", threads,
                         kernel->max_block);
    if (shared > device->info.shared_bytes)
        return error_set(&device->error, ERROR_LIMIT, "needs %s of shared memory, and the device has %s",
                         label_bytes((double)shared).text,
                         label_bytes((double)device->info.shared_bytes).text);
    /* CUDA's limits, held on every backend so that a run without a GPU meets them too. */
    if (grid.blocks[0] > INT32_MAX || grid.blocks[1] > UINT16_MAX || grid.blocks[2] > UINT16_MAX)
        return error_set(&device->error, ERROR_LIMIT,
                         "the grid is past the limit of 2^31-1 x 65535 x 65535 blocks");
    return true;
}

static bool arguments_fit(Device *device, const Argument arguments[], size_t count) {
    if (count > KERNEL_ARGUMENTS)
        return error_set(&device->error, ERROR_SYSTEM, "internal error: too many kernel arguments");
    for (size_t i = 0; i < count; i++) {
        Span span = arguments[i].span;
        if (span.buffer && (!span_check(device, span) || span.offset % device->info.alignment))
            return error_set(&device->error, ERROR_SYSTEM,
                             "internal error: kernel argument %zu is misaligned", i);
    }
    return true;
}

static _Thread_local LaunchLog *launch_log;

void queue_log_launches(LaunchLog *log) {
    launch_log = log;
}

static void launch_and_log(Queue *queue, Kernel *kernel, Grid grid, const Argument arguments[],
                           size_t count) {
    queue_finish(queue);
    double start = system_now_ns();
    if (device_ok(queue->device))
        queue->device->backend->launch(queue, kernel, grid, arguments, count);
    queue_finish(queue);
    launch_log_add(launch_log,
                   (Launched){label_printf("%s", kernel->name), kernel->native,
                              grid.blocks[0] * grid.blocks[1] * grid.blocks[2],
                              (uint64_t)grid.threads[0] * grid.threads[1] * grid.threads[2],
                              grid.shared_bytes, kernel->static_shared_bytes, system_now_ns() - start});
}

void queue_launch(Queue *queue, Kernel *kernel, Grid grid, const Argument arguments[], size_t count) {
    Device *device = queue->device;
    if (!device_ok(device) || grid.blocks[0] == 0)
        return;
    for (int i = 1; i < 3; i++) {
        grid.blocks[i] += grid.blocks[i] == 0;
        grid.threads[i] += grid.threads[i] == 0;
    }
    if (grid_fits(device, kernel, grid) && arguments_fit(device, arguments, count))
        (launch_log ? launch_and_log : device->backend->launch)(queue, kernel, grid, arguments, count);
}

TensorMap span_map_tensor(Span span, TensorLayout layout) {
    Device *device = span.buffer ? span.buffer->device : NULL;
    if (!device || !device_ok(device) || !span_check(device, span))
        return (TensorMap){0};
    uint64_t bytes = layout.extent[0] * layout.extent[1] * layout.extent[2] * type_size(layout.type);
    if (device->backend->map_tensor && bytes <= span.bytes)
        return device->backend->map_tensor(span, layout);
    error_set(&device->error, ERROR_SYSTEM, "internal error: this span cannot be mapped as a tensor");
    return (TensorMap){0};
}

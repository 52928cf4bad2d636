/* The OpenCL backend's kernels, compiled from their text when first asked for. */
#include "backends/opencl_shared.h"

#include "base/memory.h"
#include "base/text.h"

#include <stdlib.h>

/* PoCL 3 miscounts the launches of one kernel that overlap, and aborts. So there each launch waits for the
 * kernel's last, which costs little, since one launch takes every core. */
typedef struct Launcher {
    cl_kernel kernel;
    bool takes_turns;
    cl_event last;
} Launcher;

static void report_log(Program *program, cl_program built, cl_device_id id) {
    size_t size = 0;
    clGetProgramBuildInfo(built, id, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
    char *log = memory_new(size + 1, 1);
    clGetProgramBuildInfo(built, id, CL_PROGRAM_BUILD_LOG, size, log, NULL);
    error_set(&program->device->error, ERROR_SYSTEM, "%s did not compile for '%s':\n%s",
              program->module->name, program->defines, log);
    free(log);
}

void opencl_build(Program *program) {
    Device *device = program->device;
    const char *source = program->module->source;
    cl_int status;
    cl_program built = clCreateProgramWithSource(device->native, 1, &source, NULL, &status);
    if (!opencl_check(device, status, program->module->name))
        return;

    Text options = {0};
    Words defines = {0};
    text_append(&options, "-cl-std=CL1.2 -w -DHAS_FP64=%d", device->info.has_fp64);
    /* PoCL would take equal programs on two open devices for one; see Launcher. */
    cl_device_id id = opencl_device_id(device->info.index);
    if (opencl_slot(device) && opencl_is_pocl(id))
        text_append(&options, " -DDEVICE_SLOT=%d", opencl_slot(device));
    words_split(&defines, program->defines, ' ');
    for (size_t i = 0; i < defines.count && defines.items[i][0]; i++)
        text_append(&options, " -D%s", defines.items[i]);
    status = clBuildProgram(built, 1, &id, text_string(&options), NULL, NULL);
    words_free(&defines);
    text_free(&options);

    if (status == CL_BUILD_PROGRAM_FAILURE)
        report_log(program, built, id);
    if (opencl_check(device, status, program->module->name))
        program->native = built;
    else
        clReleaseProgram(built);
}

void opencl_free_program(Program *program) {
    for (Kernel *kernel = program->kernels; kernel; kernel = kernel->next) {
        Launcher *launcher = kernel->native;
        if (launcher->last)
            clReleaseEvent(launcher->last);
        clReleaseKernel(launcher->kernel);
        free(launcher);
    }
    clReleaseProgram(program->native);
}

void opencl_find_kernel(Kernel *kernel) {
    Device *device = kernel->program->device;
    cl_device_id id = opencl_device_id(device->info.index);
    cl_int status;
    cl_kernel native = clCreateKernel(kernel->program->native, kernel->name, &status);
    if (!opencl_check(device, status, kernel->name))
        return;
    size_t limit = 1, required[3] = {0};
    cl_ulong shared = 0;
    clGetKernelWorkGroupInfo(native, id, CL_KERNEL_WORK_GROUP_SIZE, sizeof limit, &limit, NULL);
    clGetKernelWorkGroupInfo(native, id, CL_KERNEL_COMPILE_WORK_GROUP_SIZE, sizeof required, required, NULL);
    clGetKernelWorkGroupInfo(native, id, CL_KERNEL_LOCAL_MEM_SIZE, sizeof shared, &shared, NULL);
    /* NVIDIA's driver reports 256 for every kernel and runs larger blocks all the same. Where the device's
     * limit is too much for a kernel, the launch is refused, which is a skip. */
    if (opencl_is_nvidia(id))
        limit = (size_t)device->info.max_block;
    kernel->max_block = (int)(required[0] ? size_min(limit, required[0]) : limit);
    kernel->static_shared_bytes = shared;
    Launcher *launcher = kernel->native = memory_new(1, sizeof *launcher);
    *launcher = (Launcher){native, opencl_is_pocl(id)};
}

int opencl_occupancy(const Kernel *kernel, int threads, uint64_t shared_bytes) {
    const DeviceInfo *info = &kernel->program->device->info;
    if (!info->is_gpu)
        return 1;
    /* OpenCL does not say. Typical GPUs hold two of their largest blocks, and twice one block's shared
     * memory. */
    uint64_t by_shared = 2 * info->shared_bytes / size_max(shared_bytes + kernel->static_shared_bytes, 1);
    return (int)size_min(size_min(2 * (uint64_t)info->max_block / (uint64_t)threads, by_shared), 32);
}

static cl_int enqueue(Queue *queue, Launcher *launcher, Grid grid) {
    size_t global[3], local[3];
    for (int i = 0; i < 3; i++) {
        local[i] = grid.threads[i];
        global[i] = grid.blocks[i] * grid.threads[i];
    }
    cl_event before = launcher->last;
    cl_int status =
        clEnqueueNDRangeKernel(queue->native, launcher->kernel, 3, NULL, global, local, before != NULL,
                               before ? &before : NULL, launcher->takes_turns ? &launcher->last : NULL);
    if (before && before != launcher->last)
        clReleaseEvent(before);
    return status;
}

void opencl_launch(Queue *queue, Kernel *kernel, Grid grid, const Argument arguments[], size_t count) {
    Launcher *launcher = kernel->native;
    cl_int status = CL_SUCCESS;
    for (cl_uint i = 0; i < count && status == CL_SUCCESS; i++) {
        cl_mem memory = span_native(arguments[i].span);
        status = arguments[i].value
                     ? clSetKernelArg(launcher->kernel, i, arguments[i].size, arguments[i].value)
                     : clSetKernelArg(launcher->kernel, i, sizeof(cl_mem), &memory);
    }
    if (grid.shared_bytes && status == CL_SUCCESS)
        status = clSetKernelArg(launcher->kernel, (cl_uint)count, grid.shared_bytes, NULL);
    if (status == CL_SUCCESS && device_ok(queue->device))
        status = enqueue(queue, launcher, grid);
    if (status == CL_OUT_OF_RESOURCES)
        error_set(&queue->device->error, ERROR_LIMIT,
                  "%s needs more registers or shared memory than a block has", kernel->name);
    opencl_check(queue->device, status, kernel->name);
}

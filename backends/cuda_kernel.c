/* The CUDA backend's kernels, through the driver's own interface. That is loaded at run time, so the program
 * starts without a driver. */
#include "backends/cuda_shared.h"

#include "backends/binary.h"
#include "base/library.h"

#include <cuda.h>
#include <string.h>

static struct {
    __typeof__(cuModuleLoadData) *load;
    __typeof__(cuModuleUnload) *unload;
    __typeof__(cuModuleGetFunction) *find;
    __typeof__(cuFuncGetAttribute) *get;
    __typeof__(cuFuncSetAttribute) *set;
    __typeof__(cuOccupancyMaxActiveBlocksPerMultiprocessor) *occupancy;
    __typeof__(cuLaunchKernelEx) *launch;
    __typeof__(cuTensorMapEncodeTiled) *map;
} driver;

bool cuda_load_driver(Error *error) {
    static const Symbol symbols[] = {{"cuModuleLoadData", &driver.load},
                                     {"cuModuleUnload", &driver.unload},
                                     {"cuModuleGetFunction", &driver.find},
                                     {"cuFuncGetAttribute", &driver.get},
                                     {"cuFuncSetAttribute", &driver.set},
                                     {"cuOccupancyMaxActiveBlocksPerMultiprocessor", &driver.occupancy},
                                     {"cuTensorMapEncodeTiled", &driver.map},
                                     {"cuLaunchKernelEx", &driver.launch},
                                     {0}};
    return driver.launch || library_load((const char *const[]){"libcuda.so.1", NULL}, symbols,
                                         "update NVIDIA's driver", error);
}

/* The driver and the runtime number their errors alike. */
static bool check(Device *device, CUresult status, const char *what) {
    return cuda_check(device, (cudaError_t)status, what);
}

void cuda_build(Program *program) {
    Device *device = program->device;
    const Binary *binary = binary_get(program->module, program->defines, device->info.capability);
    CUmodule module;
    cuda_select(device);
    if (!error_ok(&binary->failure))
        error_set(&device->error, binary->failure.kind, "%s", binary->failure.text);
    else if (check(device, driver.load(&module, binary->code.data), program->module->name))
        program->native = module;
}

void cuda_free_program(Program *program) {
    driver.unload(program->native);
}

void cuda_find_kernel(Kernel *kernel) {
    Device *device = kernel->program->device;
    const char *name = kernel->name;
    CUfunction function;
    int shared = 0;
    cuda_select(device);
    if (!check(device, driver.find(&function, kernel->program->native, name), name) ||
        !check(device, driver.get(&kernel->max_block, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, function),
               name) ||
        !check(device, driver.get(&shared, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, function), name))
        return;
    /* Raising the limit costs nothing: occupancy follows what each launch asks for. */
    int allowed = (int)device->info.shared_bytes - shared;
    if (check(device, driver.set(function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, allowed), name)) {
        kernel->static_shared_bytes = (uint64_t)shared;
        kernel->native = function;
    }
}

int cuda_occupancy(const Kernel *kernel, int threads, uint64_t shared_bytes) {
    int blocks = 0;
    cuda_select(kernel->program->device);
    return driver.occupancy(&blocks, kernel->native, threads, shared_bytes) == CUDA_SUCCESS ? blocks : 0;
}

void cuda_launch(Queue *queue, Kernel *kernel, Grid grid, const Argument arguments[], size_t count) {
    void *addresses[KERNEL_ARGUMENTS], *values[KERNEL_ARGUMENTS];
    for (size_t i = 0; i < count; i++) {
        addresses[i] = span_native(arguments[i].span);
        values[i] = arguments[i].value ? (void *)arguments[i].value : &addresses[i];
    }
    CUlaunchAttribute attributes[2];
    unsigned attribute_count = 0;
    if (grid.cluster > 1)
        attributes[attribute_count++] = (CUlaunchAttribute){.id = CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION,
                                                            .value.clusterDim = {grid.cluster, 1, 1}};
    if (grid.starts_early && queue->device->info.capability >= 90)
        attributes[attribute_count++] =
            (CUlaunchAttribute){.id = CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION,
                                .value.programmaticStreamSerializationAllowed = 1};
    CUlaunchConfig launch = {
        .gridDimX = (unsigned)grid.blocks[0],
        .gridDimY = (unsigned)grid.blocks[1],
        .gridDimZ = (unsigned)grid.blocks[2],
        .blockDimX = grid.threads[0],
        .blockDimY = grid.threads[1],
        .blockDimZ = grid.threads[2],
        .sharedMemBytes = (unsigned)grid.shared_bytes,
        .hStream = queue->native,
        .attrs = attributes,
        .numAttrs = attribute_count,
    };
    cuda_select(queue->device);
    check(queue->device, driver.launch(&launch, kernel->native, values, NULL), kernel->name);
}

TensorMap cuda_map_tensor(Span span, TensorLayout layout) {
    static const CUtensorMapDataType types[TYPE_COUNT] = {
        [TYPE_F32] = CU_TENSOR_MAP_DATA_TYPE_FLOAT32,   [TYPE_TF32] = CU_TENSOR_MAP_DATA_TYPE_TFLOAT32,
        [TYPE_BF16] = CU_TENSOR_MAP_DATA_TYPE_BFLOAT16, [TYPE_F16] = CU_TENSOR_MAP_DATA_TYPE_FLOAT16,
        [TYPE_E4M3] = CU_TENSOR_MAP_DATA_TYPE_UINT8,    [TYPE_I8] = CU_TENSOR_MAP_DATA_TYPE_UINT8,
        [TYPE_I32] = CU_TENSOR_MAP_DATA_TYPE_INT32,     [TYPE_F64] = CU_TENSOR_MAP_DATA_TYPE_FLOAT64};
    CUtensorMapDataType type = types[layout.type];
    size_t size = type_size(layout.type);
    const cuuint64_t strides[] = {layout.extent[0] * size, layout.extent[0] * layout.extent[1] * size};
    const cuuint32_t box[] = {layout.box[0], layout.box[1], 1}, steps[] = {1, 1, 1};
    CUtensorMapSwizzle swizzle = box[0] * size == 64    ? CU_TENSOR_MAP_SWIZZLE_64B
                                 : box[0] * size == 128 ? CU_TENSOR_MAP_SWIZZLE_128B
                                                        : CU_TENSOR_MAP_SWIZZLE_NONE;
    _Alignas(128) CUtensorMap native = {0};
    cuda_select(span.buffer->device);
    check(span.buffer->device,
          driver.map(&native, type, 3, span_native(span), layout.extent, strides, box, steps,
                     CU_TENSOR_MAP_INTERLEAVE_NONE, swizzle, CU_TENSOR_MAP_L2_PROMOTION_L2_128B,
                     CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE),
          "describing a tensor");
    TensorMap map;
    _Static_assert(sizeof map == sizeof native, "kernels take the driver's own map");
    memcpy(&map, &native, sizeof map);
    return map;
}

/* The CUDA backend: devices, memory and streams. */
#include "backends/cuda_shared.h"

#include "backends/nvml.h"
#include "backends/nvrtc.h"
#include "backends/specification.h"

#include <stdio.h>

/* cudaErrorContained, cudaErrorTensorMemoryLeak and cudaErrorMpsClientTerminated, which not every toolkit
 * names. */
enum { CONTAINED = 226, TENSOR_MEMORY_LEAK = 721, MPS_CLIENT_TERMINATED = 810 };

/* After these, every call in the process fails. */
static bool kills_context(int status) {
    return status == cudaErrorIllegalAddress || status == cudaErrorLaunchTimeout ||
           status == cudaErrorAssert || status == cudaErrorECCUncorrectable ||
           status == cudaErrorExternalDevice || status == CONTAINED || status == TENSOR_MEMORY_LEAK ||
           status == MPS_CLIENT_TERMINATED ||
           (status >= cudaErrorHardwareStackError && status <= cudaErrorLaunchFailure);
}

bool cuda_check(Device *device, cudaError_t status, const char *what) {
    if (status == cudaSuccess)
        return true;
    cudaGetLastError();
    if (kills_context(status) && !device->lost) {
        device->lost = true;
        device->error.kind = ERROR_NONE; /* it outranks a skip */
    }
    return error_set(
        &device->error, status == cudaErrorMemoryAllocation ? ERROR_LIMIT : ERROR_SYSTEM, "CUDA, %s: %s%s",
        what, cudaGetErrorString(status),
        status == cudaErrorLaunchTimeout ? "; a card that drives a display limits the time of a kernel" : "");
}

void cuda_select(Device *device) {
    /* A new thread names device 0 as its own, but has no context for the driver's calls until it selects it.
     */
    static _Thread_local bool has_context;
    int current = -1;
    if (!has_context || cudaGetDevice(&current) != cudaSuccess || current != device->info.index)
        has_context = cuda_check(device, cudaSetDevice(device->info.index), "selecting the device");
}

static int cuda_count(Error *why) {
    int count = 0, driver = 0;
    cudaDriverGetVersion(&driver);
    cudaError_t status = cudaGetDeviceCount(&count);
    if (driver == 0)
        error_set(why, ERROR_SYSTEM,
                  "no driver; install NVIDIA's driver, or start the container with --gpus all");
    else if (status == cudaErrorInsufficientDriver)
        error_set(why, ERROR_SYSTEM,
                  "the driver (CUDA %d.%d) is older than the toolkit (%d.%d); update it, or build with an "
                  "older nvcc",
                  driver / 1000, driver % 1000 / 10, CUDART_VERSION / 1000, CUDART_VERSION % 1000 / 10);
    else if (status == cudaErrorNoDevice || (status == cudaSuccess && count == 0))
        error_set(why, ERROR_SYSTEM, "no device; check nvidia-smi and CUDA_VISIBLE_DEVICES");
    else if (status != cudaSuccess)
        error_set(why, ERROR_SYSTEM, "the driver failed: %s; check nvidia-smi", cudaGetErrorString(status));
    else if (cuda_load_driver(why))
        return count;
    return 0;
}

static int attribute_of(int index, enum cudaDeviceAttr which) {
    int value = 0;
    if (cudaDeviceGetAttribute(&value, which, index) != cudaSuccess)
        cudaGetLastError();
    return value;
}

static void cuda_describe(int index, DeviceInfo *info) {
    struct cudaDeviceProp card = {0};
    int kilohertz = 0;
    cudaGetDeviceProperties(&card, index);
    cudaDeviceGetAttribute(&kilohertz, cudaDevAttrClockRate, index);
    snprintf(info->name, sizeof info->name, "%s", card.name);
    nvml_format_uuid((const unsigned char *)card.uuid.bytes, info->id);
    nvml_name_instance(info->id);
    snprintf(info->driver, sizeof info->driver, "%s%sCUDA %d.%d", nvml_driver_version(),
             *nvml_driver_version() ? ", " : "", CUDART_VERSION / 1000, CUDART_VERSION % 1000 / 10);
    info->is_gpu = info->has_fp64 = true;
    info->uses_host_memory = card.integrated;
    info->lowest_isa = ISA_SM75;
    info->capability = 10 * card.major + card.minor;
    info->isa = isa_of_capability(info->capability);
    info->units = card.multiProcessorCount;
    info->max_block = card.maxThreadsPerBlock;
    info->clock_mhz = kilohertz / 1000;
    info->shared_bytes = card.sharedMemPerBlockOptin;
    info->cache_bytes = (uint64_t)card.l2CacheSize;
    info->memory_bytes = info->max_buffer_bytes = card.totalGlobalMem;
    info->alignment = 16;
    info->vendor = VENDOR_NVIDIA;
    info->has_watchdog = attribute_of(index, cudaDevAttrKernelExecTimeout);
    info->specified = specification_of(
        info, (CardReport){kilohertz, attribute_of(index, cudaDevAttrMemoryClockRate), card.memoryBusWidth,
                           attribute_of(index, cudaDevAttrSingleToDoublePrecisionPerfRatio)});
}

static void cuda_open(Device *device) {
    size_t available = 0, total = 0;
    if (nvrtc_load(&device->error) &&
        cuda_check(device, cudaSetDevice(device->info.index), "opening the device") &&
        cuda_check(device, cudaMemGetInfo(&available, &total), "opening the device"))
        device->budget = available / 16 * 15;
}

static void cuda_allocate(Buffer *buffer) {
    cuda_select(buffer->device);
    if (!cuda_check(buffer->device, cudaMalloc(&buffer->native, buffer->bytes), "allocating"))
        buffer->native = NULL;
}

static void cuda_release(Buffer *buffer) {
    cudaFree(buffer->native);
}

static void *cuda_address(Span span) {
    return (char *)span.buffer->native + span.offset;
}

static Pinned cuda_pin(Device *device, uint64_t bytes) {
    Pinned pinned = {0};
    cuda_select(device);
    cudaError_t status = cudaHostAlloc(&pinned.data, bytes, cudaHostAllocPortable | cudaHostAllocMapped);
    return cuda_check(device, status, "pinning host memory") ? pinned : (Pinned){0};
}

static void cuda_unpin(Device *device, Pinned pinned) {
    (void)device;
    cudaFreeHost(pinned.data);
}

static void transfer(Queue *queue, void *to, const void *from, uint64_t bytes, enum cudaMemcpyKind kind) {
    cuda_select(queue->device);
    cuda_check(queue->device, cudaMemcpyAsync(to, from, bytes, kind, queue->native), "copying");
}

static void cuda_upload(Queue *queue, Span to, const void *from) {
    transfer(queue, cuda_address(to), from, to.bytes, cudaMemcpyHostToDevice);
}

static void cuda_download(Queue *queue, void *to, Span from) {
    transfer(queue, to, cuda_address(from), from.bytes, cudaMemcpyDeviceToHost);
}

static void cuda_copy(Queue *queue, Span to, Span from) {
    transfer(queue, cuda_address(to), cuda_address(from), to.bytes, cudaMemcpyDeviceToDevice);
}

static void cuda_fill(Queue *queue, Span to, uint8_t byte) {
    cuda_select(queue->device);
    cuda_check(queue->device, cudaMemsetAsync(cuda_address(to), byte, to.bytes, queue->native), "filling");
}

static void cuda_open_queue(Queue *queue) {
    cudaStream_t stream;
    cuda_select(queue->device);
    if (cuda_check(queue->device, cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking),
                   "making a stream")) {
        queue->native = stream;
        cuda_open_timer(queue);
    }
}

static void cuda_close_queue(Queue *queue) {
    cuda_close_timer(queue);
    cudaStreamDestroy(queue->native);
}

static void cuda_finish(Queue *queue) {
    cuda_select(queue->device);
    cuda_check(queue->device, cudaStreamSynchronize(queue->native), "running");
    /* A library's failed launch must not wait for the next case. */
    cuda_check(queue->device, cudaGetLastError(), "launching");
}

static void cuda_finish_all(Device *device) {
    cuda_select(device);
    cuda_check(device, cudaDeviceSynchronize(), "running");
}

static void cuda_release_cache(Device *device) {
    cuda_select(device);
    /* It fails where there are no persisting lines: before Ampere, and on MIG. */
    if (cudaCtxResetPersistingL2Cache() != cudaSuccess)
        cudaGetLastError();
}

static void cuda_record(Queue *queue, Event *event) {
    cudaEvent_t native;
    cuda_select(queue->device);
    unsigned flags = event->is_stamp ? cudaEventDefault : cudaEventDisableTiming;
    if (cuda_check(queue->device, cudaEventCreateWithFlags(&native, flags), "making an event")) {
        event->native = native;
        cuda_check(queue->device, cudaEventRecord(native, queue->native), "recording an event");
    }
}

static void cuda_wait(Queue *queue, Event *event) {
    cuda_check(queue->device, cudaStreamWaitEvent(queue->native, event->native, 0), "queueing a wait");
}

static bool cuda_poll(Event *event, bool blocks) {
    cudaError_t status = blocks ? cudaEventSynchronize(event->native) : cudaEventQuery(event->native);
    if (status != cudaErrorNotReady)
        cuda_check(event->device, status, "running");
    return status != cudaErrorNotReady;
}

static double cuda_time_since(const Event *event, const Event *earlier) {
    float milliseconds = 0;
    cuda_check(event->device, cudaEventElapsedTime(&milliseconds, earlier->native, event->native), "timing");
    return milliseconds * 1e6;
}

static void cuda_free_event(Event *event) {
    cudaEventDestroy(event->native);
}

const Backend cuda_backend = {
    .count = cuda_count,
    .describe = cuda_describe,
    .open = cuda_open,
    .allocate = cuda_allocate,
    .release = cuda_release,
    .span_native = cuda_address,
    .pin = cuda_pin,
    .unpin = cuda_unpin,
    .upload = cuda_upload,
    .download = cuda_download,
    .copy = cuda_copy,
    .fill = cuda_fill,
    .open_queue = cuda_open_queue,
    .close_queue = cuda_close_queue,
    .finish = cuda_finish,
    .record = cuda_record,
    .wait = cuda_wait,
    .poll = cuda_poll,
    .time_since = cuda_time_since,
    .free_event = cuda_free_event,
    .start_timer = cuda_start_timer,
    .stop_timer = cuda_stop_timer,
    .finish_all = cuda_finish_all,
    .release_cache = cuda_release_cache,
    .build = cuda_build,
    .free_program = cuda_free_program,
    .find_kernel = cuda_find_kernel,
    .occupancy = cuda_occupancy,
    .launch = cuda_launch,
    .map_tensor = cuda_map_tensor,
    .can_reach = cuda_can_reach,
    .enable_reach = cuda_enable_reach,
    .map_pinned = cuda_map_pinned,
};

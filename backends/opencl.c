/* The OpenCL backend: contexts, memory, queues and events. */
#include "backends/opencl_shared.h"

#include "base/memory.h"

#include <stdlib.h>

extern const Module backends_fill_module;

/* A kernel argument cannot carry an offset, so each span that is passed gets a sub-buffer, kept for reuse. */
typedef struct View {
    uint64_t offset, bytes;
    cl_mem memory;
} View;

typedef struct Memory {
    cl_mem whole;
    View *views;
    size_t view_count;
} Memory;

bool opencl_check(Device *device, cl_int status, const char *what) {
    switch (status) {
    case CL_SUCCESS:
        return true;
    case CL_MEM_OBJECT_ALLOCATION_FAILURE:
    case CL_OUT_OF_HOST_MEMORY:
    case CL_INVALID_BUFFER_SIZE:
        return error_set(&device->error, ERROR_LIMIT, "OpenCL, %s: out of memory", what);
    case CL_INVALID_WORK_GROUP_SIZE:
    case CL_INVALID_WORK_ITEM_SIZE:
        return error_set(&device->error, ERROR_LIMIT, "OpenCL, %s: the device refuses this block size", what);
    case CL_OUT_OF_RESOURCES:
        return error_set(&device->error, ERROR_SYSTEM, "OpenCL, %s: out of resources, or a kernel faulted",
                         what);
    default:
        return error_set(&device->error, ERROR_SYSTEM, "OpenCL, %s: error %d", what, status);
    }
}

enum { SLOTS = 64 };
static const Device *open_devices[SLOTS + 1]; /* any beyond SLOTS share the last */

int opencl_slot(const Device *device) {
    int slot = 0;
    while (slot < SLOTS && open_devices[slot] != device)
        slot++;
    return slot;
}

static void opencl_open(Device *device) {
    open_devices[opencl_slot(NULL)] = device;
    cl_device_id id = opencl_device_id(device->info.index);
    cl_int status;
    device->native = clCreateContext(NULL, 1, &id, NULL, NULL, &status);
    opencl_check(device, status, "opening the device");
    device->budget = device->info.memory_bytes / 16 * 15;
}

static void opencl_close(Device *device) {
    open_devices[opencl_slot(device)] = NULL;
    if (device->native)
        clReleaseContext(device->native);
}

static void opencl_allocate(Buffer *buffer) {
    cl_int status;
    cl_mem whole = clCreateBuffer(buffer->device->native, CL_MEM_READ_WRITE, buffer->bytes, NULL, &status);
    if (opencl_check(buffer->device, status, "allocating")) {
        Memory *memory = buffer->native = memory_new(1, sizeof *memory);
        memory->whole = whole;
    }
}

static void opencl_release(Buffer *buffer) {
    Memory *memory = buffer->native;
    for (size_t i = 0; i < memory->view_count; i++)
        clReleaseMemObject(memory->views[i].memory);
    clReleaseMemObject(memory->whole);
    free(memory->views);
    free(memory);
}

static cl_mem whole(Span span) {
    return ((Memory *)span.buffer->native)->whole;
}

/* Whether the first starts ahead of the second, and ends inside it. */
static bool straddles(View first, View second) {
    uint64_t end = first.offset + first.bytes;
    return first.offset < second.offset && second.offset < end && end < second.offset + second.bytes;
}

/* NVIDIA's driver crashes as it releases sub-buffers that partly overlap. They are refused under every
 * driver, so that a run without a GPU finds them too. */
static void *opencl_view(Span span) {
    Memory *memory = span.buffer->native;
    if (span.bytes == 0 || span.bytes == span.buffer->bytes)
        return memory->whole;
    View wanted = {span.offset, span.bytes};
    for (size_t i = 0; i < memory->view_count; i++) {
        View known = memory->views[i];
        if (known.offset == span.offset && known.bytes == span.bytes)
            return known.memory;
        if (straddles(known, wanted) || straddles(wanted, known)) {
            error_set(&span.buffer->device->error, ERROR_SYSTEM,
                      "internal error: kernels were given two spans that partly overlap");
            return NULL;
        }
    }
    cl_int status;
    cl_buffer_region region = {span.offset, span.bytes};
    cl_mem view = clCreateSubBuffer(memory->whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, &status);
    if (opencl_check(span.buffer->device, status, "making a sub-buffer"))
        *MEMORY_APPEND(memory->views, memory->view_count) = (View){span.offset, span.bytes, view};
    return view;
}

/* OpenCL 1.2 has no call for pinned memory; drivers pin a mapped buffer that was made with this flag. */
static Pinned opencl_pin(Device *device, uint64_t bytes) {
    cl_int status;
    cl_mem memory = clCreateBuffer(device->native, CL_MEM_ALLOC_HOST_PTR, bytes, NULL, &status);
    if (!opencl_check(device, status, "pinning host memory"))
        return (Pinned){0};
    void *data = clEnqueueMapBuffer(device->queues[0]->native, memory, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0,
                                    bytes, 0, NULL, NULL, &status);
    if (opencl_check(device, status, "pinning host memory"))
        return (Pinned){data, memory};
    clReleaseMemObject(memory);
    return (Pinned){0};
}

static void opencl_unpin(Device *device, Pinned pinned) {
    clEnqueueUnmapMemObject(device->queues[0]->native, pinned.native, pinned.data, 0, NULL, NULL);
    clFinish(device->queues[0]->native);
    clReleaseMemObject(pinned.native);
}

static void opencl_upload(Queue *queue, Span to, const void *from) {
    cl_int status =
        clEnqueueWriteBuffer(queue->native, whole(to), CL_FALSE, to.offset, to.bytes, from, 0, NULL, NULL);
    opencl_check(queue->device, status, "uploading");
}

static void opencl_download(Queue *queue, void *to, Span from) {
    cl_int status =
        clEnqueueReadBuffer(queue->native, whole(from), CL_FALSE, from.offset, from.bytes, to, 0, NULL, NULL);
    opencl_check(queue->device, status, "downloading");
}

static void opencl_copy(Queue *queue, Span to, Span from) {
    cl_int status = clEnqueueCopyBuffer(queue->native, whole(from), whole(to), from.offset, to.offset,
                                        to.bytes, 0, NULL, NULL);
    opencl_check(queue->device, status, "copying");
}

static void fill_by_kernel(Queue *queue, Span to, uint32_t pattern) {
    Kernel *kernel = device_kernel(queue->device, &backends_fill_module, "fill_bytes", "");
    uint32_t threads = kernel ? (uint32_t)size_min((uint64_t)kernel->max_block, 256) : 1;
    Grid grid = {{size_min(size_divide_up(to.bytes, UINT64_C(16) * threads), 1 << 22)}, {threads}};
    QUEUE_LAUNCH(queue, kernel, grid, ARG_SPAN(((Span){to.buffer, 0, to.buffer->bytes})), ARG_U64(to.offset),
                 ARG_U64(to.offset + to.bytes), ARG_U32(pattern));
}

static void opencl_fill(Queue *queue, Span to, uint8_t byte) {
    uint32_t pattern = byte * 0x01010101U;
    /* NVIDIA's own fill faults far into a large buffer. */
    if (to.offset + to.bytes > INT32_MAX) {
        fill_by_kernel(queue, to, pattern);
        return;
    }
    size_t width = (to.offset | to.bytes) % 4 ? 1 : 4;
    cl_int status =
        clEnqueueFillBuffer(queue->native, whole(to), &pattern, width, to.offset, to.bytes, 0, NULL, NULL);
    opencl_check(queue->device, status, "filling");
}

static void opencl_open_queue(Queue *queue) {
    Device *device = queue->device;
    cl_int status;
    queue->native = clCreateCommandQueue(device->native, opencl_device_id(device->info.index),
                                         CL_QUEUE_PROFILING_ENABLE, &status);
    if (opencl_check(device, status, "making a queue"))
        opencl_open_timer(queue);
}

static void opencl_close_queue(Queue *queue) {
    clReleaseCommandQueue(queue->native);
    free(queue->timer);
}

static void opencl_finish(Queue *queue) {
    /* A queue that cannot finish has had a kernel fault, and drivers do not recover from that. */
    if (!opencl_check(queue->device, clFinish(queue->native), "running") &&
        queue->device->error.kind != ERROR_LIMIT)
        queue->device->lost = true;
}

static void opencl_record(Queue *queue, Event *event) {
    cl_event marker = NULL;
    opencl_check(queue->device, clEnqueueMarkerWithWaitList(queue->native, 0, NULL, &marker),
                 "recording an event");
    /* Another queue may wait only for what has been flushed. */
    opencl_check(queue->device, clFlush(queue->native), "flushing");
    event->native = marker;
}

static void opencl_wait(Queue *queue, Event *event) {
    cl_event marker = event->native;
    opencl_check(queue->device, clEnqueueBarrierWithWaitList(queue->native, 1, &marker, NULL),
                 "queueing a wait");
}

static bool opencl_poll(Event *event, bool blocks) {
    cl_event marker = event->native;
    cl_int state = CL_COMPLETE;
    cl_int status =
        blocks ? clWaitForEvents(1, &marker)
               : clGetEventInfo(marker, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL);
    /* A negative state is the error that ended a command. */
    return !opencl_check(event->device, state < 0 ? state : status, "running") || state == CL_COMPLETE;
}

static void opencl_free_event(Event *event) {
    clReleaseEvent(event->native);
}

static cl_ulong end_of(const Event *event) {
    cl_ulong time = 0;
    cl_int status =
        clGetEventProfilingInfo(event->native, CL_PROFILING_COMMAND_END, sizeof time, &time, NULL);
    opencl_check(event->device, status, "timing");
    return time;
}

static double opencl_time_since(const Event *event, const Event *earlier) {
    return (double)(int64_t)(end_of(event) - end_of(earlier));
}

const Backend opencl_backend = {
    .count = opencl_count,
    .describe = opencl_describe,
    .open = opencl_open,
    .close = opencl_close,
    .allocate = opencl_allocate,
    .release = opencl_release,
    .span_native = opencl_view,
    .pin = opencl_pin,
    .unpin = opencl_unpin,
    .upload = opencl_upload,
    .download = opencl_download,
    .copy = opencl_copy,
    .fill = opencl_fill,
    .open_queue = opencl_open_queue,
    .close_queue = opencl_close_queue,
    .finish = opencl_finish,
    .record = opencl_record,
    .wait = opencl_wait,
    .poll = opencl_poll,
    .time_since = opencl_time_since,
    .free_event = opencl_free_event,
    .start_timer = opencl_start_timer,
    .stop_timer = opencl_stop_timer,
    .build = opencl_build,
    .free_program = opencl_free_program,
    .find_kernel = opencl_find_kernel,
    .occupancy = opencl_occupancy,
    .launch = opencl_launch,
};

/* Devices, their memory, queues and kernels, the same for every backend.
 *
 * The first error sticks to the device and later calls do nothing, so a sequence of calls needs one test, at
 * its end. After an error, a call that returns a handle gives NULL or an empty Span, which other calls
 * accept. One thread at a time may use a device. */
#pragma once

#include "backends/isa.h"
#include "backends/module.h"
#include "base/error.h"
#include "base/size.h"
#include "base/type.h"

#include <stddef.h>

typedef enum BackendId { BACKEND_CPU, BACKEND_OPENMP, BACKEND_CUDA, BACKEND_OPENCL, BACKEND_COUNT } BackendId;

/* Sets of backends. */
enum {
    ON_CPU = 1 << BACKEND_CPU,
    ON_OPENMP = 1 << BACKEND_OPENMP,
    ON_CUDA = 1 << BACKEND_CUDA,
    ON_OPENCL = 1 << BACKEND_OPENCL,
    ON_HOST = ON_CPU | ON_OPENMP,
    ON_KERNELS = ON_CUDA | ON_OPENCL,
};

/* What the hardware's clocks and widths allow, in GB/s and GFLOP/s; 0 where the driver does not tell. */
typedef struct Specification {
    double memory, f32, f64;
} Specification;

enum { VENDOR_NVIDIA = 0x10de };

/* A limit that does not apply is 0. */
typedef struct DeviceInfo {
    BackendId backend;
    int index;
    char name[128], id[64], driver[160];
    bool is_gpu, has_fp64, uses_host_memory;
    bool has_watchdog; /* it drives a display, so the driver ends any kernel that runs for a few seconds */
    Isa lowest_isa, isa;
    int capability; /* a CUDA card's compute capability: 86 for 8.6 */
    int units;      /* cores or multiprocessors */
    int max_block;  /* threads in a block */
    int clock_mhz;
    uint64_t shared_bytes; /* per block */
    uint64_t cache_bytes;  /* the last level */
    uint64_t memory_bytes, max_buffer_bytes;
    uint64_t alignment; /* of the offset of a Span that a kernel takes */
    Specification specified;
    uint32_t vendor;    /* its maker's PCI number */
    uintptr_t platform; /* tells OpenCL drivers apart; 0 for the other backends */
} DeviceInfo;

typedef struct Backend Backend;
typedef struct Buffer Buffer;
typedef struct Queue Queue;
typedef struct Event Event;
typedef struct Program Program;

/* Part of a buffer. */
typedef struct Span {
    Buffer *buffer;
    uint64_t offset, bytes;
} Span;

typedef struct Kernel {
    void *native;
    const char *name;
    Program *program;
    int max_block; /* may be under the device's */
    uint64_t static_shared_bytes;
    struct Kernel *next;
} Kernel;

enum { DEVICE_QUEUES = 32 };

/* The device's own timer is tested against the host's clock when it is first used. */
typedef enum ClockState { CLOCK_UNTESTED, CLOCK_WORKING, CLOCK_BROKEN } ClockState;

typedef struct Device {
    DeviceInfo info;
    Error error;
    bool lost;        /* the context is dead; every later call fails */
    bool is_stand_in; /* see stand_in.h; nothing that is uploaded to it is kept */
    bool unguarded;   /* buffers get no guard bytes, so that a sanitizer sees their true ends */
    uint64_t budget;  /* bytes that buffers may take in all */
    /* Optional, and called before the context ends: for a library that keeps objects in it between jobs. */
    void (*on_close)(void);
    struct Device *peer; /* see peer.h; may be NULL */
    ClockState clock;
    uint64_t most_shared_bytes; /* that a launch has asked for, even in vain */

    /* The rest belongs to backends/. */
    const Backend *backend;
    void *native;
    uint64_t used;
    Queue *queues[DEVICE_QUEUES];
    Program *programs;
    Span evictor, own_word;
    uint64_t throttles_seen;
    bool peer_reported;
} Device;

/* ---- Finding and opening ---- */

const char *backend_name(BackendId backend);
/* For none, `why` gets the cause and the fix. It may also get advice when there are some. */
int backend_count(BackendId backend, Error *why);
DeviceInfo backend_describe(BackendId backend, int index);
/* At least the size of the last-level cache. */
uint64_t device_last_cache_bytes(const DeviceInfo *info);
/* Puts another implementation in a backend's place, and returns the one that was there. */
const Backend *backend_replace(BackendId backend, const Backend *replacement);

/* Never NULL: test device_ok. */
Device *device_open(BackendId backend, int index);
void device_close(Device *device);

static inline bool device_ok(const Device *device) {
    return error_ok(&device->error);
}

/* Waits for all queues, and on CUDA for those that a variant made for itself too. */
void device_wait(Device *device);
/* Waits so, in order that a failure is charged to the work that caused it. Then moves the error into `error`
 * and makes the device usable again, unless it is lost. Returns true if there was none. */
bool device_settle(Device *device, Error *error);

/* Work between these is measured. Entering pins `threads` host threads for the CPU backends, and stops idle
 * OpenMP threads from spinning for the others. */
void device_enter(Device *device, int threads);
void device_leave(Device *device);
/* Why the device is, or since the last call has been, held below its speed; or NULL. */
const char *device_throttling(Device *device);

/* ---- Memory ---- */

/* Aligned for any vector, with guard bytes on both sides. Too large is ERROR_LIMIT. */
Span device_allocate(Device *device, uint64_t bytes);
void device_free(Span span);
/* Waits for queue 0, and tells whether the bytes round the span's buffer are untouched. */
bool span_guards_intact(Span span);
void span_reset_guards(Span span);
/* `span` from `offset` on, `bytes` long. Its use is refused if that is outside the buffer. */
Span span_part(Span span, uint64_t offset, uint64_t bytes);

/* Page-locked host memory, which copies at the link's full rate and alongside kernels. */
typedef struct Pinned {
    void *data, *native;
} Pinned;
Pinned device_pin(Device *device, uint64_t bytes);
void device_unpin(Device *device, Pinned pinned);

/* ---- Queues: in order, and asynchronous, so host memory must outlive the next queue_finish ---- */

Queue *device_queue(Device *device, int index);
void queue_upload(Queue *queue, Span to, const void *from);
void queue_download(Queue *queue, void *to, Span from);
void queue_copy(Queue *queue, Span to, Span from);
void queue_fill(Queue *queue, Span to, uint8_t byte);
void queue_finish(Queue *queue);

/* Marks the work queued so far. Free the event once its waits are queued. */
Event *queue_record(Queue *queue);
/* The same, and the device also notes when it gets there, which costs a little more. */
Event *queue_stamp(Queue *queue);
/* Later work on `queue` waits for an event of the same device. */
void queue_wait(Queue *queue, Event *event);
/* The host waits. After an error every event counts as done. */
void event_wait(Event *event);
bool event_is_done(Event *event);
/* Nanoseconds between two stamps of one device that are done. */
double event_time_since(const Event *event, const Event *earlier);
void event_free(Event *event);

/* Times the work queued between the two, by the device's own clock unless that is broken. With `hold`, a
 * GPU's queue is held back until the stop, so that the host's launch time is not counted; `*hold_failed` then
 * tells that it could not be. Stopping waits for the work, and gives nanoseconds. */
void queue_start_timer(Queue *queue, bool hold);
double queue_stop_timer(Queue *queue, bool *hold_failed);
/* Keeps a CUDA or OpenCL queue busy for a few nanoseconds a step, and touches no memory. */
void queue_delay(Queue *queue, uint32_t steps);
/* Pushes everything out of the last-level cache by reading, which leaves no dirty lines to pay for later. */
void queue_evict_cache(Queue *queue);

/* ---- Kernels ---- */

/* Compiles the module with `defines`, such as "TYPE=F32 BLOCK=256", the first time that the device is asked
 * for that specialisation. The device owns the kernel. */
Kernel *device_kernel(Device *device, const Module *module, const char *name, const char *defines);
/* Only compiles it. */
void device_build(Device *device, const Module *module, const char *defines);
/* Asks for the kernels that a CUDA card's timer, cold cache and checksums use. */
void device_ask_for_own_kernels(Device *device);
/* What building the kernel's specialisation cost. */
double kernel_build_ns(const Kernel *kernel);
/* How many blocks of this shape fit on one multiprocessor at once; an estimate under OpenCL. */
int kernel_occupancy(const Kernel *kernel, int threads, uint64_t shared_bytes);

/* A zero after the first extent means 1. No blocks means no launch. */
typedef struct Grid {
    uint64_t blocks[3];
    uint32_t threads[3];
    uint64_t shared_bytes; /* for SHARED_PARAMETER */
    uint32_t cluster;      /* CUDA: blocks in a cluster, along x */
    /* From Hopper on, its blocks may start before the kernel ahead of it in the queue has ended, which hides
     * the gap between the two. Every thread must call AWAIT_EARLIER_KERNEL before it touches their data. */
    bool starts_early;
} Grid;

/* A span, which the kernel sees as a pointer, or a value. Of the spans that kernels ever get from one buffer,
 * no two may partly overlap. */
typedef struct Argument {
    Span span;
    const void *value;
    size_t size;
} Argument;

enum { KERNEL_ARGUMENTS = 24 };

#define ARG_SPAN(given) ((Argument){.span = (given)})
#define ARG_OF(type, given) ((Argument){.value = &(type){(type)(given)}, .size = sizeof(type)})
#define ARG_STRUCT(object) ((Argument){.value = &(object), .size = sizeof(object)})
#define ARG_U32(given) ARG_OF(uint32_t, given)
#define ARG_U64(given) ARG_OF(uint64_t, given)

/* A grid past a limit of the device or the kernel is ERROR_LIMIT. */
void queue_launch(Queue *queue, Kernel *kernel, Grid grid, const Argument arguments[], size_t count);
#define QUEUE_LAUNCH(queue, kernel, grid, ...)                                                               \
    queue_launch(queue, kernel, grid, (const Argument[]){__VA_ARGS__},                                       \
                 COUNT_OF(((const Argument[]){__VA_ARGS__})))

/* A dense array in three dimensions, the contiguous one first, and the box of one plane that a Hopper tensor
 * copy moves. The array's rows are multiples of 16 bytes. If the box's are 64 or 128 bytes, they are
 * swizzled by that width in shared memory. */
typedef struct TensorLayout {
    Type type; /* one of matmul's; tf32 is rounded as it is loaded */
    uint64_t extent[3];
    uint32_t box[2];
} TensorLayout;

/* For ARG_STRUCT. The kernel's parameter is __grid_constant__, and aligned to 64 bytes. */
typedef struct TensorMap {
    uint64_t opaque[16];
} TensorMap;

/* For CUDA devices at ISA_SM90. */
TensorMap span_map_tensor(Span span, TensorLayout layout);

/* ---- Native handles, for CPU code and library adapters ---- */

/* The host or CUDA address, or the cl_mem, of exactly this span. */
void *span_native(Span span);
/* The cudaStream_t or cl_command_queue. */
void *queue_native(const Queue *queue);

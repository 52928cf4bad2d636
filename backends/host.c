/* The serial and OpenMP backends. Their memory is the host's, and every call is done when it returns. */
#include "backends/backend.h"

#include "backends/threads.h"
#include "base/memory.h"
#include "base/system.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

#ifdef __clang__
#define COMPILER "clang " __clang_version__
#else
#define COMPILER "gcc " __VERSION__
#endif

static int host_count(Error *why) {
    (void)why;
    return 1;
}

static uint64_t last_level_cache(void) {
    uint64_t largest = 0, kibibytes;
    for (int i = 0; i < 5; i++)
        if (system_read_number(label_printf("/sys/devices/system/cpu/cpu0/cache/index%d/size", i).text, "",
                               &kibibytes))
            largest = size_max(largest, kibibytes * 1024);
    return largest ? largest : 32 << 20;
}

static void host_describe(int index, DeviceInfo *info) {
    (void)index;
    struct utsname system;
    if (!system_read_line("/proc/cpuinfo", "model name", info->name, sizeof info->name))
        snprintf(info->name, sizeof info->name, "%s CPU", uname(&system) == 0 ? system.machine : "unknown");
    snprintf(info->driver, sizeof info->driver, COMPILER);
    uint64_t megahertz = 0;
    system_read_number("/proc/cpuinfo", "cpu MHz", &megahertz);
    info->clock_mhz = (int)megahertz;
    info->has_fp64 = info->uses_host_memory = true;
    info->isa = isa_of_host();
    info->units = info->backend == BACKEND_OPENMP ? threads_available() : 1;
    info->cache_bytes = last_level_cache();
    info->memory_bytes = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
    /* Some virtual machines add memory on demand, so what is free is asked at each allocation. */
    info->max_buffer_bytes = SIZE_LIMIT;
    info->alignment = 1;
}

static void host_open(Device *device) {
    device->budget = SIZE_LIMIT;
}

static Pinned host_pin(Device *device, uint64_t bytes) {
    Pinned pinned = {memory_bulk(bytes)};
    if (!pinned.data)
        error_set(&device->error, ERROR_LIMIT, "the system refused %s of memory",
                  label_bytes((double)bytes).text);
    return pinned;
}

static void host_unpin(Device *device, Pinned pinned) {
    (void)device;
    free(pinned.data);
}

static void host_allocate(Buffer *buffer) {
    buffer->native = host_pin(buffer->device, buffer->bytes).data;
}

static void host_release(Buffer *buffer) {
    free(buffer->native);
}

static void *host_address(Span span) {
    return (char *)span.buffer->native + span.offset;
}

/* A copy or, without a source, a fill. */
typedef struct Transfer {
    char *to;
    const char *from;
    uint8_t byte;
} Transfer;

static void transfer_range(void *context, Range range, int part) {
    (void)part;
    const Transfer *transfer = context;
    if (transfer->from)
        memcpy(transfer->to + range.begin, transfer->from + range.begin, range.end - range.begin);
    else
        memset(transfer->to + range.begin, transfer->byte, range.end - range.begin);
}

static void host_upload(Queue *queue, Span to, const void *from) {
    (void)queue;
    threads_share_memory(to.bytes, transfer_range, &(Transfer){host_address(to), from});
}

static void host_download(Queue *queue, void *to, Span from) {
    (void)queue;
    threads_share_memory(from.bytes, transfer_range, &(Transfer){to, host_address(from)});
}

static void host_copy(Queue *queue, Span to, Span from) {
    host_upload(queue, to, host_address(from));
}

static void host_fill(Queue *queue, Span to, uint8_t byte) {
    (void)queue;
    threads_share_memory(to.bytes, transfer_range, &(Transfer){host_address(to), .byte = byte});
}

const Backend host_backend = {
    .count = host_count,
    .describe = host_describe,
    .open = host_open,
    .allocate = host_allocate,
    .release = host_release,
    .span_native = host_address,
    .pin = host_pin,
    .unpin = host_unpin,
    .upload = host_upload,
    .download = host_download,
    .copy = host_copy,
    .fill = host_fill,
};

#include "backends/stand_in.h"

#include "backends/backend.h"
#include "base/memory.h"

#include <stdio.h>
#include <string.h>

static const DeviceInfo *installed;
static int installed_count;

bool stand_in_describe(int capability, DeviceInfo *info) {
    /* Shared memory is the most that one block may have, from the CUDA programming guide. The rest is of the
     * card named. */
    static const struct {
        int capability, shared_kib, units, cache_mib;
    } cards[] = {
        {75, 64, 40, 4},      /* T4 */
        {80, 163, 108, 40},   /* A100 */
        {86, 99, 82, 6},      /* RTX 3090 */
        {87, 163, 16, 4},     /* Jetson AGX Orin */
        {89, 99, 128, 72},    /* RTX 4090 */
        {90, 227, 132, 50},   /* H100 */
        {100, 227, 148, 126}, /* B200 */
        {103, 227, 148, 126}, /* B300 */
        {110, 227, 20, 32},   /* Jetson Thor */
        {120, 99, 170, 96},   /* RTX 5090 */
        {121, 99, 48, 24},    /* GB10 */
    };
    for (size_t i = 0; i < COUNT_OF(cards); i++) {
        if (cards[i].capability != capability)
            continue;
        *info = (DeviceInfo){.backend = BACKEND_CUDA,
                             .is_gpu = true,
                             .has_fp64 = true,
                             .capability = capability,
                             .lowest_isa = ISA_SM75,
                             .isa = isa_of_capability(capability),
                             .units = cards[i].units,
                             .max_block = 1024,
                             .shared_bytes = (uint64_t)cards[i].shared_kib << 10,
                             .cache_bytes = (uint64_t)cards[i].cache_mib << 20,
                             .memory_bytes = UINT64_C(80) << 30,
                             .max_buffer_bytes = UINT64_C(80) << 30,
                             .alignment = 16};
        snprintf(info->name, sizeof info->name, "sm_%d", capability);
        return true;
    }
    return false;
}

static int count(Error *why) {
    (void)why;
    return installed_count;
}

static void describe(int index, DeviceInfo *info) {
    *info = installed[index];
    info->index = index;
}

static void open_device(Device *device) {
    device->is_stand_in = true;
}

static void allocate(Buffer *buffer) {
    buffer->native = buffer;
}

static void release(Buffer *buffer) {
    (void)buffer;
}

static void *address(Span span) {
    (void)span;
    return NULL;
}

static Pinned pin(Device *device, uint64_t bytes) {
    (void)bytes;
    error_set(&device->error, ERROR_LIMIT, "a stand-in has no memory");
    return (Pinned){0};
}

static void upload(Queue *queue, Span to, const void *from) {
    (void)queue, (void)to, (void)from;
}

static void download(Queue *queue, void *to, Span from) {
    (void)queue;
    memset(to, 0, from.bytes);
}

static void copy(Queue *queue, Span to, Span from) {
    (void)queue, (void)to, (void)from;
}

static void fill(Queue *queue, Span to, uint8_t byte) {
    (void)queue, (void)to, (void)byte;
}

static void build(Program *program) {
    Binary *binary = binary_find(program->module, program->defines, program->device->info.capability);
    if (binary->failure.kind == ERROR_LIMIT)
        program->device->error = binary->failure;
    else
        program->native = binary;
}

static void free_program(Program *program) {
    (void)program;
}

static void find_kernel(Kernel *kernel) {
    kernel->native = kernel;
    kernel->max_block = kernel->program->device->info.max_block;
    kernel->static_shared_bytes = binary_static_shared_bytes(kernel->program->native, kernel->name);
}

/* As if registers were no limit. */
static int occupancy(const Kernel *kernel, int threads, uint64_t shared_bytes) {
    const DeviceInfo *info = &kernel->program->device->info;
    uint64_t by_shared = info->shared_bytes / size_max(shared_bytes + kernel->static_shared_bytes, 1);
    return (int)size_min((uint64_t)(info->max_block / threads), by_shared);
}

static void launch(Queue *queue, Kernel *kernel, Grid grid, const Argument arguments[], size_t number) {
    (void)queue, (void)kernel, (void)grid, (void)arguments, (void)number;
}

static TensorMap map_tensor(Span span, TensorLayout layout) {
    (void)span, (void)layout;
    return (TensorMap){0};
}

static const Backend stand_in_backend = {
    .count = count,
    .describe = describe,
    .open = open_device,
    .allocate = allocate,
    .release = release,
    .span_native = address,
    .pin = pin,
    .upload = upload,
    .download = download,
    .copy = copy,
    .fill = fill,
    .build = build,
    .free_program = free_program,
    .find_kernel = find_kernel,
    .occupancy = occupancy,
    .launch = launch,
    .map_tensor = map_tensor,
};

void stand_in_install(const DeviceInfo cards[], int number) {
    installed = cards;
    installed_count = number;
    backend_replace(BACKEND_CUDA, &stand_in_backend);
}

Device *stand_in_open(const DeviceInfo *card) {
    return device_open_with(&stand_in_backend, card);
}

void stand_in_add_binaries(const Device *device, Binaries *binaries) {
    for (const Program *program = device->programs; program; program = program->next) {
        size_t at = 0;
        while (at < binaries->count && binaries->items[at] != program->native)
            at++;
        if (at == binaries->count)
            *MEMORY_APPEND(binaries->items, binaries->count) = program->native;
    }
}

#include "backends/checksum.h"

#include "backends/backend.h"
#include "backends/dialect_host.h"
#include "backends/threads.h"

#include "backends/checksum.cl.h"

extern const Module backends_checksum_module;

typedef uint32_t __attribute__((may_alias)) Word;

typedef struct Pass {
    Word *words;
    uint32_t mask;
    uint64_t sum;
} Pass;

static void sum_range(void *context, Range range, int part) {
    (void)part;
    Pass *pass = context;
    const Word *words = pass->words;
    uint64_t sum = 0;
    for (uint64_t i = range.begin / 8; i < range.end / 8; i++)
        sum += checksum_term(words[2 * i], words[2 * i + 1], (u32)i);
    __atomic_fetch_add(&pass->sum, sum, __ATOMIC_RELAXED);
}

uint64_t host_checksum(const void *data, uint64_t bytes) {
    Pass pass = {(Word *)data};
    threads_share_memory(bytes, sum_range, &pass);
    for (uint64_t i = bytes / 8 * 8; i < bytes; i++)
        pass.sum += checksum_term(((const uint8_t *)data)[i], 0, (u32)i);
    return pass.sum;
}

static void flip_range(void *context, Range range, int part) {
    (void)part;
    const Pass pass = *(const Pass *)context;
    for (uint64_t i = range.begin / 4; i < range.end / 4; i++)
        pass.words[i] = flipped_word(pass.words[i], pass.mask);
}

void host_flip_bits(void *data, uint64_t bytes, uint32_t mask) {
    threads_share_memory(bytes, flip_range, &(Pass){data, mask});
}

static void launch(Queue *queue, const char *name, Span span, uint64_t count, uint64_t items, Argument last) {
    const DeviceInfo *info = &queue->device->info;
    Kernel *kernel = device_kernel(queue->device, &backends_checksum_module, name, "");
    /* A CPU runs a block's threads one after another, so only a block of one reads memory in order. */
    uint32_t threads = kernel && info->is_gpu ? (uint32_t)size_min((uint64_t)kernel->max_block, 256) : 1;
    uint64_t each = size_round_up(size_divide_up(items + 1, 16 * (uint64_t)info->units), 4096);
    Grid grid = {{size_divide_up(items + 1, each)}, {threads}};
    QUEUE_LAUNCH(queue, kernel, grid, ARG_SPAN(span), ARG_U64(count), ARG_U64(each), last);
}

uint64_t queue_checksum(Queue *queue, Span span) {
    Device *device = queue->device;
    uint64_t sum = 0;
    if (!span.bytes || !device_ok(device))
        return 0;
    if (!device->backend->launch)
        return host_checksum(span_native(span), span.bytes);
    Span word = device_own_word(device);
    queue_fill(queue, word, 0);
    launch(queue, "checksum", span, span.bytes, span.bytes / 8, ARG_SPAN(word));
    queue_download(queue, &sum, word);
    queue_finish(queue);
    return sum;
}

void queue_flip_bits(Queue *queue, Span span, uint32_t mask) {
    if (!span.bytes || !device_ok(queue->device))
        return;
    if (queue->device->backend->launch)
        launch(queue, "flip_bits", span, span.bytes / 4, span.bytes / 4, ARG_U32(mask));
    else
        host_flip_bits(span_native(span), span.bytes, mask);
}

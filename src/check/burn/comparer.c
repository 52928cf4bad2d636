#include "src/check/burn/comparer.h"

#include "backends/threads.h"

extern const Module src_check_burn_words_module;

enum { VECTOR_BYTES = 16 };

static const Mismatches NONE = {.first_word = NO_INDEX, .first_comparison = NO_INDEX};

Comparer comparer_open(Device *device) {
    Comparer comparer = {device, device_queue(device, 0), device_allocate(device, sizeof NONE)};
    queue_upload(comparer.queue, comparer.record, &NONE);
    if (device_runs_kernels(device))
        device_build(device, &src_check_burn_words_module, "");
    return comparer;
}

void comparer_close(Comparer *comparer) {
    device_free(comparer->record);
    *comparer = (Comparer){0};
}

/* `rest` are the arguments after the span, its length and each block's share. */
static void launch(const Comparer *comparer, const char *name, Span span, const Argument rest[],
                   size_t count) {
    Kernel *kernel = device_kernel(comparer->device, &src_check_burn_words_module, name, "");
    /* A CPU runs a block's threads one after another, so only a block of one reads memory in order. */
    bool is_gpu = kernel && comparer->device->info.is_gpu;
    uint32_t threads = is_gpu ? (uint32_t)size_min((uint64_t)kernel->max_block, 256) : 1;
    uint64_t vectors = span.bytes / VECTOR_BYTES, each = is_gpu ? 4 * threads : 1 << 14;
    Argument arguments[KERNEL_ARGUMENTS] = {ARG_SPAN(span), ARG_U32(vectors), ARG_U32(each)};
    for (size_t i = 0; i < count; i++)
        arguments[3 + i] = rest[i];
    queue_launch(comparer->queue, kernel, (Grid){{size_divide_up(vectors, each)}, {threads}}, arguments,
                 3 + count);
}

typedef uint64_t __attribute__((may_alias)) Pair;

/* On the CPU backends. Without `expected`, the pattern is expected. */
typedef struct HostPass {
    Pair *memory;
    const Pair *expected;
    uint64_t mask;
    Pattern pattern;
    Mismatches *all;
    uint32_t serial;
} HostPass;

static void write_range(void *context, Range range, int part) {
    (void)part;
    const HostPass pass = *(const HostPass *)context;
    for (uint64_t i = range.begin / 8; i < range.end / 8; i++)
        pass.memory[i] = pattern_of(pass.pattern.first_key + i) ^ pass.pattern.flip;
}

static void compare_range(void *context, Range range, int part) {
    (void)part;
    const HostPass pass = *(const HostPass *)context;
    Mismatches own = NONE;
    for (uint64_t i = range.begin / 8; i < range.end / 8; i++) {
        uint64_t difference =
            pass.memory[i] ^ (pass.expected ? pass.expected[i & pass.mask]
                                            : pattern_of(pass.pattern.first_key + i) ^ pass.pattern.flip);
        if (difference) {
            mismatches_note(&own, (uint32_t)(2 * i), (uint32_t)difference);
            mismatches_note(&own, (uint32_t)(2 * i + 1), (uint32_t)(difference >> 32));
        }
    }
    if (!own.bits)
        return;
#pragma omp critical(mismatches)
    {
        pass.all->words += own.words;
        pass.all->bits |= own.bits;
        pass.all->first_word = (uint32_t)size_min(pass.all->first_word, own.first_word);
        pass.all->first_comparison = (uint32_t)size_min(pass.all->first_comparison, pass.serial);
    }
}

static void compare_on_host(const Comparer *comparer, Span found, HostPass pass) {
    if (!device_ok(comparer->device))
        return;
    pass.memory = span_native(found);
    pass.all = span_native(comparer->record);
    pass.serial = comparer->queued;
    threads_share_memory(found.bytes, compare_range, &pass);
    pass.all->comparisons++;
}

void comparer_add(Comparer *comparer, Span found, Span expected) {
    uint64_t mask = expected.bytes < found.bytes ? expected.bytes - 1 : UINT64_MAX;
    const Argument rest[] = {ARG_SPAN(expected), ARG_U32(mask / VECTOR_BYTES), ARG_SPAN(comparer->record),
                             ARG_U32(comparer->queued)};
    if (device_runs_kernels(comparer->device))
        launch(comparer, "compare_words", found, rest, COUNT_OF(rest));
    else
        compare_on_host(comparer, found, (HostPass){.expected = span_native(expected), mask / sizeof(Pair)});
    comparer->queued++;
}

void comparer_write_pattern(Comparer *comparer, Span span, Pattern pattern) {
    const Argument rest[] = {ARG_U64(pattern.first_key), ARG_U64(pattern.flip)};
    if (device_runs_kernels(comparer->device))
        launch(comparer, "write_pattern", span, rest, COUNT_OF(rest));
    else if (device_ok(comparer->device))
        threads_share_memory(span.bytes, write_range, &(HostPass){span_native(span), .pattern = pattern});
}

void comparer_add_pattern(Comparer *comparer, Span found, Pattern expected) {
    const Argument rest[] = {ARG_U64(expected.first_key), ARG_U64(expected.flip), ARG_SPAN(comparer->record),
                             ARG_U32(comparer->queued)};
    if (device_runs_kernels(comparer->device))
        launch(comparer, "compare_pattern", found, rest, COUNT_OF(rest));
    else
        compare_on_host(comparer, found, (HostPass){.pattern = expected});
    comparer->queued++;
}

Mismatches comparer_collect(Comparer *comparer) {
    Device *device = comparer->device;
    Mismatches found = NONE;
    queue_download(comparer->queue, &found, comparer->record);
    queue_upload(comparer->queue, comparer->record, &NONE);
    queue_finish(comparer->queue);
    if (found.comparisons != comparer->queued)
        error_set(&device->error, ERROR_SYSTEM, "the device made %u of the %u comparisons that it was given",
                  found.comparisons, comparer->queued);
    comparer->queued = 0;
    return device_ok(device) ? found : NONE;
}

void comparer_spoil(Comparer *comparer, Span span, uint64_t offset, uint32_t keep, uint32_t flip) {
    uint32_t word = 0;
    Span place = span_part(span, offset, sizeof word);
    queue_download(comparer->queue, &word, place);
    queue_finish(comparer->queue);
    word = (word & keep) ^ flip;
    queue_upload(comparer->queue, place, &word);
    queue_finish(comparer->queue);
}

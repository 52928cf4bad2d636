#include "src/check/burn/patterns.h"

#include "base/memory.h"
#include "base/random.h"

#include <inttypes.h>
#include <stdlib.h>

enum { STUCK_BIT = 1 << 13 };

/* A launch on one chunk is too short for a display's watchdog, and a chunk is within OpenCL's limit on a
 * buffer. */
typedef struct Chunks {
    Span *spans;
    size_t count;
    uint64_t each, bytes;
} Chunks;

/* OpenCL does not tell what is free, so a refusal after the first chunk only ends the search. */
static Chunks allocate(Device *device, uint64_t wanted) {
    Chunks chunks = {.each = size_min(COMPARER_MOST_BYTES, device->info.max_buffer_bytes / 32 * 16)};
    while (chunks.bytes < wanted && device_ok(device)) {
        Span span = device_allocate(device, size_min(chunks.each, wanted - chunks.bytes));
        device_wait(device);
        if (!device_ok(device)) {
            device_free(span);
            break;
        }
        *MEMORY_APPEND(chunks.spans, chunks.count) = span;
        chunks.bytes += span.bytes;
    }
    if (chunks.count && device->error.kind == ERROR_LIMIT)
        device_settle(device, &(Error){0});
    return chunks;
}

static Span pair_at(const Chunks *chunks, uint64_t address) {
    return span_part(chunks->spans[address / chunks->each], address % chunks->each, sizeof(uint64_t));
}

static void inject(Comparer *comparer, const Chunks *chunks, MemoryFlaw flaw) {
    if (flaw.kind == MEMORY_SOUND || size_max(flaw.address, flaw.alias) >= chunks->bytes)
        return;
    if (flaw.kind == MEMORY_ALIASED)
        queue_copy(comparer->queue, pair_at(chunks, flaw.address), pair_at(chunks, flaw.alias));
    else
        comparer_spoil(comparer, pair_at(chunks, flaw.address), 0, ~(uint32_t)STUCK_BIT,
                       flaw.kind == MEMORY_STUCK_AT_1 ? STUCK_BIT : 0);
}

/* Modulo 2^64, by Newton's method, which doubles the number of right bits at each step. */
static uint64_t inverse_of(uint64_t odd) {
    uint64_t inverse = odd;
    while (inverse * odd != 1)
        inverse *= 2 - inverse * odd;
    return inverse;
}

static uint64_t key_of(uint64_t pattern) {
    uint64_t bits = (pattern ^ pattern >> 32) * inverse_of(PATTERN_SECOND_FACTOR);
    return (bits ^ bits >> 32) * inverse_of(PATTERN_FIRST_FACTOR);
}

static void describe(Comparer *comparer, const Chunks *chunks, Pattern pattern, Mismatches found,
                     Score *score) {
    uint64_t held = 0;
    score->where = found.first_comparison * chunks->each + found.first_word * sizeof(uint32_t);
    queue_download(comparer->queue, &held, pair_at(chunks, score->where / 8 * 8));
    queue_finish(comparer->queue);
    uint64_t owner = key_of(held ^ pattern.flip) - pattern.first_key;
    Label symptom = owner < chunks->bytes / 8 && owner != score->where / 8
                        ? label_printf("holds what was written to 0x%" PRIx64, owner * 8)
                        : label_printf("has wrong bits among 0x%08x", found.bits);
    error_set(&score->fault, ERROR_WRONG, "the first bad address, 0x%" PRIx64 " of %s, %s", score->where,
              label_bytes((double)chunks->bytes).text, symptom.text);
}

static Pattern pattern_of_chunk(const Chunks *chunks, Pattern whole, size_t chunk) {
    return (Pattern){whole.first_key + chunk * chunks->each / 8, whole.flip};
}

static void run_pass(Comparer *comparer, const Chunks *chunks, Pattern pattern, MemoryFlaw flaw,
                     Score *score) {
    for (size_t i = 0; i < chunks->count; i++)
        comparer_write_pattern(comparer, chunks->spans[i], pattern_of_chunk(chunks, pattern, i));
    inject(comparer, chunks, flaw);
    for (size_t i = 0; i < chunks->count && error_ok(&score->fault); i++) {
        comparer_add_pattern(comparer, chunks->spans[i], pattern_of_chunk(chunks, pattern, i));
        Mismatches found = comparer_collect(comparer);
        found.first_comparison = (uint32_t)i;
        if (found.bits)
            describe(comparer, chunks, pattern, found, score);
    }
}

Score patterns_test(Device *device, MemoryTest test) {
    Comparer comparer = comparer_open(device);
    Chunks chunks = allocate(device, test.bytes);
    Score score = {chunks.bytes};
    for (int pass = 0; pass < 2 * test.rounds && device_ok(device) && error_ok(&score.fault); pass++)
        run_pass(&comparer, &chunks, (Pattern){random_bits(1, (uint64_t)pass / 2), pass % 2 ? UINT64_MAX : 0},
                 test.flaw, &score);
    device_wait(device);
    for (size_t i = 0; i < chunks.count; i++)
        device_free(chunks.spans[i]);
    free(chunks.spans);
    comparer_close(&comparer);
    return score;
}

/* Compares results bit for bit where they lie, so that the device need not wait for the host. Errors stick to
 * the device. Spans are multiples of 16 bytes, up to COMPARER_MOST_BYTES. */
#pragma once

#include "backends/device.h"
#include "backends/dialect_host.h"

#include "src/check/burn/words.cl.h"

enum { COMPARER_MOST_BYTES = 1 << 30 };

typedef struct Comparer {
    Device *device;
    Queue *queue;
    Span record; /* a Mismatches */
    uint32_t queued;
} Comparer;

/* The memory test's data: eight bytes at offset 8 i of a span are pattern_of(first_key + i) ^ flip. */
typedef struct Pattern {
    uint64_t first_key, flip;
} Pattern;

/* The results of one kind that have been compared. */
typedef struct Score {
    uint64_t compared;
    Error fault;    /* ERROR_WRONG, for the first wrong one */
    uint64_t where; /* that one's number, multiprocessor or address */
} Score;

static inline bool device_runs_kernels(const Device *device) {
    return (1U << device->info.backend) & ON_KERNELS;
}

Comparer comparer_open(Device *device);
/* Does nothing to a zeroed one. */
void comparer_close(Comparer *comparer);

/* Queues a comparison. `expected` is as long as `found`, or is a power of two and repeats. */
void comparer_add(Comparer *comparer, Span found, Span expected);
void comparer_write_pattern(Comparer *comparer, Span span, Pattern pattern);
void comparer_add_pattern(Comparer *comparer, Span found, Pattern expected);
/* Waits, and gives what the comparisons since the last call found; their serial numbers start at 0. It is an
 * error if the device did not count every one of them. After an error, none ran and nothing is wrong. */
Mismatches comparer_collect(Comparer *comparer);

/* For the self-test: waits, and makes the word at `offset` (word & keep) ^ flip. */
void comparer_spoil(Comparer *comparer, Span span, uint64_t offset, uint32_t keep, uint32_t flip);

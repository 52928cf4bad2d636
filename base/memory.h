/* Host allocation: small bookkeeping that cannot fail, and bulk data that can. Free both with free(). */
#pragma once

#include "base/error.h"
#include "base/size.h"

#include <stddef.h>
#include <stdint.h>

/* Zeroed. These end the program when the system refuses, so they are never for sizes that a user chooses. */
void *memory_new(size_t count, size_t size) __attribute__((returns_nonnull));
char *memory_copy_string(const char *string) __attribute__((returns_nonnull));

/* Returns `items`, moved if need be, with room for item number `count`, which is zeroed. The capacity is
 * implied by `count`, so the array must have grown by this function alone, from NULL. */
void *memory_grow(void *items, size_t count, size_t size) __attribute__((returns_nonnull));

/* Appends a zeroed item to such an array, and gives its address. */
#define MEMORY_APPEND(items, count)                                                                          \
    ((items) = memory_grow(items, count, sizeof *(items)), &(items)[(count)++])

/* Page-aligned, untouched, and on huge pages where the system has them. NULL when `bytes` is more than
 * memory_available(), which keeps the kernel's out-of-memory killer away. */
void *memory_bulk(uint64_t bytes);

/* What this process can still take: the system's available memory, capped by its cgroup and by
 * memory_limit_left(). */
uint64_t memory_available(void);
/* Fails with ERROR_LIMIT if `bytes` is more than that. */
bool memory_check(uint64_t bytes, Error *error);

/* Whether the process is under `ulimit -v` or `ulimit -d`. Those count what is mapped, touched or not. */
bool memory_is_limited(void);
/* " under ulimit -v 300000", for a message; empty without a limit. */
Label memory_limit_label(void);
/* What the limit leaves, less what is set aside; UINT64_MAX without one. */
uint64_t memory_limit_left(void);
/* Keeps this much of the limit from bulk data, for code that cannot survive a refusal. */
void memory_set_aside(uint64_t bytes);
/* Makes the stacks and heaps of that many threads fit in a part of the limit. Call it before any is started;
 * later calls do nothing. */
void memory_fit_threads(int threads);

/* CUDA kernel files, compiled for one compute capability. A binary is looked for in this process, then in the
 * disk cache, and only then compiled. It lasts as long as the process. nvrtc_load must come first. */
#pragma once

#include "backends/kernel_cache.h"
#include "backends/module.h"

typedef struct Binary {
    const Module *module;
    char *defines;
    int capability;
    Text code; /* empty until it is read or compiled */
    Text log;  /* the compiler's warnings, if it ran in this process */
    Error failure, cache_failure;

    Words options;
    CacheKey key;
    struct Binary *next;
} Binary;

/* Compiles nothing. */
Binary *binary_find(const Module *module, const char *defines, int capability);
/* Finds it, and compiles it if need be. */
const Binary *binary_get(const Module *module, const char *defines, int capability);

static inline bool binary_is_pending(const Binary *binary) {
    return !binary->code.length && error_ok(&binary->failure);
}

/* Called by one thread at a time, as each binary is done. */
typedef void BinaryProgress(void *context, size_t done, size_t total);
/* Compiles distinct, pending binaries on all cores. Nothing else may use binaries meanwhile. */
void binaries_compile(Binary *const binaries[], size_t count, BinaryProgress *progress, void *context);

/* The shared memory that a kernel declares with a fixed size; 0 for code that is pending, or is PTX. */
uint64_t binary_static_shared_bytes(const Binary *binary, const char *kernel);

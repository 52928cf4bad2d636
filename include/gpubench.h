/* gpubench's interface for your own code, in C or C++. `gpubench new matmul mine.cu` writes a starting point,
 * and docs/own-kernels.md lists each workload's `solve`.
 *
 * Call these functions only from the thread that `solve` or `prepare` was called on. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* It rises when code built with an older header would no longer work. */
#define GPUBENCH_INTERFACE 1

typedef struct gpubench_context {
    struct CUstream_st *stream; /* on CUDA, launch everything on this cudaStream_t */
    int threads;                /* on a CPU, how many to use; OpenMP is already set to it */
    int block;                  /* --block, or 0 for your own choice */
    void *state;                /* yours: what `prepare` leaves here, `solve` finds */
    const struct gpubench_calls *calls;
    int is_gpu; /* OpenCL may run a .cl file on a CPU */
} gpubench_context;

/* For a .cl file's launches. A 0 after the first extent means 1. */
typedef struct gpubench_grid {
    size_t blocks[3];
    unsigned threads[3]; /* in each block */
    size_t shared_bytes; /* if not 0, for one more parameter after the last, in shared (__local) memory */
} gpubench_grid;

typedef struct gpubench_argument {
    size_t size; /* of a value; 0 for a buffer */
    union {
        const void *buffer;
        uint32_t u32;
        uint64_t u64;
        float f32;
        double f64;
    } as;
} gpubench_argument;

struct gpubench_calls {
    void *(*scratch)(gpubench_context *context, size_t bytes);
    void (*skip)(gpubench_context *context, const char *reason);
    void (*defer)(gpubench_context *context, void (*release)(void *resource), void *resource);
    void (*launch)(gpubench_context *context, const char *kernel, gpubench_grid grid,
                   const gpubench_argument *arguments, size_t count);
    unsigned (*block)(gpubench_context *context, const char *kernel, unsigned wanted);
    size_t (*wave)(gpubench_context *context, const char *kernel, unsigned threads, size_t shared_bytes);
};

/* Memory on the device, which you do not free. Each call of `solve` gets the same buffers again, in the order
 * that it asks for them, so only the first call pays for them. They are not cleared. If there is too little
 * memory, this does not return, and the case is skipped. */
static inline void *gpubench_scratch(gpubench_context *context, size_t bytes) {
    return context->calls->scratch(context, bytes);
}

/* Says that your code does not serve this problem. Return straight afterwards. */
static inline void gpubench_skip(gpubench_context *context, const char *reason) {
    context->calls->skip(context, reason);
}

/* Has release(resource) called after the last `solve`: for a plan that `prepare` made. */
static inline void gpubench_defer(gpubench_context *context, void (*release)(void *resource),
                                  void *resource) {
    context->calls->defer(context, release, resource);
}

/* ---- Launching the kernels of a .cl file ---- */

#ifndef __cplusplus
/* Defines may follow a kernel's name, as in "stage RADIX=8". The kernel is then compiled again with them. */

/* --block, or else the largest power of two up to `wanted` that the device allows for the kernel. */
static inline unsigned gpubench_block(gpubench_context *context, const char *kernel, unsigned wanted) {
    return context->calls->block(context, kernel, wanted);
}

/* How many such blocks the device runs at once. */
static inline size_t gpubench_wave(gpubench_context *context, const char *kernel, unsigned threads,
                                   size_t shared_bytes) {
    return context->calls->wave(context, kernel, threads, shared_bytes);
}

/* gpubench_launch(context, "kernel", grid, arguments...) takes up to 12 arguments. Each is a pointer that
 * gpubench gave you, or a number of exactly the kernel's type: a size_t is a ulong. */
#define gpubench_launch(context, kernel, grid, ...)                                                          \
    (context)->calls->launch(context, kernel, grid,                                                          \
                             GPUBENCH_ARGUMENTS(__VA_ARGS__, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0),            \
                             GPUBENCH_COUNT(__VA_ARGS__, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0))

#define GPUBENCH_COUNT(a, b, c, d, e, f, g, h, i, j, k, l, count, ...) count
#define GPUBENCH_ARGUMENTS(a, b, c, d, e, f, g, h, i, j, k, l, ...)                                          \
    ((const gpubench_argument[]){GPUBENCH_OF(a), GPUBENCH_OF(b), GPUBENCH_OF(c), GPUBENCH_OF(d),             \
                                 GPUBENCH_OF(e), GPUBENCH_OF(f), GPUBENCH_OF(g), GPUBENCH_OF(h),             \
                                 GPUBENCH_OF(i), GPUBENCH_OF(j), GPUBENCH_OF(k), GPUBENCH_OF(l)})
/* clang-format off */
#define GPUBENCH_OF(value)                                                                                   \
    _Generic((value), int: gpubench_u32, unsigned: gpubench_u32, long: gpubench_u64,                         \
             unsigned long: gpubench_u64, long long: gpubench_u64, unsigned long long: gpubench_u64,         \
             float: gpubench_f32, double: gpubench_f64, default: gpubench_buffer)(value)
#define GPUBENCH_DEFINE(name, Type, bytes)                                                                   \
    static inline gpubench_argument gpubench_##name(Type value) {                                            \
        return (gpubench_argument){bytes, {.name = value}};                                                  \
    }
GPUBENCH_DEFINE(u32, uint32_t, 4)
GPUBENCH_DEFINE(u64, uint64_t, 8)
GPUBENCH_DEFINE(f32, float, 4)
GPUBENCH_DEFINE(f64, double, 8)
GPUBENCH_DEFINE(buffer, const void *, 0)
/* clang-format on */
#endif

/* ---- What a shared library tells gpubench, just by including this header ---- */

#ifndef GPUBENCH_ITSELF
#define GPUBENCH_EXPORT __attribute__((weak, visibility("default")))

/* Define this first if a library's `solve` is for CUDA and is not compiled by nvcc. */
#ifndef GPUBENCH_ON_CUDA
#ifdef __CUDACC__
#define GPUBENCH_ON_CUDA 1
#else
#define GPUBENCH_ON_CUDA 0
#endif
#endif

GPUBENCH_EXPORT int gpubench_interface = GPUBENCH_INTERFACE;
#if GPUBENCH_ON_CUDA
GPUBENCH_EXPORT int gpubench_on_cuda = 1;
#endif
#ifdef __CUDACC__
/* The library has its own copy of the CUDA runtime, which alone knows of a launch that was refused. */
GPUBENCH_EXPORT const char *gpubench_cuda_error(void) {
    cudaError_t status = cudaGetLastError();
    return status == cudaSuccess ? NULL : cudaGetErrorString(status);
}
#endif
#endif

#ifdef __cplusplus
}
#endif

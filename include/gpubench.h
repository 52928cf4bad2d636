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

/* ---- A workload of your own: see docs/own-workloads.md, or run `gpubench new stencil.cu` ----
 *
 * The file defines `void describe(gpubench_workload *w)`, which gpubench calls for every problem. It must
 * declare the same things each time, in the same order. The file also defines `reference`, a plain host
 * function that gives the right answer. That, and each variant, takes the context and then what `describe`
 * declared: the inputs, the outputs, the sizes and the options. */

typedef enum gpubench_type {
    GPUBENCH_U8,
    GPUBENCH_I32,
    GPUBENCH_U32,
    GPUBENCH_I64,
    GPUBENCH_U64,
    GPUBENCH_F32,
    GPUBENCH_F64
} gpubench_type;

/* Every member is optional. */
typedef struct gpubench_workload {
    const char *summary;
    double flops;          /* floating-point operations: the rate is then in GFLOP/s, and not in GB/s */
    double items;          /* or count something else, */
    const char *item_name; /* such as "keys" */
    double bytes;          /* the least that must be read and written; by default all inputs and outputs */
    double tolerance;      /* for floats, relative; by default 1e-5 for f32 and 1e-12 for f64; 0 is exact */
    const struct gpubench_describing *calls;
} gpubench_workload;

typedef void gpubench_function(void);
typedef enum gpubench_role {
    GPUBENCH_VARIANT,
    GPUBENCH_CPU_VARIANT,
    GPUBENCH_PREPARE,
    GPUBENCH_MAKE
} gpubench_role;

struct gpubench_describing {
    size_t (*size)(gpubench_workload *w, const char *name, size_t on_gpus, size_t on_cpus);
    size_t (*option)(gpubench_workload *w, const char *name, size_t usual, size_t least, size_t most,
                     const char *help);
    size_t (*choice)(gpubench_workload *w, const char *name, const char *choices, const char *help);
    void (*require)(gpubench_workload *w, int condition, const char *reason);
    void (*array)(gpubench_workload *w, int is_output, const char *name, gpubench_type type, size_t first,
                  size_t second, size_t third);
    void (*function)(gpubench_workload *w, gpubench_role role, gpubench_function *function, const char *name,
                     const char *idea, gpubench_function *reference);
    void (*library)(gpubench_workload *w, const char *name, const char *file, const char *idea);
};

/* Declares one extent of --size, with its defaults, and gives its value. There may be three, the slowest
 * first. */
static inline size_t gpubench_size(gpubench_workload *w, const char *name, size_t on_gpus, size_t on_cpus) {
    return w->calls->size(w, name, on_gpus, on_cpus);
}

/* Declares --name=N, and gives its value. There may be five options and choices. */
static inline size_t gpubench_option(gpubench_workload *w, const char *name, size_t usual, size_t least,
                                     size_t most, const char *help) {
    return w->calls->option(w, name, usual, least, most, help);
}

/* Declares an option with choices, such as "uniform,skewed", and gives the chosen one's index. The first is
 * the default. */
static inline size_t gpubench_choice(gpubench_workload *w, const char *name, const char *choices,
                                     const char *help) {
    return w->calls->choice(w, name, choices, help);
}

/* Skips the problem unless the condition holds. */
static inline void gpubench_require(gpubench_workload *w, int condition, const char *reason) {
    w->calls->require(w, condition, reason);
}

/* gpubench_input(w, "name", type, extents...) declares an array of one to three extents, the slowest first.
 * There may be four inputs and four outputs. An input is random: floats in [-1, 1), and integers with any
 * bits. */
#define gpubench_input(w, name, type, ...)                                                                   \
    GPUBENCH_ARRAY(w, 0, name, type, __VA_ARGS__, SIZE_MAX, SIZE_MAX, 0)
#define gpubench_output(w, name, type, ...)                                                                  \
    GPUBENCH_ARRAY(w, 1, name, type, __VA_ARGS__, SIZE_MAX, SIZE_MAX, 0)

/* Has make(array, sizes..., options...) turn the random values of the input declared last into others. */
#define gpubench_make(w, make) GPUBENCH_FUNCTION(w, GPUBENCH_MAKE, make, "")

/* Adds a rung, named after its function. It runs where the file does: see docs/own-kernels.md. */
#define gpubench_variant(w, function, idea)                                                                  \
    (GPUBENCH_IS_LIKE_REFERENCE(function), GPUBENCH_FUNCTION(w, GPUBENCH_VARIANT, function, idea))
/* Adds a rung that runs on the CPU, with one thread and with OpenMP, whatever the file's language. */
#define gpubench_cpu_variant(w, function, idea)                                                              \
    (GPUBENCH_IS_LIKE_REFERENCE(function), GPUBENCH_FUNCTION(w, GPUBENCH_CPU_VARIANT, function, idea))
/* Gives the rung added last an untimed prepare(context, sizes..., options...). */
#define gpubench_prepare(w, prepare) GPUBENCH_FUNCTION(w, GPUBENCH_PREPARE, prepare, "")

/* Adds a library's rung: the `solve` of another file, whose path starts at this file's folder. */
static inline void gpubench_library(gpubench_workload *w, const char *name, const char *file,
                                    const char *idea) {
    w->calls->library(w, name, file, idea);
}

#define GPUBENCH_ARRAY(w, is_output, name, type, first, second, third, ...)                                  \
    (w)->calls->array(w, is_output, name, type, first, second, third)
#define GPUBENCH_FUNCTION(w, role, given, idea)                                                              \
    (w)->calls->function(w, role, (gpubench_function *)(given), #given, idea, (gpubench_function *)reference)
#ifdef __cplusplus
#define GPUBENCH_IS_LIKE_REFERENCE(function) (void)sizeof(&(function) == &reference)
#else
#define GPUBENCH_IS_LIKE_REFERENCE(function)                                                                 \
    (void)sizeof(struct {                                                                                    \
        _Static_assert(__builtin_types_compatible_p(__typeof__(function), __typeof__(reference)),            \
                       #function " must take the same parameters as reference");                             \
        int unused;                                                                                          \
    })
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

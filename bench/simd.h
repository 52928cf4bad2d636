/* One source, several instruction sets. The build compiles each file in a workload's `simd` list once per
 * set, with SIMD_SUFFIX and SIMD_BYTES defined and the compiler's flags for that set. The portable build
 * must use no intrinsics. */
#pragma once

#include "backends/isa.h"

#include <stdint.h>

#ifdef __x86_64__
#define SIMD_DECLARE(Type, name) extern Type name##_portable, name##_sse2, name##_avx2, name##_avx512
/* The address of the build of `name` for `isa`. */
#define SIMD_SELECT(name, isa)                                                                               \
    ((isa) == ISA_AVX512 ? &name##_avx512                                                                    \
     : (isa) == ISA_AVX2 ? &name##_avx2                                                                      \
     : (isa) == ISA_SSE2 ? &name##_sse2                                                                      \
                         : &name##_portable)
#else
#define SIMD_DECLARE(Type, name) extern Type name##_portable
#define SIMD_SELECT(name, isa) ((void)(isa), &name##_portable)
#endif

/* The rest is for the files that are compiled per set. A linter sees them without the build's defines. */
#ifndef SIMD_SUFFIX
#define SIMD_SUFFIX portable
#define SIMD_BYTES 16
#define SIMD_INTRINSICS 0
#endif

#define SIMD_JOIN(name, suffix) name##_##suffix
#define SIMD_EXPAND(name, suffix) SIMD_JOIN(name, suffix)
/* This build's name for `name`. */
#define SIMD(name) SIMD_EXPAND(name, SIMD_SUFFIX)

/* A vector that may be loaded from any element of an array. */
#define SIMD_VECTOR(Name, Element, bytes)                                                                    \
    typedef Element Name __attribute__((vector_size(bytes), aligned(sizeof(Element)), may_alias))
/* Without the optimiser, inlining would copy every branch that constant arguments should remove. */
#ifdef __OPTIMIZE__
#define SIMD_INLINE static inline __attribute__((always_inline))
#else
#define SIMD_INLINE static inline
#endif

/* One core keeps more of memory's bandwidth busy by reading several distant ranges at once, since the
 * hardware prefetcher follows each and stops at every page, and by asking for lines ahead of their use. */
enum { SIMD_STREAMS = 4, SIMD_LINE = 64, SIMD_AHEAD = 2048 };

/* Past the end of an array too, where a prefetch is harmless and pointer arithmetic is not. */
SIMD_INLINE const void *simd_address_after(const void *base, uint64_t bytes) {
    return (const void *)((uintptr_t)base + bytes); // NOLINT(performance-no-int-to-ptr)
}

SIMD_INLINE void simd_prefetch(const void *line) {
    __builtin_prefetch(simd_address_after(line, SIMD_AHEAD), 0, 2);
}

/* The elements in each stream of a range, which leaves a short tail. Long streams have an odd number of
 * lines, so that they fall in different cache sets. */
SIMD_INLINE uint64_t simd_stream_length(uint64_t count, uint64_t element_size) {
    uint64_t lines = count * element_size / SIMD_LINE / SIMD_STREAMS;
    return (lines > 1024 ? (lines - 1) | 1 : lines) * SIMD_LINE / element_size;
}

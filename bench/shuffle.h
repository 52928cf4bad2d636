/* Moves lanes within and between vectors, for files built per instruction set. EXCHANGE needs LANES to be a
 * literal: one of the two below. */
#pragma once

#include "bench/simd.h"

#if SIMD_BYTES == 64
#define LANES_OF_F32 16
#define LANES_OF_F64 8
#elif SIMD_BYTES == 32
#define LANES_OF_F32 8
#define LANES_OF_F64 4
#else
#define LANES_OF_F32 4
#define LANES_OF_F64 2
#endif

/* Lists f(lane, argument) for each lane. */
#define EACH_2(f, at, argument) f(at, argument), f((at) + 1, argument)
#define EACH_4(f, at, argument) EACH_2(f, at, argument), EACH_2(f, (at) + 2, argument)
#define EACH_8(f, at, argument) EACH_4(f, at, argument), EACH_4(f, (at) + 4, argument)
#define EACH_16(f, at, argument) EACH_8(f, at, argument), EACH_8(f, (at) + 8, argument)
#define EACH_LANE(f, argument) SIMD_EXPAND(EACH, LANES)(f, 0, argument)

#ifdef __clang__
#define SHUFFLE(a, b, ...) __builtin_shufflevector(a, b, __VA_ARGS__)
#else
/* A vector of integers as wide as the lanes of `a`. */
#define SOURCES(a) __typeof__(((a) < (__typeof__(a)){0})[0]) __attribute__((vector_size(SIMD_BYTES)))
#define SHUFFLE(a, b, ...) __builtin_shuffle(a, b, (SOURCES(a)){__VA_ARGS__})
#endif

/* Swaps the odd runs of `run` lanes in `a` with the even runs in `b`. */
#define FIRST_SOURCE(lane, run) ((lane) & (run) ? LANES + (lane) - (run) : (lane))
#define SECOND_SOURCE(lane, run) ((lane) & (run) ? LANES + (lane) : (lane) + (run))
#define EXCHANGE(a, b, run)                                                                                  \
    do {                                                                                                     \
        __typeof__(a) first = SHUFFLE(a, b, EACH_LANE(FIRST_SOURCE, (run) % LANES));                         \
        (b) = SHUFFLE(a, b, EACH_LANE(SECOND_SOURCE, (run) % LANES));                                        \
        (a) = first;                                                                                         \
    } while (0)

#if SIMD_BYTES >= 32

#include <immintrin.h>

/* Any vector, seen as 32-bit words. */
typedef int32_t WordVector __attribute__((vector_size(SIMD_BYTES)));

/* Word w of the result is word `sources`[w] of `words`. Older instruction sets have no such step. */
SIMD_INLINE WordVector words_permute(WordVector words, WordVector sources) {
#if SIMD_BYTES == 64
    return (WordVector)_mm512_permutexvar_epi32((__m512i)sources, (__m512i)words);
#else
    return (WordVector)_mm256_permutevar8x32_epi32((__m256i)words, (__m256i)sources);
#endif
}

#endif

/* Moves lanes within and between vectors, for files built per instruction set. EXCHANGE needs LANES to be a
 * literal: one of the two below. */
#pragma once

#include "bench/simd.h"

#include <string.h>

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

/* How many neighbouring vectors words_gather reaches in one step. */
enum { GATHERED_VECTORS = SIMD_BYTES == 64 ? 2 : 1 };

SIMD_INLINE WordVector words_gather(const WordVector words[GATHERED_VECTORS], WordVector sources) {
#if SIMD_BYTES == 64
    return (WordVector)_mm512_permutex2var_epi32((__m512i)words[0], (__m512i)sources, (__m512i)words[1]);
#else
    return words_permute(words[0], sources);
#endif
}

#endif

/* A memcpy of whole words, and of less than two vectors. Masked moves save AVX-512 the call. */
SIMD_INLINE void words_copy_few(void *to, const void *from, size_t bytes) {
#if SIMD_BYTES == 64
    for (size_t half = 0; half < 2; half++) {
        __mmask16 present = (__mmask16)(((1U << bytes / 4) - 1) >> 16 * half);
        _mm512_mask_storeu_epi32(
            (void *)simd_address_after(to, half * SIMD_BYTES), present,
            _mm512_maskz_loadu_epi32(present, simd_address_after(from, half * SIMD_BYTES)));
    }
#else
    memcpy(to, from, bytes);
#endif
}

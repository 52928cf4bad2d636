/* Picks keys out of a vector, for the quicksort. A set of lanes is a bit mask, whose bits stand for keys with
 * AVX-512 and for words with AVX2. */
#pragma once

#include "bench/sort/cpu/network.h"

/* The mask of words that a vector's first `keys` take. */
SIMD_INLINE uint32_t first_words(Format format, uint32_t keys) {
    return (1U << keys * format.key_size / 4) - 1;
}

#if SIMD_BYTES == 64

SIMD_INLINE KeyWords lanes_repeat(Format format, uint64_t key) {
    return (KeyWords)(format.key_size == 4 ? _mm512_set1_epi32((int32_t)key)
                                           : _mm512_set1_epi64((int64_t)key));
}

/* Of the first `count` keys, those where `a` is less than `b`; both have `words_bias` flipped.
 * GCC 12 may spill a widened mask with a narrow store, and reload it whole. The empty asm statements keep the
 * widening apart from the comparison. */
SIMD_INLINE uint32_t lanes_under(Format format, uint32_t count, KeyWords a, KeyWords b) {
    if (format.key_size == 4) {
        __mmask16 lanes = _mm512_mask_cmplt_epu32_mask((1U << count) - 1, (__m512i)a, (__m512i)b);
        __asm__("" : "+k"(lanes));
        return lanes;
    }
    __mmask8 lanes = _mm512_mask_cmplt_epu64_mask((1U << count) - 1, (__m512i)a, (__m512i)b);
    __asm__("" : "+k"(lanes));
    return lanes;
}

SIMD_INLINE uint32_t lanes_count(Format format, uint32_t lanes) {
    (void)format;
    return __builtin_popcount(lanes);
}

/* Moves those keys to the front. Zen 4 is very slow to compress straight into memory. */
SIMD_INLINE KeyWords lanes_pack(Format format, uint32_t lanes, KeyWords words) {
    __m512i keys = (__m512i)words;
    return (KeyWords)(format.key_size == 4 ? _mm512_mask_compress_epi32(keys, lanes, keys)
                                           : _mm512_mask_compress_epi64(keys, lanes, keys));
}

#elif SIMD_BYTES == 32

SIMD_INLINE KeyWords lanes_repeat(Format format, uint64_t key) {
    return (KeyWords)(format.key_size == 4 ? _mm256_set1_epi32((int32_t)key)
                                           : _mm256_set1_epi64x((int64_t)key));
}

SIMD_INLINE uint32_t lanes_under(Format format, uint32_t count, KeyWords a, KeyWords b) {
    __m256i under = format.key_size == 4 ? (__m256i)(a < b) : _mm256_cmpgt_epi64((__m256i)b, (__m256i)a);
    return (uint32_t)_mm256_movemask_ps((__m256)under) & first_words(format, count);
}

SIMD_INLINE uint32_t lanes_count(Format format, uint32_t lanes) {
    return (uint32_t)__builtin_popcount(lanes) / (format.key_size / 4);
}

/* A mask's entry lists the numbers of its set bits, in four bits each, from the lowest up. */
#define PUSH(mask, bit, later) ((later) << 4 * ((mask) >> (bit)&1) | ((mask) >> (bit)&1) * (bit))
#define PUSH_4(mask, bit, later)                                                                             \
    PUSH(mask, bit, PUSH(mask, (bit) + 1, PUSH(mask, (bit) + 2, PUSH(mask, (bit) + 3, later))))
#define ENTRY(mask) PUSH_4(mask, 0, PUSH_4(mask, 4, 0U))
#define ENTRIES_4(mask) ENTRY(mask), ENTRY((mask) + 1), ENTRY((mask) + 2), ENTRY((mask) + 3)
#define ENTRIES_16(mask) ENTRIES_4(mask), ENTRIES_4((mask) + 4), ENTRIES_4((mask) + 8), ENTRIES_4((mask) + 12)
#define ENTRIES_64(mask)                                                                                     \
    ENTRIES_16(mask), ENTRIES_16((mask) + 16), ENTRIES_16((mask) + 32), ENTRIES_16((mask) + 48)

SIMD_INLINE KeyWords lanes_pack(Format format, uint32_t lanes, KeyWords words) {
    (void)format;
    static const uint32_t sources[] = {ENTRIES_64(0), ENTRIES_64(64), ENTRIES_64(128), ENTRIES_64(192)};
    return words_permute(words, (int32_t)sources[lanes] >> 4 * WORD_NUMBERS);
}

#endif

/* Sorts a few keys in vector registers, by a bitonic network. For files built per instruction set. */
#pragma once

#include "bench/shuffle.h"
#include "bench/sort/items.h"

enum { NETWORK_VECTORS = 4, LONG_NETWORK_VECTORS = 8, LEAST_NETWORK_KEYS = 32 };

SIMD_INLINE uint32_t network_keys(Format format) {
    return NETWORK_VECTORS * SIMD_BYTES / format.key_size;
}

/* A network is not stable, and one of few keys does not repay a digit's bins. */
SIMD_INLINE bool network_serves(Format format) {
    return !format.has_values && network_keys(format) >= LEAST_NETWORK_KEYS;
}

#if SIMD_BYTES >= 32

/* Keys of either width, seen as 32-bit words. */
typedef WordVector KeyWords;

enum { VECTOR_WORDS = SIMD_BYTES / 4 };

#if SIMD_BYTES == 64

#define WORD_NUMBERS ((KeyWords){0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15})

/* Bit w of `present` tells whether word w is there. */
SIMD_INLINE KeyWords words_load(const int32_t *from, uint64_t present, KeyWords absent) {
    return (KeyWords)_mm512_mask_loadu_epi32((__m512i)absent, (__mmask16)present, from);
}

SIMD_INLINE void words_store(int32_t *to, uint64_t present, KeyWords words) {
    _mm512_mask_storeu_epi32(to, (__mmask16)present, (__m512i)words);
}

/* What to flip in unsigned keys for this instruction set's comparisons in `words_pick`. */
SIMD_INLINE KeyWords words_bias(Format format) {
    (void)format;
    return (KeyWords){0};
}

/* The greater key in the words that `upper` has bits for, and the lesser elsewhere. The greater is the
 * exclusive or of the other three, for which Intel's cores have twice the units. */
SIMD_INLINE KeyWords words_pick(Format format, KeyWords a, KeyWords b, uint32_t upper) {
    __m512i x = (__m512i)a, y = (__m512i)b;
    __m512i least = format.key_size == 4 ? _mm512_min_epu32(x, y) : _mm512_min_epu64(x, y);
    return (KeyWords)_mm512_mask_ternarylogic_epi32(least, (__mmask16)upper, x, y, 0x96);
}

#else

#define WORD_NUMBERS ((KeyWords){0, 1, 2, 3, 4, 5, 6, 7})

SIMD_INLINE KeyWords words_where(uint64_t bits) {
    return ((int32_t)bits & 1 << WORD_NUMBERS) > 0;
}

/* Masked moves are slow, on AMD's cores above all. */
SIMD_INLINE bool words_are_all(uint64_t present) {
    return __builtin_constant_p(present) && (uint8_t)present == UINT8_MAX;
}

SIMD_INLINE KeyWords words_load(const int32_t *from, uint64_t present, KeyWords absent) {
    if (words_are_all(present))
        return (KeyWords)_mm256_loadu_si256((const __m256i *)from);
    KeyWords mask = words_where(present);
    return (KeyWords)_mm256_maskload_epi32(from, (__m256i)mask) | (absent & ~mask);
}

SIMD_INLINE void words_store(int32_t *to, uint64_t present, KeyWords words) {
    if (words_are_all(present))
        _mm256_storeu_si256((__m256i *)to, (__m256i)words);
    else
        _mm256_maskstore_epi32(to, (__m256i)words_where(present), (__m256i)words);
}

/* AVX2 compares only signed numbers, and has no 64-bit minimum. */
SIMD_INLINE KeyWords words_bias(Format format) {
    return (KeyWords)(format.key_size == 4 ? _mm256_set1_epi32(INT32_MIN) : _mm256_set1_epi64x(INT64_MIN));
}

SIMD_INLINE KeyWords words_pick(Format format, KeyWords a, KeyWords b, uint32_t upper) {
    KeyWords mask = words_where(upper);
    if (format.key_size == 8)
        return a ^ ((a ^ b) & ((KeyWords)_mm256_cmpgt_epi64((__m256i)a, (__m256i)b) ^ mask));
    return ((KeyWords)_mm256_max_epi32((__m256i)a, (__m256i)b) & mask) |
           ((KeyWords)_mm256_min_epi32((__m256i)a, (__m256i)b) & ~mask);
}

#endif

/* Each key meets the one whose words' numbers differ from its own by `flip`, whose top bit is 2^level. */
SIMD_INLINE void network_step(Format format, KeyWords held[], int vectors, int level, int flip) {
    static const int with_bit[] = {0xaaaa, 0xcccc, 0xf0f0, 0xff00};
    KeyWords met[LONG_NETWORK_VECTORS];
#pragma GCC unroll 8
    for (int i = 0; i < vectors; i++) {
        met[i] = held[i ^ flip / VECTOR_WORDS];
        if (flip % VECTOR_WORDS)
            met[i] = words_permute(met[i], WORD_NUMBERS ^ flip % VECTOR_WORDS);
    }
#pragma GCC unroll 8
    for (int i = 0; i < vectors; i++)
        held[i] = words_pick(format, held[i], met[i],
                             flip < VECTOR_WORDS ? with_bit[level] : -(i * VECTOR_WORDS >> level & 1));
}

/* Which words of vector `i` are among the first `words`. A network of over two vectors is over half full. */
SIMD_INLINE uint32_t words_present(int vectors, int i, uint32_t words) {
    if (vectors > 2 && i < vectors / 2)
        return UINT32_MAX;
    int left = (int)words - i * VECTOR_WORDS;
    return _bzhi_u32(UINT32_MAX, left < 0 ? 0 : left);
}

SIMD_INLINE void network_of_size(Format format, int vectors, Items from, uint32_t count, Items to,
                                 int32_t invert) {
    int key_words = format.key_size / 4;
    KeyWords held[LONG_NETWORK_VECTORS], largest = (KeyWords){0} + ~invert,
                                         flip = words_bias(format) ^ invert;
#pragma GCC unroll 8
    for (int i = 0; i < vectors; i++)
        held[i] = words_load((int32_t *)from.keys + i * VECTOR_WORDS,
                             words_present(vectors, i, count * key_words), largest) ^
                  flip;
#pragma GCC unroll 8
    for (int merge = key_words - 1; merge < size_log2(vectors * VECTOR_WORDS); merge++) {
        network_step(format, held, vectors, merge, (2 << merge) - key_words);
#pragma GCC unroll 6
        for (int level = 5; level >= key_words - 1; level--)
            if (level < merge)
                network_step(format, held, vectors, level, 1 << level);
    }
#pragma GCC unroll 8
    for (int i = 0; i < vectors; i++)
        words_store((int32_t *)to.keys + i * VECTOR_WORDS, words_present(vectors, i, count * key_words),
                    held[i] ^ flip);
}

/* What to flip in keys of one sign, for them to compare as unsigned numbers. */
SIMD_INLINE int32_t network_inversion(Format format, KeyOrder order, Items items) {
    return order.if_negative ? -(int32_t)sort_is_negative(format, items_key(format, items, 0)) : 0;
}

/* Sorts 1 to network_keys keys of one sign. */
SIMD_INLINE void network_sort(Format format, KeyOrder order, Items from, uint32_t count, Items to) {
    int32_t invert = network_inversion(format, order, from);
    if (count <= network_keys(format) / 2)
        network_of_size(format, NETWORK_VECTORS / 2, from, count, to, invert);
    else
        network_of_size(format, NETWORK_VECTORS, from, count, to, invert);
}

/* The same for up to twice as many. */
SIMD_INLINE void network_sort_long(Format format, KeyOrder order, Items from, uint32_t count, Items to) {
    if (count <= network_keys(format))
        network_sort(format, order, from, count, to);
    else
        network_of_size(format, LONG_NETWORK_VECTORS, from, count, to,
                        network_inversion(format, order, from));
}

#else

#define network_sort(format, order, from, count, to) __builtin_unreachable() /* it serves no format */

#endif

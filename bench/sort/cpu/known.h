/* Counts a block of keys in vectors, where all of them are among a few that are known already. */
#pragma once

#include "bench/simd_stream.h"
#include "bench/sort/cpu/buckets.h"

enum { BLOCK_KEYS = 1024, MOST_KNOWN = 2 * SIMD_BYTES / 4 };
/* A perfect hash gives each key a slot of its own. For this many, about one multiplier in 80 does. */
enum { PERFECT_BITS = 5, MOST_PERFECT = 16, PERFECT_TRIES = 1024 };

typedef struct Known {
    int count; /* 0 if they are too many */
    uint64_t keys[MOST_KNOWN];
    uint32_t multiplier;                 /* of their perfect hash, or 0 */
    uint32_t by_slot[1 << PERFECT_BITS]; /* a free slot has a key that belongs in another */
} Known;

SIMD_INLINE uint32_t perfect_slot(uint32_t multiplier, uint64_t key) {
    return (uint32_t)key * multiplier >> (32 - PERFECT_BITS);
}

static bool is_perfect(const Known *known, uint32_t multiplier) {
    uint32_t taken = 0;
    for (int i = 0; i < known->count; i++)
        taken |= 1U << perfect_slot(multiplier, known->keys[i]);
    return __builtin_popcount(taken) == known->count;
}

/* Only AVX-512 can look up 32 slots in one instruction. */
SIMD_INLINE void known_set(Format format, Known *known, const uint64_t keys[], int count) {
    *known = (Known){count * format.key_size <= MOST_KNOWN * 4 ? count : 0};
    memcpy(known->keys, keys, known->count * sizeof *keys);
    bool is_hashed = SIMD_BYTES == 64 && format.key_size == 4 && count > 4 && count <= MOST_PERFECT;
    for (uint64_t i = 1; is_hashed && !known->multiplier && i <= PERFECT_TRIES; i++)
        if (is_perfect(known, (uint32_t)random_mix(i)))
            known->multiplier = (uint32_t)random_mix(i);
    for (size_t slot = 0; known->multiplier && slot < COUNT_OF(known->by_slot); slot++)
        known->by_slot[slot] = (uint32_t)keys[0];
    for (int i = 0; known->multiplier && i < count; i++)
        known->by_slot[perfect_slot(known->multiplier, keys[i])] = (uint32_t)keys[i];
}

#if SIMD_BYTES == 64
/* Each key becomes its slot, in a byte, so that one comparison serves 64 of them. */
static bool count_by_slots(const Known *known, const uint32_t *keys, uint32_t matches[]) {
    _Alignas(SIMD_LINE) uint8_t slots[BLOCK_KEYS];
    __m512i low = _mm512_loadu_si512(known->by_slot), high = _mm512_loadu_si512(known->by_slot + 16);
    __m512i multiplier = _mm512_set1_epi32((int32_t)known->multiplier), differences = _mm512_setzero_si512();
    for (int i = 0; i < BLOCK_KEYS; i += 16) {
        __m512i given = _mm512_loadu_si512(keys + i);
        __m512i slot = _mm512_srli_epi32(_mm512_mullo_epi32(given, multiplier), 32 - PERFECT_BITS);
        differences |= given ^ _mm512_permutex2var_epi32(low, slot, high);
        _mm_store_si128((__m128i *)(slots + i), _mm512_cvtepi32_epi8(slot));
        __builtin_prefetch(simd_address_after(keys + i, BLOCK_KEYS * sizeof *keys));
    }
    for (int i = 0; i < known->count; i++) {
        __m512i wanted = _mm512_set1_epi8((char)perfect_slot(known->multiplier, known->keys[i]));
        uint32_t found = 0;
        for (int first = 0; first < BLOCK_KEYS; first += 64)
            found += __builtin_popcountll(_mm512_cmpeq_epi8_mask(wanted, _mm512_load_si512(slots + first)));
        matches[i] = found;
    }
    return !_mm512_test_epi32_mask(differences, differences);
}
#endif

SIMD_INLINE uint32_t count_matches(Format format, Items block, uint64_t key) {
    uint32_t matches = 0;
#pragma GCC unroll 8
    for (int i = 0; i < BLOCK_KEYS; i++)
        matches += format.key_size == 4 ? ((uint32_t *)block.keys)[i] == (uint32_t)key
                                        : ((uint64_t *)block.keys)[i] == key;
    return matches;
}

/* How often each known key is in the block. False if it holds any other. The next block is asked for
 * meanwhile. */
SIMD_INLINE bool known_count(Format format, const Known *known, Items block, uint32_t matches[MOST_KNOWN]) {
#if SIMD_BYTES == 64
    if (known->multiplier)
        return count_by_slots(known, block.keys, matches);
#endif
    uint32_t total = 0, bytes = BLOCK_KEYS * format.key_size;
    for (uint32_t i = 0, asked = 0, count = known->count; i < count; i++) {
        for (; asked * count < bytes * (i + 1); asked += SIMD_LINE)
            __builtin_prefetch(simd_address_after(block.keys, bytes + asked));
        total += matches[i] = count_matches(format, block, known->keys[i]);
    }
    return total == BLOCK_KEYS;
}

#include "bench/sort/cpu/sift.h"

#include "bench/shuffle.h"

/* It has no branch, since half the keys may go each way. */
SIMD_INLINE uint32_t sift(Format format, Table table, Items input, uint64_t count, Items rest) {
    uint64_t kept = 0;
#pragma GCC unroll 4
    for (uint64_t i = 0; i < count; i++) {
        uint64_t key = items_key(format, input, i);
        uint32_t slot = slot_of(format, table, key), is_other = key_in(format, table, slot) != key;
        table.counts[slot] += 1 - is_other;
        items_put(format, rest, kept, (Item){key});
        kept += is_other;
    }
    return (uint32_t)kept;
}

#if SIMD_BYTES == 64

enum { LANES = 16, BLOCK_KEYS = 32 * LANES };

/* For 32-bit keys. Only the counting is left to scalar code, and only for the keys that are in the table. */
static uint32_t sift_block(Table table, const uint32_t *keys, uint32_t *rest) {
    uint32_t slots[BLOCK_KEYS], found = 0;
    for (uint32_t i = 0; i < BLOCK_KEYS; i += LANES) {
        __builtin_prefetch(simd_address_after(keys + i, 2 * sizeof slots));
        __builtin_prefetch(simd_address_after(rest + (i - found), sizeof slots / 2), 1);
        __m512i given = _mm512_loadu_si512(keys + i), slot = given;
        __mmask16 is_held = _mm512_cmplt_epu32_mask(given, _mm512_set1_epi32(1 << table.bits));
        if (!table.is_direct) {
            slot = _mm512_mullo_epi32(given, _mm512_set1_epi32((int)NARROW_MULTIPLIER));
            slot = _mm512_srli_epi32(slot, 32 - table.bits);
            is_held = _mm512_cmpeq_epi32_mask(given, _mm512_i32gather_epi32(slot, table.keys.keys, 4));
        }
        _mm512_storeu_si512(rest + (i - found), _mm512_mask_compress_epi32(given, ~is_held, given));
        _mm512_storeu_si512(slots + found, _mm512_mask_compress_epi32(slot, is_held, slot));
        found += __builtin_popcount(is_held);
    }
#pragma GCC unroll 4
    for (uint32_t i = 0; i < found; i++)
        table.counts[slots[i]]++;
    return BLOCK_KEYS - found;
}

#endif

uint32_t SIMD(sort_sift)(Format format, Table table, Items input, uint64_t count, Items rest) {
    uint64_t done = 0;
    uint32_t kept = 0;
#if SIMD_BYTES == 64
    for (; format.key_size == 4 && done + BLOCK_KEYS <= count; done += BLOCK_KEYS)
        kept += sift_block(table, (const uint32_t *)input.keys + done, (uint32_t *)rest.keys + kept);
#endif
    return kept + FOR_KEYS(format, sift, table, items_from(format, input, done), count - done,
                           items_from(format, rest, kept));
}

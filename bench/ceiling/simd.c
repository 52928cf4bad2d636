/* One thread's range of each ceiling probe, in vectors. */
#include "bench/ceiling/ceiling.h"

#include "bench/simd_stream.h"

SIMD_VECTOR(Integers, uint32_t, SIMD_BYTES);

SIMD_INLINE uint32_t sum_lanes(Integers sums) {
    uint32_t sum = 0;
    for (int lane = 0; lane < SIMD_BYTES / 4; lane++)
        sum += sums[lane];
    return sum;
}

SIMD_INLINE uint32_t read_streams(const uint8_t *from, uint64_t bytes, uint64_t streams) {
    Integers sums = {0};
    uint64_t lines = bytes / SIMD_LINE / streams, length = (lines ? (lines - 1) | 1 : 0) * SIMD_LINE;
    for (const uint8_t *line = from; line < from + length; line += SIMD_LINE) {
        for (uint64_t s = 0; s < streams; s++) {
            simd_prefetch(line + s * length);
            for (int at = 0; at < SIMD_LINE; at += SIMD_BYTES)
                sums += *(const Integers *)(line + s * length + at);
        }
    }
    for (uint64_t at = streams * length; at < bytes; at += SIMD_BYTES)
        sums += *(const Integers *)(from + at);
    return sum_lanes(sums);
}

/* A core loads several vectors a cycle from its first cache, if no sum waits for another. */
enum { UNROLLED = 8 };

static uint32_t read_cached(const uint8_t *from, uint64_t bytes) {
    Integers sums[UNROLLED] = {0};
    for (const Integers *next = (const Integers *)from; next < (const Integers *)(from + bytes);
         next += UNROLLED)
#pragma GCC unroll 8
        for (int i = 0; i < UNROLLED; i++)
            sums[i] += next[i];
    for (int i = 1; i < UNROLLED; i++)
        sums[0] += sums[i];
    return sum_lanes(sums[0]);
}

static uint32_t read_range(const uint8_t *from, uint64_t bytes, int streams) {
    return streams == 0   ? read_cached(from, bytes)
           : streams == 1 ? read_streams(from, bytes, 1)
           : streams == 4 ? read_streams(from, bytes, 4)
                          : read_streams(from, bytes, 8);
}

static void copy_cached(uint8_t *to, const uint8_t *from, uint64_t bytes) {
    for (uint64_t first = 0; first < bytes / SIMD_BYTES; first += UNROLLED)
        for (uint64_t i = first; i < first + UNROLLED; i++)
            ((Integers *)to)[i] = ((const Integers *)from)[i];
}

static void copy_streaming(uint8_t *to, const uint8_t *from, uint64_t bytes) {
    uint64_t length = bytes / SIMD_STREAMS;
    for (uint64_t line = 0; line < length; line += SIMD_LINE) {
        for (uint64_t start = line; start < bytes; start += length) {
            simd_prefetch(from + start);
            for (uint64_t at = start; at < start + SIMD_LINE; at += SIMD_BYTES)
                simd_stream(to + at, *(const SimdBits *)(from + at));
        }
    }
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
}

static void copy_range(uint8_t *to, const uint8_t *from, uint64_t bytes, int streams) {
    (streams ? copy_streaming : copy_cached)(to, from, bytes);
}

/* Two units of latency four, or five, need ten chains; with their two constants twelve fit in any register
 * file. Every chain counts its own steps, from its own start so that the compiler cannot merge them. */
enum { CHAINS = 12, EXACT_STEPS = 1 << 20 };

#define DEFINE_FMA(name, Element)                                                                            \
    static uint64_t name(uint64_t count) {                                                                   \
        SIMD_VECTOR(Vector, Element, SIMD_BYTES);                                                            \
        enum { LANES = SIMD_BYTES / sizeof(Element) };                                                       \
        static volatile Element opaque_one = 1;                                                              \
        Vector one = opaque_one + (Vector){0};                                                               \
        uint64_t done = 0;                                                                                   \
        for (uint64_t left = count / LANES; left;) {                                                         \
            uint64_t steps = size_min(left / CHAINS, EXACT_STEPS), odd = steps ? 0 : left;                   \
            Vector chain[CHAINS];                                                                            \
            for (int c = 0; c < CHAINS; c++)                                                                 \
                chain[c] = (Element)c * one;                                                                 \
            for (uint64_t step = 0; step < steps; step++)                                                    \
                _Pragma("GCC unroll 12") for (int c = 0; c < CHAINS; c++) chain[c] = chain[c] * one + one;   \
            for (uint64_t step = 0; step < odd; step++)                                                      \
                chain[0] = chain[0] * one + one;                                                             \
            for (int c = 0; c < CHAINS; c++)                                                                 \
                for (int lane = 0; lane < LANES; lane++)                                                     \
                    done += (uint64_t)chain[c][lane] - (uint64_t)c;                                          \
            left -= steps * CHAINS + odd;                                                                    \
        }                                                                                                    \
        return done;                                                                                         \
    }

DEFINE_FMA(fma_f32, float)
DEFINE_FMA(fma_f64, double)

const HostProbes SIMD(ceiling_probes) = {read_range, copy_range, fma_f32, fma_f64};

/* One thread's range of the reduction, in vectors. */
#include "bench/reduction/partial.h"

/* A lane adds this many terms in their own type before they join the wide total, which bounds f32's error. */
enum { CHAIN_VECTORS = 128 };

SIMD_VECTOR(Doubles, double, SIMD_BYTES);
SIMD_VECTOR(Words64, uint64_t, SIMD_BYTES);

#define SIGN_BIT (UINT64_C(1) << 63)

/* distance_from, in vectors. Only AVX-512 converts 64-bit integers, so each half is placed in the fraction of
 * a power of two, which the subtraction takes away again. */
SIMD_INLINE Doubles distances_from(int64_t origin, const int64_t *from) {
    const uint64_t two_to_84 = UINT64_C(0x453) << 52, two_to_52 = UINT64_C(0x433) << 52;
    Words64 values = *(const Words64 *)from ^ SIGN_BIT,
            origins = ((uint64_t)origin ^ SIGN_BIT) | (Words64){0};
    Doubles high = (Doubles)(values >> 32 | two_to_84) - (Doubles)(origins >> 32 | two_to_84);
    Doubles low =
        (Doubles)((values & UINT32_MAX) | two_to_52) - (Doubles)((origins & UINT32_MAX) | two_to_52);
    return high + low;
}

/* The exact sum of i64 values. Over a chain, the sum of their upper halves tells how often it wrapped. */
static Partial wide_sum(const int64_t *x, uint64_t count) {
    enum { LANES = SIMD_BYTES / sizeof *x, CHAIN = 1 << 16 };
    uint64_t length = simd_stream_length(count, sizeof *x);
    Int128 total = 0;
    for (uint64_t start = 0; start < length; start += CHAIN) {
        uint64_t end = size_min(start + CHAIN, length);
        Words64 sums = {0}, uppers = {0};
        for (uint64_t line = start; line < end; line += SIMD_LINE / sizeof *x) {
            for (uint64_t s = 0, at = line; s < SIMD_STREAMS; s++, at += length) {
                simd_prefetch(x + at);
                for (uint64_t i = 0; i < SIMD_LINE / sizeof *x; i += LANES) {
                    Words64 raised = *(const Words64 *)(x + at + i) ^ SIGN_BIT; /* by 2^63, so not negative */
                    sums += raised;
                    uppers += raised >> 32;
                }
            }
        }
        for (int lane = 0; lane < LANES; lane++)
            total += ((Int128)uppers[lane] << 32) + (sums[lane] - (uppers[lane] << 32));
        total -= (Int128)(SIMD_STREAMS * (end - start)) << 63;
    }
    for (uint64_t i = SIMD_STREAMS * length; i < count; i++)
        total += x[i];
    return (Partial){count, .whole = {(uint64_t)total, (uint64_t)(total >> 64)}};
}

#define TYPED(name) name##_i32
#define ELEMENT int32_t
#define BITS int32_t
#define IS_INTEGER 1
#include "bench/reduction/simd_typed.h"

#define TYPED(name) name##_i64
#define ELEMENT int64_t
#define BITS int64_t
#define IS_INTEGER 1
#include "bench/reduction/simd_typed.h"

#define TYPED(name) name##_f32
#define ELEMENT float
#define BITS int32_t
#define IS_INTEGER 0
#include "bench/reduction/simd_typed.h"

#define TYPED(name) name##_f64
#define ELEMENT double
#define BITS int64_t
#define IS_INTEGER 0
#include "bench/reduction/simd_typed.h"

Partial SIMD(reduction_range)(Type type, Op op, const void *first, const void *second, uint64_t count,
                              int64_t origin) {
    if (type == TYPE_I32)
        return reduce_i32(op, first, second, count, origin);
    if (type == TYPE_I64)
        return op == OP_MEAN ? wide_sum(first, count) : reduce_i64(op, first, second, count, origin);
    return type == TYPE_F32 ? reduce_f32(op, first, second, count, origin)
                            : reduce_f64(op, first, second, count, origin);
}

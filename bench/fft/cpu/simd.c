/* The steps of the host's `tuned` rung, for each type; see plan.h. */
#include "bench/fft/cpu/plan.h"
#include "bench/shuffle.h"

#include <math.h>
#include <string.h>

/* Stages go breadth first through a block of this size, which stays in the first cache. */
enum { BLOCK_BYTES = 16 << 10 };
/* No hardware prefetcher follows a column, so its rows are asked for this far ahead. Lines that will be
 * written are then claimed from other cores' caches, a shorter way ahead. */
enum { ROWS_AHEAD = 20, ROWS_CLAIMED_AHEAD = 6 };

/* The next task's input, which is asked for bit by bit among this task's butterflies. It is `count` pieces,
 * of a Point each, that lie `step` bytes apart. */
typedef struct Upcoming {
    const void *next;
    uint64_t step, count;
} Upcoming;
enum { UPCOMING_PER_BUTTERFLY = 4 };

#define UNROLLED _Pragma("GCC unroll 16")

/* Cases of a switch, which run `statement` with `radix` as a constant. */
#define RADIX_CASE(label, value, statement)                                                                  \
    label : {                                                                                                \
        const uint64_t radix = value;                                                                        \
        statement;                                                                                           \
        break;                                                                                               \
    }
#define COMMON_CASES(statement)                                                                              \
    RADIX_CASE(case 2, 2, statement)                                                                         \
    RADIX_CASE(case 3, 3, statement)                                                                         \
    RADIX_CASE(case 4, 4, statement)                                                                         \
    RADIX_CASE(case 5, 5, statement)                                                                         \
    RADIX_CASE(case 6, 6, statement)                                                                         \
    RADIX_CASE(case 7, 7, statement)                                                                         \
    RADIX_CASE(case 8, 8, statement)                                                                         \
    RADIX_CASE(case 9, 9, statement)                                                                         \
    RADIX_CASE(case 10, 10, statement)                                                                       \
    RADIX_CASE(case 12, 12, statement)
/* The lengths of fft_is_tiny. */
#define TINY_CASES(statement)                                                                                \
    COMMON_CASES(statement)                                                                                  \
    RADIX_CASE(case 14, 14, statement)                                                                       \
    RADIX_CASE(case 15, 15, statement)                                                                       \
    RADIX_CASE(case 16, 16, statement)                                                                       \
    RADIX_CASE(case 18, 18, statement)                                                                       \
    RADIX_CASE(case 20, 20, statement)                                                                       \
    RADIX_CASE(case 21, 21, statement)                                                                       \
    RADIX_CASE(case 24, 24, statement)                                                                       \
    RADIX_CASE(case 28, 28, statement)
/* For a stage's radix. The uncommon ones are odd. */
#define WITH_CONSTANT_RADIX(given, statement)                                                                \
    switch (given) {                                                                                         \
        COMMON_CASES(statement)                                                                              \
        RADIX_CASE(default, (given) | 1, statement)                                                          \
    }

/* For two instructions that GCC does not find in plain vector code. */
#if SIMD_BYTES == 64
#define X86(name) _mm512_##name
typedef __m512 Floats;
typedef __m512d Doubles;
#elif SIMD_BYTES == 32
#define X86(name) _mm256_##name
typedef __m256 Floats;
typedef __m256d Doubles;
#endif

#define Vector TYPED(Vector)
#define Mask TYPED(Mask)
#define Point TYPED(Point)
#define Strip TYPED(Strip)

#define TYPED(name) name##_f32
#define Real float
#define Whole int32_t
#define LANES LANES_OF_F32
#include "bench/fft/cpu/simd_steps.h"

#define TYPED(name) name##_f64
#define Real double
#define Whole int64_t
#define LANES LANES_OF_F64
#include "bench/fft/cpu/simd_steps.h"

const StepKernels *SIMD(fft_step_kernels)(Type type) {
    return type == TYPE_F32 ? &kernels_f32 : &kernels_f64;
}

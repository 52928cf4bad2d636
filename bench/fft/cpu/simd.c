/* The steps of the host's `tuned` rung, for each type; see plan.h. */
#include "bench/fft/cpu/plan.h"
#include "bench/shuffle.h"

#include <math.h>
#include <string.h>

/* Stages go breadth first through a block of this size, which stays in the first cache. */
enum { BLOCK_BYTES = 16 << 10 };
/* No hardware prefetcher follows a column, so its rows are asked for this far ahead. */
enum { ROWS_AHEAD = 12 };

#define UNROLLED _Pragma("GCC unroll 16")

#define Vector TYPED(Vector)
#define Mask TYPED(Mask)
#define Point TYPED(Point)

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

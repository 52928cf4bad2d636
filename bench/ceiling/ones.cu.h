/* What the tensor probes share: a word of ones, and the instruction's types, for each type narrower than f64.
 */
#pragma once

#if TYPE == BF16
#define ONES 0x3f803f80U
#define OPERAND_TYPES "bf16.bf16"
#elif TYPE == F16
#define ONES 0x3c003c00U
#define OPERAND_TYPES "f16.f16"
#elif TYPE == E4M3
#define ONES 0x38383838U
#define OPERAND_TYPES "e4m3.e4m3"
#elif TYPE == I8
#define ONES 0x01010101U
#define OPERAND_TYPES "s8.s8"
#else
#define ONES 0x3f800000U
#define OPERAND_TYPES "tf32.tf32"
#endif

/* Of K, in one instruction. */
#if TYPE == E4M3 || TYPE == I8
#define DEPTH 32
#define DEPTH_NAME "k32"
#elif TYPE == BF16 || TYPE == F16
#define DEPTH 16
#define DEPTH_NAME "k16"
#else
#define DEPTH 8
#define DEPTH_NAME "k8"
#endif

#if TYPE == F64
typedef f64 Accumulator;
#elif TYPE == I8
typedef i32 Accumulator;
#define SUM_TYPE "s32"
#define SUM "+r"
#else
typedef f32 Accumulator;
#define SUM_TYPE "f32"
#define SUM "+f"
#endif

/* e4m3's accumulators keep only about 14 bits, so they are emptied whenever they have grown by this much. */
enum { MOST_E4M3_COUNT = 1 << 12 };

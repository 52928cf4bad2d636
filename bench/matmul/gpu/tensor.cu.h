/* What the tensor-core kernels share. TYPE=F32 is the emulation: each operand comes as three bf16 matrices
 * that add up to it (emulation.cu), one after the other, the largest first. */
#pragma once

#if TYPE == F64
typedef f64 Element, Sum;
#elif TYPE == TF32
typedef f32 Element, Sum;
#elif TYPE == I8
typedef u8 Element;
typedef i32 Sum;
#elif TYPE == E4M3
typedef u8 Element;
typedef f32 Sum;
#else
typedef u16 Element;
typedef f32 Sum;
#endif

/* Each piece is about 2^-9 of the one before, so of the nine products of pieces, those whose ranks add up to
 * more than 2 are below f32's rounding. Tensor cores truncate as they add. So the other six are taken
 * smallest first, over a few steps of K, and those partial sums are added up by ordinary instructions. */
enum { PIECES = TYPE == F32 ? 3 : 1 };

/* e4m3's instructions keep about 14 bits of a sum, so its partial sums are added up in the same way. */
#define HAS_PARTIAL_SUMS (TYPE == F32 || TYPE == E4M3)

/* In the 8-bit types, B comes transposed. */
#define IS_8_BIT (TYPE == E4M3 || TYPE == I8)

/* What the tensor-core kernels share. TYPE=F32 is the emulation: each operand comes as three bf16 matrices
 * that add up to it (emulation.cu), one after the other, the largest first. */
#pragma once

#if TYPE == F64
typedef f64 Element, Sum;
typedef double2 Pair;
#elif TYPE == TF32
typedef f32 Element, Sum;
typedef float2 Pair;
#elif TYPE == I8
typedef u8 Element;
typedef i32 Sum;
typedef int2 Pair;
#elif TYPE == E4M3
typedef u8 Element;
typedef f32 Sum;
typedef float2 Pair;
#else
typedef u16 Element;
typedef f32 Sum;
typedef float2 Pair;
#endif

/* Each piece is about 2^-9 of the one before, so of the nine products of pieces, those whose ranks add up to
 * more than 2 are below f32's rounding. Tensor cores truncate as they add. So the other six are taken
 * smallest first, over a few steps of K, and those partial sums are added up by ordinary instructions. */
enum { PIECES = TYPE == F32 ? 3 : 1 };

/* e4m3's instructions keep about 14 bits of a sum, so its partial sums are added up in the same way. */
#define HAS_PARTIAL_SUMS (TYPE == F32 || TYPE == E4M3)

/* In the 8-bit types, B comes transposed. */
#define IS_8_BIT (TYPE == E4M3 || TYPE == I8)

DEVICE u32 shared_address(const void *pointer) {
    return (u32)__cvta_generic_to_shared(pointer);
}

/* Tiles are numbered down the columns of a band of `band` rows, so that those in progress at one time form a
 * square, and share their operands in the L2 cache. */
DEVICE uint2 tile_at(u32 index, u32 down, u32 across, u32 band) {
    u32 first = index / across / band * band, height = min(band, down - first), rest = index - first * across;
    return make_uint2(rest / height, first + rest % height);
}

/* A thread's share of a 16 x 8 tile of sums: two neighbours at (row, column), and two more eight rows down.
 */
DEVICE void store_sums(Sum *c, u64 m, u64 n, u64 row, u64 column, const Sum *sums) {
    UNROLL
    for (int i = 0; i < 4; i += 2, row += 8) {
        if (row >= m || column >= n)
            continue;
        Sum *to = c + row * n + column;
        if (n % 2 == 0) {
            *(Pair *)to = Pair{sums[i], sums[i + 1]};
        } else {
            to[0] = sums[i];
            if (column + 1 < n)
                to[1] = sums[i + 1];
        }
    }
}

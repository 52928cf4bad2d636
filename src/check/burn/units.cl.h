/* One thread's work in each test of an execution unit, the same on the host and on a device. Every operation
 * is exact or correctly rounded, so the two agree bit for bit. Each result is folded into a hash, where a
 * wrong bit cannot be rounded away. `flaw` is 0, except where the self-test flips a bit of an operand. */
#pragma once

#define CHAINS 4

#ifdef __OPENCL_VERSION__
#define fmaf fma
#define rotate_left(bits, by) rotate((u32)(bits), (u32)(by))
#else
DEVICE u32 rotate_left(u32 bits, u32 by) {
    return bits << by | bits >> (32 - by) % 32;
}
#endif

DEVICE u32 fold(u32 hash, u32 bits) {
    return rotate_left(hash, 5) + bits;
}

DEVICE u32 scramble(u32 bits) {
    bits = (bits ^ bits >> 16) * 0x2c1b3c6dU;
    bits = (bits ^ bits >> 15) * 0x297a2d39U;
    return bits ^ bits >> 16;
}

DEVICE u32 bits_of_f32(f32 value) {
    union {
        f32 value;
        u32 bits;
    } both = {value};
    return both.bits;
}

/* x * x + c is chaotic for these c, and stays within [-2, 2], so all the bits of the operands keep changing.
 */
DEVICE f32 chaotic_constant(u32 key) {
    return -1.875F - (f32)(scramble(key) >> 13) * 0x1p-23F;
}

DEVICE f32 chaotic_start(u32 key, u32 chain, u32 flaw) {
    return (f32)(scramble(key * CHAINS + chain) >> 8 ^ (chain ? 0 : flaw)) * 0x1p-24F;
}

DEVICE u32 work_f32(u32 key, u32 steps, u32 flaw) {
    f32 addend = chaotic_constant(key), x[CHAINS];
    u32 hash = 0;
    for (u32 c = 0; c < CHAINS; c++)
        x[c] = chaotic_start(key, c, flaw);
    for (u32 step = 0; step < steps; step++) {
        for (u32 c = 0; c < CHAINS; c++) {
            hash = fold(hash, bits_of_f32(x[c]));
            x[c] = fmaf(x[c], x[c], addend);
        }
    }
    return hash;
}

#if HAS_FP64
DEVICE u32 work_f64(u32 key, u32 steps, u32 flaw) {
    f64 addend = chaotic_constant(key), x[CHAINS];
    u32 hash = 0;
    for (u32 c = 0; c < CHAINS; c++)
        x[c] = chaotic_start(key, c, flaw);
    for (u32 step = 0; step < steps; step++) {
        for (u32 c = 0; c < CHAINS; c++) {
            union {
                f64 value;
                u64 bits;
            } both = {x[c]};
            hash = fold(fold(hash, (u32)both.bits), (u32)(both.bits >> 32));
            x[c] = fma(x[c], x[c], addend);
        }
    }
    return hash;
}
#endif

/* Both halves of a product, sums, shifts and logic. */
DEVICE u32 work_integer(u32 key, u32 steps, u32 flaw) {
    u32 hash = scramble(key) ^ flaw, x = scramble(~key);
    for (u32 step = 0; step < CHAINS * steps; step++) {
        u64 product = (u64)x * (hash | 1);
        x = rotate_left((u32)product, x % 32) ^ ((u32)(product >> 32) + step);
        hash = fold(hash, x);
    }
    return hash;
}

/* Pass 0 fills shared memory with these, and pass 1 with their inverses. */
DEVICE u32 shared_word(u32 seed, u32 index, u32 pass) {
    return scramble(seed + index) ^ (0 - pass);
}

/* A step of the tensor test adds up TENSOR_DEPTH products of 16 x 8 and 8 x 8 matrices. Its operands are
 * pairs of f16 whole numbers: A's are 256 to 511 in size, and B's 32 to 63. So every partial sum is a whole
 * number under 2^22, which is exact however the hardware orders or rounds its additions. */
#define TENSOR_DEPTH 16

/* A thread has parts 0 and 1 of A, and part 2, which is B's. */
DEVICE u32 tensor_operand(u32 hash, u32 part, u32 depth) {
    u32 bits = rotate_left(scramble(hash + part), depth);
    return part < 2 ? (bits & 0x83fc83fcU) | 0x5c005c00U : (bits & 0x83e083e0U) | 0x50005000U;
}

/* The half hides the sign of a zero, which the hardware is free to choose. */
DEVICE u32 tensor_fold(u32 hash, f32 sum) {
    return fold(hash, bits_of_f32(sum + 0.5F));
}

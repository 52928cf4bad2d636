/* Rung 3, `registers`: Stockham's FFT at radix 16, which halves the passes over memory again.
 *
 * A thread loads RADIX points and does a whole small FFT on them, with no memory traffic. Its loops are
 * unrolled, so every index is a constant and the arrays live in registers. Rows of 4096 take 3 passes, not 6.
 * Registers are also the limit: a much larger radix would leave room for too few threads. */
#include "bench/fft/ladder/complex.cl.h"

/* Transforms v[0] to v[radix - 1], by Stockham's stages at radix 2. `radix` is a constant, up to RADIX. */
DEVICE void small_fft(Complex *v, u32 radix) {
    UNROLL
    for (u32 stride = RADIX / 2; stride > 0; stride /= 2) {
        if (stride >= radix)
            continue;
        Complex next[RADIX];
        UNROLL
        for (u32 j = 0; j < radix / 2; j++) {
            u32 k = j % stride;
            Complex a = v[2 * j - k], b = v[2 * j - k + stride];
            next[j] = plus(a, b);
            next[j + radix / 2] = k ? times(minus(a, b), root(k, 2 * stride)) : minus(a, b);
        }
        UNROLL
        for (u32 r = 0; r < radix; r++)
            v[r] = next[r];
    }
}

/* Multiplies each v[r] by root(r k, n). Sines are slow, so only r = 1, 2, 4 and 8 take them. Any other factor
 * is the product of two earlier ones: that of r's lowest set bit, and that of its other bits. */
DEVICE void twiddle(Complex *v, u32 k, u32 n) {
    Complex factors[RADIX];
    UNROLL
    for (u32 r = 1; r < RADIX; r++) {
        u32 others = r & (r - 1);
        factors[r] = others ? times(factors[r - others], factors[others]) : root(r * k, n);
        v[r] = times(v[r], factors[r]);
    }
}

/* A thread for each butterfly, with the indices of 2_stockham.cl. */
KERNEL void fft_registers(const GLOBAL Complex *from, GLOBAL Complex *to, u32 butterflies, u32 length,
                          u32 stride) {
    u32 j = THREAD_INDEX, k = j % stride, part = length / RADIX;
    if (j >= butterflies)
        return;
    from += RADIX * (j - k) + k;
    to += j / part * length + j % part;

    Complex v[RADIX];
    UNROLL
    for (u32 r = 0; r < RADIX; r++)
        v[r] = from[r * stride];
    small_fft(v, RADIX);
    if (stride > 1)
        twiddle(v, k, RADIX * stride);
    UNROLL
    for (u32 r = 0; r < RADIX; r++)
        to[r * part] = v[r];
}

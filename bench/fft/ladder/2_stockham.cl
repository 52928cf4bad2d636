/* Rung 2, `stockham`: Stockham's autosort FFT at radix 4, which makes under half as many passes over memory.
 *
 * Each stage writes to a second buffer, so it can put its results in any order. Stockham's order leaves the
 * last stage's results sorted, and the bit reversal goes. A radix-4 butterfly does the work of two radix-2
 * stages between one read and one write. Rows of 4096 take 6 passes, not 13.
 *
 * This is the form by decimation in frequency, which splits long transforms where `textbook` joins short
 * ones. Before a stage, a row is a series of transforms still to be done, each of radix * stride points. A
 * butterfly reads points k, k + stride ... of one of them. It multiplies each result by a root of unity,
 * called a twiddle factor. The output row has `radix` equal parts, and result r goes to part r, as point k of
 * a transform of `stride` points. So neighbouring threads always write neighbouring addresses. */
#include "bench/fft/ladder/complex.cl.h"

/* A thread for each butterfly. */
KERNEL void fft_radix_4(const GLOBAL Complex *from, GLOBAL Complex *to, u32 butterflies, u32 length,
                        u32 stride) {
    u32 j = THREAD_INDEX, k = j % stride, part = length / 4;
    if (j >= butterflies)
        return;
    from += 4 * (j - k) + k;
    to += j / part * length + j % part;

    Complex a = from[0], b = from[stride], c = from[2 * stride], d = from[3 * stride];
    Complex even_sum = plus(a, c), even_difference = minus(a, c), odd_sum = plus(b, d);
    Complex odd_difference = COMPLEX(b.y - d.y, d.x - b.x); /* -i (b - d) */

    Complex w = root(k, 4 * stride), w2 = root(2 * k, 4 * stride);
    to[0] = plus(even_sum, odd_sum);
    to[part] = times(plus(even_difference, odd_difference), w);
    to[2 * part] = times(minus(even_sum, odd_sum), w2);
    to[3 * part] = times(minus(even_difference, odd_difference), times(w, w2));
}

/* The last stage, where the length is not a power of 4. Its stride is 1, so it has no twiddle factors. */
KERNEL void fft_radix_2(const GLOBAL Complex *from, GLOBAL Complex *to, u32 butterflies, u32 length) {
    u32 j = THREAD_INDEX, part = length / 2;
    if (j >= butterflies)
        return;
    to += j / part * length + j % part;
    Complex a = from[2 * j], b = from[2 * j + 1];
    to[0] = plus(a, b);
    to[part] = minus(a, b);
}

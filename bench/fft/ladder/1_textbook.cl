/* Rung 1, `textbook`: Cooley and Tukey's radix-2 FFT, by decimation in time, with a launch for each stage.
 *
 * This is the starting point. A row's points are put in bit-reversed order: point i goes to the index that
 * has i's bits backwards. Each point is then a transform of length 1. A stage joins neighbouring transforms
 * in pairs, in place, and the stages go on until one is left. Its unit of work is a butterfly, which makes
 * two outputs (bins) from two inputs; that number is the radix.
 *
 * Every launch reads and writes the whole array to do very little arithmetic, so the time is set by the
 * number of passes over memory: 13 for rows of 4096. The later rungs make fewer.
 *
 * KERNEL, GLOBAL and the like let one text compile as CUDA and as OpenCL: see backends/dialect.h. */
#include "bench/fft/ladder/complex.cl.h"

/* A thread for each point. */
KERNEL void fft_reverse_bits(const GLOBAL Complex *from, GLOBAL Complex *to, u32 points, u32 length) {
    u32 i = THREAD_INDEX, reversed = 0;
    if (i >= points)
        return;
    for (u32 bit = 1; bit < length; bit *= 2)
        reversed = 2 * reversed + ((i & bit) != 0);
    to[i] = from[i - i % length + reversed];
}

/* A thread for each butterfly. It takes bin k of two transforms of `stride` points, and gives bins k and
 * k + stride of one twice as long. `from` is `to`. */
KERNEL void fft_butterflies(const GLOBAL Complex *from, GLOBAL Complex *to, u32 butterflies, u32 stride) {
    u32 j = THREAD_INDEX, k = j % stride, first = 2 * (j - k) + k;
    if (j >= butterflies)
        return;
    Complex even = from[first], odd = times(from[first + stride], root(k, 2 * stride));
    to[first] = plus(even, odd);
    to[first + stride] = minus(even, odd);
}

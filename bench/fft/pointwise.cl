/* The FFT's ladder on GPUs, and its kernels that give a thread one point or one butterfly.
 *
 *     textbook    bit reversal, then a launch per radix-2 stage; columns become rows by transposes
 *     stockham    all the stages of a row in shared memory, with no reversal (mixed.cl)
 *     registers   radix 16 or 32 in registers (registers.cl)
 *     roundtrip   the same, with a visit to host memory after each stage of the filter
 *     tuned       columns are transformed where they lie, and the filter's middle is fused (pairs.cl.h) */
#include "bench/fft/complex.cl.h"

#include "bench/fft/pairs.cl.h"

/* ---- The textbook transform, over rows of `length` ---- */

KERNEL void fft_reverse_bits(PASS_PARAMETERS) {
    u32 index = POINT_INDEX, reversed = 0;
    for (u32 bit = 1; bit < pass.length; bit *= 2)
        reversed = 2 * reversed + ((index & bit) != 0);
    if (index < pass.count)
        to[index] = scaled(from[(index & ~(pass.length - 1)) + reversed], scale, scale);
}

/* Joins transforms of `read_stride` points in pairs. `roots` is as in tile.cl.h. */
KERNEL void fft_butterflies(PASS_PARAMETERS) {
    u32 index = POINT_INDEX, k = index % pass.read_stride, first = 2 * index - k;
    if (index >= pass.count)
        return;
    Complex root = roots[pass.read_stride + k];
    Complex a = from[first], b = times(from[first + pass.read_stride], pass.inverse ? conjugate(root) : root);
    to[first] = plus(a, b);
    to[first + pass.read_stride] = minus(a, b);
}

/* A block moves a square of 32 x 32 through shared memory, so that it both reads and writes along rows. */
KERNEL void fft_transpose(PASS_PARAMETERS) {
    SHARED Complex square[32][33];
    u32 across = (pass.width + 31) / 32, down = (pass.height + 31) / 32;
    u32 left = BLOCK_X % across * 32, top = BLOCK_X / across % down * 32;
    u32 start = BLOCK_X / across / down * pass.width * pass.height;
    u32 width = min(pass.width - left, 32U), height = min(pass.height - top, 32U);
    for (u32 i = THREAD_X; i < 32 * height; i += THREADS_X)
        if (i % 32 < width)
            square[i / 32][i % 32] = from[start + (top + i / 32) * pass.width + left + i % 32];
    BARRIER();
    for (u32 i = THREAD_X; i < 32 * width; i += THREADS_X)
        if (i % 32 < height)
            to[start + (left + i / 32) * pass.height + top + i % 32] = square[i % 32][i / 32];
}

/* ---- Bluestein's method ---- */

/* Multiplies lines of `length` points by `roots`, and pads or cuts them to `width`. */
KERNEL void fft_modulate(PASS_PARAMETERS) {
    u32 index = POINT_INDEX, row = index / pass.inner, position = row % pass.width;
    u32 source = (row / pass.width * pass.length + position) * pass.inner + index % pass.inner;
    if (index < pass.count)
        to[index] = position < pass.length ? times(from[source], roots[position]) : ZERO;
}

/* ---- The filter by complex transforms ---- */

KERNEL void fft_widen(PASS_PARAMETERS) {
    if (POINT_INDEX < pass.count)
        to[POINT_INDEX] = COMPLEX(((const GLOBAL Real *)from)[POINT_INDEX], REAL(0.0));
}

KERNEL void fft_narrow(PASS_PARAMETERS) {
    if (POINT_INDEX < pass.count)
        ((GLOBAL Real *)to)[POINT_INDEX] = from[POINT_INDEX].x;
}

KERNEL void fft_scale(PASS_PARAMETERS) {
    if (POINT_INDEX < pass.count)
        to[POINT_INDEX] = scaled(from[POINT_INDEX], scale, scale);
}

/* Zeroes the low bins or, with `inverse`, the others. Only the first `length` columns were transformed down
 * the image, so the rest do without the height's share of the scale. */
KERNEL void fft_mask(PASS_PARAMETERS) {
    u32 index = POINT_INDEX, x = index % pass.columns, y = index / pass.columns % pass.height;
    bool is_kept = is_low(pass, frequency(x, pass.width), frequency(y, pass.height)) == (pass.inverse != 0);
    Real gain = x < pass.length ? scale : scale * (Real)pass.height;
    if (index < pass.count)
        to[index] = is_kept ? scaled(from[index], gain, gain) : ZERO;
}

/* ---- The filter by the method of pairs.cl.h, at any size. Here rows 2n and 2n + 1 make line n. ---- */

KERNEL void fft_pack(PASS_PARAMETERS) {
    u32 index = POINT_INDEX, line = index / pass.width;
    const GLOBAL Real *upper = (const GLOBAL Real *)from + (index + line * pass.width);
    if (index < pass.count)
        to[index] = COMPLEX(upper[0], 2 * line + 1 < pass.height ? upper[pass.width] : REAL(0.0));
}

KERNEL void fft_separate(PASS_PARAMETERS) {
    u32 index = POINT_INDEX, row = index / pass.columns, k = index % pass.columns;
    if (index >= pass.count)
        return;
    const GLOBAL Complex *line = from + row / 2 * pass.width;
    Complex positive = line[k], negative = line[k ? pass.width - k : 0];
    to[index] = row % 2 ? second_of_pair(positive, negative) : first_of_pair(positive, negative);
}

KERNEL void fft_merge(PASS_PARAMETERS) {
    u32 index = POINT_INDEX, row = index / pass.width * 2, x = index % pass.width;
    u32 k = frequency(x, pass.width);
    if (index >= pass.count)
        return;
    Complex first = k < pass.columns ? from[row * pass.columns + k] : ZERO;
    Complex second = k < pass.columns && row + 1 < pass.height ? from[(row + 1) * pass.columns + k] : ZERO;
    to[index] = k == x ? positive_of_pair(first, second) : negative_of_pair(first, second);
}

/* `extra` is the input. */
KERNEL void fft_subtract(PASS_PARAMETERS) {
    u32 index = POINT_INDEX, row = index / pass.width;
    if (index >= pass.count)
        return;
    Complex low = from[row / 2 * pass.width + index % pass.width];
    ((GLOBAL Real *)to)[index] = ((const GLOBAL Real *)extra)[index] - (row % 2 ? low.y : low.x);
}

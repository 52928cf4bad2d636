/* The kernels that give a thread one point. */
#include "bench/fft/gpu/complex.cl.h"

#include "bench/fft/gpu/pairs.cl.h"

/* ---- Bluestein's method ---- */

/* Multiplies lines of `length` points by `roots`, and pads or cuts them to `width`. */
KERNEL void fft_modulate(PASS_PARAMETERS) {
    u32 index = POINT_INDEX, row = index / pass.inner, position = row % pass.width;
    u32 source = (row / pass.width * pass.length + position) * pass.inner + index % pass.inner;
    if (index < pass.count)
        to[index] = position < pass.length ? times(from[source], roots[position]) : ZERO;
}

/* ---- Scaling and masking, which cuFFT needs too ---- */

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

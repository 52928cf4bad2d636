/* The kernels that give a thread one point. */
#include "bench/fft/gpu/complex.cl.h"

#define POINT_INDEX (BLOCK_X * THREADS_X + THREAD_X)

/* Writes FORM_PAIRED for rows of `length` that no block held whole. Each thread takes two bins. */
KERNEL void fft_unpair(PASS_PARAMETERS()) {
    u32 each = min(pass.length / 2 + 1, pass.columns), row = POINT_INDEX / each, k = POINT_INDEX % each;
    if (POINT_INDEX >= pass.count)
        return;
    const GLOBAL Complex *bins = from + row * pass.length;
    store_unpaired(to + row * pass.columns, k, pass.length, pass.columns, bins[k],
                   bins[k ? pass.length - k : 0], pair_roots[k]);
}

/* ---- For cuFFT, which neither scales nor masks ---- */

KERNEL void fft_scale(PASS_PARAMETERS()) {
    if (POINT_INDEX < pass.count)
        to[POINT_INDEX] = scaled(from[POINT_INDEX], scale, scale);
}

/* Zeroes the low bins of half spectra that are `length` high. Only the first `kept` columns were transformed
 * down the image, so the rest do without the height's share of the scale. */
KERNEL void fft_mask(PASS_PARAMETERS()) {
    u32 index = POINT_INDEX, x = index % pass.columns, y = index / pass.columns % pass.length;
    Real gain = x < pass.kept ? scale : scale * (Real)pass.length;
    if (index < pass.count)
        to[index] = is_low(pass.radius_squared, x, y, pass.length) ? ZERO : scaled(from[index], gain, gain);
}

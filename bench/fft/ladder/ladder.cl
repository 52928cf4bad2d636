/* A rung only transforms rows, forward. These kernels make the rest from that: see ladder.c. */
#include "bench/fft/ladder/complex.cl.h"

/* A block moves a square of 32 x 32 through shared memory, so that it both reads and writes along rows. */
KERNEL void fft_transpose(const GLOBAL Complex *from, GLOBAL Complex *to, u32 width, u32 height) {
    SHARED Complex square[32][33];
    u32 across = (width + 31) / 32, down = (height + 31) / 32;
    u32 left = BLOCK_X % across * 32, top = BLOCK_X / across % down * 32;
    u32 start = BLOCK_X / across / down * width * height;
    u32 columns = min(width - left, 32U), rows = min(height - top, 32U);
    for (u32 i = THREAD_X; i < 32 * rows; i += THREADS_X)
        if (i % 32 < columns)
            square[i / 32][i % 32] = from[start + (top + i / 32) * width + left + i % 32];
    BARRIER();
    for (u32 i = THREAD_X; i < 32 * columns; i += THREADS_X)
        if (i % 32 < rows)
            to[start + (left + i / 32) * height + top + i % 32] = square[i % 32][i / 32];
}

/* Makes a forward transform the inverse one: point (x, y) is bin (-x, -y) over the number of points. */
KERNEL void fft_reflect(const GLOBAL Complex *from, GLOBAL Complex *to, u32 points, u32 width, u32 height) {
    u32 i = THREAD_INDEX, x = i % width, y = i / width % height, start = i - y * width - x;
    if (i >= points)
        return;
    Complex bin = from[start + (y ? height - y : 0) * width + (x ? width - x : 0)];
    Real scale = 1 / (Real)(width * height);
    to[i] = COMPLEX(bin.x * scale, bin.y * scale);
}

/* ---- The filter ---- */

KERNEL void fft_widen(const GLOBAL Real *from, GLOBAL Complex *to, u32 points) {
    if (THREAD_INDEX < points)
        to[THREAD_INDEX] = COMPLEX(from[THREAD_INDEX], (Real)0);
}

/* Zeroes the low bins. It conjugates and scales the others, so that a forward transform takes them back to
 * the real image. */
KERNEL void fft_mask(const GLOBAL Complex *from, GLOBAL Complex *to, u32 points, u32 width, u32 height,
                     u32 radius) {
    u32 i = THREAD_INDEX, x = i % width, y = i / width % height;
    u64 fx = min(x, width - x), fy = min(y, height - y);
    Real gain = fx * fx + fy * fy < (u64)radius * radius ? 0 : 1 / (Real)(width * height);
    if (i < points)
        to[i] = COMPLEX(from[i].x * gain, -from[i].y * gain);
}

KERNEL void fft_narrow(const GLOBAL Complex *from, GLOBAL Real *to, u32 points) {
    if (THREAD_INDEX < points)
        to[THREAD_INDEX] = from[THREAD_INDEX].x;
}

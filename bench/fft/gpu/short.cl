/* Rows so short that a thread transforms a whole one, with a single butterfly of odd.cl.h. They pass through
 * shared memory both ways, so that neighbouring threads touch neighbouring addresses. */
#include "bench/fft/gpu/complex.cl.h"

#include "bench/fft/gpu/odd.cl.h"

#define JOINED(first, second) first##second
#define DFT(length) JOINED(dft, length)
#define PITCH (LENGTH | 1)
#define EACH_POINT(r)                                                                                        \
    UNROLL                                                                                                   \
    for (u32 r = 0; r < LENGTH; r++)

DEVICE u32 padded(u32 point) {
    return point + point / LENGTH * (PITCH - LENGTH);
}

KERNEL BOUNDS(SHORT_ROWS, 1) void fft_short(PASS_PARAMETERS SHARED_PARAMETER(Complex, tile)) {
    SHARED_OPEN(Complex, tile);
    u32 row = PASS_BLOCK * SHORT_ROWS, first = row * LENGTH + THREAD_X, end = pass.count * LENGTH;
    Real sign = pass.inverse ? -1 : 1;
    Complex v[LENGTH];
    EACH_POINT(r)
        v[r] = first + r * SHORT_ROWS < end ? (from + first)[r * SHORT_ROWS] : ZERO;
    EACH_POINT(r)
        tile[padded(THREAD_X + r * SHORT_ROWS)] = scaled(v[r], 1, sign);
    BARRIER();
    EACH_POINT(r)
        v[r] = tile[THREAD_X * PITCH + r];
    DFT(LENGTH)(v, roots);
    EACH_POINT(r)
        tile[THREAD_X * PITCH + r] = scaled(v[r], scale, sign * scale);
    BARRIER();
    EACH_POINT(r)
        if (first + r * SHORT_ROWS < end)
            (to + first)[r * SHORT_ROWS] = tile[padded(THREAD_X + r * SHORT_ROWS)];
}

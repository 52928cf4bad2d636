/* Forward transforms in registers, of sizes that have an odd factor. `roots` opens with the odd sizes' own
 * roots (see pass.h). */
#include "bench/fft/gpu/butterfly.cl.h"

/* Points r and size - r share a cosine, and have opposite sines; so do results k and size - k. */
#define DEFINE_ODD_DFT(size)                                                                                 \
    DEVICE void dft##size(Complex *v, const GLOBAL Complex *RESTRICT roots) {                                \
        Complex first = v[0], root[size], sum[size], difference[size];                                       \
        root[0] = COMPLEX(REAL(1.0), REAL(0.0));                                                             \
        UNROLL                                                                                               \
        for (int r = 1; r <= size / 2; r++) {                                                                \
            root[r] = roots[size * ODD_ROOTS_PER_RADIX + r];                                                 \
            root[size - r] = conjugate(root[r]);                                                             \
            sum[r] = plus(v[r], v[size - r]);                                                                \
            difference[r] = minus(v[r], v[size - r]);                                                        \
            v[0] = plus(v[0], sum[r]);                                                                       \
        }                                                                                                    \
        UNROLL                                                                                               \
        for (int k = 1; k <= size / 2; k++) {                                                                \
            Complex even = first, odd = ZERO;                                                                \
            UNROLL                                                                                           \
            for (int r = 1; r <= size / 2; r++) {                                                            \
                Complex w = root[r * k % size];                                                              \
                even = COMPLEX(even.x + w.x * sum[r].x, even.y + w.x * sum[r].y);                            \
                odd = COMPLEX(odd.x - w.y * difference[r].y, odd.y + w.y * difference[r].x);                 \
            }                                                                                                \
            v[k] = plus(even, odd);                                                                          \
            v[size - k] = minus(even, odd);                                                                  \
        }                                                                                                    \
    }
DEFINE_ODD_DFT(3)
DEFINE_ODD_DFT(5)
DEFINE_ODD_DFT(7)
DEFINE_ODD_DFT(9)
DEFINE_ODD_DFT(11)
DEFINE_ODD_DFT(13)
DEFINE_ODD_DFT(17)
DEFINE_ODD_DFT(19)
DEFINE_ODD_DFT(23)
DEFINE_ODD_DFT(29)
DEFINE_ODD_DFT(31)

/* Good and Thomas: with coprime factors, the points can be laid out in a grid whose rows and columns are
 * transformed with no twiddle factors between. */
#define DEFINE_COPRIME_DFT(size, height, width, transform_column)                                            \
    DEVICE void dft##size(Complex *v, const GLOBAL Complex *RESTRICT roots) {                                \
        Complex grid[height][width], column[height];                                                         \
        UNROLL                                                                                               \
        for (int y = 0; y < height; y++) {                                                                   \
            UNROLL                                                                                           \
            for (int x = 0; x < width; x++)                                                                  \
                grid[y][x] = v[(y * width + x * height) % size];                                             \
            dft##width(grid[y], roots);                                                                      \
        }                                                                                                    \
        UNROLL                                                                                               \
        for (int x = 0; x < width; x++) {                                                                    \
            UNROLL                                                                                           \
            for (int y = 0; y < height; y++)                                                                 \
                column[y] = grid[y][x];                                                                      \
            transform_column;                                                                                \
            UNROLL                                                                                           \
            for (int k = x; k < size; k += width)                                                            \
                v[k] = column[k % height];                                                                   \
        }                                                                                                    \
    }
DEFINE_COPRIME_DFT(6, 2, 3, dft2(column))
DEFINE_COPRIME_DFT(10, 2, 5, dft2(column))
DEFINE_COPRIME_DFT(12, 4, 3, dft4(column))
DEFINE_COPRIME_DFT(14, 2, 7, dft2(column))
DEFINE_COPRIME_DFT(15, 3, 5, dft3(column, roots))

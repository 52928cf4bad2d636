/* Forward transforms of 1 to 32 points in registers, in natural order. Every index and every root is a
 * constant once the loops are unrolled. */
#include "bench/fft/gpu/odd_roots.cl.h"

/* ---- Powers of two ---- */

/* cos(2 pi k / 32), for k up to 8. */
DEVICE Real cosine(int k) {
    return k == 0   ? REAL(1.0)
           : k == 1 ? REAL(0.98078528040323044913)
           : k == 2 ? REAL(0.92387953251128675613)
           : k == 3 ? REAL(0.83146961230254523708)
           : k == 4 ? REAL(0.70710678118654752440)
           : k == 5 ? REAL(0.55557023301960222474)
           : k == 6 ? REAL(0.38268343236508977173)
           : k == 7 ? REAL(0.19509032201612826785)
                    : REAL(0.0);
}

/* a + w b and a - w b, with w = exp(-2 pi i k / 32) and k under 16: four additions or six multiply-adds. */
DEVICE void butterfly(Complex a, Complex b, int k, Complex *sum, Complex *difference) {
    if (k >= 8)
        b = COMPLEX(b.y, -b.x);
    if (k % 8 == 0) {
        *sum = plus(a, b);
        *difference = minus(a, b);
    } else {
        Real c = cosine(k % 8), s = cosine(8 - k % 8);
        *sum = COMPLEX(a.x + c * b.x + s * b.y, a.y + c * b.y - s * b.x);
        *difference = COMPLEX(2 * a.x - sum->x, 2 * a.y - sum->y);
    }
}

DEVICE void dft1(Complex *v) {
}

DEVICE void dft2(Complex *v) {
    butterfly(v[0], v[1], 0, &v[0], &v[1]);
}

#define DEFINE_DFT(size, halved)                                                                             \
    DEVICE void dft##size(Complex *v) {                                                                      \
        Complex even[halved], odd[halved];                                                                   \
        UNROLL                                                                                               \
        for (int k = 0; k < halved; k++) {                                                                   \
            even[k] = v[2 * k];                                                                              \
            odd[k] = v[2 * k + 1];                                                                           \
        }                                                                                                    \
        dft##halved(even);                                                                                   \
        dft##halved(odd);                                                                                    \
        UNROLL                                                                                               \
        for (int k = 0; k < halved; k++)                                                                     \
            butterfly(even[k], odd[k], k *(32 / size), &v[k], &v[k + halved]);                               \
    }
DEFINE_DFT(4, 2)
DEFINE_DFT(8, 4)
DEFINE_DFT(16, 8)
DEFINE_DFT(32, 16)

/* ---- Odd primes ---- */

/* By the definition. Points r and size - r share a cosine, and have opposite sines; so do results k and
 * size - k. */
#define DEFINE_PRIME_DFT(size)                                                                               \
    DEVICE void dft##size(Complex *v) {                                                                      \
        Complex first = v[0], sum[size], difference[size];                                                   \
        UNROLL                                                                                               \
        for (int r = 1; r <= size / 2; r++) {                                                                \
            sum[r] = plus(v[r], v[size - r]);                                                                \
            difference[r] = minus(v[r], v[size - r]);                                                        \
            v[0] = plus(v[0], sum[r]);                                                                       \
        }                                                                                                    \
        UNROLL                                                                                               \
        for (int k = 1; k <= size / 2; k++) {                                                                \
            Complex w = odd_root(k, size), even = plus(first, scaled(sum[1], w.x, w.x));                     \
            Complex odd = COMPLEX(-w.y * difference[1].y, w.y * difference[1].x);                            \
            UNROLL                                                                                           \
            for (int r = 2; r <= size / 2; r++) {                                                            \
                w = odd_root(r * k, size);                                                                   \
                even = COMPLEX(even.x + w.x * sum[r].x, even.y + w.x * sum[r].y);                            \
                odd = COMPLEX(odd.x - w.y * difference[r].y, odd.y + w.y * difference[r].x);                 \
            }                                                                                                \
            v[k] = plus(even, odd);                                                                          \
            v[size - k] = minus(even, odd);                                                                  \
        }                                                                                                    \
    }
DEFINE_PRIME_DFT(3)
DEFINE_PRIME_DFT(5)
DEFINE_PRIME_DFT(7)
DEFINE_PRIME_DFT(11)
DEFINE_PRIME_DFT(13)
DEFINE_PRIME_DFT(17)
DEFINE_PRIME_DFT(19)
DEFINE_PRIME_DFT(23)
DEFINE_PRIME_DFT(29)
DEFINE_PRIME_DFT(31)

/* ---- The other sizes ---- */

/* The points are laid out in a grid, whose columns and then rows are transformed. If its sides have no common
 * factor, Good and Thomas's layout needs no twiddle factors between the two. */
#define DEFINE_GRID_DFT(size, height, width)                                                                 \
    DEVICE void dft##size(Complex *v) {                                                                      \
        const bool is_coprime = width % height != 0;                                                         \
        Complex grid[height][width], column[height];                                                         \
        UNROLL                                                                                               \
        for (int x = 0; x < width; x++) {                                                                    \
            UNROLL                                                                                           \
            for (int y = 0; y < height; y++)                                                                 \
                column[y] = v[(y * width + x * (is_coprime ? height : 1)) % size];                           \
            dft##height(column);                                                                             \
            UNROLL                                                                                           \
            for (int y = 0; y < height; y++)                                                                 \
                grid[y][x] = is_coprime || x * y == 0 ? column[y] : times(column[y], odd_root(x * y, size)); \
        }                                                                                                    \
        UNROLL                                                                                               \
        for (int y = 0; y < height; y++)                                                                     \
            dft##width(grid[y]);                                                                             \
        UNROLL                                                                                               \
        for (int k = 0; k < size; k++)                                                                       \
            v[k] = grid[k % height][is_coprime ? k % width : k / height];                                    \
    }
DEFINE_GRID_DFT(6, 2, 3)
DEFINE_GRID_DFT(9, 3, 3)
DEFINE_GRID_DFT(10, 2, 5)
DEFINE_GRID_DFT(12, 4, 3)
DEFINE_GRID_DFT(14, 2, 7)
DEFINE_GRID_DFT(15, 3, 5)
DEFINE_GRID_DFT(18, 2, 9)
DEFINE_GRID_DFT(20, 4, 5)
DEFINE_GRID_DFT(21, 3, 7)
DEFINE_GRID_DFT(22, 2, 11)
DEFINE_GRID_DFT(24, 8, 3)
DEFINE_GRID_DFT(25, 5, 5)
DEFINE_GRID_DFT(26, 2, 13)
DEFINE_GRID_DFT(27, 3, 9)
DEFINE_GRID_DFT(28, 4, 7)
DEFINE_GRID_DFT(30, 2, 15)

/* Forward transforms of 2 to 32 points in registers, in natural order. Every index and every root is a
 * constant once the loops are unrolled. */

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

/* A butterfly's twiddle factors are the powers of one root. Only powers 1, 2, 4 ... are loaded: each other is
 * the product of two, which costs less than a load and stays within a few roundings. */
DEVICE void twiddle(Complex *v, Complex *powers, int radix) {
    UNROLL
    for (int r = 1; r < 32; r++)
        if (r < radix) {
            if (r & (r - 1))
                powers[r] = times(powers[r & (r - 1)], powers[r & -r]);
            v[r] = times(v[r], powers[r]);
        }
}

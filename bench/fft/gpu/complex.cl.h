/* Complex numbers of the problem's TYPE, and what all FFT kernels share. */
#include "bench/fft/gpu/pass.h"

#if TYPE == F32
typedef f32 Real;
typedef float2 Complex;
#define REAL(literal) literal##f
#define COMPLEX MAKE(float2)
#else
typedef f64 Real;
typedef double2 Complex;
#define REAL(literal) literal
#define COMPLEX MAKE(double2)
#endif

/* Every kernel takes these, with `of` ahead of each name. `from` may be `to`. plan.h describes the tables. */
#define TABLE const GLOBAL Complex *RESTRICT
#define PASS_PARAMETERS(of)                                                                                  \
    const GLOBAL Complex *of##from, GLOBAL Complex *of##to, TABLE of##roots, TABLE of##twiddles,             \
        TABLE of##chirp, TABLE of##given_factors, TABLE of##kept_factors, TABLE of##pair_roots,              \
        TABLE of##image, Pass of##pass, Real of##scale
#define PASS_ARGUMENTS(of)                                                                                   \
    of##from, of##to, of##roots, of##twiddles, of##chirp, of##given_factors, of##kept_factors,               \
        of##pair_roots, of##image, of##pass, of##scale

#define ZERO COMPLEX(REAL(0.0), REAL(0.0))

DEVICE Complex plus(Complex a, Complex b) {
    return COMPLEX(a.x + b.x, a.y + b.y);
}

DEVICE Complex minus(Complex a, Complex b) {
    return COMPLEX(a.x - b.x, a.y - b.y);
}

DEVICE Complex times(Complex a, Complex b) {
    return COMPLEX(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);
}

/* Scales the two parts separately. An inverse transform is the forward one between two conjugations. */
DEVICE Complex scaled(Complex a, Real real, Real imaginary) {
    return COMPLEX(a.x * real, a.y * imaginary);
}

DEVICE Complex conjugate(Complex a) {
    return COMPLEX(a.x, -a.y);
}

/* Whether the filter stops bin `y` of a column of `height` bins. */
DEVICE bool is_low(u64 radius_squared, u32 column, u32 y, u32 height) {
    u32 frequency = min(y, height - y);
    return (u64)column * column + (u64)frequency * frequency < radius_squared;
}

/* Stores bins k and `length - k` of FORM_PAIRED, given half of those bins of the complex row. Their sum and
 * difference are the transforms of the even and the odd real numbers, which one more butterfly joins. */
DEVICE void store_unpaired(GLOBAL Complex *row, u32 k, u32 length, u32 columns, Complex low, Complex high,
                           Complex root) {
    Complex even = plus(low, conjugate(high)), odd = times(COMPLEX(low.y + high.y, high.x - low.x), root);
    row[k] = plus(even, odd);
    if (length - k < columns)
        row[length - k] = conjugate(minus(even, odd));
}

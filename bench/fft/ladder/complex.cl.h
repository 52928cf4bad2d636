/* Complex numbers of the problem's TYPE, for the ladder's kernels. */

#if TYPE == F32
typedef f32 Real;
typedef float2 Complex;
#define COMPLEX MAKE(float2)
#else
typedef f64 Real;
typedef double2 Complex;
#define COMPLEX MAKE(double2)
#endif

#define THREAD_INDEX (BLOCK_X * THREADS_X + THREAD_X)

DEVICE Complex plus(Complex a, Complex b) {
    return COMPLEX(a.x + b.x, a.y + b.y);
}

DEVICE Complex minus(Complex a, Complex b) {
    return COMPLEX(a.x - b.x, a.y - b.y);
}

DEVICE Complex times(Complex a, Complex b) {
    return COMPLEX(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);
}

/* exp(-2 pi i k / n). As a butterfly's multiplier, such a root of unity is called a twiddle factor. */
DEVICE Complex root(u32 k, u32 n) {
    Real angle = (Real)k * (2 / (Real)n);
    return COMPLEX(cospi(angle), -sinpi(angle));
}

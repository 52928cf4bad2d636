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

/* Every kernel takes these. `from` may be `to`. What `roots` and `extra` hold is the kernel's own affair. */
#define PASS_PARAMETERS                                                                                      \
    const GLOBAL Complex *from, GLOBAL Complex *to, const GLOBAL Complex *RESTRICT roots,                    \
        const GLOBAL Complex *RESTRICT extra, Pass pass, Real scale

#define ZERO COMPLEX(REAL(0.0), REAL(0.0))
#define POINT_INDEX (BLOCK_X * THREADS_X + THREAD_X)
#define PASS_BLOCK (pass.backwards ? BLOCKS_X - 1 - BLOCK_X : BLOCK_X)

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

/* Where a line of a pass starts in `from` and in `to`, and which of the P sets of twiddle factors it takes.
 */
typedef struct Place {
    u32 from, to, turn;
} Place;

DEVICE Place place_of(Pass pass, u32 line) {
    u32 across = line % pass.read_stride, within = across % pass.write_stride;
    Place place = {(line - across) * pass.length + across, (line - within) * pass.length + within,
                   within / pass.inner};
    return place;
}

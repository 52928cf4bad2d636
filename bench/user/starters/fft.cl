/* The forward Fourier transform of `batch` arrays of height x width complex numbers, each a real part and
 * then an imaginary one. In one dimension the height is 1. This is Stockham's method at radix 2, along
 * the rows and then down the columns.
 *
 * This file is compiled twice: as C for the host, with GPUBENCH_HOST defined, and for the device. With
 * gpubench_dialect.h the kernels run on CUDA and OpenCL; without it they are plain OpenCL C. The host's
 * pointers only name the device's buffers, so it cannot read through them.
 *
 *     gpubench verify fft --source=THIS_FILE
 *     gpubench run fft --source=THIS_FILE
 */
#ifdef GPUBENCH_HOST
#include <gpubench.h>

static gpubench_grid covering(const gpubench_context *context, size_t items) {
    unsigned threads = context->block ? context->block : 64;
    return (gpubench_grid){{(items + threads - 1) / threads}, {threads}};
}

void solve(gpubench_context *context, const float *in, float *out, size_t width, size_t height,
           size_t batch) {
    if ((width & (width - 1)) || (height & (height - 1))) {
        gpubench_skip(context, "this code needs sides that are powers of two");
        return;
    }
    size_t points = width * height * batch;
    float *spare = gpubench_scratch(context, 2 * points * sizeof(float));
    const float *from = in;
    for (int axis = 0; axis < 2; axis++) {
        size_t length = axis ? height : width, gap = axis ? width : 1;
        for (size_t done = 1; done < length; done *= 2) {
            float *to = from == out ? spare : out;
            gpubench_launch(context, "stage", covering(context, points / 2), from, to, points / 2, length,
                            gap, done);
            from = to;
        }
    }
    if (from != out)
        gpubench_launch(context, "copy", covering(context, 2 * points), from, out, 2 * points);
}

#else
#include <gpubench_dialect.h>

/* One stage along an axis of `length` points that lie `gap` apart. It joins transforms of `done` points in
 * pairs. */
KERNEL void stage(const GLOBAL float *from, GLOBAL float *to, u64 butterflies, u64 length, u64 gap,
                  u64 done) {
    u64 i = (u64)BLOCK_X * THREADS_X + THREAD_X;
    if (i >= butterflies)
        return;
    u64 inner = i % gap, j = i / gap % (length / 2), k = j % done;
    u64 start = i / gap / (length / 2) * length * gap + inner;
    const GLOBAL float *a = from + 2 * (start + j * gap), *b = a + length * gap;
    GLOBAL float *sum = to + 2 * (start + (2 * j - k) * gap), *difference = sum + 2 * done * gap;
    float angle = -3.14159265f * k / done, cosine = cos(angle), sine = sin(angle);
    float real = b[0] * cosine - b[1] * sine, imaginary = b[0] * sine + b[1] * cosine;
    sum[0] = a[0] + real;
    sum[1] = a[1] + imaginary;
    difference[0] = a[0] - real;
    difference[1] = a[1] - imaginary;
}

KERNEL void copy(const GLOBAL float *from, GLOBAL float *to, u64 n) {
    u64 i = (u64)BLOCK_X * THREADS_X + THREAD_X;
    if (i < n)
        to[i] = from[i];
}

#endif

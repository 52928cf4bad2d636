/* The forward Fourier transform of `batch` arrays of height x width complex numbers, each a real part and
 * then an imaginary one. In one dimension the height is 1. This is Stockham's method at radix 2, along
 * the rows and then down the columns.
 *
 * The pointers are to the GPU's memory. Launch on context->stream, do not wait for it, and leave the
 * input as it is.
 *
 *     gpubench verify fft --source=THIS_FILE
 *     gpubench run fft --source=THIS_FILE
 */
#include <gpubench.h>

/* One stage along an axis of `length` points that lie `gap` apart. It joins transforms of `done` points in
 * pairs. */
__global__ void stage(const float *from, float *to, size_t butterflies, size_t length, size_t gap,
                      size_t done) {
    size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= butterflies)
        return;
    size_t inner = i % gap, j = i / gap % (length / 2), k = j % done;
    size_t start = i / gap / (length / 2) * length * gap + inner;
    const float *a = from + 2 * (start + j * gap), *b = a + length * gap;
    float *sum = to + 2 * (start + (2 * j - k) * gap), *difference = sum + 2 * done * gap;
    float angle = -3.14159265f * k / done, cosine = cosf(angle), sine = sinf(angle);
    float real = b[0] * cosine - b[1] * sine, imaginary = b[0] * sine + b[1] * cosine;
    sum[0] = a[0] + real;
    sum[1] = a[1] + imaginary;
    difference[0] = a[0] - real;
    difference[1] = a[1] - imaginary;
}

void solve(gpubench_context *context, const float *in, float *out, size_t width, size_t height,
           size_t batch) {
    if ((width & (width - 1)) || (height & (height - 1))) {
        gpubench_skip(context, "this code needs sides that are powers of two");
        return;
    }
    unsigned threads = context->block ? context->block : 256;
    size_t points = width * height * batch;
    float *spare = (float *)gpubench_scratch(context, 2 * points * sizeof(float));
    const float *from = in;
    for (int axis = 0; axis < 2; axis++) {
        size_t length = axis ? height : width, gap = axis ? width : 1;
        for (size_t done = 1; done < length; done *= 2) {
            float *to = from == out ? spare : out;
            stage<<<(points / 2 + threads - 1) / threads, threads, 0, context->stream>>>(from, to, points / 2,
                                                                                         length, gap, done);
            from = to;
        }
    }
    if (from != out)
        cudaMemcpyAsync(out, from, 2 * points * sizeof(float), cudaMemcpyDeviceToDevice, context->stream);
}

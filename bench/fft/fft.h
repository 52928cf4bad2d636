/* What the FFT's files share. */
#pragma once

#include "bench/workload.h"

enum { FFT_SETTING_OP, FFT_SETTING_DIMS, FFT_SETTING_BATCH, FFT_SETTING_RADIUS, FFT_SETTING_WIDTH };
typedef enum FftOp { FFT_FORWARD, FFT_INVERSE, FFT_HIGHPASS, FFT_RFFT, FFT_IRFFT } FftOp;

/* Input and output are [batch][height][width]: interleaved complex numbers for a complex transform, and real
 * ones for the filter. One dimension has a height of 1, and no extent is 0. The inverses are scaled by
 * 1 / (width * height). The filter zeroes the bins with fx^2 + fy^2 < radius^2.
 *
 * FFT_RFFT takes real numbers to a half spectrum, which is complex and [batch][height][width / 2 + 1], and
 * FFT_IRFFT takes one back. Its input is always the spectrum of a real array: input.c has removed what NumPy
 * ignores. Each of a batch is checked at its own scale, so two real rows may be transformed as one complex
 * row only if they belong to the same transform. */
typedef struct Transform {
    FftOp op;
    uint64_t width, height, batch, radius;
} Transform;

Transform fft_transform(const Problem *problem);
bool fft_is_filter(const Problem *problem);
/* Whether it is FFT_RFFT or FFT_IRFFT. */
bool fft_has_half_spectrum(const Problem *problem);

static inline uint64_t fft_half_width(const Transform *transform) {
    return transform->width / 2 + 1;
}

/* A row of the input or the output: `points` numbers, with 1 part if they are real and 2 if complex. */
typedef struct RowLayout {
    uint64_t points, parts;
} RowLayout;

RowLayout fft_input_row(const Transform *transform), fft_output_row(const Transform *transform);

/* Whether the filter zeroes the bin in column `x` and row `y`. */
static inline bool fft_is_stopped(const Transform *transform, uint64_t x, uint64_t y) {
    uint64_t fx = size_min(x, transform->width - x), fy = size_min(y, transform->height - y);
    return fx * fx + fy * fy < transform->radius * transform->radius;
}

/* The columns of a real image's half spectrum that hold such bins. */
static inline uint64_t fft_stopped_columns(const Transform *transform) {
    return size_min(transform->radius, fft_half_width(transform));
}

typedef struct Complex {
    double re, im;
} Complex;

static inline Complex complex_multiply(Complex a, Complex b) {
    return (Complex){a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

/* roots.c: exp(-2 pi i k / n), for any k, to within an ulp. */
Complex fft_root(uint64_t k, uint64_t n);

/* reference.c: applies `transform` in place, in fp64. It shares no code with any variant. `data` has room for
 * whole rows; half spectra lie close together at its start, and real numbers are the real parts. */
bool fft_reference(const Transform *transform, Complex *data, Error *error);

/* input.c */
bool fft_load(Source *source, Error *error);
bool fft_make_input(Problem *problem, Error *error);

/* check.c */
bool fft_make_reference(Problem *problem, Error *error);
void fft_check(const Problem *problem, const void *const outputs[], Verdict *verdict);

static inline double fft_value(Type type, const void *data, uint64_t index) {
    return type == TYPE_F32 ? ((const float *)data)[index] : ((const double *)data)[index];
}

static inline void fft_set_value(Type type, void *data, uint64_t index, double value) {
    if (type == TYPE_F32)
        ((float *)data)[index] = (float)value;
    else
        ((double *)data)[index] = value;
}

static inline void fft_set_complex(Type type, void *data, uint64_t index, Complex value) {
    fft_set_value(type, data, 2 * index, value.re);
    fft_set_value(type, data, 2 * index + 1, value.im);
}

/* The host's rungs. */
void fft_host_textbook_prepare(Job *job), fft_host_textbook_run(Job *job);
void fft_host_tuned_prepare(Job *job), fft_host_tuned_run(Job *job);
void fft_fftw_prepare(Job *job), fft_fftw_run(Job *job), fft_mkl_prepare(Job *job);

/* Both set ERROR_LIMIT where our kernels cannot run, and tell whether `error` is still clear. */
bool fft_kernels_can_index(uint64_t points, Error *error);
bool fft_kernels_serve(const Problem *problem, const DeviceInfo *device, Error *error);

/* The GPU's rungs. */
void fft_textbook_prepare(Job *job), fft_stockham_prepare(Job *job), fft_registers_prepare(Job *job);
void fft_shared_prepare(Job *job), fft_ladder_run(Job *job);
void fft_roundtrip_prepare(Job *job), fft_roundtrip_run(Job *job);
void fft_gpu_tuned_prepare(Job *job), fft_gpu_tuned_run(Job *job);
extern const ConfigList fft_gpu_configs;
void fft_cufft_prepare(Job *job), fft_cufft_run(Job *job);
void fft_vkfft_cuda_prepare(Job *job), fft_vkfft_opencl_prepare(Job *job);

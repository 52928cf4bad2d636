/* The checker's own transform, in fp64: recursive radix 2, and a chirp convolution for other lengths. */
#include "bench/fft/fft.h"

#include "base/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Columns are copied out this many at a time, to use whole cache lines. */
enum { COLUMNS = 4, WORTH_THREADS = 1 << 16 };

typedef struct Tables {
    uint64_t length, padded; /* equal for a power of two, which has no chirp or response */
    Complex *roots;          /* roots[half + j] serves butterfly j of a transform of 2 * half points */
    Complex *chirp, *response;
} Tables;

static Complex half_turns(double fraction) {
    return (Complex){cos(M_PI * fraction), -sin(M_PI * fraction)};
}

static Complex conjugate(Complex z) {
    return (Complex){z.re, -z.im};
}

/* From natural order to bit-reversed order. */
static void split(const Complex *roots, Complex *data, uint64_t length) { // NOLINT(misc-no-recursion)
    uint64_t half = length / 2;
    for (uint64_t j = 0; j < half; j++) {
        Complex a = data[j], b = data[half + j];
        data[j] = (Complex){a.re + b.re, a.im + b.im};
        data[half + j] = complex_multiply((Complex){a.re - b.re, a.im - b.im}, roots[half + j]);
    }
    if (half > 1) {
        split(roots, data, half);
        split(roots, data + half, half);
    }
}

/* Undoes `split`, but for a factor of `length`. */
static void join(const Complex *roots, Complex *data, uint64_t length) { // NOLINT(misc-no-recursion)
    uint64_t half = length / 2;
    if (half > 1) {
        join(roots, data, half);
        join(roots, data + half, half);
    }
    for (uint64_t j = 0; j < half; j++) {
        Complex a = data[j], b = complex_multiply(data[half + j], conjugate(roots[half + j]));
        data[j] = (Complex){a.re + b.re, a.im + b.im};
        data[half + j] = (Complex){a.re - b.re, a.im - b.im};
    }
}

static void unscramble(Complex *data, uint64_t length) {
    for (uint64_t i = 1, reversed = length / 2; i < length; i++) {
        if (i < reversed) {
            Complex kept = data[i];
            data[i] = data[reversed];
            data[reversed] = kept;
        }
        reversed ^= length - (length >> (__builtin_ctzll(i + 1) + 1));
    }
}

static bool make_tables(Tables *tables, uint64_t length) {
    uint64_t padded = size_is_power_of_two(length) ? length : UINT64_C(4) << size_log2(length);
    Complex *roots = memory_bulk((padded == length ? length : 2 * padded + length) * sizeof *roots);
    *tables = (Tables){length, padded, roots};
    if (!roots)
        return false;
    uint64_t half = padded / 2;
#pragma omp parallel for if (half > WORTH_THREADS)
    for (uint64_t j = 0; j < half; j++)
        roots[half + j] = half_turns((double)j / (double)half);
    for (uint64_t j = half; j-- > 1;)
        roots[j] = roots[2 * j];
    if (padded == length)
        return true;
    Complex *response = tables->response = roots + padded, *chirp = tables->chirp = response + padded;
    memset(response, 0, padded * sizeof *response);
    for (uint64_t j = 0; j < length; j++) {
        double centred = (double)((j * j + length) % (2 * length)) - (double)length;
        chirp[j] = half_turns(centred / (double)length);
        response[j] = response[(padded - j) % padded] =
            (Complex){chirp[j].re / (double)padded, -chirp[j].im / (double)padded};
    }
    split(roots, response, padded);
    return true;
}

/* `line` has room for the padded length. */
static void transform_line(const Tables *tables, Complex *line) {
    uint64_t length = tables->length, padded = tables->padded;
    if (padded == length) {
        split(tables->roots, line, length);
        unscramble(line, length);
        return;
    }
    for (uint64_t j = 0; j < padded; j++)
        line[j] = j < length ? complex_multiply(line[j], tables->chirp[j]) : (Complex){0};
    split(tables->roots, line, padded);
    for (uint64_t j = 0; j < padded; j++)
        line[j] = complex_multiply(line[j], tables->response[j]);
    join(tables->roots, line, padded);
    for (uint64_t j = 0; j < length; j++)
        line[j] = complex_multiply(line[j], tables->chirp[j]);
}

static void transform_columns(const Tables *tables, Complex *data, uint64_t stride, uint64_t columns,
                              Complex *lines) {
    for (uint64_t j = 0; j < tables->length; j++)
        for (uint64_t column = 0; column < columns; column++)
            lines[column * tables->padded + j] = data[j * stride + column];
    for (uint64_t column = 0; column < columns; column++)
        transform_line(tables, lines + column * tables->padded);
    for (uint64_t j = 0; j < tables->length; j++)
        for (uint64_t column = 0; column < columns; column++)
            data[j * stride + column] = lines[column * tables->padded + j];
}

/* Along the middle axis of data[outer][length][inner]. False for want of memory. */
static bool transform_axis(Complex *data, uint64_t outer, uint64_t length, uint64_t inner) {
    Tables tables;
    if (length == 1)
        return true;
    if (!make_tables(&tables, length))
        return false;
    uint64_t groups = size_divide_up(inner, COLUMNS);
    bool in_place = inner == 1 && tables.padded == length, ok = true;
#pragma omp parallel reduction(&& : ok) if (outer * length * inner > WORTH_THREADS)
    {
        Complex *lines = NULL;
#pragma omp for schedule(static)
        for (uint64_t task = 0; task < outer * groups; task++) {
            uint64_t column = task % groups * COLUMNS;
            Complex *first = data + task / groups * length * inner + column;
            if (!in_place && !lines && ok)
                lines = memory_bulk(size_min(inner, COLUMNS) * tables.padded * sizeof *lines);
            if (in_place)
                transform_line(&tables, first);
            else if (lines)
                transform_columns(&tables, first, inner, size_min(inner - column, COLUMNS), lines);
            else
                ok = false;
        }
        free(lines);
    }
    free(tables.roots);
    return ok;
}

static bool forward(const Transform *transform, Complex *data) {
    return transform_axis(data, transform->batch * transform->height, transform->width, 1) &&
           transform_axis(data, transform->batch, transform->height, transform->width);
}

static void conjugate_all(Complex *data, uint64_t count, double divisor) {
#pragma omp parallel for if (count > WORTH_THREADS)
    for (uint64_t i = 0; i < count; i++)
        data[i] = (Complex){data[i].re / divisor, -data[i].im / divisor};
}

static bool inverse(const Transform *transform, Complex *data) {
    uint64_t points = transform->width * transform->height;
    conjugate_all(data, points * transform->batch, (double)points);
    bool ok = forward(transform, data);
    conjugate_all(data, points * transform->batch, 1);
    return ok;
}

static void zero_low_frequencies(const Transform *transform, Complex *data) {
    int64_t width = (int64_t)transform->width, height = (int64_t)transform->height;
    for (int64_t row = 0; row < height * (int64_t)transform->batch; row++) {
        int64_t fy = (row + height / 2) % height - height / 2;
        for (int64_t x = 0; x < width; x++) {
            int64_t fx = 2 * x < width ? x : x - width;
            if ((uint64_t)(fx * fx + fy * fy) < transform->radius * transform->radius)
                data[row * width + x] = (Complex){0};
        }
    }
}

static void halve_spectrum(const Transform *transform, Complex *data) {
    uint64_t half = fft_half_width(transform);
    for (uint64_t row = 1; row < transform->batch * transform->height; row++)
        memmove(data + row * half, data + row * transform->width, half * sizeof *data);
}

/* In the spectrum of a real array, bin (-x, -y) is the conjugate of bin (x, y). */
static void complete_spectrum(const Transform *transform, Complex *data) {
    uint64_t width = transform->width, height = transform->height, half = fft_half_width(transform);
    for (uint64_t row = transform->batch * height; row-- > 1;)
        memmove(data + row * width, data + row * half, half * sizeof *data);
    for (uint64_t row = 0; row < transform->batch * height; row++) {
        uint64_t y = row % height, mirror = row - y + (height - y) % height;
        for (uint64_t x = half; x < width; x++)
            data[row * width + x] = conjugate(data[mirror * width + width - x]);
    }
}

bool fft_reference(const Transform *transform, Complex *data, Error *error) {
    FftOp op = transform->op;
    bool ok = op == FFT_INVERSE || op == FFT_IRFFT || forward(transform, data);
    if (op == FFT_HIGHPASS)
        zero_low_frequencies(transform, data);
    else if (op == FFT_RFFT)
        halve_spectrum(transform, data);
    else if (op == FFT_IRFFT)
        complete_spectrum(transform, data);
    ok = ok && (op == FFT_FORWARD || op == FFT_RFFT || inverse(transform, data));
    return ok || error_set(error, ERROR_LIMIT, "too little memory for the reference transform");
}

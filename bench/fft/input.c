/* The FFT's input: generated, or from the user's file. */
#include "bench/fft/fft.h"

#include "base/image.h"
#include "base/random.h"
#include "bench/numbers.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

/* Pixels and 16-bit samples arrive as i32. Wider integers have more digits than f32's sums would keep. */
static bool suits_f32(const Array *array) {
    for (uint64_t i = 0, count = array->type == TYPE_I32 ? array_values(array) : 0; i < count; i++)
        if (llabs(((const int32_t *)array->data)[i]) > UINT16_MAX)
            return false;
    return array->type == TYPE_F32 || array->type == TYPE_I32;
}

bool fft_load(Source *source, Error *error) {
    const char *path = source->paths.items[0];
    Array *array = &source->arrays[0];
    if (!array_read_or_image(path, source->column, array, error))
        return false;
    source->shape.rank = array->shape.rank;
    for (int i = 0; i < array->shape.rank; i++)
        source->shape.extent[i] = array->shape.extent[array->shape.rank - 1 - i];
    source->type = suits_f32(array) ? TYPE_F32 : TYPE_F64;
    return numbers_check_f64(source, error);
}

static bool generate(Problem *problem, Error *error) {
    void *data = problem_new_input(problem, 0, error);
    uint64_t count = problem->inputs[0].bytes / type_size(problem->type);
    if (!data)
        return false;
#pragma omp parallel for schedule(static) if (count > 1 << 16)
    for (uint64_t i = 0; i < count; i++)
        fft_set_value(problem->type, data, i, random_signed(problem->seed, i));
    return true;
}

/* Each bin depends on every point, so one NaN or overflow would leave nothing to check. */
static bool check_values(const Problem *problem, uint64_t count, uint64_t parts, Error *error) {
    Transform transform = fft_transform(problem);
    uint64_t points = transform.width * transform.height;
    bool is_f32 = problem->type == TYPE_F32;
    double limit = (is_f32 ? FLT_MAX : DBL_MAX) / (4 * (double)points);
    /* Other lengths may take a convolution, padded up to four times, and scale it only at the end. */
    if (!size_is_power_of_two(points))
        limit /= 4 * (double)size_max(transform.width, transform.height);
    for (uint64_t i = 0; i < count; i++) {
        double value = fft_value(problem->type, problem->inputs[0].data, i);
        if (!(fabs(value) <= limit))
            return error_set(error, ERROR_USAGE, "%s holds %g at index %" PRIu64 ", %s",
                             file_name(problem->source->paths.items[0]), value, i / parts,
                             !isfinite(value) ? "which would spread to every bin; replace it"
                             : is_f32         ? "which could overflow f32; try --type=f64"
                                              : "which could overflow f64; scale the input down");
    }
    return true;
}

static bool take_input(Problem *problem, Error *error) {
    const Array *array = &problem->source->arrays[0];
    Transform transform = fft_transform(problem);
    RowLayout row = fft_input_row(&transform);
    uint64_t points = transform.batch * transform.height * row.points, parts = array->is_complex ? 2 : 1;
    if (!problem_take_input(problem, 0, array, problem->type, error) ||
        !check_values(problem, points * parts, parts, error))
        return false;
    /* The array may be borrowed, and the half spectrum is about to change. */
    if (parts == row.parts && transform.op != FFT_IRFFT)
        return true;
    const void *given = problem->inputs[0].data;
    void *data = problem_new_input(problem, 0, error);
    for (uint64_t i = 0; data && i < points; i++)
        fft_set_complex(problem->type, data, i,
                        (Complex){fft_value(problem->type, given, i * parts),
                                  parts == 2 ? fft_value(problem->type, given, 2 * i + 1) : 0});
    return data;
}

/* In a real array's spectrum, the columns of frequency 0 and width / 2 mirror themselves: bin -y is the
 * conjugate of bin y. NumPy ignores the part of them that does not, and cuFFT's answer to it is undefined. */
static void keep_hermitian_part(const Problem *problem, void *data, uint64_t column) {
    Transform transform = fft_transform(problem);
    Type type = problem->type;
    uint64_t height = transform.height, half = fft_half_width(&transform);
    for (uint64_t top = 0; top < transform.batch * height; top += height) {
        for (uint64_t y = 0; y <= height / 2; y++) {
            uint64_t bin = (top + y) * half + column, mirror = (top + (height - y) % height) * half + column;
            double re = (fft_value(type, data, 2 * bin) + fft_value(type, data, 2 * mirror)) / 2;
            double im = (fft_value(type, data, 2 * bin + 1) - fft_value(type, data, 2 * mirror + 1)) / 2;
            fft_set_complex(type, data, mirror, (Complex){re, -im});
            fft_set_complex(type, data, bin, (Complex){re, im});
        }
    }
}

bool fft_make_input(Problem *problem, Error *error) {
    Transform transform = fft_transform(problem);
    if (!(problem->source ? take_input(problem, error) : generate(problem, error)))
        return false;
    if (transform.op == FFT_IRFFT)
        keep_hermitian_part(problem, (void *)problem->inputs[0].data, 0);
    if (transform.op == FFT_IRFFT && transform.width % 2 == 0)
        keep_hermitian_part(problem, (void *)problem->inputs[0].data, transform.width / 2);
    return true;
}

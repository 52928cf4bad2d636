/* The matrices: generated, or read from the user's files; and the product's file. */
#include "bench/matmul/matmul.h"

#include "base/random.h"
#include "bench/numbers.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>

/* A one-dimensional .npy file is a row on the left and a column on the right, as in NumPy. */
static bool is_vector(const Array *array) {
    return array->typed && array->shape.rank == 1;
}

static Shape matrix_shape(const Array *array, bool on_left) {
    uint64_t length = array->shape.extent[0];
    if (array->shape.rank == 2)
        return array->shape;
    return on_left && is_vector(array) ? (Shape){2, {1, length}} : (Shape){2, {length, 1}};
}

static bool read_matrix(const char *path, const char *column, Array *array, Error *error) {
    if (!array_read(path, column, array, error))
        return false;
    if (array->is_complex)
        return error_set(error, ERROR_USAGE, "%s holds complex numbers; matmul takes real ones", path);
    if (array->shape.rank > 2)
        return error_set(error, ERROR_USAGE, "%s has more than two dimensions; matmul takes matrices", path);
    uint64_t count = type_is_float(array->type) ? array_values(array) : 0;
    for (uint64_t i = 0; i < count; i++)
        if (!isfinite(matmul_element(array->type, array->data, i)))
            return error_set(error, ERROR_USAGE,
                             "%s: element %" PRIu64 " is %g; only a finite product can be checked", path, i,
                             matmul_element(array->type, array->data, i));
    return true;
}

bool matmul_load(Source *source, Error *error) {
    if (source->paths.count != 2)
        return error_set(error, ERROR_USAGE, "matmul takes two files: --input=A --input=B");
    char *const *paths = source->paths.items;
    Array *arrays = source->arrays;
    if (!read_matrix(paths[0], source->column, &arrays[0], error) ||
        !read_matrix(paths[1], source->column, &arrays[1], error))
        return false;
    Shape a = matrix_shape(&arrays[0], true), b = matrix_shape(&arrays[1], false);
    if (a.extent[1] != b.extent[0])
        return error_set(error, ERROR_USAGE,
                         "%s is %s and %s is %s; the first needs as many columns as the second has rows",
                         paths[0], label_shape(a).text, paths[1], label_shape(b).text);
    source->shape = (Shape){3, {a.extent[0], b.extent[1], a.extent[1]}};
    source->type = arrays[0].type == TYPE_F32 && arrays[1].type == TYPE_F32 ? TYPE_F32 : TYPE_F64;
    return numbers_check_f64(source, error);
}

/* To nearest, ties to even. */
static uint16_t round_to_bf16(float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return (uint16_t)((bits + 0x7fff + (bits >> 16 & 1)) >> 16);
}

static void generate(const Problem *problem, int port, void *data) {
    uint64_t count = problem->inputs[port].bytes / type_size(problem->type);
    uint64_t seed = random_bits(problem->seed, (uint64_t)port);
    bool integers = problem->settings[SETTING_DATA].number == DATA_INTEGERS;
#pragma omp parallel for schedule(static) if (count > 1 << 16)
    for (uint64_t i = 0; i < count; i++) {
        double value = random_signed(seed, i);
        if (integers) /* never 0, so that any lost term shows */
            value = (int)(value * 4) + (value < 0 ? -1 : 1);
        else if (problem->type == TYPE_I8)
            value = floor(value * -INT8_MIN);
        if (problem->type == TYPE_F64)
            ((double *)data)[i] = value;
        else if (problem->type == TYPE_BF16)
            ((uint16_t *)data)[i] = round_to_bf16((float)value);
        else if (problem->type == TYPE_F16)
            ((uint16_t *)data)[i] = (uint16_t)small_float_encode(SMALL_F16, value);
        else if (problem->type == TYPE_E4M3)
            ((uint8_t *)data)[i] = (uint8_t)small_float_encode(SMALL_E4M3, value);
        else if (problem->type == TYPE_I8)
            ((int8_t *)data)[i] = (int8_t)value;
        else
            ((float *)data)[i] = (float)value;
    }
}

bool matmul_has_integers(const Source *source) {
    return !type_is_float(source->arrays[0].type) && !type_is_float(source->arrays[1].type);
}

/* Gives each row's largest magnitude, and returns the matrix's. */
static double measure_rows(const Problem *problem, int port, uint64_t rows, uint64_t columns,
                           double sizes[]) {
    double largest = 0;
#pragma omp parallel for schedule(static) reduction(max : largest) if (rows * columns > 1 << 18)
    for (uint64_t i = 0; i < rows; i++) {
        double size = 0;
        for (uint64_t j = 0; j < columns; j++) {
            double value = fabs(matmul_value(problem, port, i, j));
            size = value > size ? value : size;
        }
        sizes[i] = size;
        largest = fmax(largest, size);
    }
    return largest;
}

/* No partial sum, in any order, is larger. `sizes` are those of B's rows. */
static long double bound_sums(const Problem *problem, const double sizes[]) {
    Product product = matmul_product(problem);
    long double bound = 0;
#pragma omp parallel for schedule(static) reduction(max : bound) if (product.m * product.k > 1 << 18)
    for (uint64_t i = 0; i < product.m; i++) {
        long double sum = 0;
        for (uint64_t l = 0; l < product.k; l++)
            sum += fabsl(matmul_value(problem, 0, i, l)) * sizes[l];
        bound = fmaxl(bound, sum);
    }
    return bound;
}

/* Refuses a product that may overflow, or one of integers that may be rounded without the user's leave. */
static bool check_range(Problem *problem, Error *error) {
    Product product = matmul_product(problem);
    double *sizes = problem_allocate(problem, size_max(product.m, product.k) * sizeof *sizes, error);
    if (!sizes)
        return false;
    double largest = problem->type == TYPE_TF32 ? measure_rows(problem, 0, product.m, product.k, sizes) : 0;
    largest = fmax(largest, measure_rows(problem, 1, product.k, product.n, sizes));
    if (problem->type == TYPE_TF32 && largest >= 0x1.ffep127)
        return error_set(error, ERROR_LIMIT, "the value %g overflows tf32; try --type=f32", largest);
    long double bound = bound_sums(problem, sizes);
    if (problem->type == TYPE_F64 && bound > DBL_MAX)
        return error_set(error, ERROR_LIMIT, "the product may overflow f64; scale the input down");
    if (problem->type == TYPE_I8 && bound > INT32_MAX)
        return error_set(error, ERROR_LIMIT, "the product may overflow i32; try --type=f64");
    if (problem->type != TYPE_F64 && bound > FLT_MAX)
        return error_set(error, ERROR_LIMIT, "the product may overflow f32; try --type=f64");
    if (matmul_has_integers(problem->source) && !problem->source->is_type_given && bound > 0x1p53)
        return error_set(error, ERROR_USAGE,
                         "the product of these integers may reach %.2Lg, and f64 is exact only up to 2^53; "
                         "add --type=f64 to allow rounding",
                         bound);
    return true;
}

/* For the 8-bit types. */
static bool transpose_b(Problem *problem, Error *error) {
    Product product = matmul_product(problem);
    const uint8_t *given = problem->inputs[1].data;
    uint8_t *transposed = problem_new_input(problem, 1, error);
    for (uint64_t j = 0; transposed && j < product.n; j++)
        for (uint64_t l = 0; l < product.k; l++)
            transposed[j * product.k + l] = given[l * product.n + j];
    return transposed != NULL;
}

bool matmul_make_inputs(Problem *problem, Error *error) {
    Type stored = problem->type == TYPE_TF32 ? TYPE_F32 : problem->type;
    for (int port = 0; port < 2; port++) {
        void *data = problem->source ? NULL : problem_new_input(problem, port, error);
        if (data)
            generate(problem, port, data);
        else if (!problem->source ||
                 !problem_take_input(problem, port, &problem->source->arrays[port], stored, error))
            return false;
    }
    return !problem->source ||
           ((!matmul_has_transposed_b(stored) || transpose_b(problem, error)) && check_range(problem, error));
}

bool matmul_save(const Problem *problem, const void *const outputs[], const char *path, Error *error) {
    Array result = {.type = matmul_result_type(problem), .data = (void *)outputs[0]};
    /* A vector leaves no dimension in the product. */
    for (int port = 0; port < 2; port++)
        if (!problem->source || !is_vector(&problem->source->arrays[port]))
            result.shape.extent[result.shape.rank++] = problem->shape.extent[port];
    return array_write(path, &result, error);
}

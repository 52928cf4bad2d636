/* The vector workload's reference and checker. IEEE 754 fixes every sum and product, so the check is exact.
 */
#include "bench/vector/vector.h"

#include "bench/mistakes.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { BLOCK = 256 };

/* A block at a time, with the branch folded into b's sign: no variant works this way. */
#define DEFINE_EXPECT(name, Element)                                                                         \
    static void expect_##name(const Operands *operands, uint64_t first, uint64_t count) {                    \
        Formula formula = operands->formula;                                                                 \
        Element b[BLOCK] = {0}, c[BLOCK] = {0};                                                              \
        for (uint64_t i = 0; i < count; i++) {                                                               \
            c[i] = ((const Element *)operands->a)[(first + i) * formula.stride];                             \
            b[i] = ((const Element *)operands->b)[(first + i) * formula.stride];                             \
            b[i] = (first + i) & formula.branch ? -b[i] : b[i];                                              \
        }                                                                                                    \
        for (uint32_t repeat = 0; repeat < formula.repeats; repeat++)                                        \
            for (int i = 0; i < BLOCK; i++)                                                                  \
                c[i] = formula.multiplies ? c[i] * b[i] : c[i] + b[i];                                       \
        memcpy((Element *)operands->c + first, c, count * sizeof *c);                                        \
    }
VECTOR_TYPES(DEFINE_EXPECT)

bool vector_make_reference(Problem *problem, Error *error) {
    problem->reference = problem_allocate(problem, problem->outputs[0].bytes, error);
    if (!problem->reference)
        return false;
    Operands operands =
        vector_operands(problem, problem->inputs[0].data, problem->inputs[1].data, problem->reference);
#pragma omp parallel for schedule(static) if (problem->elements > 1 << 16)
    for (uint64_t first = 0; first < problem->elements; first += BLOCK)
        VECTOR_FOR(expect, problem->type)(&operands, first, size_min(BLOCK, problem->elements - first));
    return true;
}

static int64_t integer_at(Type type, const void *data, uint64_t index) {
    return type == TYPE_I32 ? ((const int32_t *)data)[index] : ((const int64_t *)data)[index];
}

static double real_at(Type type, const void *data, uint64_t index) {
    return type == TYPE_F32 ? ((const float *)data)[index] : ((const double *)data)[index];
}

static bool wraps(const Operands *operands, uint64_t index) {
    Formula formula = operands->formula;
    int64_t a = integer_at(operands->type, operands->a, index * formula.stride), c;
    int64_t b = integer_at(operands->type, operands->b, index * formula.stride);
    if ((index & formula.branch) && __builtin_sub_overflow(0, b, &b))
        return true;
    return (formula.multiplies ? __builtin_mul_overflow(a, b, &c) : __builtin_add_overflow(a, b, &c)) ||
           (operands->type == TYPE_I32 && c != (int32_t)c);
}

bool vector_check_range(const Problem *problem, Error *error) {
    Type type = problem->type;
    if (!problem->source || problem->source->is_type_given || type_is_float(type))
        return true;
    Operands operands = vector_operands(problem, problem->inputs[0].data, problem->inputs[1].data, NULL);
    for (uint64_t i = 0; i < problem->elements; i++)
        if (wraps(&operands, i))
            return error_set(
                error, ERROR_USAGE, "c[%" PRIu64 "] does not fit %s; add %s, or --type=%s to let it wrap", i,
                type_name(type), type == TYPE_I32 ? "--type=i64 to hold it" : "--type=f64 to round it",
                type_name(type));
    return true;
}

/* The sign of a zero counts. Processors differ in which NaN they give. */
static bool agree(Type type, const void *got, const void *expected, uint64_t index) {
    if (!type_is_float(type))
        return integer_at(type, got, index) == integer_at(type, expected, index);
    double x = real_at(type, got, index), y = real_at(type, expected, index);
    return x == y ? !signbit(x) == !signbit(y) : isnan(x) && isnan(y);
}

static Label label_element(Type type, const void *data, uint64_t index, int digits) {
    return type_is_float(type) ? label_printf("%.*g", digits, real_at(type, data, index))
                               : label_printf("%" PRId64, integer_at(type, data, index));
}

static void report(const Problem *problem, const void *got, uint64_t first, Error *failure) {
    Type type = problem->type;
    int digits = type == TYPE_F32 ? FLT_DECIMAL_DIG : DBL_DECIMAL_DIG;
    error_set(failure, ERROR_WRONG, "c[%" PRIu64 "] is %s, expected %s", first,
              label_element(type, got, first, digits).text,
              label_element(type, problem->reference, first, digits).text);
    Mistakes mistakes = mistakes_start((Shape){1, {problem->elements}});
    for (uint64_t i = first, size = type_size(type); i < problem->elements; i++)
        if (!agree(type, got, problem->reference, i))
            mistakes_add(&mistakes, i, (const char *)got + i * size, size);
    mistakes_finish(&mistakes, failure);
}

void vector_check(const Problem *problem, const void *const outputs[], Verdict *verdict) {
    Type type = problem->type;
    uint64_t count = problem->elements, wrong = count, size = type_size(type);
#pragma omp parallel for reduction(min : wrong) schedule(static) if (count > 1 << 16)
    for (uint64_t first = 0; first < count; first += BLOCK) {
        uint64_t end = size_min(first + BLOCK, count);
        if (memcmp((const char *)outputs[0] + first * size, (const char *)problem->reference + first * size,
                   (end - first) * size) == 0)
            continue;
        for (uint64_t i = first; i < end; i++)
            if (!agree(type, outputs[0], problem->reference, i))
                wrong = size_min(wrong, i);
    }
    if (wrong < count)
        report(problem, outputs[0], wrong, &verdict->failure);
    uint32_t repeats = vector_formula(problem).repeats;
    if (count)
        snprintf(verdict->answer, sizeof verdict->answer, "last=%.24s%.24s",
                 label_element(type, outputs[0], count - 1, type == TYPE_F32 ? 7 : 15).text,
                 repeats > 1 ? label_printf(" repeats=%u", repeats).text : "");
}

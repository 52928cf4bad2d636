/* The input of a user's workload, the answer of its reference, and the comparison with that answer. */
#include "bench/user/description.h"

#include "backends/threads.h"
#include "base/random.h"
#include "base/statistics.h"
#include "bench/mistakes.h"

#define GPUBENCH_ITSELF
#include "include/gpubench.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <setjmp.h>
#include <stdio.h>
#include <string.h>

enum { BLOCK = 4096, SAMPLES = 255 };

typedef struct Expected {
    void *outputs[PROBLEM_PORTS];
    double typical[PROBLEM_PORTS]; /* magnitudes, of floats */
} Expected;

static double real_at(Type type, const void *data, uint64_t index) {
    return type == TYPE_F32 ? ((const float *)data)[index] : ((const double *)data)[index];
}

static void generate(Type type, uint64_t count, uint64_t seed, void *data) {
    size_t size = type_size(type);
#pragma omp parallel for schedule(static) if (count > 1 << 16)
    for (uint64_t i = 0; i < count; i++) {
        uint64_t bits = random_bits(seed, i);
        if (type == TYPE_F32)
            ((float *)data)[i] = (float)((int64_t)bits >> 39) * 0x1p-24F;
        else if (type == TYPE_F64)
            ((double *)data)[i] = random_signed(seed, i);
        else if (size == 1)
            ((uint8_t *)data)[i] = (uint8_t)bits;
        else if (size == 4)
            ((uint32_t *)data)[i] = (uint32_t)bits;
        else
            ((uint64_t *)data)[i] = bits;
    }
}

/* `count` words are already there. */
static void call_with(UserFunction *function, uintptr_t words[USER_WORDS], int count,
                      const uint64_t numbers[ENTRY_SIZES]) {
    for (int i = 0; i < ENTRY_SIZES; i++)
        words[count + i] = numbers[i];
    user_call(function, words);
}

static bool make_input(const DescribedArray *array, int port, const uint64_t numbers[ENTRY_SIZES],
                       Problem *problem, Error *error) {
    if (problem->source && (size_t)port < problem->source->paths.count)
        return problem_take_input(problem, port, &problem->source->arrays[port], array->type, error);
    void *data = problem_new_input(problem, port, error);
    if (data)
        generate(array->type, shape_elements(array->shape), random_bits(problem->seed, (uint64_t)port), data);
    if (data && array->make)
        call_with(array->make, (uintptr_t[USER_WORDS]){(uintptr_t)data}, 1, numbers);
    return data != NULL;
}

typedef struct ReferenceCall {
    gpubench_context context; /* first, so that a call finds the rest from it */
    Problem *problem;
    Error *error;
    jmp_buf escape;
} ReferenceCall;

static void *give_scratch(gpubench_context *context, size_t bytes) {
    ReferenceCall *call = (ReferenceCall *)context;
    void *memory = problem_allocate(call->problem, bytes, call->error);
    if (!memory)
        longjmp(call->escape, 1);
    return memory;
}

static void call_reference(const Description *description, const uint64_t numbers[ENTRY_SIZES],
                           ReferenceCall *call) {
    const Expected *expected = call->problem->reference;
    uintptr_t words[USER_WORDS] = {(uintptr_t)&call->context};
    for (int port = 0; port < description->input_count; port++)
        words[1 + port] = (uintptr_t)call->problem->inputs[port].data;
    for (int port = 0; port < description->output_count; port++)
        words[1 + description->input_count + port] = (uintptr_t)expected->outputs[port];
    if (!setjmp(call->escape))
        call_with(description->reference, words, 1 + description->input_count + description->output_count,
                  numbers);
}

/* The median of some of the magnitudes that are not 0, so that neither outliers nor many zeros move it. A NaN
 * is refused, since an element that a variant never wrote is a NaN too. */
static double find_typical(const DescribedArray *array, const void *data, Error *error) {
    double magnitudes[SAMPLES] = {0};
    uint64_t count = shape_elements(array->shape), step = size_divide_up(count, SAMPLES), next = 0;
    size_t found = 0;
    for (uint64_t i = 0; i < count; i++) {
        double magnitude = fabs(real_at(array->type, data, i));
        if (isnan(magnitude))
            return error_set(error, ERROR_SYSTEM,
                             "the reference gives NaN for element %" PRIu64
                             " of %s, so no answer can be checked",
                             i, array->name);
        if (i >= next && magnitude > 0 && isfinite(magnitude)) {
            magnitudes[found++] = magnitude;
            next = i + step;
        }
    }
    return found ? statistics_summarise(magnitudes, found).median : 0;
}

bool description_fill(const Description *description, const uint64_t numbers[ENTRY_SIZES], Problem *problem,
                      Error *error) {
    static const struct gpubench_calls calls = {.scratch = give_scratch};
    for (int port = 0; port < description->input_count; port++)
        if (!make_input(&description->inputs[port], port, numbers, problem, error))
            return false;
    Expected *expected = problem->reference = problem_allocate(problem, sizeof *expected, error);
    if (!expected)
        return false;
    for (int port = 0; port < description->output_count; port++) {
        if (!(expected->outputs[port] = problem_allocate(problem, problem->outputs[port].bytes, error)))
            return false;
        memset(expected->outputs[port], 0, problem->outputs[port].bytes);
    }
    call_reference(description, numbers,
                   &(ReferenceCall){{.threads = threads_team(), .calls = &calls}, problem, error});
    for (int port = 0; port < description->output_count && error_ok(error); port++)
        if (type_is_float(description->outputs[port].type))
            expected->typical[port] =
                find_typical(&description->outputs[port], expected->outputs[port], error);
    return error_ok(error);
}

static Label label_element(Type type, const void *data, uint64_t index) {
    switch (type) {
    case TYPE_BYTE:
        return label_printf("%d", ((const uint8_t *)data)[index]);
    case TYPE_I32:
        return label_printf("%" PRId32, ((const int32_t *)data)[index]);
    case TYPE_U32:
        return label_printf("%" PRIu32, ((const uint32_t *)data)[index]);
    case TYPE_I64:
        return label_printf("%" PRId64, ((const int64_t *)data)[index]);
    case TYPE_U64:
        return label_printf("%" PRIu64, ((const uint64_t *)data)[index]);
    default:
        return label_printf("%.*g", type == TYPE_F32 ? FLT_DECIMAL_DIG : DBL_DECIMAL_DIG,
                            real_at(type, data, index));
    }
}

/* One output, and what it should be. */
typedef struct Pair {
    const DescribedArray *array;
    const char *got, *expected;
    double typical, tolerance;
} Pair;

/* An element near 0 may be the difference of typical ones, and carries their rounding errors. */
static double relative_error(const Pair *pair, uint64_t index) {
    Type type = pair->array->type;
    size_t size = type_size(type);
    if (!type_is_float(type))
        return memcmp(pair->got + index * size, pair->expected + index * size, size) == 0 ? 0 : INFINITY;
    double got = real_at(type, pair->got, index), expected = real_at(type, pair->expected, index);
    double error = got == expected ? 0 : fabs(got - expected) / fmax(fabs(expected), pair->typical);
    return isnan(error) ? INFINITY : error;
}

static double largest_error(const Pair *pair) {
    uint64_t count = shape_elements(pair->array->shape), size = type_size(pair->array->type);
    double largest = 0;
#pragma omp parallel for reduction(max : largest) schedule(static) if (count > 1 << 16)
    for (uint64_t first = 0; first < count; first += BLOCK) {
        uint64_t end = size_min(first + BLOCK, count);
        if (memcmp(pair->got + first * size, pair->expected + first * size, (end - first) * size) != 0)
            for (uint64_t i = first; i < end; i++)
                largest = fmax(largest, relative_error(pair, i));
    }
    return largest;
}

static void describe_mistakes(const Pair *pair, double largest, Error *failure) {
    const DescribedArray *array = pair->array;
    Mistakes mistakes = mistakes_start(array->shape);
    size_t size = type_size(array->type);
    for (uint64_t i = 0; i < shape_elements(array->shape); i++)
        if (relative_error(pair, i) > pair->tolerance)
            mistakes_add(&mistakes, i, pair->got + i * size, size);
    /* So small an error may be rounding, which the user can allow. */
    Label rounding = largest < 0.01 ? label_printf(" (errors reach %.2g, and the tolerance is %.2g)", largest,
                                                   pair->tolerance)
                                    : (Label){""};
    error_set(failure, ERROR_WRONG, "%s%s is %s, expected %s%s", array->name,
              mistakes_first_place(&mistakes).text,
              label_element(array->type, pair->got, mistakes.first).text,
              label_element(array->type, pair->expected, mistakes.first).text, rounding.text);
    mistakes_finish(&mistakes, failure);
}

void description_check(const Description *description, const Problem *problem, const void *const outputs[],
                       Verdict *verdict) {
    const Expected *expected = problem->reference;
    for (int port = 0; port < description->output_count && error_ok(&verdict->failure); port++) {
        const DescribedArray *array = &description->outputs[port];
        Pair pair = {array, outputs[port], expected->outputs[port]};
        if (type_is_float(array->type)) {
            pair.typical = expected->typical[port];
            pair.tolerance = description->tolerance >= 0 ? description->tolerance
                             : array->type == TYPE_F32   ? 1e-5
                                                         : 1e-12;
        }
        double largest = largest_error(&pair);
        if (largest > pair.tolerance)
            describe_mistakes(&pair, largest, &verdict->failure);
        if (isfinite(largest))
            verdict->error = fmax(verdict->error, largest);
    }
    const DescribedArray *first = description->outputs;
    snprintf(verdict->answer, sizeof verdict->answer, "last=%s",
             label_element(first->type, outputs[0], shape_elements(first->shape) - 1).text);
}

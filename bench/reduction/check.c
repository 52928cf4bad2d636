/* The reduction's checker: integers exactly, and floats to within the reference's limit. */
#include "bench/reduction/partial.h"
#include "bench/reduction/reference.h"

#include "bench/mistakes.h"

#include <float.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

/* The fewest digits that read back as the same number. */
static Label label_float(double value, Type type) {
    Label label = {{0}};
    for (int digits = type == TYPE_F32 ? FLT_DIG : DBL_DIG; digits <= DBL_DECIMAL_DIG; digits++) {
        label = label_printf("%.*g", digits, value);
        if ((type == TYPE_F32 ? strtof(label.text, NULL) : strtod(label.text, NULL)) == value)
            break;
    }
    return label;
}

static long double element_at(const Problem *problem, int port, uint64_t index) {
    const void *data = problem->inputs[port].data;
    return type_is_float(problem->type) ? (long double)reduction_real(problem->type, data, index)
                                        : (long double)reduction_integer(problem->type, data, index);
}

/* Running sums wander, so one of many that lie near the answer would mean nothing. */
static void look_for_partial_sum(const Problem *problem, long double got, double limit, Error *failure) {
    uint64_t count = problem->elements, matches = 0, taken = 0;
    long double sum = 0;
    for (uint64_t i = 0; i < count && matches < 2; i++) {
        sum += element_at(problem, 0, i) * (reduction_op(problem) == OP_DOT ? element_at(problem, 1, i) : 1);
        if (fabsl(sum - got) <= limit) {
            matches++;
            taken = i + 1;
        }
    }
    if (matches == 1 && taken + 1 == count)
        mistakes_append(failure, "; that is the answer without the last element");
    else if (matches == 1)
        mistakes_append(failure,
                        "; that is the answer without the last %" PRIu64 " elements (from %" PRIu64 " on)",
                        count - taken, taken);
    else if (count > 1 && matches == 0 && reduction_op(problem) == OP_SUM &&
             fabsl(sum - element_at(problem, 0, 0) - got) <= limit)
        mistakes_append(failure, "; that is the answer without the first element");
}

static void look_for_extreme(const Problem *problem, long double expected, Error *failure) {
    uint64_t at = 0;
    while (at < problem->elements && element_at(problem, 0, at) != expected)
        at++;
    if (at < problem->elements)
        mistakes_append(failure, "; the right answer is element %" PRIu64 "%s", at,
                        at + 1 == problem->elements ? ", the last" : "");
}

/* Says what a wrong answer has left out, where the input shows that. */
static void explain(const Problem *problem, const void *output, long double got, long double expected,
                    Error *failure) {
    const Reference *reference = problem->reference;
    Op op = reduction_op(problem);
    if (mistakes_note_poison(output, type_size(reduction_result_type(problem)), failure) ||
        !problem->inputs[0].data || problem->inputs[0].host_bytes || !isfinite(got))
        return;
    if (op == OP_MIN || op == OP_MAX)
        look_for_extreme(problem, expected, failure);
    else if (op == OP_SUM || op == OP_DOT)
        look_for_partial_sum(problem, got, type_is_float(problem->type) ? reference->limit : 0, failure);
}

void reduction_check(const Problem *problem, const void *const outputs[], Verdict *verdict) {
    static const Reference anything = {.limit = INFINITY, .scale = INFINITY};
    const Reference *reference = problem->reference ? problem->reference : &anything;
    const char *op = problem->workload->parameters[SETTING_OP].choices[reduction_op(problem)];
    Type type = reduction_result_type(problem);
    if (!type_is_float(type)) {
        int64_t got = reduction_integer(type, outputs[0], 0);
        snprintf(verdict->answer, sizeof verdict->answer, "%s=%" PRId64, op, got);
        if (problem->reference && got != reference->whole) {
            error_set(&verdict->failure, ERROR_WRONG, "the %s is %" PRId64 ", expected %" PRId64, op, got,
                      reference->whole);
            explain(problem, outputs[0], got, reference->whole, &verdict->failure);
        }
        return;
    }
    double got = reduction_real_answer(problem, outputs[0]);
    double error = got == reference->real ? 0 : fabs(got - reference->real);
    snprintf(verdict->answer, sizeof verdict->answer, "%s=%s", op, label_float(got, type).text);
    /* Below the smallest normal number, rounding is absolute. */
    verdict->error = error / fmax(reference->scale, type == TYPE_F32 ? FLT_MIN : DBL_MIN);
    if (!(error <= reference->limit)) {
        error_set(&verdict->failure, ERROR_WRONG,
                  "the %s is %s, expected %s: off by %.2g, where rounding explains at most %.2g", op,
                  label_float(got, type).text, label_float(reference->real, TYPE_F64).text, error,
                  reference->limit);
        if (problem->reference)
            explain(problem, outputs[0], got, reference->real, &verdict->failure);
    } else if (problem->reference && reference->limit > 0 && reference->limit >= fabs(reference->real))
        verdict->caveat = type == TYPE_F32
                              ? "the answer could not be verified: rounding may exceed it (try --type=f64)"
                              : "the answer could not be verified: rounding may exceed it";
}

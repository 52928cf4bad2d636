/* The reduction's checker: integers exactly, and floats to within the reference's limit. */
#include "bench/reduction/partial.h"
#include "bench/reduction/reference.h"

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

void reduction_check(const Problem *problem, const void *const outputs[], Verdict *verdict) {
    static const Reference anything = {.limit = INFINITY, .scale = INFINITY};
    const Reference *reference = problem->reference ? problem->reference : &anything;
    const char *op = problem->workload->parameters[SETTING_OP].choices[reduction_op(problem)];
    Type type = reduction_result_type(problem);
    if (!type_is_float(type)) {
        int64_t got = reduction_integer(type, outputs[0], 0);
        snprintf(verdict->answer, sizeof verdict->answer, "%s=%" PRId64, op, got);
        if (problem->reference && got != reference->whole)
            error_set(&verdict->failure, ERROR_WRONG, "the %s is %" PRId64 ", expected %" PRId64, op, got,
                      reference->whole);
        return;
    }
    double got = reduction_real_answer(problem, outputs[0]);
    double error = got == reference->real ? 0 : fabs(got - reference->real);
    snprintf(verdict->answer, sizeof verdict->answer, "%s=%s", op, label_float(got, type).text);
    /* Below the smallest normal number, rounding is absolute. */
    verdict->error = error / fmax(reference->scale, type == TYPE_F32 ? FLT_MIN : DBL_MIN);
    if (!(error <= reference->limit))
        error_set(&verdict->failure, ERROR_WRONG,
                  "the %s is %s, expected %s: off by %.2g, where rounding explains at most %.2g", op,
                  label_float(got, type).text, label_float(reference->real, TYPE_F64).text, error,
                  reference->limit);
    else if (problem->reference && reference->limit > 0 && reference->limit >= fabs(reference->real))
        verdict->caveat = type == TYPE_F32
                              ? "the answer could not be verified: rounding may exceed it (try --type=f64)"
                              : "the answer could not be verified: rounding may exceed it";
}

#include "bench/reduction/partial.h"

#include <math.h>

uint64_t reduction_output_bytes(const Problem *problem) {
    if (reduction_is_unfinished(problem))
        return reduction_op(problem) == OP_VARIANCE ? sizeof(Moments) : sizeof(Wide);
    return type_size(reduction_result_type(problem));
}

Partial reduction_join(const Problem *problem, Partial a, Partial b) {
    if (!a.count || !b.count)
        return a.count ? a : b;
    Op op = reduction_op(problem);
    a.count += b.count;
    if (op == OP_VARIANCE) {
        a.moments = moments_join(a.moments, b.moments);
    } else if (op == OP_MIN || op == OP_MAX) {
        a.real = op == OP_MIN ? fmin(a.real, b.real) : fmax(a.real, b.real);
        a.whole = ((int64_t)b.whole.low < (int64_t)a.whole.low) == (op == OP_MIN) ? b.whole : a.whole;
    } else {
        a.real += b.real;
        a.whole = wide_join(a.whole, b.whole);
    }
    return a;
}

static double finish(const Problem *problem, Partial total) {
    Op op = reduction_op(problem);
    if (op != OP_MEAN)
        return op == OP_VARIANCE ? moments_variance(total.moments) : total.real;
    return type_is_float(problem->type) ? total.real / (double)total.count
                                        : wide_mean(total.whole, total.count);
}

void reduction_store(const Problem *problem, Partial total, void *output) {
    Type type = reduction_result_type(problem);
    if (reduction_is_unfinished(problem) && reduction_op(problem) == OP_VARIANCE)
        *(Moments *)output = total.moments;
    else if (reduction_is_unfinished(problem))
        *(Wide *)output = total.whole;
    else if (type == TYPE_I32)
        *(uint32_t *)output = (uint32_t)total.whole.low;
    else if (type == TYPE_I64)
        *(uint64_t *)output = total.whole.low;
    else if (type == TYPE_F32)
        *(float *)output = (float)finish(problem, total);
    else
        *(double *)output = finish(problem, total);
}

Partial reduction_load(const Problem *problem, const void *output) {
    Type type = reduction_result_type(problem);
    Partial partial = {problem->elements};
    if (reduction_is_unfinished(problem) && reduction_op(problem) == OP_VARIANCE)
        partial.moments = *(const Moments *)output;
    else if (reduction_is_unfinished(problem))
        partial.whole = *(const Wide *)output;
    else if (type_is_float(type))
        partial.real = reduction_real(type, output, 0);
    else
        partial.whole = wide_of(reduction_integer(type, output, 0));
    return partial;
}

double reduction_real_answer(const Problem *problem, const void *output) {
    Partial partial = reduction_load(problem, output);
    return reduction_is_unfinished(problem) ? finish(problem, partial) : partial.real;
}

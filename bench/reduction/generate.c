/* The reduction's generated input: noise, with outliers where a faulty kernel is likeliest to lose them. */
#include "bench/reduction/reduction.h"

#include "base/random.h"

#include <math.h>

/* An element is offset + spread * unit, where noise has units in [-1, 1). */
typedef struct Scale {
    double offset, spread;
} Scale;

/* Integer sums and dot products stay inside 64 bits, and every type has room for the outliers. */
static Scale scale_of(const Problem *problem) {
    Op op = reduction_op(problem);
    bool is_offset = problem->settings[SETTING_DATA].number == DATA_OFFSET,
         is_i32 = problem->type == TYPE_I32;
    if (type_is_float(problem->type))
        return is_offset ? (Scale){1e6, 1.732} : (Scale){0, 1};
    if (op == OP_DOT)
        return is_offset ? (Scale){1000, 2} : (Scale){0, is_i32 ? 0x1p15 : 0x1p18};
    if (is_offset)
        return (Scale){is_i32 || op == OP_SUM ? 1e9 : 1e18, 1732};
    return (Scale){0, is_i32 ? 0x1p29 : op == OP_SUM ? 0x1p36 : 0x1p61};
}

bool reduction_can_generate(const Problem *problem, Error *error) {
    Op op = reduction_op(problem);
    double offset = scale_of(problem).offset, term = op == OP_DOT   ? offset * offset
                                                     : op == OP_SUM ? offset
                                                                    : 0;
    return type_is_float(problem->type) || term * (double)problem->elements < 9e18 ||
           error_set(error, ERROR_LIMIT, "the total would overflow 64 bits; use --type=f64");
}

static inline void put(const Problem *problem, Scale scale, void *data, uint64_t index, double unit) {
    /* Small integers are never 0, so that any lost element shows. */
    double part = problem->settings[SETTING_DATA].number == DATA_INTEGERS
                      ? (double)((int)(unit * 8) + (unit < 0 ? -1 : 1))
                      : unit * scale.spread;
    /* A large i64 is odd, so that it does not survive a trip through f64. */
    if (problem->type == TYPE_I32)
        ((int32_t *)data)[index] = (int32_t)(scale.offset + part);
    else if (problem->type == TYPE_I64)
        ((int64_t *)data)[index] = ((int64_t)scale.offset + (int64_t)part) | (fabs(part) >= 0x1p53);
    else if (problem->type == TYPE_F32)
        ((float *)data)[index] = (float)(scale.offset + part);
    else
        ((double *)data)[index] = scale.offset + part;
}

typedef struct Outlier {
    uint64_t index; /* in the whole */
    double unit;
} Outlier;

/* Only one element can decide a minimum or a maximum. In uniform data it is the last. In the rest its place
 * goes by the size, so that `verify` tries the last, the first and one between. */
static uint64_t place_of_extreme(const Problem *problem, uint64_t seed) {
    uint64_t count = reduction_whole_count(problem);
    if (problem->settings[SETTING_DATA].number == DATA_UNIFORM || count % 3 == 0)
        return count - 1;
    return count % 3 == 1 ? 0 : random_bits(seed, count + 2) % count;
}

/* An outlier at each end changes the answer by far more than its limit. */
static void choose_outliers(const Problem *problem, uint64_t seed, Outlier outliers[2]) {
    Op op = reduction_op(problem);
    uint64_t count = reduction_whole_count(problem), last = count - 1;
    double size = op == OP_VARIANCE && problem->type == TYPE_F32 ? fmax(1, sqrt((double)count) / 64) : 1;
    outliers[0] = (Outlier){0, size * (2.9 + random_signed(seed, count))};
    outliers[1] = (Outlier){last, -size * (2.9 + random_signed(seed, count + 1))};
    if (op == OP_MIN || op == OP_MAX) {
        double unit = op == OP_MIN ? -outliers[0].unit : outliers[0].unit;
        outliers[0] = outliers[1] = (Outlier){place_of_extreme(problem, seed), unit};
    }
}

void reduction_generate(const Problem *problem, int port, void *data) {
    uint64_t seed = random_bits(problem->seed, (uint64_t)port), count = problem->elements;
    Scale scale = scale_of(problem);
#pragma omp parallel for schedule(static) if (count > 1 << 16)
    for (uint64_t i = 0; i < count; i++)
        put(problem, scale, data, i, random_signed(seed, problem->origin + i));
    if (count == 0)
        return;
    Outlier outliers[2];
    choose_outliers(problem, seed, outliers);
    for (const Outlier *outlier = outliers; outlier < outliers + 2; outlier++)
        if (outlier->index >= problem->origin && outlier->index < problem->origin + count)
            put(problem, scale, data, outlier->index - problem->origin, outlier->unit);
}

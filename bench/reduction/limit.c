/* How much rounding a right answer may have: a small multiple of a plain method's, on the same terms.
 *
 * The plain method deals the terms to some lanes, as SIMD code or a grid of threads does. Each lane adds
 * short chains one term at a time, and a pairwise tree adds the chains. */
#include "bench/reduction/reference.h"

#include "base/memory.h"

#include <float.h>
#include <stdlib.h>
#include <string.h>

typedef struct Precision {
    bool is_f32;
    double rounding; /* the most that one operation loses, relatively */
    double tiniest;
    double chain; /* the most terms that a sound method adds in a row */
} Precision;

/* f32 chains are short, or as long as a GPU's half a million threads need. In f64 one loop will do. */
static Precision precision_of(const Problem *problem) {
    double count = (double)problem->elements;
    if (reduction_result_type(problem) == TYPE_F32)
        return (Precision){true, FLT_EPSILON / 2, FLT_TRUE_MIN, fmax(fmin(count, 128), count / 0x1p19)};
    return (Precision){false, DBL_EPSILON / 2, DBL_TRUE_MIN, count};
}

/* What a run of the plain method has lost so far, and at worst; and the squares of its partial sums, in units
 * that keep them in range. */
typedef struct Trial {
    bool is_f32;
    double per_unit, lost, worst, squares;
} Trial;

static inline double trial_round(Trial *trial, Sum exact) {
    double rounded = trial->is_f32 ? (float)exact.value : exact.value;
    trial->lost += (exact.value - rounded) + exact.lost;
    return rounded;
}

static inline double trial_add(Trial *trial, double a, double b) {
    Sum sum = {a};
    sum_add(&sum, b);
    double rounded = trial_round(trial, sum), size = b == 0 ? 0 : rounded * trial->per_unit;
    trial->worst = fabs(trial->lost) > trial->worst ? fabs(trial->lost) : trial->worst;
    trial->squares += size * size;
    return rounded;
}

static Trial run_plain_method(const Terms terms, Trial trial, uint64_t lanes, uint64_t chain) {
    uint64_t rounds = size_divide_up(terms.count, lanes * chain);
    /* A stack of rows of lanes. Two rows are added when they cover equally many terms. */
    double *stack = memory_new(lanes * (size_t)(66 - __builtin_clzll(rounds)), sizeof *stack), *top = stack;
    for (uint64_t round = 1, i = 0; round <= rounds; round++, top += lanes) {
        memset(top, 0, lanes * sizeof *top);
        uint64_t end = size_min(round * lanes * chain, terms.count);
        for (uint64_t lane = 0; i < end; i++, lane = lane + 1 < lanes ? lane + 1 : 0)
            top[lane] = trial_add(&trial, top[lane], trial_round(&trial, terms_at(&terms, i)));
        for (uint64_t done = round; top > stack && (done % 2 == 0 || round == rounds); done /= 2) {
            top -= lanes;
            for (uint64_t lane = 0; lane < lanes; lane++)
                top[lane] = trial_add(&trial, top[lane], top[lanes + lane]);
        }
    }
    for (uint64_t width = lanes; width > 1; width -= width / 2)
        for (uint64_t lane = 0; lane < width / 2; lane++)
            stack[lane] = trial_add(&trial, stack[lane], stack[width - width / 2 + lane]);
    free(stack);
    return trial;
}

/* The error depends on the order, hugely so if the data has a period that the lanes share, and any one order
 * can be lucky. So several are run, and each is allowed both a multiple of what it lost, and ten standard
 * deviations of what independent roundings of its partial sums would. */
static double measured_limit(const Terms *terms, Precision precision, Magnitudes magnitudes) {
    static const struct {
        uint64_t lanes;
        double chains;
    } orders[] = {{1, 1}, {7, 0.8}, {16, 1.3}, {512, 1.1}, {15 << 12, 0.9}};
    double limit = 0, unit = fmax(magnitudes.sum, DBL_MIN);
#pragma omp parallel for reduction(max : limit) schedule(dynamic) if (terms->count > 1 << 16)
    for (size_t i = 0; i < COUNT_OF(orders); i++) {
        Trial trial = run_plain_method(*terms, (Trial){precision.is_f32, 1 / unit}, orders[i].lanes,
                                       (uint64_t)ceil(orders[i].chains * precision.chain));
        limit = fmax(limit, fmax(8 * trial.worst, 4 * precision.rounding * sqrt(trial.squares) * unit));
    }
    /* One huge term can swallow the rest of its chain, wherever that starts. */
    return limit + precision.chain * precision.rounding * magnitudes.largest;
}

/* Whether every order is exact, since the terms are multiples of the last bit of any partial sum. */
static bool adds_exactly(const Terms *terms, Precision precision, Magnitudes magnitudes) {
    if (magnitudes.sum == 0)
        return true;
    double last_bit = ldexp(2 * precision.rounding, ilogb(magnitudes.sum));
    bool is_exact = last_bit >= precision.tiniest;
    for (uint64_t i = 0; i < terms->count && is_exact; i++) {
        Sum term = terms_at(terms, i);
        is_exact = term.lost == 0 && rint(term.value / last_bit) * last_bit == term.value;
    }
    return is_exact;
}

static bool is_generated(const Problem *problem, uint64_t data) {
    return !problem->source && problem->settings[SETTING_DATA].number == data;
}

static double sum_limit(const Problem *problem, const Terms *terms, Precision precision,
                        Magnitudes magnitudes) {
    if (is_generated(problem, DATA_INTEGERS) || adds_exactly(terms, precision, magnitudes))
        return 0;
    /* Noise needs no trial: its partial sums, and their errors, grow as random walks do. */
    if (is_generated(problem, DATA_UNIFORM))
        return 8 * precision.rounding * magnitudes.norm * sqrt(precision.chain / 2 + 32);
    double underflow = terms->factors ? 4 * sqrt((double)terms->count) * precision.tiniest : 0;
    return measured_limit(terms, precision, magnitudes) + underflow;
}

/* No term is negative, so this is mostly relative to the answer. 128 roundings allow for finding the mean. */
static double variance_limit(const Problem *problem, const Terms *terms, Precision precision,
                             Magnitudes magnitudes, double answer) {
    double roundings = 128 + (precision.is_f32 ? precision.chain : 32 * sqrt(precision.chain));
    double limit = roundings * precision.rounding * answer + 4 * precision.tiniest;
    if (precision.is_f32 || is_generated(problem, DATA_UNIFORM))
        return limit;
    return limit + measured_limit(terms, precision, magnitudes) / (double)terms->count;
}

double reduction_limit(const Problem *problem, const Terms *terms, Magnitudes magnitudes, double answer) {
    Precision precision = precision_of(problem);
    Op op = reduction_op(problem);
    if (op == OP_VARIANCE)
        return variance_limit(problem, terms, precision, magnitudes, answer);
    double limit = sum_limit(problem, terms, precision, magnitudes);
    if (op != OP_MEAN || (limit == 0 && answer == 0))
        return limit;
    /* OpenCL's f32 division may lose five roundings. */
    return limit / (double)terms->count + 8 * precision.rounding * fabs(answer) + precision.tiniest;
}

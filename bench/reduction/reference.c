/* The reduction's right answer: from 128-bit sums for integers, and compensated fp64 sums for floats. */
#include "bench/reduction/reference.h"

#include "backends/threads.h"
#include "base/memory.h"

#include <float.h>
#include <inttypes.h>
#include <stdlib.h>

/* What one pass finds: the first four of integers, and the rest of Terms. */
typedef struct Totals {
    Int128 exact;
    bool has_overflowed;
    int64_t lowest, highest;
    Sum sum, deviations;
    double magnitudes, squares, least, most;
} Totals;

typedef struct Pass {
    const Terms *terms;
    Totals *parts;
} Pass;

static void total_integers(void *context, Range range, int part) {
    const Pass *pass = context;
    const Terms terms = *pass->terms;
    Totals totals = {.lowest = INT64_MAX, .highest = INT64_MIN};
    for (uint64_t i = range.begin; i < range.end; i++) {
        int64_t value = reduction_integer(terms.type, terms.elements, i);
        Int128 term = terms.factors ? (Int128)value * reduction_integer(terms.type, terms.factors, i) : value;
        totals.has_overflowed |= __builtin_add_overflow(totals.exact, term, &totals.exact);
        totals.lowest = value < totals.lowest ? value : totals.lowest;
        totals.highest = value > totals.highest ? value : totals.highest;
    }
    pass->parts[part] = totals;
}

static void total_reals(void *context, Range range, int part) {
    const Pass *pass = context;
    const Terms terms = *pass->terms;
    Totals totals = {.least = INFINITY, .most = -INFINITY};
    for (uint64_t i = range.begin; i < range.end; i++) {
        Sum term = terms_at(&terms, i);
        sum_add(&totals.sum, term.value);
        if (terms.factors)
            totals.sum.lost += term.lost;
        if (terms.is_squared)
            sum_add(&totals.deviations, terms_deviation(&terms, i));
        totals.magnitudes += fabs(term.value);
        totals.squares += term.value * term.value;
        totals.least = term.value < totals.least ? term.value : totals.least;
        totals.most = term.value > totals.most ? term.value : totals.most;
    }
    pass->parts[part] = totals;
}

static void sum_join(Sum *sum, Sum other) {
    sum_add(sum, other.value);
    sum->lost += other.lost;
}

static Totals total_all(const Terms *terms, RangeWork *total_range) {
    int parts = terms->count > 1 << 16 ? threads_team() : 1;
    Pass pass = {terms, memory_new((size_t)parts, sizeof(Totals))};
    threads_share(parts, terms->count, 1, total_range, &pass);
    Totals all = pass.parts[0];
    for (const Totals *part = pass.parts + 1; part < pass.parts + parts; part++) {
        all.has_overflowed |=
            part->has_overflowed || __builtin_add_overflow(all.exact, part->exact, &all.exact);
        all.lowest = part->lowest < all.lowest ? part->lowest : all.lowest;
        all.highest = part->highest > all.highest ? part->highest : all.highest;
        sum_join(&all.sum, part->sum);
        sum_join(&all.deviations, part->deviations);
        all.magnitudes += part->magnitudes;
        all.squares += part->squares;
        all.least = fmin(all.least, part->least);
        all.most = fmax(all.most, part->most);
    }
    free(pass.parts);
    return all;
}

/* Explains why the terms' magnitudes do not add up to a number of the problem's type. */
static bool refuse_range(const Problem *problem, Error *error) {
    bool is_extreme = reduction_op(problem) == OP_MIN || reduction_op(problem) == OP_MAX;
    for (int port = 0; port < PROBLEM_PORTS && problem->inputs[port].bytes; port++) {
        for (uint64_t i = 0; i < problem->elements; i++) {
            double value = reduction_real(problem->type, problem->inputs[port].data, i);
            if (isnan(value) || (isinf(value) && !is_extreme))
                return error_set(error, ERROR_USAGE,
                                 "number %" PRIu64
                                 " of the input is %g, so no answer could be checked; remove it",
                                 i + 1, value);
        }
    }
    return error_set(error, ERROR_USAGE, "the input's total overflows %s; %s", type_name(problem->type),
                     problem->type == TYPE_F32 ? "add --type=f64" : "scale it down");
}

static double largest_of(const Problem *problem) {
    return problem->type == TYPE_F32 ? FLT_MAX : DBL_MAX;
}

static Magnitudes magnitudes_of(const Totals *totals) {
    return (Magnitudes){totals->magnitudes, sqrt(totals->squares),
                        fmax(fmax(totals->most, -totals->least), 0)};
}

/* `terms` has the mean, as nearly as an f64 can. */
static bool find_variance(const Problem *problem, Terms terms, Reference *found, Error *error) {
    terms.is_squared = true;
    Totals totals = total_all(&terms, total_reals);
    double count = (double)terms.count, deviations = totals.deviations.value + totals.deviations.lost;
    found->real = found->scale =
        (totals.sum.value + totals.sum.lost - deviations * (deviations / count)) / count;
    /* A kernel's squares are larger until it has found the mean. */
    if (!(found->real <= largest_of(problem) && totals.magnitudes <= DBL_MAX / 0x1p16))
        return refuse_range(problem, error);
    found->limit = reduction_limit(problem, &terms, magnitudes_of(&totals), found->real);
    return true;
}

static bool find_for_integers(const Problem *problem, Terms terms, Reference *found, Error *error) {
    Op op = reduction_op(problem);
    Totals totals = total_all(&terms, total_integers);
    if (op == OP_MEAN) {
        found->real = (double)((long double)totals.exact / terms.count);
        found->scale = fabs(found->real);
        found->limit = 2 * DBL_EPSILON * found->scale;
    } else if (op == OP_VARIANCE) {
        /* The mean keeps its fraction, or the squares would be whole and round less than a kernel's do. */
        terms.origin = terms.type == TYPE_I64 ? (int64_t)(totals.exact / terms.count) : 0;
        terms.mean = (double)((long double)(totals.exact - (Int128)terms.origin * terms.count) / terms.count);
        return totals.lowest == totals.highest || find_variance(problem, terms, found, error);
    } else if (op == OP_MIN || op == OP_MAX) {
        found->whole = op == OP_MIN ? totals.lowest : totals.highest;
    } else {
        found->whole = (int64_t)totals.exact;
        if (totals.has_overflowed || totals.exact != found->whole)
            return error_set(error, ERROR_USAGE,
                             "the input's total overflows 64 bits; add --type=f64 for a rounded one");
    }
    return true;
}

static bool find_for_floats(const Problem *problem, Terms terms, Reference *found, Error *error) {
    Op op = reduction_op(problem);
    Totals totals = total_all(&terms, total_reals);
    if (op == OP_MIN || op == OP_MAX) {
        *found = (Reference){.real = op == OP_MIN ? totals.least : totals.most, .scale = 1};
        return !isnan(totals.magnitudes) || refuse_range(problem, error);
    }
    if (!(totals.magnitudes <= largest_of(problem)))
        return refuse_range(problem, error);
    double divisor = op == OP_MEAN || op == OP_VARIANCE ? (double)terms.count : 1;
    double quotient = totals.sum.value / divisor;
    quotient += (fma(-quotient, divisor, totals.sum.value) + totals.sum.lost) / divisor;
    if (op == OP_VARIANCE) {
        terms.mean = quotient;
        return totals.least == totals.most || find_variance(problem, terms, found, error);
    }
    Magnitudes magnitudes = magnitudes_of(&totals);
    bool is_centred = !problem->source && problem->settings[SETTING_DATA].number != DATA_OFFSET;
    *found = (Reference){.real = quotient,
                         .limit = reduction_limit(problem, &terms, magnitudes, quotient),
                         .scale = (is_centred ? magnitudes.norm : magnitudes.sum) / divisor};
    return true;
}

bool reduction_make_reference(Problem *problem, Error *error) {
    Terms terms = {problem->type, problem->elements, problem->inputs[0].data,
                   reduction_op(problem) == OP_DOT ? problem->inputs[1].data : NULL};
    Reference found = {0};
    if (!(type_is_float(problem->type) ? find_for_floats : find_for_integers)(problem, terms, &found, error))
        return false;
    Reference *reference = problem->reference = problem_allocate(problem, sizeof found, error);
    if (reference)
        *reference = found;
    return reference != NULL;
}

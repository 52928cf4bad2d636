/* The checker. Entries on a grid of samples each have a limit of their own (rounding.c). Freivalds'
 * test, C x = A (B x), then covers every row in one pass: it may miss by as much, for the size of its terms,
 * as a sample could. Rows that miss by more are judged entry by entry. */
#include "bench/matmul/check.h"

#include "base/memory.h"
#include "base/random.h"
#include "bench/mistakes.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { SAMPLES = 32, MOST_SUSPECT_ROWS = 8, WORTH_SHARING = 1 << 18, MOST_TERMS_SCANNED = 1 << 28 };

typedef struct Sum {
    Wide value, squares; /* of its terms */
} Sum;

typedef struct Samples {
    uint64_t at[SAMPLES], count;
} Samples;

typedef struct Reference {
    Samples rows, columns;
    Entry entries[SAMPLES][SAMPLES];
    double *weights;               /* x */
    Sum *row_sums;                 /* A (B x) */
    Wide underflow, row_underflow; /* what it may add to the error of an entry, and of a row's sum */
    Wide zeros_miss;               /* the largest row_miss of a C of zeros */
} Reference;

/* Both edges, and a random index in each interval between. */
static Samples choose_samples(uint64_t extent, uint64_t seed) {
    Samples samples = {.count = size_min(extent, SAMPLES)};
    for (uint64_t i = 1; i < samples.count; i++) {
        uint64_t begin = extent * i / samples.count, end = extent * (i + 1) / samples.count;
        samples.at[i] = end == extent ? end - 1 : begin + random_bits(seed, i) % (end - begin);
    }
    return samples;
}

static void compute_samples(const Problem *problem, Reference *reference) {
    uint64_t k = matmul_product(problem).k, rows = reference->rows.count,
             count = rows * reference->columns.count;
    Wide largest = 0;
#pragma omp parallel for schedule(static) reduction(max : largest) if (8 * k * count > WORTH_SHARING)
    for (uint64_t index = 0; index < count; index++) {
        uint64_t i = index % rows, j = index / rows;
        reference->entries[i][j] = matmul_entry(problem, reference->rows.at[i], reference->columns.at[j], 0);
        largest = fmaxl(largest, fabsl(reference->entries[i][j].value));
    }
    /* A device may flush subnormal terms to 0, as long as that does not show beside the largest entries. */
    bool is_f64 = problem->type == TYPE_F64;
    Wide normal = (is_f64 ? DBL_MIN : FLT_MIN) * (Wide)k, epsilon = is_f64 ? DBL_EPSILON : FLT_EPSILON;
    reference->underflow = fmaxl(2 * normal * epsilon, fminl(2 * normal, largest * epsilon));
}

/* Weights of one size would let two errors in a row cancel. In the user's B they also even out the columns,
 * so that a large one does not hide a small one. */
static void choose_weights(const Problem *problem, Reference *reference) {
    Product product = matmul_product(problem);
    double *weights = reference->weights, least = sqrt(problem->type == TYPE_F64 ? DBL_MIN : FLT_MIN);
    for (uint64_t j = 0; j < product.n; j++)
        weights[j] = problem->source ? least : 1;
    for (uint64_t l = 0; problem->source && l < product.k; l++) {
        for (uint64_t j = 0; j < product.n; j++) {
            double size = fabs(matmul_value(problem, 1, l, j));
            weights[j] = size > weights[j] ? size : weights[j];
        }
    }
    for (uint64_t j = 0; j < product.n; j++) {
        uint64_t bits = random_bits(problem->seed + 2, j);
        weights[j] = ldexp((bits >> 63 ? -1 : 1) * (1 + (double)(bits % 1024) / 1024), -ilogb(weights[j]));
        reference->row_underflow += reference->underflow * fabs(weights[j]);
    }
}

/* How far `found` is from a row's sum, over the 2-norm of its terms. */
static Wide row_miss(const Reference *reference, uint64_t row, Wide found) {
    Sum expected = reference->row_sums[row];
    Wide miss = fabsl(found - expected.value) - reference->row_underflow;
    return miss > 0 ? miss / sqrtl(expected.squares) : 0;
}

/* `inner` gets B x. */
static void compute_row_sums(const Problem *problem, Reference *reference, Sum inner[]) {
    Product product = matmul_product(problem);
#pragma omp parallel for schedule(static) if (product.k * product.n > WORTH_SHARING)
    for (uint64_t l = 0; l < product.k; l++) {
        Sum sum = {0};
        for (uint64_t j = 0; j < product.n; j++) {
            Wide term = (Wide)matmul_value(problem, 1, l, j) * reference->weights[j];
            sum = (Sum){sum.value + term, sum.squares + term * term};
        }
        inner[l] = sum;
    }
#pragma omp parallel for schedule(static) if (product.m * product.k > WORTH_SHARING)
    for (uint64_t i = 0; i < product.m; i++) {
        Sum sum = {0};
        for (uint64_t l = 0; l < product.k; l++) {
            Wide a = matmul_value(problem, 0, i, l);
            sum = (Sum){sum.value + a * inner[l].value, sum.squares + a * a * inner[l].squares};
        }
        reference->row_sums[i] = sum;
    }
    for (uint64_t i = 0; i < product.m; i++)
        reference->zeros_miss = fmaxl(reference->zeros_miss, row_miss(reference, i, 0));
}

bool matmul_make_reference(Problem *problem, Error *error) {
    Product product = matmul_product(problem);
    Reference *reference = problem->reference = problem_allocate(problem, sizeof *reference, error);
    double *weights = problem_allocate(problem, product.n * sizeof *weights, error);
    Sum *sums = problem_allocate(problem, (product.m + product.k) * sizeof *sums, error);
    if (!reference || !weights || !sums)
        return false;
    *reference =
        (Reference){choose_samples(product.m, problem->seed), choose_samples(product.n, problem->seed + 1),
                    .weights = weights, .row_sums = sums};
    compute_samples(problem, reference);
    choose_weights(problem, reference);
    compute_row_sums(problem, reference, sums + product.m);
    return true;
}

/* One check, as it goes. */
typedef struct Judge {
    const Problem *problem;
    const Reference *reference;
    const void *result;
    Verdict *verdict;
    int order;        /* the last that explained an error */
    Wide tolerance;   /* the widest limit so far, over the 2-norm of its entry's terms */
    bool tells_zeros; /* some entry is larger than its limit */
} Judge;

static double found_at(const Judge *judge, uint64_t row, uint64_t column) {
    const Problem *problem = judge->problem;
    return matmul_element(matmul_result_type(problem), judge->result,
                          row * matmul_product(problem).n + column);
}

/* Terms whose signs repeat can cancel at once in one order, and build up in another. So an entry is wrong
 * only if a plain loop does much better in each. Returns its error. */
static Wide judge_entry(Judge *judge, uint64_t row, uint64_t column, Entry entry) {
    double found = found_at(judge, row, column);
    Wide miss = fabsl(found - entry.value), underflow = judge->reference->underflow;
    int orders = matmul_order_count(matmul_product(judge->problem).k), first = judge->order;
    bool may_retry = isfinite(found) && entry.limit > 0 && error_ok(&judge->verdict->failure);
    for (int i = 0; may_retry && i < orders && miss > entry.limit + underflow; i++) {
        judge->order = (first + i) % orders;
        entry.limit = fmaxl(entry.limit, matmul_entry(judge->problem, row, column, judge->order).limit);
    }
    int digits = judge->problem->type == TYPE_F64 || judge->problem->type == TYPE_I8 ? DBL_DECIMAL_DIG
                                                                                     : FLT_DECIMAL_DIG;
    if (!(miss <= entry.limit + underflow))
        error_set(&judge->verdict->failure, ERROR_WRONG,
                  "C[%" PRIu64 ", %" PRIu64 "] is %.*g, expected %.*Lg within %.2Lg", row, column, digits,
                  found, digits, entry.value, entry.limit + underflow);
    /* What the plain loop lost to underflow says nothing of larger entries. */
    if (entry.limit > 4 * underflow)
        judge->tolerance = fmaxl(judge->tolerance, (entry.limit - 4 * underflow) / entry.norm);
    judge->tells_zeros |= fabsl(entry.value) > entry.limit + underflow;
    return miss;
}

static void judge_samples(Judge *judge) {
    const Reference *reference = judge->reference;
    Wide errors = 0, values = 0;
    for (uint64_t i = 0; i < reference->rows.count; i++) {
        for (uint64_t j = 0; j < reference->columns.count; j++) {
            Entry entry = reference->entries[i][j];
            Wide miss = judge_entry(judge, reference->rows.at[i], reference->columns.at[j], entry);
            errors += miss * miss;
            values += entry.value * entry.value;
        }
    }
    judge->verdict->error = errors == 0 ? 0 : (double)sqrtl(errors / values);
}

/* Gives each row's row_miss, and returns the sum of C's squares. */
static Wide weigh_rows(const Judge *judge, double misses[]) {
    Product product = matmul_product(judge->problem);
    Type type = matmul_result_type(judge->problem);
    Wide squares = 0;
#pragma omp parallel for schedule(static) reduction(+ : squares) if (product.m * product.n > WORTH_SHARING)
    for (uint64_t i = 0; i < product.m; i++) {
        Wide sum = 0;
        /* Arithmetic on NaNs, such as an untouched output holds, is very slow in long double. */
        for (uint64_t j = 0; j < product.n && !isnan(sum); j++) {
            Wide entry = matmul_element(type, judge->result, i * product.n + j);
            sum += entry * judge->reference->weights[j];
            squares += entry * entry;
        }
        misses[i] = isnan(sum) ? INFINITY : (double)row_miss(judge->reference, i, sum);
    }
    return squares;
}

/* The worst first. False if too many are left that miss by more than the tolerance. */
static bool judge_rows(Judge *judge, double misses[]) {
    Product product = matmul_product(judge->problem);
    const Error *failure = &judge->verdict->failure;
    for (int judged = 0;; judged++) {
        uint64_t worst = 0;
        for (uint64_t i = 1; i < product.m; i++)
            worst = misses[i] > misses[worst] ? i : worst;
        if (misses[worst] <= judge->tolerance || !error_ok(failure))
            return true;
        if (judged == MOST_SUSPECT_ROWS)
            return false;
        for (uint64_t j = 0; j < product.n && error_ok(failure); j++)
            judge_entry(judge, worst, j, matmul_entry(judge->problem, worst, j, 0));
        misses[worst] = 0;
    }
}

/* ---- After a wrong entry: where the first is, and the others ---- */

/* Marks the entries of a row that are clearly wrong. A plain f64 product is fast, and near enough for that.
 */
static void scan_row(const Judge *judge, uint64_t row, bool is_wrong[]) {
    enum { SPAN = 256 };
    const Problem *problem = judge->problem;
    Product product = matmul_product(problem);
#pragma omp parallel for schedule(static) if (product.n > SPAN && product.n * product.k > WORTH_SHARING)
    for (uint64_t left = 0; left < product.n; left += SPAN) {
        double sums[SPAN] = {0}, squares[SPAN] = {0};
        uint64_t span = size_min(SPAN, product.n - left);
        for (uint64_t l = 0; l < product.k; l++) {
            double a = matmul_value(problem, 0, row, l);
            for (uint64_t j = 0; j < span; j++) {
                double term = a * matmul_value(problem, 1, l, left + j);
                sums[j] += term;
                squares[j] += term * term;
            }
        }
        double tolerance = 4 * (double)judge->tolerance, underflow = (double)judge->reference->underflow;
        for (uint64_t j = 0; j < span; j++)
            is_wrong[left + j] =
                !(fabs(found_at(judge, row, left + j) - sums[j]) <= tolerance * sqrt(squares[j]) + underflow);
    }
}

/* The first entry that the judge agrees is wrong sets its failure. `start` is added to each column. */
static void add_row(Judge *judge, uint64_t row, uint64_t start, Mistakes *mistakes) {
    uint64_t n = matmul_product(judge->problem).n, size = type_size(matmul_result_type(judge->problem));
    const Error *failure = &judge->verdict->failure;
    bool *is_wrong = memory_new(n, sizeof *is_wrong);
    scan_row(judge, row, is_wrong);
    for (uint64_t j = 0; j < n; j++) {
        if (is_wrong[j] && error_ok(failure))
            judge_entry(judge, row, j, matmul_entry(judge->problem, row, j, 0));
        if (is_wrong[j] && !error_ok(failure))
            mistakes_add(mistakes, start + j, (const char *)judge->result + (row * n + j) * size, size);
    }
    free(is_wrong);
}

/* Only rows that fail Freivalds' test are multiplied out, and only the first of those if all would be slow.
 * An error that is barely over its limit has no pattern, and keeps the failure that it has. */
static void explain(Judge judge, const double misses[]) {
    Product product = matmul_product(judge.problem);
    Error *failure = &judge.verdict->failure;
    Verdict found = {0};
    judge.verdict = &found;
    Mistakes rows = mistakes_start((Shape){1, {product.m}});
    rows.element_name = "row";
    for (uint64_t i = 0; i < product.m; i++)
        if (misses[i] > judge.tolerance)
            mistakes_add(&rows, i, NULL, 0);
    Label opening = label_printf("in row %" PRIu64, rows.first);
    Mistakes entries = mistakes_start((Shape){2, {product.m, product.n}});
    if ((double)rows.count * (double)(product.n * product.k) > MOST_TERMS_SCANNED) {
        entries = mistakes_start((Shape){1, {product.n}});
        entries.element_name = "column";
        entries.opening = opening.text;
        add_row(&judge, rows.first, 0, &entries);
        mistakes_finish(&rows, &found.failure);
    } else {
        for (uint64_t i = 0; i < product.m; i++)
            if (misses[i] > judge.tolerance)
                add_row(&judge, i, i * product.n, &entries);
    }
    mistakes_finish(&entries, &found.failure);
    if (!error_ok(&found.failure))
        *failure = found.failure;
}

void matmul_check(const Problem *problem, const void *const outputs[], Verdict *verdict) {
    Product product = matmul_product(problem);
    const Reference *reference = problem->reference;
    /* The rows' sums are rounded too. */
    Judge judge = {problem, reference, outputs[0], verdict,
                   .tolerance = LDBL_EPSILON * (product.k + product.n)};
    judge_samples(&judge);
    double *misses = memory_new(product.m, sizeof *misses);
    Wide norm = sqrtl(weigh_rows(&judge, misses));
    bool is_complete = judge_rows(&judge, misses);
    if (!error_ok(&verdict->failure))
        explain(judge, misses);
    free(misses);
    if (!error_ok(&verdict->failure))
        return;
    snprintf(verdict->answer, sizeof verdict->answer, "norm=%.6Lg", norm);
    if (!is_complete)
        verdict->caveat =
            "the answer could not be verified in every row: too many have unusually large errors";
    else if (verdict->error > 0 && !judge.tells_zeros && reference->zeros_miss <= judge.tolerance)
        verdict->caveat =
            "the answer could not be verified: on this input, rounding may be as large as the product";
}

/* How far rounding may move an entry of C. A bound that holds for any data is far too wide for most, so a
 * plain loop is run on the entry's own terms, in the type of C, and its error is watched against a sum in
 * long double. The limit is a few times that error. */
#include "bench/matmul/check.h"

#include <math.h>

/* Multiples of the terms' 1-norm and 2-norm, times the unit roundoff, which cover the products' own rounding
 * and loops that happen to be exact; and of the plain loop's Drift. */
enum { TIMES_MAGNITUDES = 3, TIMES_NORM = 16, TIMES_PEAK = 4, TIMES_SCATTER = 6 };

/* Runs of terms are dealt in turn to several sums, as to a kernel's vector lanes or threads. After each
 * block, those are added to the total. */
typedef struct Order {
    uint64_t run, lanes, block;
    bool drops_signs; /* as if each sum got terms of one sign, which is the worst that dealing can do */
} Order;

enum { RUNS = 7, MOST_LANES = 128, LEAST_BLOCK = 16 }; /* runs and blocks double from one order to the next */
static const uint64_t LANES[] = {2, 3, 4, 5, 7, 16, MOST_LANES};

int matmul_order_count(uint64_t k) {
    return 2 + RUNS * (int)COUNT_OF(LANES) + (int)size_log2(k / LEAST_BLOCK + 1);
}

static Order order_at(int index, uint64_t k) {
    int lanes = (index - 1) / RUNS, first_block = 1 + RUNS * (int)COUNT_OF(LANES);
    if (index == 0)
        return (Order){k, 1, k};
    if (index < first_block)
        return (Order){UINT64_C(1) << (index - 1) % RUNS, LANES[lanes], k};
    if (index + 1 < matmul_order_count(k))
        return (Order){k, 1, (uint64_t)LEAST_BLOCK << (index - first_block)};
    return (Order){k, 1, k, .drops_signs = true};
}

/* An error as it builds up. Its peak shows roundings that lean one way; its squares, those that scatter. */
typedef struct Drift {
    Wide now, peak, squares;
} Drift;

static inline void drift_by(Drift *drift, Wide step) {
    drift->now += step;
    drift->peak = fabsl(drift->now) > drift->peak ? fabsl(drift->now) : drift->peak;
    drift->squares += step * step;
}

static inline void add_rounded(bool is_f64, double *sum, Wide term, Drift *drift) {
    Wide before = *sum;
    *sum = is_f64 ? (double)(before + term) : (float)(before + term);
    drift_by(drift, (*sum - before) - term);
}

static inline Wide term_at(const Problem *problem, uint64_t row, uint64_t column, uint64_t l) {
    return (Wide)matmul_value(problem, 0, row, l) * matmul_value(problem, 1, l, column);
}

static double as_tf32(double value, bool rounds) {
    float single = (float)value;
    uint32_t bits;
    memcpy(&bits, &single, sizeof bits);
    bits = (bits + (rounds ? 0x1000 : 0)) & ~UINT32_C(0x1fff);
    memcpy(&single, &bits, sizeof bits);
    return single;
}

/* tf32's operands keep ten bits of fraction, and may be rounded or truncated to that. */
static Wide tf32_limit(const Problem *problem, uint64_t row, uint64_t column) {
    Product product = matmul_product(problem);
    double rounded = 0, truncated = 0, squares = 0;
    for (uint64_t l = 0; l < product.k; l++) {
        double a = matmul_value(problem, 0, row, l);
        double b = matmul_value(problem, 1, l, column);
        double lost = a * b - as_tf32(a, false) * as_tf32(b, false);
        rounded += a * b - as_tf32(a, true) * as_tf32(b, true);
        truncated += lost;
        squares += lost * lost;
    }
    return 1.5 * fmax(fabs(rounded), fabs(truncated)) + 3 * sqrt(squares);
}

/* While they multiply e4m3, tensor cores keep only 13 bits of fraction: each term is cut to the last place of
 * the running sum, or of the largest term near it. So kernels pass that sum to an f32 one after each run of
 * terms. On average a sum is under half of its peak. */
static Wide e4m3_limit(const Problem *problem, uint64_t row, uint64_t column) {
    enum { RUN = 128, FURTHER_CUTS = 4 };
    Product product = matmul_product(problem);
    Wide limit = 0;
    for (uint64_t begin = 0; begin < product.k; begin += RUN) {
        uint64_t end = size_min(begin + RUN, product.k);
        double sum = 0, peak = 0;
        for (uint64_t l = begin; l < end; l++) {
            double term = (double)term_at(problem, row, column, l);
            sum += term;
            peak = fmax(peak, fmax(fabs(sum), fabs(term)));
        }
        limit += 0x1p-13 * peak / 2 * (double)(end - begin + FURTHER_CUTS);
    }
    return limit;
}

/* Sums of integers are exact in any order, while they fit the fraction. Generated ones stay small. */
static bool is_exact(const Problem *problem, Wide magnitudes) {
    if (problem->type == TYPE_I8)
        return true;
    if (!problem->source)
        return problem->settings[SETTING_DATA].number == DATA_INTEGERS;
    return problem->type == TYPE_F64 && matmul_has_integers(problem->source) && magnitudes <= 0x1p53;
}

static Entry sum_in_order(const Problem *problem, uint64_t row, uint64_t column, Order order) {
    Product product = matmul_product(problem);
    bool is_f64 = problem->type == TYPE_F64;
    double sums[MOST_LANES] = {0}, total = 0, partial_sums = 0;
    Wide value = 0, magnitudes = 0, squares = 0;
    Drift drift = {0};
    for (uint64_t l = 0, lane = 0, run_end = order.run, block_end = order.block; l < product.k; l++) {
        Wide term = term_at(problem, row, column, l);
        add_rounded(is_f64, &sums[lane], order.drops_signs ? fabsl(term) : term, &drift);
        partial_sums += fabs(sums[lane]);
        value += term;
        magnitudes += fabsl(term);
        squares += term * term;
        if (l + 1 == run_end) {
            run_end += order.run;
            lane = lane + 1 < order.lanes ? lane + 1 : 0;
        }
        if (l + 1 == size_min(block_end, product.k)) {
            block_end += order.block;
            for (uint64_t i = 0; i < order.lanes; sums[i++] = 0)
                add_rounded(is_f64, &total, sums[i], &drift);
        }
    }
    Wide unit = is_f64 ? 0x1p-53 : 0x1p-24, norm = sqrtl(squares);
    Wide limit = unit * (TIMES_MAGNITUDES * magnitudes + TIMES_NORM * norm) + TIMES_PEAK * drift.peak +
                 TIMES_SCATTER * sqrtl(drift.squares);
    /* Tensor cores truncate each term to the last place of the sum, or of the largest term near it. */
    if (!matmul_is_plain(problem))
        limit += unit * (1.25 * partial_sums + 8 * magnitudes);
    if (problem->type == TYPE_TF32)
        limit += tf32_limit(problem, row, column);
    if (problem->type == TYPE_E4M3)
        limit += e4m3_limit(problem, row, column);
    return (Entry){value, is_exact(problem, magnitudes) ? 0 : limit, norm};
}

/* Whether the terms nearly repeat, so that some way of dealing them might sort them by sign. Most periods are
 * ruled out by the first few terms that are not 0. */
static bool is_periodic(const Problem *problem, uint64_t row, uint64_t column) {
    enum { LONGEST_PERIOD = 1 << 13, FEW = 16 };
    Product product = matmul_product(problem);
    uint64_t first = 0;
    while (first < product.k && term_at(problem, row, column, first) == 0)
        first++;
    for (uint64_t period = 1; period <= size_min((product.k - first) / 4, LONGEST_PERIOD); period++) {
        Wide differences = 0, squares = 0;
        for (uint64_t l = first; l + period < product.k && (l < first + FEW || 4 * differences <= squares);
             l++) {
            Wide term = term_at(problem, row, column, l);
            Wide later = term_at(problem, row, column, l + period);
            differences += (term - later) * (term - later);
            squares += term * term;
        }
        if (4 * differences <= squares)
            return true;
    }
    return false;
}

Entry matmul_entry(const Problem *problem, uint64_t row, uint64_t column, int order) {
    Order chosen = order_at(order, matmul_product(problem).k);
    chosen.drops_signs = chosen.drops_signs && is_periodic(problem, row, column);
    return sum_in_order(problem, row, column, chosen);
}

#include "src/records/gate/estimate.h"

#include "base/memory.h"
#include "base/statistics.h"

#include <math.h>
#include <stdlib.h>

/* From this many rounds on, a fifth at each end is trimmed (Yuen's test): on a busy machine a few rounds are
 * far out, and would hide any change. */
enum { ENOUGH_TO_TRIM = 10 };

/* Frees `values`. */
static Estimate locate(double *values, size_t count, double grain) {
    statistics_summarise(values, count);
    size_t cut = count >= ENOUGH_TO_TRIM ? count / 5 : 0, kept = count - 2 * cut;
    double sum = 0, squares = 0;
    for (size_t i = cut; i < count - cut; i++)
        sum += values[i];
    double low = values[cut], high = values[count - 1 - cut],
           centre = (sum + (double)cut * (low + high)) / (double)count;
    for (size_t i = 0; i < count; i++)
        squares += pow(fmin(fmax(values[i], low), high) - centre, 2);
    free(values);
    double freedom = (double)kept - 1;
    return (Estimate){sum / (double)kept,
                      kept > 1 ? sqrt((squares / freedom + grain * grain) / (double)kept) : INFINITY,
                      freedom};
}

static double *logarithms(const double values[], const double divisors[], size_t count) {
    double *logs = memory_new(count, sizeof *logs);
    for (size_t i = 0; i < count; i++)
        logs[i] = log(values[i]) - (divisors ? log(divisors[i]) : 0);
    return logs;
}

Estimate estimate_apart(const double base[], size_t base_count, const double fresh[], size_t fresh_count,
                        double grain) {
    Estimate a = locate(logarithms(base, NULL, base_count), base_count, grain),
             b = locate(logarithms(fresh, NULL, fresh_count), fresh_count, grain);
    double error = hypot(a.error, b.error);
    return (Estimate){b.change - a.change, error,
                      1 / (pow(a.error / error, 4) / a.freedom + pow(b.error / error, 4) / b.freedom)};
}

Estimate estimate_paired(const double base[], const double fresh[], size_t count, double grain) {
    return locate(logarithms(fresh, base, count), count, grain);
}

Extent estimate_extent(const double rounds[], size_t count) {
    double *logs = logarithms(rounds, NULL, count), median = statistics_summarise(logs, count).median;
    Extent extent = {logs[0], median, logs[count - 1], logs[count >= ENOUGH_TO_TRIM ? count / 5 : 0],
                     logs[count - 1 - (count >= 3)]};
    free(logs);
    return extent;
}

/* The regularised incomplete beta function, by its continued fraction, which converges fast below the mean.
 */
static double beta_below_mean(double x, double a, double b) {
    double numerator = 1, denominator = 0, fraction = 1;
    for (int i = 1; i < 400; i++) {
        int half = i / 2;
        double m = half;
        double term = i % 2 ? -(a + m) * (a + b + m) * x / ((a + 2 * m) * (a + 2 * m + 1))
                            : m * (b - m) * x / ((a + 2 * m - 1) * (a + 2 * m));
        denominator = 1 / (1 + term * denominator);
        numerator = 1 + term / numerator;
        fraction *= numerator * denominator;
        if (fabs(numerator * denominator - 1) < 1e-8)
            break;
    }
    return exp(a * log(x) + b * log1p(-x) + lgamma(a + b) - lgamma(a) - lgamma(b)) / a / fraction;
}

/* Both tails of Student's t. */
static double tails(double t, double freedom) {
    double x = freedom / (freedom + t * t), a = freedom / 2;
    return x < (a + 1) / (a + 2.5) ? beta_below_mean(x, a, 0.5) : 1 - beta_below_mean(1 - x, 0.5, a);
}

double estimate_chance(Estimate estimate) {
    return isfinite(estimate.error) ? tails(estimate.change / estimate.error, estimate.freedom) : 1;
}

static double quantile(double chance, double freedom) {
    double low = 0, high = 1e6;
    for (int i = 0; i < 40; i++)
        *(tails((low + high) / 2, freedom) > chance ? &low : &high) = (low + high) / 2;
    return high;
}

/* Rounding the degrees of freedom down widens the interval a little, and lets a million cases share a few
 * values. */
double estimate_margin(Estimate estimate, double chance) {
    enum { STEPS = 4, MOST_FREEDOM = 200 };
    static double quantiles[STEPS * MOST_FREEDOM + 1], chances[STEPS * MOST_FREEDOM + 1];
    if (!isfinite(estimate.error))
        return INFINITY;
    int index = (int)(STEPS * fmin(fmax(estimate.freedom, 1), MOST_FREEDOM));
    if (chances[index] != chance)
        quantiles[index] = quantile(chance, (double)index / STEPS);
    chances[index] = chance;
    return quantiles[index] * estimate.error;
}

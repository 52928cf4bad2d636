#include "src/records/ratio.h"

#include "base/memory.h"
#include "base/statistics.h"

#include <math.h>
#include <stdlib.h>

/* However steady two times are, they tie if their ratio would print as 1.00. */
static const double LEAST_SHARE = 0.0025;
/* What is allowed a time that was measured only once or twice. */
static const double UNKNOWN_SHARE = 0.1;
/* One round's samples cannot show how much rounds differ. */
static const double ONE_ROUND_SHARE = 0.02;

/* Rounds differ by more than their samples suggest, and there are few of them. So the notch of their box plot
 * is widened, much as Student's t widens a normal interval. */
static double uncertainty_of_rounds(const Row *row) {
    double *rounds = NULL;
    size_t count = 0;
    for (char *next = (char *)row->rounds_ns, *end = NULL;; next = end) {
        double round = strtod(next, &end);
        if (end == next)
            break;
        *MEMORY_APPEND(rounds, count) = round;
    }
    double share = count < 2 ? ONE_ROUND_SHARE
                             : statistics_uncertainty(statistics_summarise(rounds, count), count) *
                                   (1 + 5 / (double)(count - 1));
    free(rounds);
    return share;
}

/* Half the width of the median's interval, as a share of it. */
static double uncertainty_of(const Row *row) {
    if (!(row->samples >= 3))
        return NAN;
    Summary samples = {.q1 = row->q1_ns, .median = row->median_ns, .q3 = row->q3_ns};
    return fmax(statistics_uncertainty(samples, (size_t)fmin(row->samples, 1e9)), uncertainty_of_rounds(row));
}

static double allowance_for(double share) {
    return isnan(share) ? UNKNOWN_SHARE : fmax(share, LEAST_SHARE);
}

Ratio ratio_of(const Row *row, const Row *other) {
    if (!row || !other)
        return (Ratio){NAN, NAN};
    if (row == other)
        return (Ratio){1, NAN, true};
    double value = other->median_ns / row->median_ns, mine = uncertainty_of(row),
           theirs = uncertainty_of(other);
    return (Ratio){value, value * hypot(mine, theirs),
                   fabs(log(value)) <= log1p(allowance_for(mine)) + log1p(allowance_for(theirs))};
}

void ratio_mean_add(RatioMean *mean, Ratio ratio) {
    if (!(ratio.value > 0 && isfinite(ratio.value)))
        return;
    mean->logarithms += log(ratio.value);
    mean->squared_shares += pow(ratio.margin / ratio.value, 2);
    mean->count++;
}

Ratio ratio_mean(RatioMean mean) {
    if (!mean.count)
        return (Ratio){NAN, NAN};
    double change = mean.logarithms / (double)mean.count,
           share = sqrt(mean.squared_shares) / (double)mean.count;
    return (Ratio){exp(change), exp(change) * share, fabs(change) <= log1p(allowance_for(share))};
}

Label ratio_label(Ratio ratio) {
    if (!isfinite(ratio.value))
        return label_printf("%s", "");
    int decimals = ratio.value < 10 ? 2 : ratio.value < 100 ? 1 : 0;
    while (ratio.value > 0 && ratio.value * pow(10, decimals) < 10) /* two digits at least */
        decimals++;
    double step = pow(10, -decimals);
    if (!isfinite(ratio.margin))
        return label_printf("%.*fx", decimals, ratio.value);
    return label_printf("%.*fx ±%.*f", decimals, ratio.value, decimals,
                        fmax(ceil(ratio.margin / step), 1) * step);
}

/* Fits a cost model to the measured times, by robust least squares on their logarithms.
 *
 * A candidate has about ten costs, and may have been timed at only a few sizes. So each cost is its prior
 * times four factors: one for the device, one for the term, one for the candidate and one of its own. Each
 * factor is drawn towards 1, and what one candidate shows about a term then serves the others too. Each size
 * has a factor as well, which takes up what slows all candidates alike, such as a busy machine.
 *
 * The minimiser is Rprop (Riedmiller and Braun), which needs only the signs of the slopes. */
#include "src/tune/tune.h"

#include "base/memory.h"

#include <stdlib.h>

/* The logarithm of a factor. */
typedef struct Unknown {
    double value, spread; /* the standard deviation expected of it */
    double slope, last_slope, step;
} Unknown;

static const double DEVICE_SPREAD = 10, TERM_SPREAD = 2, CANDIDATE_SPREAD = 0.7, OWN_SPREAD = 0.7,
                    SIZE_SPREAD = 0.2;
static const double DOUBT_OF_OWN = 0.1;
/* What an estimate may miss by. A larger miss pulls no harder, so a disturbed sample does little harm. */
static const double NOISE = 0.1;
static const double FIRST_STEP = 0.02, LARGEST_STEP = 0.3, LARGEST_LOG = 14;

static void add_unknowns(Fit *fit, size_t count, double spread) {
    while (count--)
        *MEMORY_APPEND(fit->unknowns, fit->unknown_count) = (Unknown){.spread = spread};
}

/* The unknowns are in this order: the device's, the terms', each candidate's with its own, and the sizes'. */
static Unknown *of_term(const Fit *fit, int term) {
    return fit->unknowns + 1 + term;
}

static Unknown *of_candidate(const Fit *fit, size_t candidate) {
    return fit->unknowns + (1 + candidate) * (size_t)(1 + fit->model->term_count);
}

static Unknown *of_size(const Fit *fit, size_t trial) {
    return of_candidate(fit, fit->candidates) + trial;
}

static void update_costs(Fit *fit) {
    for (size_t c = 0; c < fit->candidates; c++) {
        const Unknown *own = of_candidate(fit, c);
        for (int t = 0; t < fit->model->term_count; t++) {
            double sum = fit->unknowns->value + of_term(fit, t)->value + own->value + own[1 + t].value;
            fit->costs[c].of[t] = fit->priors[c].of[t] * exp(fmax(fmin(sum, LARGEST_LOG), -LARGEST_LOG));
        }
    }
}

Fit fit_start(const CostModel *model, const Terms priors[], size_t candidates, bool are_own) {
    double doubt = are_own ? DOUBT_OF_OWN : 1;
    Fit fit = {model, candidates, memory_new(candidates, sizeof(Terms)),
               memory_new(candidates, sizeof(Terms))};
    add_unknowns(&fit, 1, DEVICE_SPREAD);
    add_unknowns(&fit, (size_t)model->term_count, doubt * TERM_SPREAD);
    for (size_t c = 0; c < candidates; c++) {
        fit.costs[c] = fit.priors[c] = priors[c];
        add_unknowns(&fit, 1, doubt * CANDIDATE_SPREAD);
        add_unknowns(&fit, (size_t)model->term_count, doubt * OWN_SPREAD);
    }
    return fit;
}

/* Only the order of the fastest decides a choice, so a candidate counts for less the further behind it is. */
static void add_slopes(Fit *fit, const Trial *trial, Unknown *size) {
    double best = INFINITY;
    for (size_t c = 0; c < fit->candidates; c++)
        if (trial->measurements[c].ns > 0)
            best = fmin(best, trial->measurements[c].ns);
    for (size_t c = 0; c < fit->candidates; c++) {
        const Measurement *measured = &trial->measurements[c];
        if (measured->ns <= 0)
            continue;
        Terms shares;
        double estimate = costs_estimate(fit->model, &measured->counts, &fit->costs[c], &shares);
        double miss = log(estimate / measured->ns) + size->value;
        double pull = best / measured->ns * fmax(fmin(miss, NOISE), -NOISE) / (NOISE * NOISE);
        Unknown *own = of_candidate(fit, c);
        size->slope += pull;
        fit->unknowns->slope += pull;
        own->slope += pull;
        for (int t = 0; t < fit->model->term_count; t++) {
            of_term(fit, t)->slope += pull * shares.of[t];
            own[1 + t].slope += pull * shares.of[t];
        }
    }
}

static void take_step(Unknown *unknown) {
    double slope = unknown->slope + unknown->value / (unknown->spread * unknown->spread);
    double agreement = slope * unknown->last_slope;
    unknown->step = fmin(unknown->step * (agreement > 0 ? 1.2 : agreement < 0 ? 0.5 : 1), LARGEST_STEP);
    unknown->last_slope = agreement < 0 ? 0 : slope;
    if (unknown->last_slope != 0)
        unknown->value -= copysign(unknown->step, slope);
    unknown->slope = 0;
}

void fit_improve(Fit *fit, const Trials *trials, int steps) {
    add_unknowns(fit, (size_t)(of_size(fit, 0) - fit->unknowns) + trials->count - fit->unknown_count,
                 SIZE_SPREAD);
    for (size_t i = 0; i < fit->unknown_count; i++)
        fit->unknowns[i].step = FIRST_STEP;
    while (steps--) {
        for (size_t i = 0; i < trials->count; i++)
            add_slopes(fit, &trials->items[i], of_size(fit, i));
        for (size_t i = 0; i < fit->unknown_count; i++)
            take_step(&fit->unknowns[i]);
        update_costs(fit);
    }
}

void fit_free(Fit *fit) {
    free(fit->priors);
    free(fit->costs);
    free(fit->unknowns);
}

/* Optimal partitioning (Jackson and others, 2005) with a low penalty proposes too many levels. Those of one
 * run are set aside as outliers. Then neighbours are merged, the most alike first, until every step that is
 * left passes a t-test. */
#include "src/records/trend/steps.h"

#include "base/memory.h"
#include "base/statistics.h"
#include "src/records/gate/estimate.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* In variances: what a proposed step must explain, and how much worse a step may fit to stand where the
 * machine changed. */
static const double PENALTY = 9, PULL_OF_EXPECTED = 6;
/* Longer levels are proposed in pieces, which keeps the time linear. */
enum { LONGEST_PROPOSAL = 256 };
/* With fewer degrees of freedom, a t-test finds next to nothing. */
enum { ENOUGH_FREEDOM = 4 };

/* The observations from `first` to the next level's, less the outliers. */
typedef struct Level {
    size_t first;
    double count, mean, squares;
} Level;

typedef struct Fit {
    Observation *observations;
    size_t count;
    StepRules rules;
    Level *levels;
    size_t level_count;
    Noise own;
    double noise, freedom; /* with the other cases' evidence */
} Fit;

static Level joined(Level a, Level b) {
    double count = a.count + b.count, gap = b.mean - a.mean, share = count ? b.count / count : 0;
    return (Level){a.first, count, a.mean + gap * share, a.squares + b.squares + gap * gap * a.count * share};
}

static Level level_at(const Fit *fit, size_t at) {
    return (Level){at, !fit->observations[at].is_outlier, fit->observations[at].value};
}

static size_t end_of(const Fit *fit, size_t level) {
    return level + 1 < fit->level_count ? fit->levels[level + 1].first : fit->count;
}

/* A case that is plainly noisier than the others takes no evidence from them. */
static void measure_noise(Fit *fit) {
    double squares = 0, freedom = 0;
    for (size_t i = 0; i < fit->level_count; i++) {
        squares += fit->levels[i].squares;
        freedom += fit->levels[i].count - 1;
    }
    fit->own = (Noise){freedom >= 2 ? fmax(sqrt(squares / freedom), fit->rules.grain) : NAN, freedom};
    Noise usual = fit->rules.usual;
    if (pow(fit->own.deviation / usual.deviation, 2) <= 1 + 3 * sqrt(2 / freedom)) {
        squares += usual.freedom * usual.deviation * usual.deviation;
        freedom += usual.freedom;
    }
    fit->freedom = freedom;
    fit->noise = fmax(freedom > 0 ? sqrt(squares / freedom) : 0, fit->rules.grain);
}

static void measure_levels(Fit *fit) {
    for (size_t i = 0; i < fit->level_count; i++) {
        Level level = {fit->levels[i].first};
        for (size_t at = level.first; at < end_of(fit, i); at++)
            level = joined(level, level_at(fit, at));
        fit->levels[i] = level;
    }
    measure_noise(fit);
}

/* From the differences between neighbours: their median, which steps and outliers hardly move, or else their
 * root mean square, which counts those as noise. */
static double guess_noise(const Fit *fit, bool is_robust) {
    static const double MEDIAN_DIFFERENCE = 0.954; /* of two standard normal values */
    size_t count = fit->count - 1;
    double *differences = memory_new(count + 1, sizeof *differences), squares = 0;
    for (size_t i = 0; i < count; i++) {
        differences[i] = fabs(fit->observations[i + 1].value - fit->observations[i].value);
        squares += differences[i] * differences[i];
    }
    statistics_summarise(differences, size_max(count, 1));
    double noise = is_robust ? differences[count ? (count - 1) / 2 : 0] / MEDIAN_DIFFERENCE
                             : sqrt(squares / 2 / (double)count);
    free(differences);
    /* It cannot be more than the spread about one level. */
    Level all = {0};
    for (size_t at = 0; at < fit->count; at++)
        all = joined(all, (Level){at, 1, fit->observations[at].value});
    return fmax(fmin(noise, sqrt(all.squares / (double)count)), fit->rules.grain);
}

/* Each run after the machine changed starts a level. */
static void propose_levels(Fit *fit, double noise) {
    double *costs = memory_new(fit->count + 1, sizeof *costs);
    size_t *starts = memory_new(fit->count + 1, sizeof *starts);
    for (size_t end = 1; end <= fit->count; end++) {
        double sum = 0, squares = 0;
        costs[end] = INFINITY;
        for (size_t first = end; first-- > 0 && end - first <= LONGEST_PROPOSAL;) {
            double value = fit->observations[first].value - fit->observations[end - 1].value;
            sum += value;
            squares += value * value;
            double cost =
                costs[first] + squares - sum * sum / (double)(end - first) + PENALTY * noise * noise;
            if (cost < costs[end]) {
                costs[end] = cost;
                starts[end] = first;
            }
            if (fit->observations[first].is_expected)
                break;
        }
    }
    fit->level_count = 0;
    for (size_t end = fit->count; end; end = starts[end])
        fit->level_count++;
    for (size_t end = fit->count, i = fit->level_count; end; end = starts[end])
        fit->levels[--i] = (Level){starts[end]};
    free(costs);
    free(starts);
}

static bool may_stand_alone(const Fit *fit, size_t at) {
    return at + 1 == fit->count ||
           (at ? fit->observations[at].is_expected && fit->observations[at + 1].is_expected
               : fit->observations[1].is_expected || fit->count == 2);
}

static void set_outliers_aside(Fit *fit) {
    size_t kept = 0;
    for (size_t i = 0; i < fit->level_count; i++) {
        size_t first = fit->levels[i].first;
        if (end_of(fit, i) == first + 1 && !may_stand_alone(fit, first))
            fit->observations[first].is_outlier = true;
        else
            fit->levels[kept++].first = first;
    }
    fit->levels[0].first = 0;
    fit->level_count = kept;
    measure_levels(fit);
}

static Estimate difference(const Fit *fit, Level before, Level after) {
    double error = fit->freedom > 0 ? fit->noise * sqrt(1 / before.count + 1 / after.count) : INFINITY;
    return (Estimate){after.mean - before.mean, error, fit->freedom};
}

/* The runs share the allowed chance (Bonferroni). The newest few get most, since their steps have the least
 * evidence and matter most. */
static double share_of_chance(const Fit *fit, size_t at, bool is_slower) {
    double age = (double)(fit->count - 1 - at);
    return !age && is_slower                   ? 2
           : fit->observations[at].is_expected ? 0.5
                                               : 0.5 / fmin(pow(3, age), (double)fit->count);
}

static bool is_significant(const Fit *fit, Estimate estimate, double share) {
    double size = fabs(estimate.change);
    if (size <= fit->rules.threshold)
        return false;
    if (fit->freedom < ENOUGH_FREEDOM && size > fit->rules.plain + PENALTY * fit->noise)
        return true;
    return estimate_chance(estimate) <= fit->rules.chance * share;
}

/* The level whose step has the least evidence of those that fail, or 0. */
static size_t weakest_step(const Fit *fit) {
    size_t weakest = 0;
    double least = INFINITY;
    for (size_t i = 1; i < fit->level_count; i++) {
        Level before = fit->levels[i - 1], after = fit->levels[i];
        double explained = joined(before, after).squares - before.squares - after.squares;
        if (explained < least &&
            !is_significant(fit, difference(fit, before, after),
                            share_of_chance(fit, after.first, after.mean > before.mean))) {
            least = explained;
            weakest = i;
        }
    }
    return weakest;
}

static void merge_levels(Fit *fit) {
    for (size_t i; (i = weakest_step(fit)); measure_noise(fit)) {
        fit->levels[i - 1] = joined(fit->levels[i - 1], fit->levels[i]);
        memmove(&fit->levels[i], &fit->levels[i + 1], (--fit->level_count - i) * sizeof(Level));
    }
}

/* A run that is within the noise of its level, or of the next where it borders on that, is no outlier. */
static void readmit_outliers(Fit *fit) {
    for (size_t i = 0; i < fit->level_count; i++) {
        for (size_t at = end_of(fit, i); at-- > fit->levels[i].first;) {
            Observation *observation = &fit->observations[at];
            if (!observation->is_outlier)
                continue;
            Level alone = {at, 1, observation->value};
            Estimate own = difference(fit, fit->levels[i], alone), next = {INFINITY};
            if (i + 1 < fit->level_count && at + 1 == end_of(fit, i) &&
                !fit->observations[at + 1].is_expected)
                next = difference(fit, fit->levels[i + 1], alone);
            bool moves = fabs(next.change) < fabs(own.change);
            observation->is_outlier = is_significant(fit, moves ? next : own, 1 / (double)fit->count);
            if (moves && (!observation->is_outlier || observation->is_expected))
                fit->levels[i + 1].first = at;
        }
    }
    measure_levels(fit);
}

/* Merging may have left a step a little way from where it fits best. */
static void place_steps(Fit *fit) {
    for (size_t i = 1; i < fit->level_count; i++) {
        double before = fit->levels[i - 1].mean, after = fit->levels[i].mean, cost = 0, least = INFINITY;
        double passed = 0, total = fit->levels[i - 1].count + fit->levels[i].count;
        for (size_t at = fit->levels[i - 1].first, end = end_of(fit, i); at < end; at++) {
            const Observation *observation = &fit->observations[at];
            double own = cost - (observation->is_expected ? PULL_OF_EXPECTED * fit->noise * fit->noise : 0);
            if (passed >= fmin(2, fit->levels[i - 1].count) &&
                total - passed >= fmin(2, fit->levels[i].count) && own < least &&
                (!observation->is_outlier || observation->is_expected)) {
                least = own;
                fit->levels[i].first = at;
            }
            if (!observation->is_outlier) {
                cost += pow(observation->value - before, 2) - pow(observation->value - after, 2);
                passed++;
            }
        }
        measure_levels(fit);
    }
}

/* The proposal may have passed over a change that only the newest run shows. */
static void try_newest_alone(Fit *fit) {
    if (fit->levels[fit->level_count - 1].count < 2)
        return;
    Level *newest = &fit->levels[fit->level_count++];
    newest->first = fit->count - 1;
    measure_levels(fit);
    if (!is_significant(fit, difference(fit, newest[-1], *newest),
                        share_of_chance(fit, newest->first, newest->mean > newest[-1].mean))) {
        fit->level_count--;
        measure_levels(fit);
    }
}

/* Returns how many steps and outliers it took. */
static size_t fit_levels(Fit *fit, double noise) {
    for (size_t at = 0; at < fit->count; at++)
        fit->observations[at].is_outlier = false;
    propose_levels(fit, noise);
    set_outliers_aside(fit);
    merge_levels(fit);
    readmit_outliers(fit);
    merge_levels(fit);
    place_steps(fit);
    try_newest_alone(fit);
    size_t events = fit->level_count - 1;
    for (size_t at = 0; at < fit->count; at++)
        events += fit->observations[at].is_outlier;
    return events;
}

Steps steps_fit(Observation observations[], size_t count, StepRules rules) {
    Fit fit = {observations, count, rules, memory_new(count, sizeof(Level))};
    /* A case that jumps every few runs is noisy, and has not changed each time. */
    if (fit_levels(&fit, guess_noise(&fit, true)) > size_max(4, count / 5))
        fit_levels(&fit, guess_noise(&fit, false));
    Steps steps = {.noise = fit.own};
    for (size_t i = 0; i < fit.level_count; i++) {
        Level level = fit.levels[i];
        for (size_t at = level.first; at < end_of(&fit, i); at++)
            observations[at].level = level.mean;
        if (i)
            *MEMORY_APPEND(steps.items, steps.count) =
                (Step){level.first, fit.levels[i - 1].mean, level.mean,
                       estimate_margin(difference(&fit, fit.levels[i - 1], level), 0.05)};
    }
    free(fit.levels);
    return steps;
}

/* Empirical Bayes, as in Smyth's moderated t-test (2004). The logarithm of a variance with f degrees of
 * freedom is low by about 1 / f, and has a variance of about 2 / (f - 1). What the cases differ by beyond
 * that is real; it is taken one standard error high, to be safe. */
Noise steps_usual_noise(const Noise noises[], size_t count) {
    enum { FEWEST_CASES = 10 };
    Level logarithms = {0};
    double by_chance = 0;
    for (const Noise *noise = noises; noise < noises + count; noise++) {
        if (noise->deviation > 0) {
            logarithms = joined(logarithms, (Level){0, 1, 2 * log(noise->deviation) + 1 / noise->freedom});
            by_chance += 2 / (noise->freedom - 1);
        }
    }
    if (logarithms.count < FEWEST_CASES)
        return (Noise){0};
    by_chance /= logarithms.count;
    double real = fmax(logarithms.squares / (logarithms.count - 1) - by_chance, 0) +
                  by_chance * sqrt(2 / logarithms.count);
    return (Noise){exp(logarithms.mean / 2), 2 / real};
}

#include "src/records/gate/gate.h"

#include "base/memory.h"
#include "base/statistics.h"
#include "src/records/gate/drift.h"
#include "src/records/gate/estimate.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const double DEFAULT_PERCENT = 5, FALSE_ALARM_CHANCE = 0.01, INTERVAL_CHANCE = 0.05;
/* Rounds that agree to the last digit show the timer's grain, and no certainty. */
static const double LEAST_SPREAD = 0.001;
/* Two sides' rounds are clearly apart if the gap between them is this many times their own widths. */
static const double CLEAR_WIDTHS = 3;

const char *ruling_name(Ruling ruling) {
    static const char *const names[] = {"wrong",        "error", "slower", "missing",
                                        "inconclusive", "new",   "faster", "same"};
    return names[ruling];
}

static bool has_times(const IndexedCase *known) {
    return known && known->row->status == STATUS_OK && known->round_count;
}

/* As with a node check's test of the answers. */
static bool is_untimed(const IndexedCase *known) {
    return known && known->row->status == STATUS_OK && !known->round_count;
}

/* Why a case that ran in the baseline has no time, or only in some of its runs; NULL if it has. */
static const char *why_missing(const Change *change, const Rules *rules) {
    const IndexedCase *base = change->base, *fresh = change->fresh;
    if (!fresh)
        return "";
    if (fresh->row->status == STATUS_SKIPPED || (fresh->skip && !base->skip))
        return fresh->skip->reason;
    if (!fresh->round_count && !is_untimed(base))
        return "the new row has no time";
    return rules->is_paired && !base->skip && fresh->run_count < base->run_count ? "absent from some rounds"
                                                                                 : NULL;
}

/* Returns false for a case that has times on both sides. */
static bool rule_by_status(Change *change, const Rules *rules) {
    const Row *fresh = change->fresh ? change->fresh->row : NULL;
    bool ran_before = change->base && change->base->row->status != STATUS_SKIPPED;
    const char *absence = ran_before ? why_missing(change, rules) : NULL;
    change->note = fresh && fresh->status != STATUS_OK ? fresh->reason : "";
    if (fresh && fresh->status >= STATUS_WRONG) {
        change->ruling = fresh->status == STATUS_WRONG ? RULING_WRONG : RULING_ERROR;
    } else if (absence) {
        change->ruling = RULING_MISSING;
        change->note = absence;
    } else if (!fresh || (change->base && (fresh->status == STATUS_SKIPPED || is_untimed(change->fresh)))) {
        change->ruling = RULING_SAME;
        change->note = fresh ? change->note : "skipped before, and absent now";
    } else if (!has_times(change->base)) {
        change->ruling = RULING_NEW;
    } else {
        return false;
    }
    return true;
}

static const IndexedCase *library_beside(const ResultIndex *index, const Row *row, const char *variant) {
    Row wanted = *row;
    wanted.variant = variant;
    const IndexedCase *known = result_index_find(index, index, &wanted);
    return has_times(known) ? known : NULL;
}

/* The times of the fastest library that ran on both sides, or else those that the ceilings allow. */
static bool find_yardsticks(const Comparison *comparison, const Words *libraries, Change *change,
                            double *base_ns, double *fresh_ns) {
    const Row *base = change->base->row, *fresh = change->fresh->row;
    *base_ns = *fresh_ns = INFINITY;
    for (size_t i = 0; i < libraries->count; i++) {
        const IndexedCase *before = library_beside(&comparison->base, base, libraries->items[i]);
        const IndexedCase *after = library_beside(&comparison->fresh, fresh, libraries->items[i]);
        if (before && after && (indexed_case_median(before) < *base_ns || before == change->base)) {
            *base_ns = indexed_case_median(before);
            *fresh_ns = indexed_case_median(after);
            change->note = before == change->base ? "the library is the yardstick" : "against the library";
            if (before == change->base)
                break;
        }
    }
    if (isfinite(*base_ns))
        return true;
    *base_ns = base->median_ns * base->of_peak;
    *fresh_ns = fresh->median_ns * fresh->of_peak;
    change->note =
        *base_ns > 0 && *fresh_ns > 0 ? "against the ceiling" : "no library or ceiling to compare it with";
    return *base_ns > 0 && *fresh_ns > 0;
}

static double width_of(const IndexedCase *known) {
    Extent extent = estimate_extent(known->rounds, known->round_count);
    return extent.high - extent.least;
}

/* The median over the cases, since one case's few rounds may agree by luck. */
static double usual_width(const Comparison *comparison) {
    double *widths = memory_new(comparison->count, sizeof *widths);
    size_t count = 0;
    for (const Change *change = comparison->changes; change < comparison->changes + comparison->count;
         change++)
        if (has_times(change->base) && has_times(change->fresh))
            widths[count++] = width_of(change->base) + width_of(change->fresh);
    double median = count ? statistics_summarise(widths, count).median : 0;
    free(widths);
    return median;
}

/* Whether every round shows the change, so plainly that it needs no test. One outlier, or too few rounds,
 * would make the test miss it. */
static bool is_plain(const Change *change, bool is_slower, const Rules *rules, double usual) {
    const IndexedCase *slow = is_slower ? change->fresh : change->base,
                      *fast = is_slower ? change->base : change->fresh;
    Extent above = estimate_extent(slow->rounds, slow->round_count),
           below = estimate_extent(fast->rounds, fast->round_count);
    /* ab can take more rounds, so it excuses no outlier on the faster side, and wants more of them. */
    double top = rules->is_paired || fast->round_count < 4 ? below.most : below.high;
    size_t fewest = rules->is_paired ? 5 : 3;
    double gap = above.least - top - (is_slower ? change->offset : -change->offset);
    double width = fmax(usual, width_of(slow) + width_of(fast));
    return gap > log1p(change->threshold) &&
           (gap > log(indexed_case_is_on_gpu(slow) ? DRIFT_MOST_ON_GPU : DRIFT_MOST_ON_CPU) ||
            (size_min(slow->round_count, fast->round_count) >= fewest && gap > CLEAR_WIDTHS * width));
}

/* Leaves a large change inconclusive, for its significance to decide. */
static void rule_by_times(Change *change, const Rules *rules, double usual) {
    const IndexedCase *base = change->base, *fresh = change->fresh;
    double base_ns = indexed_case_median(base), floor_ns = gate_floor_ns(fresh->row);
    double grain = fmax(LEAST_SPREAD, floor_ns / 10 / base_ns), limit = log1p(change->threshold);
    bool is_level = base->round_count == fresh->round_count;
    Estimate estimate =
        rules->is_paired && is_level
            ? estimate_paired(base->rounds, fresh->rounds, base->round_count, grain)
            : estimate_apart(base->rounds, base->round_count, fresh->rounds, fresh->round_count, grain);
    estimate.change -= change->offset;
    double margin = estimate_margin(estimate, INTERVAL_CHANCE), size = fabs(estimate.change);
    change->ratio = exp(estimate.change);
    change->low = isfinite(margin) ? exp(estimate.change - margin) : NAN;
    change->high = isfinite(margin) ? exp(estimate.change + margin) : NAN;
    bool is_copy = is_level && size < 1e-9 &&
                   memcmp(base->rounds, fresh->rounds, base->round_count * sizeof(double)) == 0;
    double of_medians = indexed_case_median(fresh) / base_ns / exp(change->offset);
    if (fabs(of_medians - 1) * base_ns > floor_ns && is_plain(change, of_medians > 1, rules, usual)) {
        change->wants_rounds = true;
        change->chance = 0;
        /* An outlier moves the mean, perhaps past 1, and then its interval says nothing. */
        if (size <= margin || fabs(estimate.change - log(of_medians)) > fabs(log(of_medians)) / 4) {
            change->ratio = of_medians;
            change->low = change->high = NAN;
            change->note = "every round shows it; the ratio is of the medians";
        }
    } else if (is_copy || (size <= limit && estimate.change + margin <= limit)) {
        change->ruling = RULING_SAME;
    } else if (fabs(change->ratio - 1) * base_ns <= floor_ns && isfinite(margin) &&
               (change->high - 1) * base_ns <= 2 * floor_ns) {
        change->ruling = RULING_SAME;
        change->note = "within the timer's resolution";
    } else {
        change->wants_rounds = true;
        if (size > limit && fabs(change->ratio - 1) * base_ns > floor_ns)
            change->chance = estimate_chance(estimate);
        if (!isfinite(margin))
            change->note = "one round gives no interval; try more --rounds";
    }
}

static int by_chance(const void *left, const void *right) {
    double a = ((const Change *)left)->chance, b = ((const Change *)right)->chance;
    return (a > b) - (a < b);
}

/* Holm's correction: the surest change must pass the limit shared among all the cases, the next that among
 * the rest, and so on. */
static void rule_by_significance(Comparison *comparison, const Rules *rules) {
    size_t timed = comparison->compared;
    qsort(comparison->changes, comparison->count, sizeof(Change), by_chance);
    for (size_t i = 0; i < timed; i++) {
        Change *change = &comparison->changes[i];
        if (!(change->chance <= FALSE_ALARM_CHANCE / rules->looks / (double)(timed - i)))
            return;
        change->ruling = change->ratio > 1 ? RULING_SLOWER : RULING_FASTER;
        change->wants_rounds = false;
    }
}

static int by_gravity(const void *left, const void *right) {
    const Change *a = left, *b = right;
    if (a->ruling != b->ruling)
        return a->ruling < b->ruling ? -1 : 1;
    double first = isnan(a->ratio) ? 0 : a->ratio, second = isnan(b->ratio) ? 0 : b->ratio;
    uintptr_t one = (uintptr_t)change_row(a), other = (uintptr_t)change_row(b);
    return first != second ? (first < second) - (first > second) : (one > other) - (one < other);
}

/* Names what keeps the first new case from the old one that is most like it. */
static bool refuse_strangers(const Comparison *comparison, Error *error) {
    static const char *const fields[] = {"workload", "variant", "backend", "device_index", "type",  "size",
                                         "params",   "threads", "block",   "pipeline",     "cache", "host"};
    const Row *fresh = comparison->fresh.cases[0].row, *nearest = NULL;
    const Column *culprit = NULL;
    size_t fewest = SIZE_MAX;
    Label buffers[2];
    for (size_t i = 0; i < comparison->base.count && fewest > 1; i++) {
        const Row *base = comparison->base.cases[i].row;
        const Column *first = NULL;
        size_t differences = 0;
        for (size_t f = COUNT_OF(fields) - !comparison->base.identity.has_host; f-- > 0;) {
            const Column *column = column_find(fields[f]);
            if (strcmp(row_text(base, column, &buffers[0]), row_text(fresh, column, &buffers[1])) != 0) {
                differences++;
                first = column;
            }
        }
        if (first && differences < fewest) {
            fewest = differences;
            nearest = base;
            culprit = first;
        }
    }
    if (!culprit)
        return error_set(error, ERROR_USAGE, "no cases in common; run both with the same options");
    return error_set(error, ERROR_USAGE,
                     "no cases in common: %s is '%.80s' in the baseline and '%.80s' in the new results; run "
                     "both with the same options",
                     culprit->name, row_text(nearest, culprit, &buffers[0]),
                     row_text(fresh, culprit, &buffers[1]));
}

static bool pair_cases(Comparison *comparison, Error *error) {
    ResultIndex *base = &comparison->base, *fresh = &comparison->fresh;
    bool *is_matched = memory_new(base->count, sizeof *is_matched), any = false;
    for (const IndexedCase *known = fresh->cases; known < fresh->cases + fresh->count; known++) {
        const IndexedCase *before = result_index_find(base, fresh, known->row);
        *MEMORY_APPEND(comparison->changes, comparison->count) = (Change){before, known};
        if (before)
            any = is_matched[before - base->cases] = true;
        if (before && !comparison->is_relative && strcmp(before->row->device, known->row->device) != 0)
            error_set(error, ERROR_USAGE,
                      "device is '%.80s' in the baseline and '%.80s' in the new results; --relative compares "
                      "across machines",
                      before->row->device, known->row->device);
    }
    for (size_t i = 0; i < base->count; i++)
        if (!is_matched[i])
            *MEMORY_APPEND(comparison->changes, comparison->count) = (Change){&base->cases[i]};
    free(is_matched);
    return error_ok(error) && (any || refuse_strangers(comparison, error));
}

static bool is_yardstick(const Comparison *comparison, const Change *change) {
    return comparison->is_relative && *change->base->row->library;
}

static bool is_compared(const Comparison *comparison, const Change *change) {
    return !isnan(change->ratio) && !is_yardstick(comparison, change);
}

static void rule_each(Comparison *comparison, const Rules *rules) {
    enum { MOST_LIBRARIES = 64 };
    Words libraries = {0};
    for (size_t i = 0; i < comparison->base.count && rules->is_relative && libraries.count < MOST_LIBRARIES;
         i++)
        if (*comparison->base.cases[i].row->library)
            words_intern(&libraries, comparison->base.cases[i].row->variant);
    double usual = usual_width(comparison);
    for (Change *change = comparison->changes; change < comparison->changes + comparison->count; change++) {
        *change = (Change){change->base,
                           change->fresh,
                           RULING_INCONCLUSIVE,
                           .ratio = NAN,
                           NAN,
                           NAN,
                           1,
                           gate_threshold(change_row(change), rules, DEFAULT_PERCENT)};
        double base_ns = 1, fresh_ns = 1;
        if (rule_by_status(change, rules) ||
            (rules->is_relative && !find_yardsticks(comparison, &libraries, change, &base_ns, &fresh_ns)))
            continue;
        change->offset = log(fresh_ns / base_ns);
        rule_by_times(change, rules, usual);
        if (is_yardstick(comparison, change)) {
            change->ruling = RULING_SAME;
            change->wants_rounds = false;
            change->chance = 1;
        }
        comparison->compared += is_compared(comparison, change);
    }
    words_free(&libraries);
}

bool gate_compare(const Results *base, const Results *fresh, const Rules *rules, Comparison *comparison,
                  Error *error) {
    *comparison = (Comparison){.is_relative = rules->is_relative};
    Identity identity = {results_have_several_hosts(base) || results_have_several_hosts(fresh),
                         rules->is_relative, rules->is_paired};
    if (!result_index_make(&comparison->base, "the baseline", base, identity, error) ||
        !result_index_make(&comparison->fresh, "the new results", fresh, identity, error) ||
        !pair_cases(comparison, error))
        return false;
    rule_each(comparison, rules);
    if (!rules->is_paired)
        drift_excuse(comparison);
    rule_by_significance(comparison, rules);
    for (Change *change = comparison->changes; change < comparison->changes + comparison->count; change++) {
        bool is_allowed = change->ruling == RULING_MISSING && gate_excuses(change_row(change), rules);
        change->note = is_allowed ? "allowed" : change->note;
        change->fails =
            !is_allowed && change->ruling <= (rules->is_strict ? RULING_INCONCLUSIVE : RULING_MISSING);
        comparison->failures += change->fails;
        comparison->settled += is_compared(comparison, change) && change->ruling != RULING_INCONCLUSIVE;
        comparison->tally[change->ruling]++;
    }
    qsort(comparison->changes, comparison->count, sizeof(Change), by_gravity);
    return true;
}

void comparison_free(Comparison *comparison) {
    result_index_free(&comparison->base);
    result_index_free(&comparison->fresh);
    free(comparison->changes);
    *comparison = (Comparison){0};
}

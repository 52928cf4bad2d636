#include "src/records/trend/trend.h"

#include "base/memory.h"
#include "base/statistics.h"
#include "src/records/gate/drift.h"
#include "src/records/utf8.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const double DEFAULT_PERCENT = 2, FALSE_ALARM_CHANCE = 0.01, LEAST_NOISE = 0.001;
/* How much further out than the usual outliers the newest run must be to fail without a second. */
static const double OUTLIER_REACH = 1.5;
/* A case has a noise to judge by from this many runs on. It is missing if it had this many in a row. */
enum { ENOUGH_RUNS = 4, REGULAR_RUNS = 3 };

static const Row *row_at(const CaseTrend *own, size_t at) {
    return own->timed[at].entry->row;
}

static void add_machine_change(Trend *trend, MachineChange change) {
    for (size_t i = 0; i < trend->machine_change_count; i++) {
        const MachineChange *known = &trend->machine_changes[i];
        if (known->run == change.run && known->field == change.field && !strcmp(known->after, change.after))
            return;
    }
    *MEMORY_APPEND(trend->machine_changes, trend->machine_change_count) = change;
}

static bool changes_at(const CaseTrend *own, const Column *column, size_t at, MachineChange *change) {
    Label unused;
    *change =
        (MachineChange){own->timed[at].run, column->name, row_text(row_at(own, at - 1), column, &unused),
                        row_text(row_at(own, at), column, &unused)};
    return *change->before && *change->after && strcmp(change->before, change->after) != 0;
}

/* A host that is new every few runs, as on rented runners, is part of the noise, and excuses nothing. */
static void find_machine_changes(Trend *trend, CaseTrend *own) {
    static const char *const fields[] = {"host", "device", "driver", "library"};
    for (size_t f = 0; f < COUNT_OF(fields); f++) {
        const Column *column = column_find(fields[f]);
        MachineChange change;
        size_t changes = 0;
        for (size_t at = 1; at < own->count; at++)
            changes += changes_at(own, column, at, &change);
        for (size_t at = 1; at < own->count && changes <= size_max(1, own->count / 4); at++) {
            if (changes_at(own, column, at, &change)) {
                own->observations[at].is_expected = true;
                own->changed[at] = own->changed[at] ? own->changed[at] : change.field;
                add_machine_change(trend, change);
            }
        }
    }
}

static void start_case(Trend *trend, const Track *track, CaseTrend *own) {
    *own = (CaseTrend){track, .timed = memory_new(track->count, sizeof(Visit)),
                       memory_new(track->count, sizeof(Observation)),
                       memory_new(track->count, sizeof(char *)), .note = ""};
    const Row *row = track->visits->entry->row;
    case_name(&own->name, row, track->is_by_host);
    if (track->is_by_device) {
        text_append(&own->name, "/");
        utf8_append_printable(&own->name, row->device, SIZE_MAX);
    }
    for (const Visit *visit = track->visits; visit < track->visits + track->count; visit++) {
        if (row_is_timed(visit->entry->row)) {
            own->timed[own->count] = *visit;
            own->observations[own->count++].value = log(visit->entry->row->median_ns);
        }
    }
    find_machine_changes(trend, own);
}

/* `shared` has the chance and the usual noise. */
static StepRules rules_for(const CaseTrend *own, const Rules *rules, StepRules shared) {
    const Row *row = row_at(own, own->count - 1);
    double floor = gate_floor_ns(row) / row->median_ns;
    shared.threshold = log1p(fmax(gate_threshold(row, rules, DEFAULT_PERCENT), floor));
    shared.grain = fmax(LEAST_NOISE, floor / 10);
    shared.plain = log(strcmp(row->device_kind, "gpu") == 0 ? DRIFT_MOST_ON_GPU : DRIFT_MOST_ON_CPU);
    return shared;
}

/* Returns what the cases' noises have in common. */
static Noise find_steps(Trend *trend, const Rules *rules, StepRules shared) {
    Noise *noises = memory_new(trend->count, sizeof *noises);
    double *deviations = memory_new(trend->count, sizeof *deviations);
    size_t count = 0;
    for (CaseTrend *own = trend->cases; own < trend->cases + trend->count; own++) {
        free(own->steps.items);
        own->steps = own->count ? steps_fit(own->observations, own->count, rules_for(own, rules, shared))
                                : (Steps){.noise = {NAN}};
        if (own->steps.noise.deviation > 0) {
            deviations[count] = own->steps.noise.deviation;
            noises[count++] = own->steps.noise;
        }
    }
    trend->noise = count ? statistics_summarise(deviations, count).median : NAN;
    Noise usual = steps_usual_noise(noises, count);
    free(noises);
    free(deviations);
    return usual;
}

/* Keeps the largest values so far, largest first. */
static void keep_largest(double largest[], size_t count, double value) {
    for (size_t i = 0; i < count; i++) {
        double smaller = fmin(largest[i], value);
        largest[i] = fmax(largest[i], value);
        value = smaller;
    }
}

static double excess_of(const Observation *observation) {
    return observation->is_outlier ? observation->value - observation->level : 0;
}

/* The size of slow outlier that is common on this machine: three cases have had one, and so have three runs
 * and at least one run in ten. Else 0. */
static double usual_outlier(Trend *trend) {
    double largest[3] = {0};
    bool *has_outlier = memory_new(trend->history.run_count, sizeof *has_outlier);
    size_t runs = 0;
    for (const CaseTrend *own = trend->cases; own < trend->cases + trend->count; own++) {
        double most = 0;
        for (size_t at = 0; at < own->count; at++) {
            trend->outliers += own->observations[at].is_outlier;
            most = fmax(most, excess_of(&own->observations[at]));
            if (excess_of(&own->observations[at]) > 0 && !has_outlier[own->timed[at].run]) {
                has_outlier[own->timed[at].run] = true;
                runs++;
            }
        }
        keep_largest(largest, COUNT_OF(largest), most);
    }
    free(has_outlier);
    return runs >= size_max(3, trend->history.run_count / 10) ? largest[2] : 0;
}

static bool may_be_outlier(const CaseTrend *own, const Step *step, double usual) {
    double largest[2] = {0};
    for (size_t at = 0; at < own->count; at++)
        keep_largest(largest, COUNT_OF(largest), excess_of(&own->observations[at]));
    return step->at + 1 == own->count &&
           step->after - step->before <= OUTLIER_REACH * fmax(usual, largest[1]);
}

/* A small step may take many runs to prove. It then fails the run that proves it. */
static bool is_newly_proven(const CaseTrend *own, StepRules rules) {
    size_t count = own->count - 1;
    Observation *earlier =
        memcpy(memory_new(count, sizeof *earlier), own->observations, count * sizeof *earlier);
    Steps steps = steps_fit(earlier, count, rules);
    free(earlier);
    free(steps.items);
    return steps.count < own->steps.count;
}

/* The recent steps are summed from the newest back, so a slowdown that was mended passes. */
static void rule_by_steps(CaseTrend *own, StepRules rules, size_t first_recent, double usual) {
    double sum = 0, sum_with_machine = 0;
    own->ruling = own->count < ENOUGH_RUNS ? RULING_NEW : RULING_SAME;
    for (size_t i = own->steps.count; i-- > 0;) {
        const Step *step = &own->steps.items[i];
        double change = step->after - step->before;
        bool is_explained = step_is_explained(own, step), is_last = i + 1 == own->steps.count;
        if (own->timed[step->at].run < first_recent &&
            !(is_last && change > 0 && !is_explained && is_newly_proven(own, rules)))
            return;
        bool is_doubtful = !is_explained && change > 0 && may_be_outlier(own, step, usual);
        sum += is_explained || is_doubtful ? 0 : change;
        sum_with_machine += change;
        if (change > 0 && sum > rules.threshold) {
            own->ruling = RULING_SLOWER;
            own->note = "";
            return;
        }
        if (change > 0 && sum_with_machine > rules.threshold) {
            own->ruling = RULING_INCONCLUSIVE;
            own->note = is_doubtful ? "as slow as earlier outliers; the next run will tell"
                                    : "slower, but the machine changed too";
        } else if (is_last && change < 0) {
            own->ruling = RULING_FASTER;
        }
    }
}

/* Where hosts take turns, a case is not missed from a run that its host took no part in. */
static bool is_missing(const CaseTrend *own, size_t newest, size_t recent, const Words *newest_machines) {
    size_t last = own->count ? own->timed[own->count - 1].run : newest;
    if (last == newest || last + recent < newest)
        return false;
    if (own->track->visits[own->track->count - 1].run == newest)
        return true;
    const Row *row = row_at(own, own->count - 1);
    return own->count >= REGULAR_RUNS &&
           own->timed[own->count - REGULAR_RUNS].run + REGULAR_RUNS == last + 1 &&
           (!own->track->is_by_host || words_contain(newest_machines, row->host)) &&
           (!own->track->is_by_device || words_contain(newest_machines, row->device));
}

static void rule_each(Trend *trend, const Rules *rules, StepRules shared, size_t recent) {
    size_t newest = trend->history.run_count - 1, first_recent = newest + 1 - size_min(recent, newest + 1);
    Words machines = {0};
    for (const CaseTrend *own = trend->cases; own < trend->cases + trend->count; own++) {
        const Visit *last = &own->track->visits[own->track->count - 1];
        if (last->run == newest) {
            words_intern(&machines, last->entry->row->host);
            words_intern(&machines, last->entry->row->device);
        }
    }
    double usual = usual_outlier(trend);
    for (CaseTrend *own = trend->cases; own < trend->cases + trend->count; own++) {
        const Visit *last = &own->track->visits[own->track->count - 1];
        const Row *row = last->entry->row;
        bool is_allowed = false;
        own->ruling = RULING_COUNT;
        if (last->run == newest && row->status >= STATUS_WRONG) {
            own->ruling = row->status == STATUS_WRONG ? RULING_WRONG : RULING_ERROR;
            own->note = row->reason;
        } else if (is_missing(own, newest, recent, &machines)) {
            is_allowed = gate_excuses(row, rules);
            own->ruling = RULING_MISSING;
            own->note = is_allowed ? "allowed" : last->run == newest ? row->reason : "";
        } else if (own->count && own->timed[own->count - 1].run >= first_recent) {
            rule_by_steps(own, rules_for(own, rules, shared), first_recent, usual);
        }
        own->fails = !is_allowed && own->ruling <= (rules->is_strict ? RULING_INCONCLUSIVE : RULING_MISSING);
        trend->failures += own->fails;
        trend->tally[own->ruling]++;
    }
    words_free(&machines);
}

bool trend_make(const Entry entries[], size_t count, const Rules *rules, size_t recent, Trend *trend,
                Error *error) {
    *trend = (Trend){0};
    if (!history_make(entries, count, &trend->history, error))
        return false;
    trend->count = trend->history.track_count;
    trend->cases = memory_new(trend->count, sizeof *trend->cases);
    size_t timed = 0;
    for (size_t i = 0; i < trend->count; i++) {
        start_case(trend, &trend->history.tracks[i], &trend->cases[i]);
        timed += trend->cases[i].count > 1;
    }
    StepRules shared = {.chance = FALSE_ALARM_CHANCE / (double)size_max(timed, 1)};
    shared.usual = find_steps(trend, rules, shared);
    if (shared.usual.freedom > 0)
        find_steps(trend, rules, shared);
    rule_each(trend, rules, shared, recent);
    return true;
}

void trend_free(Trend *trend) {
    for (CaseTrend *own = trend->cases; own && own < trend->cases + trend->count; own++) {
        text_free(&own->name);
        free(own->timed);
        free(own->observations);
        free(own->changed);
        free(own->steps.items);
    }
    free(trend->cases);
    free(trend->machine_changes);
    history_free(&trend->history);
    *trend = (Trend){0};
}

/* One size: a heat for each candidate that may win, and more heats for the finalists. */
#include "src/tune/search.h"

#include "base/memory.h"
#include "base/system.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_FINALISTS = 3, FINAL_HEATS = 3, SIZES_BEFORE_PRUNING = 6 };

/* As ratios to the best time: a finalist is within the first, and a candidate that is expected to be past
 * the second is not run. */
static const double CLOSE = 1.3, HOPELESS = 2.5;
/* A run that is shorter than this costs too little to save. */
static const double CHEAP_RUN_NS = 2e6;

int trial_config(const Search *search, size_t candidate, const Problem *problem) {
    const Target *target = search->target;
    const char *name = search->trials.candidates.items[candidate];
    return words_contain(&search->result.entry.rejected, name)
               ? CONFIG_AUTO
               : config_find(target->one.variant->configs, name, problem, target->group->device,
                             target->one.isa);
}

void trial_reject(Search *search, size_t candidate, const char *size, const Error *failure) {
    TuneResult *result = &search->result;
    const char *name = search->trials.candidates.items[candidate];
    if (words_contain(&result->entry.rejected, name))
        return;
    Text note = {0};
    text_append(&note, "%s %s %s at size %s: %.*s", candidate ? "rejected" : "the default,",
                candidate ? label_printf("%s, which", name).text : "of several configurations,",
                failure->kind == ERROR_WRONG ? "was wrong" : "did not run", size,
                (int)strcspn(failure->text, "\n"), failure->text);
    words_add(&result->notes, note.data);
    text_free(&note);
    result->wrong += failure->kind == ERROR_WRONG;
    if (candidate != CANDIDATE_AUTO)
        words_add(&result->entry.rejected, name);
    search->candidates[candidate].times = 0;
    for (size_t i = 0; i < search->trials.count; i++)
        search->trials.items[i].measurements[candidate].ns = 0;
}

/* CANDIDATE_AUTO if what ran is not one configuration. */
static size_t candidate_that_ran(const Search *search, const Entrant *entrant) {
    const char *name = entrant->one.config ? entrant->one.config : entrant->outcome.notes.config;
    for (size_t c = 0; c < search->trials.candidates.count; c++)
        if (strcmp(search->trials.candidates.items[c], name) == 0)
            return c;
    return CANDIDATE_AUTO;
}

/* A candidate's first heat is mostly the compiler's time. */
static void run_heat(Search *search, Race *race, Entrant *entrant) {
    if (!error_ok(&entrant->outcome.failure) || !error_ok(&race->fixture.failure) ||
        search_is_over(search, INFINITY))
        return;
    double start = system_now_ns();
    race_heat(race, entrant);
    size_t ran = candidate_that_ran(search, entrant);
    Candidate *candidate = &search->candidates[ran];
    search->compiling_ns += candidate->has_run ? 0 : system_now_ns() - start;
    candidate->has_run = true;
    const Error *failure = &entrant->outcome.failure;
    Label size = label_shape(race->group.problem.shape);
    if (failure->kind == ERROR_LIMIT && !candidate->skip) {
        candidate->skip = memory_copy_string(failure->text);
        candidate->skipped_at = size;
    }
    if (!error_ok(failure) && failure->kind != ERROR_LIMIT)
        trial_reject(search, ran, size.text, failure);
    if (fixture_is_lost(&race->fixture))
        search->result.ending = ENDING_LOST;
}

static double best_of(const double times[], size_t count) {
    double best = INFINITY;
    for (size_t i = 0; i < count; i++)
        best = times[i] > 0 ? fmin(best, times[i]) : best;
    return best;
}

/* By the model, or else its time at the largest smaller size where it ran; 0 is unknown. It also sets the
 * trial's counts. */
static double expected_ns(const Search *search, Trial *trial, size_t candidate, int config) {
    const Problem *problem = &trial->problem;
    const Fit *fit = &search->fit;
    if (fit->model) {
        Terms *counts = &trial->measurements[candidate].counts;
        *counts = fit->model->count(config, problem, search->target->group->device, &fit->costs[candidate]);
        return costs_estimate(fit->model, counts, &fit->costs[candidate], NULL);
    }
    double work = 0, ns = 0;
    for (const Trial *other = search->trials.items; other < search->trials.items + search->trials.count;
         other++) {
        double other_work = other->problem.work.amount, other_ns = other->measurements[candidate].ns;
        if (other_ns > 0 && other_work > work && other_work <= problem->work.amount) {
            work = other_work;
            ns = other_ns;
        }
    }
    return ns;
}

/* An entrant for each candidate. One that is not to run has no variant. */
static Entrant *list_entrants(const Search *search, Trial *trial, const Tuning *table) {
    size_t count = search->trials.candidates.count;
    Entrant *entrants = memory_new(count, sizeof *entrants);
    double *expected = memory_new(count, sizeof *expected);
    for (size_t c = CANDIDATE_AUTO + 1; c < count; c++) {
        int config = trial_config(search, c, &trial->problem);
        if (config == CONFIG_AUTO)
            continue;
        entrants[c] = (Entrant){search->target->one, table};
        entrants[c].one.config = search->trials.candidates.items[c];
        expected[c] = expected_ns(search, trial, c, config);
    }
    double limit = HOPELESS * best_of(expected, count);
    for (size_t c = 0; c < count; c++)
        if (expected[c] > limit && search->candidates[c].times >= SIZES_BEFORE_PRUNING &&
            (search->fit.model || expected[c] > CHEAP_RUN_NS))
            entrants[c].one.variant = NULL;
    if (!search->fit.model)
        entrants[CANDIDATE_AUTO].one = search->target->one;
    free(expected);
    return entrants;
}

/* So that one run cannot take the rest of the budget. */
static bool is_too_slow(Search *search, const Problem *problem, Entrant *entrant) {
    Group group = *search->target->group;
    group.problem = *problem;
    group.cases = &entrant->one;
    group.case_count = 1;
    Outcome outcome = {0};
    tuning_use(entrant->table);
    forecast_skip_slow(&search->forecast, &search->tuner->machine, &group,
                       (search->tuner->deadline_ns - system_now_ns()) / 4, &outcome);
    tuning_use(NULL);
    return outcome.failure.kind == ERROR_LIMIT;
}

static void run_first_heats(Search *search, Race *race, Trial *trial, Entrant entrants[]) {
    bool is_unforeseen = trial->is_given || !search->trials.count;
    for (size_t c = 0; c < search->trials.candidates.count && !search_is_over(search, 1); c++) {
        Candidate *candidate = &search->candidates[c];
        if (!entrants[c].one.variant || (c && c == trial->usual))
            continue;
        candidate->is_untried = c && !candidate->has_run && !search_can_compile(search);
        if (candidate->is_untried || (is_unforeseen && is_too_slow(search, &trial->problem, &entrants[c])))
            continue;
        run_heat(search, race, &entrants[c]);
        /* The default is usually one of the configurations, which then need not run twice. */
        if (c == CANDIDATE_AUTO && (trial->usual = candidate_that_ran(search, &entrants[c])) != c) {
            entrants[trial->usual] = entrants[c];
            entrants[c] = (Entrant){0};
        }
    }
}

/* The default is always a finalist, so that it does not lose its place by one unlucky heat. */
static void run_finals(Search *search, Race *race, const Trial *trial, Entrant entrants[]) {
    size_t count = search->trials.candidates.count, finalist_count = 0;
    Entrant *finalists[MOST_FINALISTS + 1];
    bool *is_in = memory_new(count, sizeof *is_in);
    while (finalist_count < MOST_FINALISTS) {
        Entrant *next = NULL;
        for (size_t c = 0; c < count; c++)
            if (!is_in[c] && entrants[c].ns > 0 && (!next || entrants[c].ns < next->ns))
                next = &entrants[c];
        if (!next || (finalist_count && next->ns > CLOSE * finalists[0]->ns))
            break;
        is_in[next - entrants] = true;
        finalists[finalist_count++] = next;
    }
    if (!is_in[trial->usual] && entrants[trial->usual].ns > 0)
        finalists[finalist_count++] = &entrants[trial->usual];
    for (int heat = 0; heat < FINAL_HEATS && finalist_count > 1 && !search_is_over(search, 1); heat++)
        for (size_t i = 0; i < finalist_count; i++)
            run_heat(search, race, finalists[i]);
    free(is_in);
}

static bool record(Search *search, Trial *trial, const Entrant entrants[]) {
    bool has_time = false;
    for (size_t c = 0; c < search->trials.candidates.count; c++) {
        trial->measurements[c].ns = entrants[c].ns;
        search->candidates[c].times += entrants[c].ns > 0;
        has_time |= entrants[c].ns > 0;
        if (entrants[c].ns > 0 && entrants[c].outcome.round_count > 1) {
            search->trials.shift_sum += fabs(log(entrants[c].ns / entrants[c].first_ns));
            search->trials.shifts++;
        }
    }
    if (has_time)
        *MEMORY_APPEND(search->trials.items, search->trials.count) = *trial;
    return has_time;
}

bool trial_add(Search *search, const Problem *problem, bool is_given) {
    size_t count = search->trials.candidates.count;
    double start = system_now_ns() - search->compiling_ns;
    Trial trial = {*problem, memory_new(count, sizeof(Measurement)), .is_given = is_given};
    /* The costs also decide how a configuration splits its work, so what is measured is what the table would
     * run. */
    TuningEntry costs = draft_all_costs(search);
    Tuning table = {&costs, 1};
    Entrant *entrants = list_entrants(search, &trial, &table);
    Race race;
    race_open(&race, &search->tuner->machine, search->target, problem);
    if (!error_ok(&race.fixture.failure) && (is_given || !search->trials.count))
        words_intern(&search->result.notes, race.fixture.failure.text);
    if (fixture_is_lost(&race.fixture))
        search->result.ending = ENDING_LOST;
    run_first_heats(search, &race, &trial, entrants);
    bool is_whole = !search_is_over(search, 1);
    run_finals(search, &race, &trial, entrants);
    race_close(&race);
    trial.wall_ns = system_now_ns() - search->compiling_ns - start;
    bool is_added = is_whole && record(search, &trial, entrants);
    if (!is_added)
        free(trial.measurements);
    for (size_t c = 0; c < count; c++)
        outcome_free(&entrants[c].outcome);
    free(entrants);
    free(costs.costs);
    return is_added;
}

void trial_compare(Search *search, const Problem *problem) {
    Tuning table = {&search->result.entry, 1};
    Entrant usual = {search->target->one}, tuned = {search->target->one, &table};
    Race race;
    race_open(&race, &search->tuner->machine, search->target, problem);
    bool is_same = false;
    for (int heat = 0; heat <= FINAL_HEATS && !is_same; heat++) {
        run_heat(search, &race, &usual);
        run_heat(search, &race, &tuned);
        /* Under a model, one configuration has several plans. */
        is_same = !search->fit.model && strcmp(usual.outcome.notes.config, tuned.outcome.notes.config) == 0;
    }
    race_close(&race);
    if (usual.ns > 0 && tuned.ns > 0 && (is_same || tuned.outcome.round_count > 1)) {
        Gain *gain = &search->result.gain;
        double ratio = is_same ? 1 : usual.ns / tuned.ns;
        gain->least = gain->sizes ? fmin(gain->least, ratio) : ratio;
        gain->most = fmax(gain->most, ratio);
        gain->log_sum += log(ratio);
        gain->log_squares += log(ratio) * log(ratio);
        gain->sizes++;
    }
    outcome_free(&usual.outcome);
    outcome_free(&tuned.outcome);
}

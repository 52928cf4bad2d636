/* Spends one target's share of the budget. */
#include "src/tune/search.h"

#include "base/memory.h"
#include "base/system.h"

#include <stdlib.h>

/* More sizes than these would change little. */
enum { MOST_FITTED_SIZES = 300, MOST_RANGED_SIZES = 48, MOST_EXTRA_SIZES = 32, MOST_NEW_SIZES = 32 };
enum { FIT_STEPS = 60, LAST_FIT_STEPS = 400 };

/* The parts of the share by which the drawn sizes end: alone, and ahead of given ones. */
static const double DRAWING_PART = 0.8, EXTRA_PART = 0.35;
/* The most of the share that one drawn size should take, and how much larger it may be than one that is
 * known.
 */
static const double SIZE_PART = 0.04, GROWTH = 8;

static double share_ns(const Search *search) {
    return search->portion * fmax(search->tuner->deadline_ns - search->start_ns - search->compiling_ns, 1);
}

bool search_can_compile(const Search *search) {
    return 2 * search->compiling_ns < search->tuner->deadline_ns - search->start_ns;
}

bool search_is_over(const Search *search, double part) {
    double now = system_now_ns();
    return *search->tuner->is_interrupted || search->result.ending == ENDING_LOST ||
           now > search->tuner->deadline_ns ||
           now - search->start_ns - search->compiling_ns > part * share_ns(search);
}

/* One of each family first, and then a second of each, in case there is no time to compile them all. */
static void list_candidates(const Target *target, Words *names) {
    Words all = {0};
    config_add_names(target->one.variant->configs, &all);
    words_add(names, "auto");
    for (size_t turn = 0; turn < all.count; turn++) {
        for (size_t i = 0; i < all.count; i++) {
            size_t elders = 0;
            for (size_t j = 0; j < i; j++)
                elders += tuning_share_family(all.items[i], all.items[j]);
            if (elders == turn && (!target->only || words_contain(target->only, all.items[i])))
                words_add(names, all.items[i]);
        }
    }
    words_free(&all);
}

static Search start_search(Tuner *tuner, const Target *target, double portion) {
    Search search = {tuner, target, system_now_ns(), portion};
    const Variant *variant = target->one.variant;
    Words *names = &search.trials.candidates;
    list_candidates(target, names);
    search.candidates = memory_new(names->count, sizeof *search.candidates);
    if (variant->configs->model) {
        Terms *priors = memory_new(names->count, sizeof *priors);
        for (size_t c = 0; c < names->count; c++)
            priors[c] = tuning_borrow_costs(&target->group->problem, target->group->device, variant->name,
                                            names->items[c]);
        search.fit =
            fit_start(variant->configs->model, priors, names->count,
                      tuning_find_built_in(&target->group->problem, target->group->device, variant->name));
        free(priors);
    }
    draft_update(&search);
    return search;
}

static bool has_choice(const Search *search) {
    Problem problem;
    for (size_t number = 0; number < DRAWS; number++) {
        size_t allowed = 0;
        for (size_t c = 0;
             c < search->trials.candidates.count && sizes_draw(search->target, number, &problem); c++)
            allowed += trial_config(search, c, &problem) != CONFIG_AUTO;
        if (allowed > !search->target->only)
            return true;
    }
    return false;
}

/* Whether it is neither measured nor given, and some trial shows that there is time for it. */
static bool is_worth_drawing(const Search *search, const Problem *problem) {
    const Trials *trials = &search->trials;
    Problem given;
    for (size_t i = 0; i < search->target->given.count; i++)
        if (sizes_pose(search->target, search->target->given.items[i], &given) &&
            problems_equal(&given, problem))
            return false;
    /* However short the share, a trial may take twice as long as the quickest, apart from the first. */
    double quickest = INFINITY;
    for (size_t i = 1; i < trials->count; i++)
        quickest = fmin(quickest, trials->items[i].wall_ns);
    double allowed_ns = fmax(SIZE_PART * share_ns(search), 2 * quickest);
    bool fits = !trials->count;
    for (const Trial *trial = trials->items; trial < trials->items + trials->count; trial++) {
        if (problems_equal(&trial->problem, problem))
            return false;
        double growth = fmax(problem->work.amount / trial->problem.work.amount,
                             (double)problem_bytes(problem) / (double)problem_bytes(&trial->problem));
        fits |= growth <= GROWTH && growth * trial->wall_ns <= allowed_ns;
    }
    return fits;
}

/* A narrow range gives the same size many times. */
static void take_all_like(const Search *search, const Problem *problem, bool taken[DRAWS]) {
    Problem other;
    for (size_t i = 0; i < DRAWS; i++)
        taken[i] |= sizes_draw(search->target, i, &other) && problems_equal(&other, problem);
}

/* The earliest such draw that has not been taken, so a size that was too large gets its turn
 * once a smaller one has shown that it fits. */
static bool take_draw(const Search *search, bool is_held_out, bool taken[DRAWS], Problem *problem) {
    for (size_t i = 0; i < DRAWS; i++) {
        if (!taken[i] && sizes_draw(search->target, i, problem) &&
            (i && sizes_is_held_out(problem->shape)) == is_held_out && is_worth_drawing(search, problem)) {
            take_all_like(search, problem, taken);
            search->tuner->starting(search->tuner->context, search->target, problem->shape, &search->result);
            return true;
        }
    }
    return false;
}

static void measure_drawn_sizes(Search *search) {
    enum { MOST_FAILURES = 8 };
    bool has_given = search->target->given.count, taken[DRAWS] = {0};
    size_t most = has_given ? MOST_EXTRA_SIZES : search->fit.model ? MOST_FITTED_SIZES : MOST_RANGED_SIZES;
    Problem problem;
    for (int failures = 0; search->trials.count < most && failures < MOST_FAILURES &&
                           !search_is_over(search, has_given ? EXTRA_PART : DRAWING_PART) &&
                           take_draw(search, false, taken, &problem);) {
        failures = trial_add(search, &problem, false) ? 0 : failures + 1;
        if (search->fit.model)
            fit_improve(&search->fit, &search->trials, FIT_STEPS);
        draft_update(search);
        if (!search->trials.count)
            break; /* not even the smallest size runs */
    }
    if (search->fit.model)
        fit_improve(&search->fit, &search->trials, LAST_FIT_STEPS);
}

/* They come after the fit, and do not change it, so that each winner runs later as it did here. */
static void measure_given_sizes(Search *search) {
    const Shapes *given = &search->target->given;
    const Trials *trials = &search->trials;
    for (size_t i = 0; i < given->count; i++) {
        Problem problem;
        Text note = {0};
        text_append(&note, "at %s: ", label_shape(given->items[i]).text);
        search->tuner->starting(search->tuner->context, search->target, given->items[i], &search->result);
        if (!search_is_over(search, 1) && sizes_pose(search->target, given->items[i], &problem) &&
            trial_add(search, &problem, true)) {
            const Trial *trial = &trials->items[trials->count - 1];
            size_t winner = ranges_winner(trials, trial);
            text_append(&note, "%s, %s", trials->candidates.items[winner],
                        label_time(trial->measurements[winner].ns).text);
        } else {
            text_append(&note, "not measured; it cannot run here, or needs a larger --budget");
        }
        words_add(&search->result.notes, note.data);
        text_free(&note);
        draft_update(search);
    }
}

static void reject_those_that_never_ran(Search *search) {
    for (size_t c = CANDIDATE_AUTO + 1; c < search->trials.candidates.count; c++) {
        const Candidate *candidate = &search->candidates[c];
        Error failure = {0};
        if (!candidate->skip || candidate->times || !search->trials.count)
            continue;
        error_set(&failure, ERROR_LIMIT, "%s", candidate->skip);
        trial_reject(search, c, candidate->skipped_at.text, &failure);
    }
}

static void measure_gain(Search *search) {
    enum { LEAST_NEW_SIZES = 3 }; /* which may take some of the next target's share */
    bool taken[DRAWS] = {0};
    Problem problem;
    for (int i = 0; i < MOST_NEW_SIZES && !search_is_over(search, i < LEAST_NEW_SIZES ? INFINITY : 1) &&
                    take_draw(search, true, taken, &problem);
         i++) {
        trial_compare(search, &problem);
        draft_update(search);
    }
}

/* By 5% at face value, or by more than two standard errors and 1%. */
static bool is_slower(Gain gain) {
    double count = (double)gain.sizes, mean = gain.log_sum / count;
    return gain.sizes > 2 &&
           (mean < -0.05 ||
            mean + 2 * sqrt(fmax(gain.log_squares / count - mean * mean, 0) / (count - 1)) < -0.01);
}

static void conclude(Search *search) {
    TuneResult *result = &search->result;
    TuningEntry *entry = &result->entry;
    size_t untried = 0;
    for (size_t c = 0; c < search->trials.candidates.count; c++)
        untried += search->candidates[c].is_untried;
    Text note = {0};
    text_append(&note, "no time to compile %zu of the configurations; tune again, or give a larger --budget",
                untried);
    if (untried && search->trials.count)
        words_add(&result->notes, note.data);
    text_free(&note);
    if (result->ending == ENDING_TUNED && !search->trials.count)
        result->ending = ENDING_TOO_SHORT;
    if (result->ending != ENDING_TUNED || entry->rejected.count || !is_slower(result->gain))
        return;
    result->ending = ENDING_NO_GAIN;
    entry->cost_count = 0;
    while (entry->choice_count)
        free(entry->choices[--entry->choice_count].config);
}

TuneResult tune_search(Tuner *tuner, const Target *target, double portion) {
    Search search = start_search(tuner, target, portion);
    if (has_choice(&search)) {
        measure_drawn_sizes(&search);
        measure_given_sizes(&search);
        reject_those_that_never_ran(&search);
        draft_update(&search);
        if (search.trials.count)
            measure_gain(&search);
        conclude(&search);
    } else {
        search.result.ending = ENDING_NO_CHOICE;
    }
    for (size_t i = 0; i < search.trials.count; i++)
        free(search.trials.items[i].measurements);
    for (size_t c = 0; c < search.trials.candidates.count; c++)
        free(search.candidates[c].skip);
    free(search.trials.items);
    free(search.candidates);
    words_free(&search.trials.candidates);
    fit_free(&search.fit);
    forecast_free(&search.forecast);
    return search.result;
}

void tune_result_free(TuneResult *result) {
    tuning_entry_free(&result->entry);
    words_free(&result->notes);
}

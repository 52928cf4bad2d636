#include "src/measure/forecast.h"

#include "base/memory.h"
#include "src/measure/fixture/kind.h"

#include <math.h>
#include <stdlib.h>

/* Of one process's speed. */
struct Record {
    Problem problem;
    const DeviceInfo *device;
    Case one;
    double work, nanoseconds;
    bool is_steady; /* its rate is no longer rising with the size */
};

/* In units of a problem's work: what any rung gets through in well under a second, and where trials start. */
static const double SAFE_WORK = 1 << 22, FIRST_TRIAL_WORK = 1 << 18;
/* A small size runs from the cache, so it may flatter a rung by this much. */
static const double DOUBT = 20;
/* A display's watchdog ends a kernel after two seconds or more, and the context dies with it. */
static const double WATCHDOG_NS = 1.5e9;

/* A trial's input is generated in memory, which streaming a file is meant to spare. */
enum { MOST_TRIALS = 64, TRIAL_GROWTH = 8, LARGEST_STREAMED_TRIAL = 32 << 20 };

static Record *find(const Forecast *forecast, const Group *group, const Case *one) {
    for (size_t i = forecast->count; i-- > 0;) {
        Record *record = &forecast->records[i];
        if (cases_alike(&record->one, one) && record->device == group->device &&
            problems_alike(&record->problem, &group->problem))
            return record;
    }
    return NULL;
}

static void learn(Forecast *forecast, const Group *group, const Case *one, double work, double nanoseconds) {
    Record *record = find(forecast, group, one);
    if (!record)
        record = MEMORY_APPEND(forecast->records, forecast->count);
    bool is_steady = record->work > 0 && nanoseconds / work > 0.6 * record->nanoseconds / record->work;
    if (work >= record->work)
        *record = (Record){group->problem, group->device, *one, work, nanoseconds, is_steady};
}

void forecast_learn(Forecast *forecast, const Group *group, const Case *one, double nanoseconds) {
    learn(forecast, group, one, group->problem.work.amount, nanoseconds * group_process_count(group));
}

static double predict(const Record *record, const Problem *problem) {
    return record->nanoseconds * problem->work.amount / fmax(record->work, 1);
}

/* Halves every extent until the work has shrunk by TRIAL_GROWTH. */
static bool shrink(Problem *problem) {
    double wanted = problem->work.amount / TRIAL_GROWTH;
    problem->source = NULL;
    while (problem->work.amount > wanted * 1.01) {
        bool is_lighter = problem->workload->lighten && problem->workload->lighten(problem);
        if (!is_lighter && shape_elements(problem->shape) <= 1)
            return false;
        for (int i = 0; i < problem->shape.rank && !is_lighter; i++)
            problem->shape.extent[i] = size_divide_up(problem->shape.extent[i], 2);
        if (!problem->workload->plan(problem, &(Error){0}))
            return false;
    }
    return true;
}

/* A rung that a small problem leaves mostly idle is given a longer trial before it is skipped. A tiny
 * problem's time may be all latency, so it never rules out the first trial. */
static bool worth_a_trial(const Record *record, const Problem *trial, const Problem *goal, double limit_ns) {
    if (!record)
        return true;
    bool may_be_misjudged = !record->is_steady && predict(record, goal) > limit_ns;
    return record->work < trial->work.amount && predict(record, goal) > limit_ns / DOUBT &&
           (trial->work.amount <= FIRST_TRIAL_WORK ||
            predict(record, trial) < fmax(may_be_misjudged ? limit_ns / 2 : limit_ns / DOUBT, 2e6));
}

static void run_trial(Forecast *forecast, Machine *machine, const Group *group, const Problem *problem,
                      double limit_ns, Outcome outcomes[]) {
    Group trial = group_alone(group);
    trial.problem = *problem;
    Fixture fixture = {0};
    for (size_t i = 0; i < group->case_count; i++) {
        const Case *one = &group->cases[i];
        if (!error_ok(&outcomes[i].failure) ||
            !worth_a_trial(find(forecast, group, one), problem, &group->problem, limit_ns))
            continue;
        if (!fixture.group)
            fixture_open(&fixture, machine, &trial);
        Error error = {0};
        if (fixture_begin(&fixture, one, &error)) {
            double nanoseconds = INFINITY;
            for (int run = 0; run < 3; run++)
                nanoseconds = fmin(nanoseconds, fixture_run(&fixture));
            if (fixture_end(&fixture, &error))
                learn(forecast, group, one, problem->work.amount, nanoseconds);
        }
        /* Other failures will show again at the real size; after this one nothing will run. */
        if (error.kind == ERROR_SYSTEM && fixture_is_lost(&fixture))
            outcomes[i].failure = error;
    }
    fixture_close(&fixture);
}

/* From the largest down. */
static int list_trials(const Group *group, Problem trials[MOST_TRIALS]) {
    Problem smaller = group->problem;
    int count = 0;
    while (count < MOST_TRIALS && smaller.work.amount > FIRST_TRIAL_WORK && shrink(&smaller))
        if (!problem_is_streamed(&group->problem) || smaller.inputs[0].bytes <= LARGEST_STREAMED_TRIAL)
            trials[count++] = smaller;
    return count;
}

static bool is_safe(const Group *group) {
    return group->unfit || group->problem.workload->is_probe || group->problem.work.amount <= SAFE_WORK;
}

bool forecast_first_trial(const Group *group, Problem *trial) {
    Problem trials[MOST_TRIALS];
    int count = is_safe(group) ? 0 : list_trials(group, trials);
    if (count)
        *trial = trials[count - 1];
    return count;
}

void forecast_skip_slow(Forecast *forecast, Machine *machine, const Group *group, double limit_ns,
                        Outcome outcomes[]) {
    if (is_safe(group))
        return;
    /* A whole application is many short kernels. */
    bool is_watched = group->device->has_watchdog && !group->problem.is_timed_once && limit_ns > WATCHDOG_NS;
    limit_ns = is_watched ? WATCHDOG_NS : limit_ns;
    Problem trials[MOST_TRIALS];
    int count = list_trials(group, trials);
    while (count-- > 0)
        run_trial(forecast, machine, group, &trials[count], limit_ns * group_process_count(group), outcomes);

    for (size_t i = 0; i < group->case_count; i++) {
        const Record *record = find(forecast, group, &group->cases[i]);
        double expected_ns = record ? predict(record, &group->problem) / group_process_count(group) : 0;
        if (expected_ns > limit_ns && is_watched)
            error_set(&outcomes[i].failure, ERROR_LIMIT,
                      "too slow for a card that drives a display: one run would take about %s, and the "
                      "driver would end it",
                      label_time(expected_ns).text);
        else if (expected_ns > limit_ns)
            error_set(&outcomes[i].failure, ERROR_LIMIT,
                      "too slow: one run would take about %s; try --max-time=%g",
                      label_time(expected_ns).text, ceil(2e-9 * expected_ns));
    }
}

void forecast_free(Forecast *forecast) {
    free(forecast->records);
    *forecast = (Forecast){0};
}

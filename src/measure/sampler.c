#include "src/measure/sampler.h"

#include "backends/marks.h"
#include "base/memory.h"
#include "base/system.h"
#include "src/measure/audit.h"

#include <math.h>
#include <stdlib.h>

enum { LEAST_SAMPLES = 3, MOST_SAMPLES = 5000 };

/* The host's clock takes tens of nanoseconds to read, so shorter calls are timed in batches this long. */
static const double BATCH_NS = 20e3;
/* A run this long warms itself up. */
static const double SLOW_RUN_NS = 100e6;
/* Of a case's sampling time, what its audit may spend on further calls. */
static const double AUDIT_SHARE = 0.1;

/* Loads code, faults pages in and raises clocks. Returns how long a run takes after that. */
static double warm_up(Fixture *fixture, double duration_ns) {
    double start = system_now_ns(), least = fixture_run(fixture);
    while (system_now_ns() - start < duration_ns && fixture_ok(fixture))
        least = fmin(least, fixture_run(fixture));
    return least;
}

static int batch_for(const Fixture *fixture, double run_ns) {
    return fixture->sampling.can_batch && run_ns < BATCH_NS ? (int)ceil(BATCH_NS / fmax(run_ns, 10)) : 1;
}

/* One sample of each round goes unpoisoned, so that the audit can compare its time with the others'. */
static double take_checked_sample(Audit *audit, size_t number, double run_ns) {
    int full_checks = audit->full_checks;
    double sample = audit_call(audit, number != 1);
    if (audit->full_checks != full_checks && run_ns <= SLOW_RUN_NS)
        fixture_run(audit->fixture);
    return sample;
}

/* The round's samples start at `first`, and it may have one already. `audit`, if not NULL, takes them. */
static void sample_until_stable(Fixture *fixture, Timing timing, double run_ns, Audit *audit, size_t first,
                                Outcome *outcome) {
    size_t count = outcome->sample_count - first, next_look = LEAST_SAMPLES;
    int batch = batch_for(fixture, run_ns);
    double start = system_now_ns() - (double)count * run_ns, limit_ns = timing.max_ns / timing.rounds;
    bool done = count && 2 * run_ns > limit_ns;
    outcome->ran_out |= done;
    while (!done && fixture_ok(fixture) && error_ok(&outcome->failure)) {
        double sample =
            audit ? take_checked_sample(audit, count, run_ns) : fixture_sample(fixture, batch, NULL);
        *MEMORY_APPEND(outcome->samples, outcome->sample_count) = sample;
        double elapsed = system_now_ns() - start;
        done = ++count == MOST_SAMPLES;
        if (count >= next_look && elapsed >= timing.min_ns / timing.rounds) {
            /* The other rounds will bring as many samples again. */
            Summary summary = statistics_summarise(outcome->samples + first, count);
            done |= statistics_uncertainty(summary, count * (size_t)timing.rounds) <= STABLE_SHARE;
            next_look = count + count / 4 + 1;
        }
        if (!done && elapsed + elapsed / (double)count > limit_ns)
            done = outcome->ran_out = true;
    }
    outcome->spent_ns += system_now_ns() - start;
    if (count) {
        *MEMORY_APPEND(outcome->rounds, outcome->round_count) =
            statistics_summarise(outcome->samples + first, count).median;
        outcome->summary = statistics_summarise(outcome->samples, outcome->sample_count);
    }
}

static void sample_probe(Fixture *fixture, Timing timing, Outcome *outcome) {
    double run_ns = warm_up(fixture, timing.min_ns / timing.rounds / 5);
    if (fixture->notes.patience)
        timing.min_ns = fmax(timing.min_ns, fmin(timing.min_ns * fixture->notes.patience, timing.max_ns / 2));
    if (!outcome->round_count)
        fixture_poison(fixture, 0xff);
    sample_until_stable(fixture, timing, run_ns, NULL, outcome->sample_count, outcome);
    if (outcome->round_count == 1)
        fixture_check(fixture, &outcome->verdict, &outcome->failure);
}

static void sample_and_audit(Fixture *fixture, Timing timing, Audit *audit, Outcome *outcome) {
    size_t first = outcome->sample_count;
    double run_ns = outcome->summary.median;
    audit_begin_round(audit);
    if (!outcome->round_count) {
        outcome->setup_ns = fixture->setup_ns + audit_first_call(audit);
        run_ns = audit_call(audit, true);
        if (run_ns > SLOW_RUN_NS)
            *MEMORY_APPEND(outcome->samples, outcome->sample_count) = run_ns;
    }
    if (run_ns <= SLOW_RUN_NS && error_ok(&outcome->failure))
        run_ns = warm_up(fixture, timing.min_ns / timing.rounds / 5);
    bool checks_each = batch_for(fixture, run_ns) == 1 && audit_fits_between_samples(audit, run_ns);
    sample_until_stable(fixture, timing, run_ns, checks_each ? audit : NULL, first, outcome);
    audit->allowance_ns = timing.audit_ns + AUDIT_SHARE * outcome->spent_ns;
    if (!checks_each)
        audit_after_samples(audit, outcome->summary.least);
    audit_end_round(audit);
    /* A variant that is this slow has done its work. */
    if (outcome->round_count == (size_t)timing.rounds && run_ns <= SLOW_RUN_NS)
        audit_end_case(audit);
    outcome->verdict = audit->own.verdict;
}

static void run_round(Fixture *fixture, const Case *one, Timing timing, Audit *audit, Outcome *outcome) {
    bool is_first = outcome->round_count == 0, is_probe = fixture->problem.workload->is_probe;
    /* Rounds that are done stand, even if another case has since lost the device. */
    bool out_of_time = !is_first && (outcome->spent_ns + outcome->summary.median > timing.max_ns ||
                                     fixture_is_lost(fixture));
    if (!error_ok(&outcome->failure) || out_of_time ||
        !fixture_begin_as(fixture, one, is_first && !is_probe ? BEGIN_ALTERED : 0, &outcome->failure))
        return;
    outcome->notes = fixture->notes;
    fixture->is_unheld = outcome->unheld;
    if (is_probe)
        sample_probe(fixture, timing, outcome);
    else
        sample_and_audit(fixture, timing, audit, outcome);
    outcome->unheld = fixture->is_unheld;
    outcome->has_broken_clock = fixture_has_broken_clock(fixture);
    const char *throttling = fixture_throttling(fixture);
    outcome->throttling = throttling ? throttling : outcome->throttling;
    if (is_first && fixture_settle(fixture, &outcome->failure) && error_ok(&outcome->failure)) {
        /* Whatever the first run cost beyond a usual one was set-up too: lazy loading, say. */
        outcome->setup_ns = fmax(outcome->setup_ns - outcome->summary.median, fixture->setup_ns);
        outcome->profile = fixture_profile(fixture, timing.is_traced ? &outcome->timeline : NULL);
    }
    fixture_end(fixture, &outcome->failure);
    audit_explain(audit, one);
}

/* Such as "reduction k3 f32 1048576". Profilers' filters give a meaning to slashes and commas. */
static void begin_range(void *context) {
    const Fixture *fixture = context;
    const Problem *problem = &fixture->problem;
    Text name = {0};
    text_append(&name, "%s %s %s %s", problem->workload->name, fixture->current->variant->name,
                type_name(problem->type), label_shape(problem->shape).text);
    for (int i = 0; i < fixture->opened_count; i++)
        marks_begin(fixture->opened[i]->device, name.data);
    text_free(&name);
}

static void end_range(void *context) {
    const Fixture *fixture = context;
    for (int i = 0; i < fixture->opened_count; i++)
        marks_end(fixture->opened[i]->device);
}

/* No warm-up either: such a run is long enough not to need one, or a profiler should see no other. */
static void run_once(Fixture *fixture, const Case *one, bool is_profiled, Outcome *outcome) {
    if (!error_ok(&outcome->failure) || !fixture_begin(fixture, one, &outcome->failure))
        return;
    fixture_poison(fixture, 0xff);
    fixture_evict(fixture);
    double nanoseconds =
        fixture_repeat(fixture, 1, is_profiled ? &(Bracket){begin_range, end_range, fixture} : NULL) /
        (double)size_max(fixture->notes.repeats, 1);
    outcome->notes = fixture->notes;
    *MEMORY_APPEND(outcome->samples, outcome->sample_count) = nanoseconds;
    *MEMORY_APPEND(outcome->rounds, outcome->round_count) = nanoseconds;
    outcome->summary = statistics_summarise(outcome->samples, 1);
    outcome->setup_ns = fixture->setup_ns;
    outcome->profile = PROFILE_UNKNOWN;
    outcome->throttling = fixture_throttling(fixture);
    if (fixture_inspect(fixture, &outcome->failure))
        fixture_check(fixture, &outcome->verdict, &outcome->failure);
    fixture_end(fixture, &outcome->failure);
}

void sampler_rounds(Fixture *fixture, const Group *group, Timing timing, Outcome outcomes[]) {
    bool runs_once = group->problem.is_timed_once || timing.is_profiled;
    for (size_t i = 0; i < group->case_count && runs_once; i++)
        run_once(fixture, &group->cases[i], timing.is_profiled, &outcomes[i]);
    Passed latest = {0};
    Audit *audits = memory_new(group->case_count, sizeof *audits);
    for (size_t i = 0; i < group->case_count; i++)
        audits[i] = (Audit){fixture, &outcomes[i].failure, &latest, timing.audit_ns};
    for (int round = 0; round < timing.rounds && !runs_once; round++)
        for (size_t i = 0; i < group->case_count; i++)
            run_round(fixture, &group->cases[i], timing, &audits[i], &outcomes[i]);
    free(audits);
}

void outcome_free(Outcome *outcome) {
    free(outcome->samples);
    free(outcome->rounds);
    free(outcome->timeline.events);
}

#include "src/measure/sampler.h"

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
static double warm_up(Rig *rig, double duration_ns) {
    double start = system_now_ns(), least = rig_run(rig);
    while (system_now_ns() - start < duration_ns && rig_ok(rig))
        least = fmin(least, rig_run(rig));
    return least;
}

static int batch_for(const Rig *rig, double run_ns) {
    const Case *one = rig->current;
    bool can_batch = rig_stays_on_device(rig) && ((1 << rig->device->info.backend) & ON_HOST) && !one->cold &&
                     !one->variant->restore;
    return can_batch && run_ns < BATCH_NS ? (int)ceil(BATCH_NS / fmax(run_ns, 10)) : 1;
}

/* One sample of each round goes unpoisoned, so that the audit can compare its time with the others'. */
static double take_checked_sample(Audit *audit, size_t number, double run_ns) {
    int full_checks = audit->full_checks;
    double sample = audit_call(audit, number != 1);
    if (audit->full_checks != full_checks && run_ns <= SLOW_RUN_NS)
        rig_run(audit->rig);
    return sample;
}

/* The round's samples start at `first`, and it may have one already. `audit`, if not NULL, takes them. */
static void sample_until_stable(Rig *rig, Timing timing, double run_ns, Audit *audit, size_t first,
                                Outcome *outcome) {
    size_t count = outcome->sample_count - first, next_look = LEAST_SAMPLES;
    int batch = batch_for(rig, run_ns);
    double start = system_now_ns() - (double)count * run_ns, limit_ns = timing.max_ns / timing.rounds;
    bool done = count && 2 * run_ns > limit_ns;
    outcome->ran_out |= done;
    while (!done && rig_ok(rig) && error_ok(&outcome->failure)) {
        double sample = audit ? take_checked_sample(audit, count, run_ns) : rig_sample(rig, batch, NULL);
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

static void sample_probe(Rig *rig, Timing timing, Outcome *outcome) {
    double run_ns = warm_up(rig, timing.min_ns / timing.rounds / 5);
    if (!outcome->round_count)
        rig_poison(rig, 0xff);
    sample_until_stable(rig, timing, run_ns, NULL, outcome->sample_count, outcome);
    if (outcome->round_count == 1)
        rig_check(rig, &outcome->verdict, &outcome->failure);
}

static void sample_and_audit(Rig *rig, Timing timing, Audit *audit, Outcome *outcome) {
    size_t first = outcome->sample_count;
    double run_ns = outcome->summary.median;
    audit_begin_round(audit);
    if (!outcome->round_count) {
        outcome->setup_ns = rig->setup_ns + audit_first_call(audit);
        run_ns = audit_call(audit, true);
        if (run_ns > SLOW_RUN_NS)
            *MEMORY_APPEND(outcome->samples, outcome->sample_count) = run_ns;
    }
    if (run_ns <= SLOW_RUN_NS && error_ok(&outcome->failure))
        run_ns = warm_up(rig, timing.min_ns / timing.rounds / 5);
    bool checks_each = batch_for(rig, run_ns) == 1 && audit_fits_between_samples(audit, run_ns);
    sample_until_stable(rig, timing, run_ns, checks_each ? audit : NULL, first, outcome);
    audit->allowance_ns = timing.audit_ns + AUDIT_SHARE * outcome->spent_ns;
    if (!checks_each)
        audit_after_samples(audit, outcome->summary.least);
    audit_end_round(audit);
    /* A variant that is this slow has done its work. */
    if (outcome->round_count == (size_t)timing.rounds && run_ns <= SLOW_RUN_NS)
        audit_end_case(audit);
    outcome->verdict = audit->own.verdict;
}

static void run_round(Rig *rig, const Case *one, Timing timing, Audit *audit, Outcome *outcome) {
    bool is_first = outcome->round_count == 0, is_probe = rig->problem.workload->is_probe;
    /* Rounds that are done stand, even if another case has since lost the device. */
    bool out_of_time =
        !is_first && (outcome->spent_ns + outcome->summary.median > timing.max_ns || rig->device->lost);
    if (!error_ok(&outcome->failure) || out_of_time ||
        !rig_begin_as(rig, one, is_first && !is_probe ? BEGIN_ALTERED : 0, &outcome->failure))
        return;
    outcome->notes = rig->notes;
    rig->is_unheld = outcome->unheld;
    if (is_probe)
        sample_probe(rig, timing, outcome);
    else
        sample_and_audit(rig, timing, audit, outcome);
    outcome->unheld = rig->is_unheld;
    outcome->has_broken_clock = rig->device->clock == CLOCK_BROKEN && rig_stays_on_device(rig);
    const char *throttling = device_throttling(rig->device);
    outcome->throttling = throttling ? throttling : outcome->throttling;
    if (is_first && rig_settle(rig, &outcome->failure) && error_ok(&outcome->failure)) {
        /* Whatever the first run cost beyond a usual one was set-up too: lazy loading, say. */
        outcome->setup_ns = fmax(outcome->setup_ns - outcome->summary.median, rig->setup_ns);
        outcome->profile = rig_profile(rig, timing.is_traced ? &outcome->timeline : NULL);
    }
    rig_end(rig, &outcome->failure);
    audit_explain(audit, one);
}

/* No warm-up either: such a run is long enough not to need one. */
static void run_once(Rig *rig, const Case *one, Outcome *outcome) {
    if (!error_ok(&outcome->failure) || !rig_begin(rig, one, &outcome->failure))
        return;
    rig_poison(rig, 0xff);
    double nanoseconds = rig_run_from_cache_state(rig);
    *MEMORY_APPEND(outcome->samples, outcome->sample_count) = nanoseconds;
    *MEMORY_APPEND(outcome->rounds, outcome->round_count) = nanoseconds;
    outcome->summary = statistics_summarise(outcome->samples, 1);
    outcome->setup_ns = rig->setup_ns;
    outcome->profile = PROFILE_UNKNOWN;
    outcome->throttling = device_throttling(rig->device);
    if (rig_inspect(rig, &outcome->failure))
        rig_check(rig, &outcome->verdict, &outcome->failure);
    rig_end(rig, &outcome->failure);
}

void sampler_rounds(Rig *rig, const Group *group, Timing timing, Outcome outcomes[]) {
    for (size_t i = 0; i < group->case_count && group->problem.is_timed_once; i++)
        run_once(rig, &group->cases[i], &outcomes[i]);
    Passed latest = {0};
    Audit *audits = memory_new(group->case_count, sizeof *audits);
    for (size_t i = 0; i < group->case_count; i++)
        audits[i] = (Audit){rig, &outcomes[i].failure, &latest, timing.audit_ns};
    for (int round = 0; round < timing.rounds && !group->problem.is_timed_once; round++)
        for (size_t i = 0; i < group->case_count; i++)
            run_round(rig, &group->cases[i], timing, &audits[i], &outcomes[i]);
    free(audits);
}

void outcome_free(Outcome *outcome) {
    free(outcome->samples);
    free(outcome->rounds);
    free(outcome->timeline.stretches);
}

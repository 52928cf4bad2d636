#include "src/measure/sampler.h"

#include "base/memory.h"
#include "base/system.h"

#include <math.h>
#include <stdlib.h>

enum { LEAST_SAMPLES = 3, MOST_SAMPLES = 5000, GATE_TRIES = 3 };

/* The host's clock takes tens of nanoseconds to read, so shorter calls are timed in batches this long. */
static const double BATCH_NS = 20e3;
/* A run this long warms itself up. */
static const double SLOW_RUN_NS = 100e6;

static double time_runs(Rig *rig, int batch, bool hold, bool *hold_failed) {
    const Variant *variant = rig->current->variant;
    Job *job = &rig->job;
    if (!rig_stays_on_device(rig))
        return rig_sample(rig);
    if (variant->restore && job_ok(job))
        variant->restore(job);
    if (rig->current->cold)
        queue_evict_cache(job->queue);
    if (variant->flags & VARIANT_HOST_TIMED) {
        queue_finish(job->queue);
        double start = system_now_ns();
        if (job_ok(job))
            variant->run(job);
        queue_finish(job->queue);
        return system_now_ns() - start;
    }
    queue_start_timer(job->queue, hold);
    for (int i = 0; i < batch && job_ok(job); i++)
        variant->run(job);
    return queue_stop_timer(job->queue, hold_failed) / batch;
}

/* A sample whose gate timed out is not like the others, so it is taken again; without the gate, in the end.
 */
static double take_sample(Rig *rig, int batch, Outcome *outcome) {
    for (int tries = 1;; tries++) {
        bool hold_failed = false;
        double nanoseconds = time_runs(rig, batch, !outcome->unheld, &hold_failed);
        if (!hold_failed)
            return nanoseconds;
        outcome->unheld = tries >= GATE_TRIES;
    }
}

/* Loads code, faults pages in and raises clocks. Returns how long a run takes after that. */
static double warm_up(Rig *rig, double duration_ns, Outcome *outcome) {
    if (outcome->round_count && outcome->summary.median > SLOW_RUN_NS)
        return outcome->summary.median;
    double start = system_now_ns(), first = rig_run(rig), least = first;
    while (system_now_ns() - start < duration_ns && rig_ok(rig))
        least = fmin(least, rig_run(rig));
    if (!outcome->round_count)
        outcome->setup_ns = rig->setup_ns + first;
    return least;
}

static int batch_for(const Rig *rig, double run_ns) {
    const Case *one = rig->current;
    bool can_batch = rig_stays_on_device(rig) && ((1 << rig->device->info.backend) & ON_HOST) && !one->cold &&
                     !one->variant->restore;
    return can_batch && run_ns < BATCH_NS ? (int)ceil(BATCH_NS / fmax(run_ns, 10)) : 1;
}

static void sample_until_stable(Rig *rig, Timing timing, int batch, Outcome *outcome) {
    size_t first = outcome->sample_count, count = 0, next_look = LEAST_SAMPLES;
    double start = system_now_ns();
    for (bool done = false; !done && rig_ok(rig);) {
        double sample = take_sample(rig, batch, outcome);
        *MEMORY_APPEND(outcome->samples, outcome->sample_count) = sample;
        double elapsed = system_now_ns() - start;
        done = ++count == MOST_SAMPLES;
        if (count >= next_look && elapsed >= timing.min_ns / timing.rounds) {
            /* The other rounds will bring as many samples again. */
            Summary summary = statistics_summarise(outcome->samples + first, count);
            done |= statistics_uncertainty(summary, count * (size_t)timing.rounds) <= STABLE_SHARE;
            next_look = count + count / 4 + 1;
        }
        if (!done && elapsed + elapsed / (double)count > timing.max_ns / timing.rounds)
            done = outcome->ran_out = true;
    }
    if (count) {
        *MEMORY_APPEND(outcome->rounds, outcome->round_count) =
            statistics_summarise(outcome->samples + first, count).median;
        outcome->summary = statistics_summarise(outcome->samples, outcome->sample_count);
    }
}

static void run_round(Rig *rig, const Case *one, Timing timing, Outcome *outcome) {
    bool is_first = outcome->round_count == 0;
    /* Rounds that are done stand, even if another case has since lost the device. */
    bool out_of_time =
        !is_first && (outcome->spent_ns + outcome->summary.median > timing.max_ns || rig->device->lost);
    if (!error_ok(&outcome->failure) || out_of_time || !rig_begin(rig, one, &outcome->failure))
        return;
    outcome->library = rig->library;
    double run_ns = warm_up(rig, timing.min_ns / timing.rounds / 5, outcome);
    if (is_first)
        rig_poison(rig, 0xff);
    double start = system_now_ns();
    sample_until_stable(rig, timing, batch_for(rig, run_ns), outcome);
    outcome->spent_ns += system_now_ns() - start;
    const char *throttling = device_throttling(rig->device);
    outcome->throttling = throttling ? throttling : outcome->throttling;
    if (is_first) {
        /* Whatever the first run cost beyond a usual one was set-up too: lazy loading, say. */
        outcome->setup_ns = fmax(outcome->setup_ns - outcome->summary.median, rig->setup_ns);
        if (rig_check(rig, &outcome->verdict, &outcome->failure))
            outcome->profile = rig_profile(rig, timing.is_traced ? &outcome->timeline : NULL);
    }
    rig_end(rig, &outcome->failure);
}

/* No warm-up either: such a run is long enough not to need one. */
static void run_once(Rig *rig, const Case *one, Outcome *outcome) {
    if (!error_ok(&outcome->failure) || !rig_begin(rig, one, &outcome->failure))
        return;
    rig_poison(rig, 0xff);
    double nanoseconds = rig_sample(rig);
    *MEMORY_APPEND(outcome->samples, outcome->sample_count) = nanoseconds;
    *MEMORY_APPEND(outcome->rounds, outcome->round_count) = nanoseconds;
    outcome->summary = statistics_summarise(outcome->samples, 1);
    outcome->setup_ns = rig->setup_ns;
    outcome->profile = PROFILE_UNKNOWN;
    outcome->throttling = device_throttling(rig->device);
    rig_check(rig, &outcome->verdict, &outcome->failure);
    rig_end(rig, &outcome->failure);
}

void sampler_rounds(Rig *rig, const Group *group, Timing timing, Outcome outcomes[]) {
    for (size_t i = 0; i < group->case_count && group->problem.is_timed_once; i++)
        run_once(rig, &group->cases[i], &outcomes[i]);
    for (int round = 0; round < timing.rounds && !group->problem.is_timed_once; round++)
        for (size_t i = 0; i < group->case_count; i++)
            run_round(rig, &group->cases[i], timing, &outcomes[i]);
}

void outcome_free(Outcome *outcome) {
    free(outcome->samples);
    free(outcome->rounds);
    free(outcome->timeline.stretches);
}

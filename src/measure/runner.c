#include "src/measure/runner.h"

#include "backends/marks.h"
#include "base/memory.h"
#include "src/measure/ceilings.h"
#include "src/measure/counting.h"
#include "src/measure/fixture/kind.h"
#include "src/measure/forecast.h"
#include "src/measure/rows.h"

#include <math.h>
#include <stdlib.h>

typedef struct Runner {
    const RunPlan *plan;
    Machine machine;
    Ceilings ceilings;
    Forecast forecast;
    bool saved;
    Counted *counted; /* under `explain`, for each case of the group in hand */
} Runner;

/* Runs the first correct case again, `tuned` by preference, and writes its answer. */
static void save_answer(Runner *runner, Fixture *fixture, const Group *group, Outcome outcomes[],
                        Error *error) {
    fixture->needs_results = true;
    for (int pass = 0; pass < 2; pass++) {
        for (size_t i = 0; i < group->case_count && !runner->saved; i++) {
            const Case *one = &group->cases[i];
            if (((one->variant->flags & VARIANT_TUNED) != 0) != (pass == 0) ||
                !error_ok(&outcomes[i].failure) ||
                !fixture_verify(fixture, one, &outcomes[i].verdict, &outcomes[i].failure))
                continue;
            runner->saved = true;
            fixture->problem.workload->save(&fixture->problem, fixture->results, runner->plan->output, error);
        }
    }
}

/* Setting a problem up launches kernels too. */
static void pause_profilers(Machine *machine, const Group *group) {
    for (int i = 0; i < group_device_count(group); i++)
        marks_pause(
            machine_open(machine, group_devices(group)[i].backend, group_devices(group)[i].index)->device);
}

static void measure_cases(Runner *runner, const Group *group, Outcome outcomes[], Error *error) {
    Timing timing = runner->plan->timing;
    /* A run of few cases spends most of its time elsewhere, so it can afford more checks of each. */
    timing.audit_ns = 5 * timing.min_ns / (double)runner->plan->list->case_count;
    if (timing.is_profiled)
        pause_profilers(&runner->machine, group);
    else
        forecast_skip_slow(&runner->forecast, &runner->machine, group,
                           group->problem.is_timed_once ? timing.once_ns : timing.max_ns, outcomes);
    size_t left = 0;
    for (size_t i = 0; i < group->case_count; i++)
        left += error_ok(&outcomes[i].failure);
    if (!left)
        return;
    Fixture fixture;
    fixture_open(&fixture, &runner->machine, group);
    if (fixture.failure.kind == ERROR_USAGE)
        *error = fixture.failure;
    sampler_rounds(&fixture, group, timing, outcomes);
    for (size_t i = 0; i < group->case_count && runner->plan->measures_energy; i++)
        if (error_ok(&outcomes[i].failure))
            energy_measure(&fixture, &group->cases[i], timing.min_ns, &outcomes[i].energy,
                           &outcomes[i].failure);
    for (size_t i = 0; i < group->case_count && runner->counted; i++)
        if (error_ok(&outcomes[i].failure))
            counting_measure(&fixture, &group->cases[i], &runner->counted[i], &outcomes[i].failure);
    if (runner->plan->output)
        save_answer(runner, &fixture, group, outcomes, error);
    fixture_close(&fixture);
}

static double ceiling_for(Runner *runner, const Group *group, const Case *one, const Outcome *outcome,
                          Error *fault) {
    if (!error_ok(&outcome->failure) || runner->plan->skips_ceilings || !group->kind->ceiling)
        return NAN;
    return group->kind->ceiling(&(CeilingQuery){&runner->ceilings, &runner->machine, group, one, outcome},
                                fault);
}

/* A ceiling that a case still beats, after it was probed again, is no ceiling for any case. */
static void drop_beaten_ceilings(const Group *group, Findings findings[]) {
    for (size_t i = 0; i < group->case_count; i++) {
        double beaten = findings[i].ceiling,
               rate = group->problem.work.amount / findings[i].outcome->summary.median;
        for (size_t j = 0; j < group->case_count && rate > CEILING_HIGHEST_SHARE * beaten; j++) {
            if (findings[j].ceiling == beaten) {
                findings[j].ceiling = NAN;
                error_set(&findings[j].ceiling_fault, ERROR_LIMIT,
                          "no ceiling, since a case was faster than the probes");
            }
        }
    }
}

/* Ceilings are measured after the problem's buffers are freed, so that the two never need memory at once. */
static Findings *find_ceilings(Runner *runner, const Group *group, const Outcome outcomes[]) {
    Findings *findings = memory_new(group->case_count, sizeof *findings);
    /* Any case may raise a ceiling, and all the rows should have the same. */
    for (size_t i = 0; i < group->case_count; i++)
        ceiling_for(runner, group, &group->cases[i], &outcomes[i], &(Error){0});
    for (size_t i = 0; i < group->case_count; i++) {
        findings[i] = (Findings){&outcomes[i], runner->plan->timing};
        findings[i].ceiling =
            ceiling_for(runner, group, &group->cases[i], &outcomes[i], &findings[i].ceiling_fault);
        if (runner->counted && error_ok(&outcomes[i].failure) && !runner->plan->skips_ceilings)
            counting_place(&runner->ceilings, &runner->machine, group, &group->cases[i],
                           outcomes[i].summary.median, &runner->counted[i].figures);
    }
    ceilings_forget_footprints(&runner->ceilings);
    drop_beaten_ceilings(group, findings);
    return findings;
}

static void report_cases(Runner *runner, const Group *group, Outcome outcomes[], Error *error) {
    Findings *findings = find_ceilings(runner, group, outcomes);
    Row *rows = memory_new(group->case_count, sizeof *rows);
    Words strings = {0};
    for (size_t i = 0; i < group->case_count; i++) {
        if (error_ok(&outcomes[i].failure))
            forecast_learn(&runner->forecast, group, &group->cases[i], outcomes[i].summary.median);
        rows[i] = rows_make(group, &group->cases[i], &findings[i], &strings);
    }
    free(findings);
    if (runner->counted)
        counting_explain(group, runner->counted, rows, &strings);
    runner->plan->rows(runner->plan->context, group, rows, outcomes, error);
    words_free(&strings);
    free(rows);
}

/* Probes take no more host memory than the problems do. */
static Ceilings ceilings_for(const CaseList *list) {
    Ceilings ceilings = {.host_bytes = 256 << 20};
    for (const Group *group = list->groups; group < list->groups + list->group_count; group++)
        ceilings.host_bytes = size_max(ceilings.host_bytes, 2 * problem_bytes(&group->problem));
    ceilings.host_bytes = size_min(ceilings.host_bytes, memory_available() / 2);
    return ceilings;
}

bool runner_run(const RunPlan *plan, Error *error) {
    Runner runner = {plan, {plan->max_memory, .watch = plan->watch}, ceilings_for(plan->list)};
    for (size_t g = plan->first_group; g < plan->list->group_count && error_ok(error); g++) {
        const Group *group = &plan->list->groups[g];
        Outcome *outcomes = memory_new(group->case_count, sizeof *outcomes);
        Error saving = {0};
        runner.counted = plan->explains ? memory_new(group->case_count, sizeof *runner.counted) : NULL;
        plan->starting(plan->context, group, outcomes);
        measure_cases(&runner, group, outcomes, &saving);
        /* Rows outlive a failed write of the answer, but not bad input. */
        if (saving.kind != ERROR_USAGE)
            report_cases(&runner, group, outcomes, error);
        if (!error_ok(&saving))
            error_set(error, saving.kind, "%s", saving.text);
        for (size_t i = 0; i < group->case_count; i++)
            outcome_free(&outcomes[i]);
        free(outcomes);
        free(runner.counted);
    }
    ceilings_free(&runner.ceilings);
    forecast_free(&runner.forecast);
    machine_close(&runner.machine);
    return error_ok(error);
}

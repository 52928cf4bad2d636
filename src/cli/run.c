/* gpubench run, and gpubench explain, which counts the same cases too and prints them in its own way. */
#include "src/cli/commands.h"

#include "src/cli/failures.h"
#include "src/cli/files.h"
#include "src/cli/isolation.h"
#include "src/cli/pairs.h"
#include "src/cli/progress.h"
#include "src/cli/run_table.h"
#include "src/cli/select.h"
#include "src/cli/sources.h"
#include "src/cli/trace.h"
#include "src/cli/tuning_option.h"
#include "src/explain/print.h"
#include "src/measure/fixture/kind.h"
#include "src/measure/runner.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_ROUNDS = 1000 };

/* Where rows go. */
typedef struct Audience {
    Progress progress;
    RunTable table;
    Pairs pairs;
    Trace trace;
    Suspects suspects;
    bool has_table, has_explanations, has_files;
    Writer *writer;
    const char *label; /* or NULL */
    size_t counts[4];
} Audience;

static Timing read_timing(const Arguments *arguments, Error *error) {
    Timing timing = arguments_value(arguments, "quick") ? (Timing){3, 0.01e9, 1e9} : (Timing){5, 0.05e9, 5e9};
    timing.rounds = arguments_count(arguments, "rounds", 1, MOST_ROUNDS, timing.rounds, error);
    timing.is_traced = arguments_value(arguments, "trace");
    timing.is_profiled = arguments_value(arguments, "profile");
    arguments_seconds(arguments, "min-time", &timing.min_ns, error);
    arguments_seconds(arguments, "max-time", &timing.max_ns, error);
    /* A default gives way to what the user chose. */
    if (!arguments_value(arguments, "min-time"))
        timing.min_ns = fmin(timing.min_ns, timing.max_ns / 2);
    if (!arguments_value(arguments, "max-time"))
        timing.max_ns = fmax(timing.max_ns, 2 * timing.min_ns);
    timing.once_ns = arguments_value(arguments, "max-time") ? timing.max_ns : 12 * timing.max_ns;
    if (timing.max_ns <= 0 || timing.min_ns > timing.max_ns)
        error_set(error, ERROR_USAGE, "--max-time must be above 0, and at least --min-time");
    return timing;
}

static RunPlan read_plan(const Arguments *arguments, const CaseList *list, Error *error) {
    RunPlan plan = {list,
                    read_timing(arguments, error),
                    select_max_memory(arguments, error),
                    arguments_value(arguments, "output"),
                    arguments_value(arguments, "no-ceilings"),
                    arguments_value(arguments, "energy"),
                    arguments->bit == FOR_EXPLAIN};
    static const char *const repeating[] = {"energy", "output", "trace", "rounds", "min-time", "quick"};
    for (size_t i = 0; i < COUNT_OF(repeating) && plan.timing.is_profiled; i++)
        if (arguments_value(arguments, repeating[i]))
            error_set(error, ERROR_USAGE, "--profile calls each case once, and --%s needs more; drop one",
                      repeating[i]);
    if (arguments->ranks && (plan.timing.is_profiled || plan.measures_energy || plan.explains))
        error_set(error, ERROR_USAGE,
                  "explain, --profile and --energy work in one process; use gpubench, without MPI");
    plan.skips_ceilings |= plan.timing.is_profiled;
    return plan;
}

static bool has_one_problem(const CaseList *list, Error *error) {
    if (list->group_count && !list->groups[0].problem.workload->save)
        return error_set(error, ERROR_USAGE, "%s has no answer to write; drop --output",
                         list->groups[0].problem.workload->name);
    for (size_t i = 1; i < list->group_count; i++) {
        const Problem *a = &list->groups[0].problem, *b = &list->groups[i].problem;
        if (!problems_equal(a, b))
            return error_set(
                error, ERROR_USAGE,
                "--output holds one answer, and several problems are selected; "
                "give one workload, one --size or --input, one --type and one value of each setting");
    }
    return true;
}

static void on_starting(void *context, const Group *group, Outcome outcomes[]) {
    (void)outcomes;
    progress_show(&((Audience *)context)->progress, group);
}

static bool on_rows(void *context, const Group *group, const Row rows[], const Outcome outcomes[],
                    Error *error) {
    Audience *audience = context;
    progress_clear(&audience->progress);
    for (size_t i = 0; i < group->case_count; i++) {
        audience->counts[rows[i].status]++;
        trace_add(&audience->trace, group, &group->cases[i], &outcomes[i].timeline);
        suspects_add(&audience->suspects, group, &group->cases[i], &rows[i]);
        Row labelled = rows[i];
        labelled.label = audience->label ? audience->label : "";
        if (audience->writer && error_ok(error))
            writer_add(audience->writer, &labelled, error);
    }
    if (audience->has_explanations) {
        fputs(group->number ? "\n" : "", stdout);
        explain_print(rows, group->case_count);
    }
    if (audience->has_table) {
        run_table_add(&audience->table, group, rows);
        pairs_add(&audience->pairs, group, rows);
    }
    return (audience->has_files ? stdout_flush : stdout_flush_or_stop)(error) && error_ok(error);
}

static bool start_table(const Arguments *arguments, const RunPlan *plan, Audience *audience, Error *error) {
    const char *against = arguments_value(arguments, "against");
    if (audience->has_table)
        return run_table_start(&audience->table, plan, against, error);
    return !against || error_set(error, ERROR_USAGE,
                                 "--against adds to the table, which --csv=- leaves out; pipe the rows to "
                                 "'gpubench table - --against=%s'",
                                 against);
}

static void print_dry_run(const RunPlan *plan) {
    double cases = (double)plan->list->case_count;
    select_print_cases(plan->list);
    printf("%zu case%s: from %s to at most %s of sampling, plus making and checking the data\n",
           plan->list->case_count, plural(plan->list->case_count),
           label_time(cases * plan->timing.min_ns).text, label_time(cases * plan->timing.max_ns).text);
}

static void compile_for(const Arguments *arguments, const RunPlan *plan) {
    Rehearsal rehearsal = {.is_timed = true, .has_ceilings = !plan->skips_ceilings};
    rehearsal_add_cases(&rehearsal, plan->list);
    compile_ahead(arguments, &rehearsal);
}

static void run_cases(Isolation *isolation, RunPlan *plan, Audience *audience, Error *error) {
    const Arguments *arguments = isolation->arguments;
    Role role = isolation_role(isolation, plan->list, error);
    if (role != ROLE_SUPERVISOR)
        compile_for(arguments, plan);
    if (role == ROLE_WORKER) {
        relay_work(isolation, *plan, error);
        return;
    }
    /* A default gives way to what the user chose. */
    if (!isolation->is_asked_for)
        isolation->timeout_ns = fmax(isolation->timeout_ns, 3 * plan->timing.max_ns);
    audience->progress = progress_start(plan->list, arguments_value(arguments, "progress"));
    plan->starting = on_starting;
    plan->rows = on_rows;
    plan->context = audience;
    if (role == ROLE_SUPERVISOR)
        relay_supervise(isolation, plan, error);
    else
        runner_run(plan, error);
    progress_clear(&audience->progress);
    run_table_finish(&audience->table);
    pairs_finish(&audience->pairs);
    trace_finish(&audience->trace, arguments_value(arguments, "trace"), error);
    if (audience->has_table && error_ok(error))
        suspects_examine(&audience->suspects, arguments);
    select_conclude(audience->counts, arguments_value(arguments, "no-skips"), error);
}

void run_command(const Arguments *arguments, Error *error) {
    if (!arguments->operands.count)
        error_set(error, ERROR_USAGE, "name a workload from 'gpubench list', or all");
    Isolation isolation;
    isolation_start(&isolation, arguments, error);
    Selection selection;
    CaseList list = {0};
    Files files = {0};
    RunPlan plan = read_plan(arguments, &list, error);
    /* A profiler makes a call take any time, and should find the kernels in the process that it started. */
    if (plan.timing.is_profiled && !isolation.is_asked_for)
        isolation.timeout_ns = 0;
    const char *csv = arguments_value(arguments, "csv"), *trace = arguments_value(arguments, "trace");
    bool prints = !csv || strcmp(csv, "-") != 0;
    Audience audience = {.has_table = prints && !plan.explains,
                         .has_explanations = prints && plan.explains,
                         .label = arguments_value(arguments, "label")};
    if (select_from(arguments, PURPOSE_RUN, &selection, error) && ranks_is_first(arguments->ranks) &&
        !isolation.briefing) {
        files_add_inputs(&files, &selection.inputs, error);
        sources_name_files(&selection, &files, error);
        files_add_input(&files, arguments_value(arguments, "tuning"), error);
        audience.writer = files_open_writer(&files, "csv", csv, error);
        files_add_output(&files, "output", plan.output, error);
        files_add_output(&files, "trace", trace, error);
    }
    if (trace && !fixture_kind_for(&selection)->has_timeline)
        error_set(
            error, ERROR_USAGE,
            "--trace shows the end-to-end runs of one process; it needs --pipeline or --split, and no MPI");
    audience.has_files = (csv && prints) || plan.output || trace;
    isolation_keep_inputs(&isolation, &selection);
    Tuning tuning = {0};
    tuning_option_load(arguments, &tuning, error);
    bool leads = select_cases(&selection, &list, error);
    if (leads && tuning_option_check(arguments, &tuning, &list, !isolation.briefing, error) &&
        (!plan.output || has_one_problem(&list, error)) && start_table(arguments, &plan, &audience, error)) {
        if (arguments_value(arguments, "dry-run"))
            print_dry_run(&plan);
        else
            run_cases(&isolation, &plan, &audience, error);
    }
    run_table_finish(&audience.table);
    select_finish(&selection, &list, leads, false, error);
    writer_close(audience.writer, error);
    tuning_option_release(&tuning);
    cases_free(&list);
    selection_free(&selection);
    files_release(&files);
    isolation_finish(&isolation, error);
}

/* gpubench verify */
#include "src/cli/commands.h"

#include "src/cli/progress.h"
#include "src/cli/select.h"
#include "src/measure/fixture/fixture.h"
#include "src/measure/fixture/kind.h"
#include "src/measure/rows.h"

#include <stdio.h>
#include <string.h>

enum { FAILURES_SHOWN = 10, REASONS_SHOWN = 12 };

/* The cases that were skipped for one reason. */
typedef struct Skips {
    size_t count;
    Words variants;
} Skips;

/* Of one workload on one device. */
typedef struct Tally {
    size_t counts[4];
    Words skip_reasons;
    Skips skips[REASONS_SHOWN]; /* for the first of those */
} Tally;

static void count_skip(Tally *tally, const Case *one, const char *reason) {
    size_t at = words_intern(&tally->skip_reasons, reason);
    if (at < REASONS_SHOWN) {
        tally->skips[at].count++;
        words_intern(&tally->skips[at].variants, one->variant->name);
    }
}

static void print_skips(const Tally *tally) {
    size_t left = tally->counts[STATUS_SKIPPED];
    for (size_t i = 0; i < tally->skip_reasons.count && i < REASONS_SHOWN; i++) {
        const Skips *skips = &tally->skips[i];
        printf("  skipped: %s [%zu of", tally->skip_reasons.items[i], skips->count);
        for (size_t v = 0; v < skips->variants.count; v++)
            printf("%s %s", v ? "," : "", skips->variants.items[v]);
        puts("]");
        left -= skips->count;
    }
    if (left)
        printf("  and %zu for other reasons\n", left);
}

static void tally_free(Tally *tally) {
    for (size_t i = 0; i < REASONS_SHOWN; i++)
        words_free(&tally->skips[i].variants);
    words_free(&tally->skip_reasons);
    *tally = (Tally){0};
}

static void print_failure(const Group *group, const Case *one, const Error *failure) {
    Text command = {0};
    select_describe(&command, group, one);
    printf("%s: %s at size %s: %s\n  gpubench verify %s\n", failure->kind == ERROR_WRONG ? "WRONG" : "ERROR",
           one->variant->name, label_shape(group->problem.shape).text, failure->text, command.data);
    text_free(&command);
}

static void verify_group(Machine *machine, const Group *group, Progress *progress, Tally *tally,
                         Error *error) {
    Fixture fixture;
    fixture_open(&fixture, machine, group);
    if (fixture.failure.kind == ERROR_USAGE)
        *error = fixture.failure;
    for (size_t i = 0; i < group->case_count && error_ok(error); i++) {
        Error failure = {0};
        fixture_verify(&fixture, &group->cases[i], &(Verdict){0}, &failure);
        Status status = rows_status(&failure);
        tally->counts[status]++;
        if (status == STATUS_SKIPPED)
            count_skip(tally, &group->cases[i], failure.text);
        if (status >= STATUS_WRONG &&
            tally->counts[STATUS_WRONG] + tally->counts[STATUS_ERROR] <= FAILURES_SHOWN) {
            progress_clear(progress);
            print_failure(group, &group->cases[i], &failure);
        }
    }
    fixture_close(&fixture);
}

static void print_counts(const size_t counts[4]) {
    printf("%zu passed, %zu failed, %zu skipped\n", counts[STATUS_OK],
           counts[STATUS_WRONG] + counts[STATUS_ERROR], counts[STATUS_SKIPPED]);
}

static void close_tally(Tally *tally, const Group *group, size_t totals[4]) {
    printf("%s on %s, %s: ", group->problem.workload->name, group_place(group).text, group->device->name);
    print_counts(tally->counts);
    print_skips(tally);
    for (int status = 0; status < 4; status++)
        totals[status] += tally->counts[status];
    tally_free(tally);
}

static void verify_all(const Arguments *arguments, const CaseList *list, Machine *machine, Error *error) {
    Rehearsal rehearsal = {0};
    rehearsal_add_cases(&rehearsal, list);
    compile_ahead(arguments, &rehearsal);
    Progress progress = progress_start(list, arguments_value(arguments, "progress"));
    Tally tally = {0};
    size_t totals[4] = {0};
    const Group *end = list->groups + list->group_count;
    for (const Group *group = list->groups; group < end && stdout_flush(error) && error_ok(error); group++) {
        progress_show(&progress, group);
        verify_group(machine, group, &progress, &tally, error);
        if (group + 1 == end || group[1].device != group->device ||
            group[1].problem.workload != group->problem.workload) {
            progress_clear(&progress);
            close_tally(&tally, group, totals);
        }
    }
    progress_clear(&progress);
    tally_free(&tally);
    if (error_ok(error))
        print_counts(totals);
    select_conclude(totals, arguments_value(arguments, "no-skips"), error);
}

void verify_command(const Arguments *arguments, Error *error) {
    Selection selection;
    CaseList list = {0};
    Purpose purpose = arguments_value(arguments, "quick") ? PURPOSE_VERIFY_QUICK : PURPOSE_VERIFY;
    select_from(arguments, purpose, &selection, error);
    Machine machine = {selection.max_memory, arguments_value(arguments, "no-guards")};
    bool leads = select_cases(&selection, &list, error);
    if (leads && arguments_value(arguments, "dry-run"))
        select_print_cases(&list);
    else if (leads)
        verify_all(arguments, &list, &machine, error);
    select_finish(&selection, &list, leads, machine.unguarded, error);
    machine_close(&machine);
    cases_free(&list);
    selection_free(&selection);
}

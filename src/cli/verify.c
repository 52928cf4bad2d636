/* gpubench verify */
#include "src/cli/commands.h"

#include "base/memory.h"
#include "base/terminal.h"
#include "src/cli/failures.h"
#include "src/cli/isolation.h"
#include "src/cli/progress.h"
#include "src/cli/select.h"
#include "src/cli/tuning_option.h"
#include "src/measure/fixture/fixture.h"
#include "src/measure/fixture/kind.h"
#include "src/measure/rows.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { REASONS_SHOWN = 12 };

/* The cases that were skipped for one reason. */
typedef struct Skips {
    size_t count;
    Words variants;
} Skips;

/* Of one workload on one device. */
typedef struct Tally {
    size_t counts[4];
    Failures failures;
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
        Text variants = {0};
        for (size_t v = 0; v < skips->variants.count; v++)
            text_append_item(&variants, ", ", skips->variants.items[v]);
        terminal_print(6, "  skipped: %s [%zu of %s]", tally->skip_reasons.items[i], skips->count,
                       text_string(&variants));
        text_free(&variants);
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

static void print_counts(const size_t counts[4]) {
    printf("%zu passed, %zu failed, %zu skipped\n", counts[STATUS_OK],
           counts[STATUS_WRONG] + counts[STATUS_ERROR], counts[STATUS_SKIPPED]);
}

static void close_tally(Tally *tally, const Group *group, size_t totals[4]) {
    failures_print(&tally->failures);
    printf("%s on %s, %s: ", group->problem.workload->name, group_place(group).text, group->device->name);
    print_counts(tally->counts);
    print_skips(tally);
    for (int status = 0; status < 4; status++)
        totals[status] += tally->counts[status];
    tally_free(tally);
}

/* Where results go. */
typedef struct Audience {
    const CaseList *list;
    Progress progress;
    Tally tally;
    size_t totals[4];
} Audience;

static bool ends_tally(const CaseList *list, const Group *group) {
    return group + 1 == list->groups + list->group_count || group[1].device != group->device ||
           group[1].problem.workload != group->problem.workload;
}

static void on_starting(void *audience, const Group *group) {
    progress_show(&((Audience *)audience)->progress, group);
}

static void on_result(Audience *audience, const Group *group, size_t index, const Error *failure,
                      Error *error) {
    Tally *tally = &audience->tally;
    Status status = rows_status(failure);
    tally->counts[status]++;
    if (status == STATUS_SKIPPED)
        count_skip(tally, &group->cases[index], failure->text);
    failures_add(&tally->failures, group, &group->cases[index], failure);
    if (index + 1 == group->case_count && ends_tally(audience->list, group)) {
        progress_clear(&audience->progress);
        close_tally(tally, group, audience->totals);
    }
    stdout_flush_or_stop(error);
}

static void on_packet(void *audience, const Group *group, size_t index, Packet *packet, Error *error) {
    Error failure = {0};
    packet_take_error(packet, &failure);
    on_result(audience, group, index, &failure, error);
}

/* A worker process has no audience, and tells its supervisor instead. */
static void verify_group(const Isolation *isolation, Audience *audience, Machine *machine, const Group *group,
                         size_t first, Error *error) {
    Outcome *outcomes = memory_new(group->case_count, sizeof *outcomes);
    if (audience)
        on_starting(audience, group);
    else
        isolation_begin_group(isolation, group, outcomes);
    Fixture fixture = {0};
    for (size_t i = first; i < group->case_count && error_ok(error); i++) {
        Error *failure = &outcomes[i].failure;
        if (error_ok(failure) && !fixture.group)
            fixture_open(&fixture, machine, group);
        if (fixture.failure.kind == ERROR_USAGE) {
            *error = fixture.failure;
            break;
        }
        if (error_ok(failure))
            fixture_verify(&fixture, &group->cases[i], &outcomes[i].verdict, failure);
        if (audience) {
            on_result(audience, group, i, failure, error);
        } else {
            Packet packet = {0};
            packet_put_error(&packet, failure);
            isolation_send_results(isolation, 1, &packet);
        }
    }
    fixture_close(&fixture);
    free(outcomes);
}

static void verify_from(Position first, const Isolation *isolation, Audience *audience, const CaseList *list,
                        Machine *machine, Error *error) {
    for (size_t g = first.group; g < list->group_count && error_ok(error); g++)
        verify_group(isolation, audience, machine, &list->groups[g], g == first.group ? first.one : 0, error);
}

static void verify_all(const Isolation *isolation, const CaseList *list, Machine *machine, Error *error) {
    const Arguments *arguments = isolation->arguments;
    Role role = isolation_role(isolation, list, error);
    if (role != ROLE_SUPERVISOR) {
        Rehearsal rehearsal = {0};
        rehearsal_add_cases(&rehearsal, list);
        compile_ahead(arguments, &rehearsal);
    }
    if (role == ROLE_WORKER) {
        machine->watch = &isolation->briefing->watch;
        verify_from(isolation->briefing->first, isolation, NULL, list, machine, error);
        return;
    }
    Audience audience = {list, progress_start(list, arguments_value(arguments, "progress"))};
    if (role == ROLE_SUPERVISOR)
        supervisor_run(isolation, list, &(Listener){on_starting, on_packet, &audience, .gives_up = true},
                       error);
    else
        verify_from((Position){0}, isolation, &audience, list, machine, error);
    progress_clear(&audience.progress);
    failures_print(&audience.tally.failures); /* of a run that was cut short */
    tally_free(&audience.tally);
    if (error_ok(error))
        print_counts(audience.totals);
    select_conclude(audience.totals, arguments_value(arguments, "no-skips"), error);
}

void verify_command(const Arguments *arguments, Error *error) {
    Isolation isolation;
    isolation_start(&isolation, arguments, error);
    Selection selection;
    CaseList list = {0};
    Purpose purpose = arguments_value(arguments, "quick") ? PURPOSE_VERIFY_QUICK : PURPOSE_VERIFY;
    select_from(arguments, purpose, &selection, error);
    Machine machine = {selection.max_memory, arguments_value(arguments, "no-guards")};
    isolation_keep_inputs(&isolation, &selection);
    Tuning tuning = {0};
    tuning_option_load(arguments, &tuning, error);
    bool leads = select_cases(&selection, &list, error);
    bool runs = leads && tuning_option_check(arguments, &tuning, &list, false, error);
    if (runs && arguments_value(arguments, "dry-run"))
        select_print_cases(&list);
    else if (runs)
        verify_all(&isolation, &list, &machine, error);
    select_finish(&selection, &list, leads, machine.unguarded, error);
    machine_close(&machine);
    tuning_option_release(&tuning);
    cases_free(&list);
    selection_free(&selection);
    isolation_finish(&isolation, error);
}

/* `tune` on the built-in variants, which list their configurations. */
#include "src/cli/tune.h"

#include "base/memory.h"
#include "base/system.h"
#include "src/cli/commands.h"
#include "src/cli/select.h"
#include "src/cli/tuning_option.h"
#include "src/measure/fixture/kind.h"

#include <stdlib.h>

static const double SAVE_INTERVAL_NS = 5e9;
/* A cost model has many more unknowns than a list of ranges, so it gets this many shares of the budget. */
static const double MODEL_SHARES = 6;

typedef struct Targets {
    Target *items;
    size_t count;
} Targets;

/* Unless variants are named, those below the top of a ladder are left alone. */
static void keep_tunable_cases(const Selection *selection, CaseList *list) {
    for (Group *group = list->groups; group < list->groups + list->group_count; group++) {
        size_t kept = 0;
        for (const Case *one = group->cases; one < group->cases + group->case_count; one++)
            if (one->variant->configs && (selection_find(selection, "variant") ||
                                          (one->variant->flags & (VARIANT_TUNED | VARIANT_APART))))
                group->cases[kept++] = *one;
        group->case_count = kept;
    }
}

static Target *find_target(Targets *targets, const Group *group, Case one, Error *error) {
    one.config = NULL;
    for (Target *target = targets->items; target < targets->items + targets->count; target++) {
        const Group *other = target->group;
        TuningEntry entry = tuning_entry_for(&other->problem, other->device, target->one.variant),
                    like = tuning_entry_for(&group->problem, group->device, one.variant);
        if (!tuning_find_same(&(Tuning){&entry, 1}, &like))
            continue;
        if (other->device != group->device) /* another of the same model */
            return NULL;
        if (!cases_alike(&target->one, &one) || target->one.cold != one.cold ||
            !problems_alike(&other->problem, &group->problem))
            error_set(
                error, ERROR_USAGE,
                "a table does not tell apart values of --block, --isa, --cache or a numeric setting; give "
                "each one value");
        return target;
    }
    Target *target = MEMORY_APPEND(targets->items, targets->count);
    *target = (Target){group, one};
    return target;
}

static void list_targets(const Selection *selection, const CaseList *list, const char *sweep,
                         Targets *targets, Error *error) {
    const Selector *configs = selection_find(selection, "config");
    for (const Group *group = list->groups; group < list->groups + list->group_count; group++) {
        for (size_t i = 0; i < group->case_count; i++) {
            Target *target = find_target(targets, group, group->cases[i], error);
            bool is_first = !i || group->cases[i].variant != group->cases[i - 1].variant;
            if (target && is_first && selection_find(selection, "size"))
                *MEMORY_APPEND(target->given.items, target->given.count) = group->problem.shape;
            if (selection_find(selection, "size") && group->unfit)
                error_set(error, ERROR_USAGE, "--size=%s cannot be tuned: %s",
                          label_shape(group->problem.shape).text, group->unfit);
        }
    }
    for (Target *target = targets->items; target < targets->items + targets->count; target++) {
        target->only = words_contain(&configs->values, "all") ? NULL : &configs->values;
        sizes_set_range(target, sweep, error);
    }
    if (!targets->count)
        error_set(error, ERROR_USAGE,
                  "nothing selected has configurations to tune; those are on CUDA and OpenCL (see 'gpubench "
                  "list'), or in your own --source with --define");
}

static Text name_target(const Target *target) {
    TuningEntry entry = tuning_entry_for(&target->group->problem, target->group->device, target->one.variant);
    Text name = {0};
    tuning_append_name(&name, &entry);
    text_append(&name, " on %s", group_place(target->group).text);
    return name;
}

/* A draft is saved as it grows, but it never displaces a finished entry. */
static void on_size(void *context, const Target *target, Shape size, const TuneResult *draft) {
    Session *session = context;
    Text activity = name_target(target);
    text_append(&activity, ", size %s", label_shape(size).text);
    tune_show_progress(session, activity.data);
    text_free(&activity);
    if (draft->sizes && system_now_ns() - session->saved_ns > SAVE_INTERVAL_NS &&
        !tuning_find_same(&session->table, &draft->entry))
        tune_save(session, &draft->entry);
}

static void print_result(const Target *target, TuneResult *result) {
    Text name = name_target(target);
    Gain gain = result->gain;
    printf("%s: ", name.data);
    text_free(&name);
    if (result->ending == ENDING_NO_CHOICE)
        printf("nothing to choose, since this device has one configuration at most");
    else if (result->ending == ENDING_TOO_SHORT)
        printf("not tuned, since no size was measured");
    else
        printf("tuned on %zu size%s", result->sizes, plural(result->sizes));
    if (gain.sizes)
        printf("; gain %.2fx on %zu other%s (%.2f to %.2f)", gain_mean(gain), gain.sizes, plural(gain.sizes),
               gain.least, gain.most);
    else if (result->sizes)
        printf("; gain not measured");
    puts(result->ending == ENDING_NO_GAIN ? ", so the default stays"
         : result->ending == ENDING_LOST  ? "; the device stopped working"
                                          : "");
    for (size_t i = 0; i < result->notes.count; i++) {
        text_make_printable(result->notes.items[i]);
        printf("  %s\n", result->notes.items[i]);
    }
}

typedef struct Totals {
    size_t written, measured, untuned, lost;
    Gain gain; /* in which each target counts as one size */
} Totals;

static void keep_result(Session *session, TuneResult *result, Totals *totals) {
    bool is_whole = result->gain.sizes || result->ending == ENDING_NO_CHOICE;
    bool has_content = is_whole || result->sizes || result->entry.rejected.count;
    session->wrong += result->wrong;
    totals->lost += result->ending == ENDING_LOST;
    totals->untuned += !is_whole;
    totals->measured += result->sizes > 0;
    if (result->gain.sizes) {
        totals->gain.log_sum += result->ending == ENDING_NO_GAIN ? 0 : log(gain_mean(result->gain));
        totals->gain.sizes++;
    }
    TuningEntry *earlier = tuning_find_same(&session->table, &result->entry);
    bool is_better = result->ending == ENDING_TUNED && is_whole && !*session->tuner.is_interrupted;
    if (earlier && !is_better && !result->entry.rejected.count) {
        puts("  the table's earlier entry stays");
    } else if (has_content) {
        tuning_put(&session->table, &result->entry);
        tune_save(session, NULL);
        totals->written++;
    }
}

static double shares_of(const Target *target) {
    return target->one.variant->configs->model ? MODEL_SHARES : 1;
}

static void conclude(const Session *session, Totals totals) {
    if (totals.written && error_ok(session->error))
        printf("\nWrote %s in %.0f s. Use it with --tuning=%s.\n", session->output,
               (system_now_ns() - session->start_ns) / 1e9, session->output);
    if (totals.measured && totals.untuned && !*session->tuner.is_interrupted && !totals.lost)
        puts("Some entries are unfinished. If time ran out, try again now that kernels are compiled, or give "
             "a larger --budget.");
    if (totals.gain.sizes)
        printf("Gain over the default, on sizes that were not tuned on: %.2fx (the geometric mean).\n",
               gain_mean(totals.gain));
    if (totals.lost)
        error_set(session->error, ERROR_SYSTEM,
                  "a device stopped working; leave the cause out with --config");
    if (!totals.measured && totals.untuned && !*session->tuner.is_interrupted && !session->wrong)
        error_set(
            session->error, ERROR_SYSTEM,
            "nothing was tuned; if time ran out, try again now that some kernels are compiled, or give a "
            "larger --budget");
}

static void tune_targets(Session *session, const Targets *targets) {
    Totals totals = {0};
    double shares = 0;
    for (size_t i = 0; i < targets->count; i++)
        shares += shares_of(&targets->items[i]);
    for (const Target *target = targets->items; target < targets->items + targets->count &&
                                                !*session->tuner.is_interrupted && error_ok(session->error);
         target++) {
        /* A driver may put its own handlers in place as it opens a device. */
        machine_open(&session->tuner.machine, target->group->device->backend, target->group->device->index);
        tune_catch_signals();
        TuneResult result = tune_search(&session->tuner, target, shares_of(target) / shares);
        shares -= shares_of(target);
        progress_clear(&session->progress);
        print_result(target, &result);
        keep_result(session, &result, &totals);
        tune_result_free(&result);
        fflush(stdout);
    }
    conclude(session, totals);
}

static void print_dry_run(const Targets *targets) {
    for (const Target *target = targets->items; target < targets->items + targets->count; target++) {
        Text name = name_target(target);
        printf("%s, at sizes from %s to %s\n", name.data, label_shape(target->range.from).text,
               label_shape(target->range.to).text);
        text_free(&name);
    }
}

void tune_configurations(Session *session) {
    const Arguments *arguments = session->arguments;
    Error *error = session->error;
    Selection selection;
    CaseList list = {0};
    Targets targets = {0};
    select_from(arguments, PURPOSE_RUN, &selection, error);
    const char *sweep = selection.shmoo && *selection.shmoo ? selection.shmoo : NULL;
    if (!selection.shmoo && !selection_find(&selection, "size"))
        selection.shmoo = ""; /* so that the cases have every configuration, and it is compiled ahead */
    for (const char *const *option = (const char *const[]){"type", "config", NULL}; *option; option++)
        if (!selection_find(&selection, *option))
            selection_add(&selection, *option, "all");
    if (select_cases(&selection, &list, error)) {
        keep_tunable_cases(&selection, &list);
        list_targets(&selection, &list, sweep, &targets, error);
    }
    if (error_ok(error) && arguments_value(arguments, "dry-run")) {
        print_dry_run(&targets);
    } else if (error_ok(error)) {
        Rehearsal rehearsal = {.is_timed = true};
        rehearsal_add_cases(&rehearsal, &list);
        compile_ahead(arguments, &rehearsal);
        session->tuner.starting = on_size;
        session->tuner.context = session;
        session->tuner.machine.max_memory = selection.max_memory;
        tune_targets(session, &targets);
        machine_close(&session->tuner.machine);
    }
    for (size_t i = 0; i < targets.count; i++)
        free(targets.items[i].given.items);
    free(targets.items);
    cases_free(&list);
    selection_free(&selection);
}

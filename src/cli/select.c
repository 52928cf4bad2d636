#include "src/cli/select.h"

#include "base/memory.h"
#include "base/suggest.h"
#include "bench/user/user.h"
#include "src/cli/sources.h"
#include "src/measure/fixture/kind.h"
#include "src/measure/fixture/ranks.h"
#include "src/measure/pipeline_options.h"
#include "src/measure/rows.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

static void add_workload(Selection *selection, const Workload *workload) {
    for (size_t i = 0; i < selection->workload_count; i++)
        if (selection->workloads[i] == workload)
            return;
    *MEMORY_APPEND(selection->workloads, selection->workload_count) = workload;
}

static bool select_workloads(const Arguments *arguments, Selection *selection, Error *error) {
    const Words *names = &arguments->operands;
    Words valid = {0};
    for (const Workload *const *workload = workloads; *workload; workload++) {
        words_add(&valid, (*workload)->name);
        if (!names->count || words_contain(names, "all"))
            add_workload(selection, *workload);
    }
    words_add(&valid, "all");
    for (size_t i = 0; i < names->count; i++) {
        const Workload *named = sources_is_file(names->items[i])
                                    ? sources_load_workload(arguments, selection, names->items[i], error)
                                    : workload_find(names->items[i]);
        if (named)
            add_workload(selection, named);
        else if (strcmp(names->items[i], "all") != 0)
            suggest_fail(error, names->items[i], &valid, "valid:", "unknown workload '%s'", names->items[i]);
    }
    words_free(&valid);
    return error_ok(error);
}

static void add_selector(Selection *selection, const Given *given) {
    bool is_kernel = strcmp(given->name, "kernel") == 0;
    for (size_t i = 0; i < given->values.count; i++)
        selection_add(selection, is_kernel ? "variant" : given->name,
                      is_kernel ? label_printf("k%s", given->values.items[i]).text : given->values.items[i]);
}

bool select_from(const Arguments *arguments, Purpose purpose, Selection *selection, Error *error) {
    *selection = (Selection){purpose,
                             .shmoo = arguments_value(arguments, "shmoo"),
                             .column = arguments_value(arguments, "column"),
                             .only = arguments_value(arguments, "only"),
                             .seed = DEFAULT_SEED,
                             select_max_memory(arguments, error),
                             arguments->ranks};
    for (size_t i = 0; i < arguments->count; i++)
        if (arguments->given[i].kind == OPTION_LIST || arguments->given[i].kind == OPTION_TEXTS ||
            arguments->given[i].kind == OPTION_CHOICES)
            add_selector(selection, &arguments->given[i]);
    if (arguments_value(arguments, "no-pipeline"))
        add_selector(selection, &(Given){"pipeline", OPTION_CHOICES, {(char *[]){"off"}, 1}});
    const Words *inputs = arguments_values(arguments, "input");
    for (size_t i = 0; inputs && i < inputs->count; i++)
        words_add(&selection->inputs, inputs->items[i]);
    const char *seed = arguments_value(arguments, "seed");
    if (seed && !size_parse(seed, &selection->seed, &(Error){0}))
        return error_set(error, ERROR_USAGE, "--seed takes a whole number from 0 to 2^48, not '%s'", seed);
    return select_workloads(arguments, selection, error) && sources_add_rungs(arguments, selection, error);
}

uint64_t select_max_memory(const Arguments *arguments, Error *error) {
    const char *text = arguments_value(arguments, "max-memory");
    uint64_t bytes = 0;
    if (text && (!size_parse(text, &bytes, &(Error){0}) || bytes == 0))
        error_set(error, ERROR_USAGE, "--max-memory takes a number of bytes, like 512M or 4G, not '%s'",
                  text);
    return bytes;
}

static void append_word(Text *text, const char *value) {
    text_append(text, "'");
    for (; *value; value++)
        text_append(text, *value == '\'' ? "'\\''" : "%c", *value);
    text_append(text, "'");
}

static void append_quoted(Text *text, const char *option, const char *value) {
    text_append(text, " --%s=", option);
    append_word(text, value);
}

static void append_workload(Text *text, const Workload *workload, const Variant *variant) {
    const char *file = workload_file(workload);
    if (file)
        append_word(text, file);
    else
        text_append(text, "%s", workload->name);
    if (file && !(variant->flags & VARIANT_SOURCE) && strcmp(sources_name_of(file).text, workload->name) != 0)
        text_append(text, " --name=%s", workload->name);
}

void select_describe(Text *text, const Group *group, const Case *one) {
    const Problem *problem = &group->problem;
    const Source *source = problem->source;
    append_workload(text, problem->workload, one->variant);
    if (group->kind->append_device_options)
        group->kind->append_device_options(text, group);
    if (one->variant->flags & VARIANT_SOURCE) {
        append_quoted(text, "source", one->variant->user->path);
        text_append(text, " --name=%s", one->variant->name);
    }
    text_append(text, " --variant=%s", one->variant->name);
    if (problem->type != TYPE_BYTE)
        text_append(text, " --type=%s", type_name(problem->type));
    for (size_t i = 0; source && i < source->paths.count; i++)
        append_quoted(text, "input", source->paths.items[i]);
    if (source && source->column)
        append_quoted(text, "column", source->column);
    Label size = label_shape(problem->shape);
    if (!source || problem->workload->input_leaves_size)
        text_append(text, " --size=%s", size.text);
    else if (problem->shape.rank == 1 && problem->shape.extent[0] < source->shape.extent[0])
        text_append(text, " --shmoo=%s:%s", size.text, size.text);
    if (one->threads)
        text_append(text, " --threads=%d", one->threads);
    if (one->block)
        text_append(text, " --block=%d", one->block);
    if (one->pipeline.mode)
        text_append(text, " --pipeline=%s", pipeline_mode_name(one->pipeline.mode));
    if (one->cold != group_is_cold(group))
        text_append(text, " --cache=%s", one->cold ? "cold" : "warm");
    Words pairs = {0};
    rows_settings(group, one, false, &pairs);
    for (size_t i = 0; i < pairs.count; i++) {
        char *key = pairs.items[i], *value = strchr(key, '=');
        *value++ = '\0';
        if (isupper((unsigned char)*key))
            text_append(text, " --define=%s=%s", key, value);
        else if (value[strspn(value, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789+-.:_")])
            append_quoted(text, key, value);
        else
            text_append(text, " --%s=%s", key, value);
    }
    words_free(&pairs);
    text_make_printable(text->data);
}

void select_print_cases(const CaseList *list) {
    for (const Group *group = list->groups; group < list->groups + list->group_count; group++) {
        for (size_t i = 0; i < group->case_count; i++) {
            Text line = {0};
            select_describe(&line, group, &group->cases[i]);
            puts(line.data);
            text_free(&line);
        }
    }
}

bool select_cases(Selection *selection, CaseList *list, Error *error) {
    if (error_ok(error) && cases_list(selection, list, error) && !selection->only &&
        !selection_find(selection, "variant"))
        sources_have_cases(selection, list, error);
    return ranks_compare_lists(selection->ranks, list, error) && ranks_is_first(selection->ranks);
}

void select_finish(const Selection *selection, const CaseList *list, bool leads, bool unguarded,
                   const Error *error) {
    if (leads) {
        ranks_dismiss(selection->ranks);
    } else if (!ranks_is_first(selection->ranks) && error_ok(error)) {
        Machine machine = {selection->max_memory, unguarded};
        ranks_serve(selection->ranks, list, &machine);
        machine_close(&machine);
    }
}

void select_conclude(const size_t counts[4], bool no_skips, Error *error) {
    size_t all = counts[STATUS_OK] + counts[STATUS_SKIPPED] + counts[STATUS_WRONG] + counts[STATUS_ERROR];
    if (counts[STATUS_WRONG])
        error_set(error, ERROR_WRONG, "%zu of %zu case%s gave a wrong answer", counts[STATUS_WRONG], all,
                  plural(all));
    else if (counts[STATUS_ERROR])
        error_set(error, ERROR_SYSTEM, "%zu of %zu case%s failed to run", counts[STATUS_ERROR], all,
                  plural(all));
    else if (!counts[STATUS_OK])
        error_set(error, ERROR_SYSTEM, "nothing could run%s",
                  all ? ": every case was skipped, for the reasons given" : "");
    else if (no_skips && counts[STATUS_SKIPPED])
        error_set(error, ERROR_SYSTEM, "%zu of %zu cases %s skipped, and --no-skips was given",
                  counts[STATUS_SKIPPED], all, counts[STATUS_SKIPPED] == 1 ? "was" : "were");
}

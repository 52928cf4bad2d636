#include "src/cli/table.h"

#include "base/memory.h"
#include "bench/user/user.h"
#include "src/cli/placing.h"
#include "src/measure/fixture/kind.h"
#include "src/measure/pipeline_options.h"
#include "src/measure/rows.h"
#include "src/records/overlap.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define BOLD "\033[1m"
#define DIM "\033[2m"
#define RED "\033[31m"
#define PLAIN "\033[0m"

static const char *style(const char *code) {
    const char *no_colour = getenv("NO_COLOR"), *terminal = getenv("TERM");
    bool coloured =
        isatty(STDOUT_FILENO) && !(no_colour && *no_colour) && !(terminal && strcmp(terminal, "dumb") == 0);
    return coloured ? code : "";
}

static bool same_section(const Group *a, const Group *b) {
    return a->device == b->device && problems_alike(&a->problem, &b->problem);
}

/* The variant, with whatever else tells this case from its neighbours. Free the names. */
static Words name_cases(const Group *group, Swept swept) {
    Words names = {0};
    for (const Case *one = group->cases; one < group->cases + group->case_count; one++) {
        Text name = {0};
        text_append(&name, "%s", one->variant->name);
        if (one->variant->user && *one->variant->user->defines)
            text_append(&name, " %s", one->variant->user->defines);
        if (one->threads && swept.threads)
            text_append(&name, " threads=%d", one->threads);
        if (one->block)
            text_append(&name, " block=%d", one->block);
        if (swept.isa && (one->variant->flags & VARIANT_ISA))
            text_append(&name, " %s", isa_name(one->isa));
        if (one->config)
            text_append(&name, " %s", one->config);
        if (swept.cache)
            text_append(&name, " %s", one->cold ? "cold" : "warm");
        pipeline_options_label(&name, one->pipeline, swept.switches);
        words_add(&names, name.data);
        text_free(&name);
    }
    return names;
}

static Swept find_swept(const Group *group) {
    Swept swept = {0};
    for (const Case *one = group->cases; one < group->cases + group->case_count; one++) {
        swept.threads |= one->threads != group->cases[0].threads;
        swept.cache |= one->cold != group->cases[0].cold;
        swept.isa |= one->isa != group->device->isa;
        pipeline_options_add_switches(&swept.switches, one->pipeline);
    }
    return swept;
}

static int wider(int width, const char *text) {
    return (int)strlen(text) > width ? (int)strlen(text) : width;
}

static void measure_section(Table *table) {
    table->size_width = (int)strlen("size");
    table->variant_width = (int)strlen(table->section->kind->path->case_heading);
    table->swept = find_swept(table->section);
    const Group *end = table->list->groups + table->list->group_count;
    for (const Group *group = table->section; group < end && same_section(group, table->section); group++) {
        table->size_width = wider(table->size_width, label_shape_short(group->problem.shape).text);
        Words names = name_cases(group, table->swept);
        for (size_t i = 0; i < names.count; i++) {
            table->variant_width = wider(table->variant_width, names.items[i]);
            table->has_library |= group->cases[i].variant->flags & VARIANT_LIBRARY;
        }
        words_free(&names);
    }
}

/* What all of the section's cases have in common. */
static void print_conditions(const Group *group, Swept swept) {
    const Case *first = &group->cases[0];
    if (first->threads && !swept.threads)
        printf(", %d thread%s", first->threads, first->threads == 1 ? "" : "s");
    if (group->kind->path->condition)
        printf(", %s", group->kind->path->condition);
    if (!swept.cache)
        printf(", %s cache", first->cold ? "cold" : "warm");
}

void table_print_ratio(const char *heading, Ratio ratio) {
    Label text = heading                 ? label_printf("%s", heading)
                 : isfinite(ratio.value) ? ratio_label(ratio)
                                         : label_printf("-");
    printf(" %*s", 12 + (strstr(text.text, "±") ? (int)strlen("±") - 1 : 0), text.text);
}

static void open_section(Table *table, const Group *group) {
    const Problem *problem = &group->problem;
    const DeviceInfo *device = group->device;
    table->section = group;
    measure_section(table);
    printf("%s%s%s", table->started ? "\n" : "", style(BOLD), problem->workload->name);
    table->started = true;
    if (problem->type != TYPE_BYTE)
        printf(" %s", type_name(problem->type));
    Words pairs = {0};
    rows_settings(group, NULL, true, &pairs);
    for (size_t i = 0; i < pairs.count; i++)
        printf(" %s", pairs.items[i]);
    words_free(&pairs);
    printf(" on %s%s, %s", group_place(group).text, style(PLAIN), device->name);
    print_conditions(group, table->swept);
    printf("\n%*s  %-*s %9s %7s %9s %10s", table->size_width, "size", table->variant_width,
           group->kind->path->case_heading, "time", "spread", problem->work.unit, "of ceiling");
    if (table->has_library)
        table_print_ratio("vs library", (Ratio){0});
    table_print_extras(group, NULL, NULL);
    puts("  answer");
}

/* The fastest library at the same threads, cache and pipeline options, or NULL. */
static const Row *library_for(const Group *group, const Row rows[], const Case *one) {
    const Row *best = NULL;
    for (size_t i = 0; i < group->case_count; i++) {
        const Case *other = &group->cases[i];
        if ((other->variant->flags & VARIANT_LIBRARY) && rows[i].status == STATUS_OK &&
            cases_share_conditions(other, one) && (!best || rows[i].median_ns < best->median_ns))
            best = &rows[i];
    }
    return best;
}

/* Gives a new warning the next number. */
static size_t note_of(Table *table, const char *warning) {
    return words_intern(&table->notes, warning + (warning[0] == ' '));
}

/* In rising order. */
static void print_note_marks(Table *table, const char *warnings) {
    Words items = {0};
    if (*warnings)
        words_split(&items, warnings, ';');
    for (size_t i = 0; i < items.count; i++)
        note_of(table, items.items[i]);
    for (size_t note = 0; note < table->notes.count; note++)
        for (size_t i = 0; i < items.count; i++)
            if (note_of(table, items.items[i]) == note)
                printf(" [%zu]", note + 1);
    words_free(&items);
}

Label table_number(double value, int decimals, const char *suffix) {
    return isfinite(value) ? label_printf("%.*f%s", decimals, value, suffix) : label_printf("-");
}

static void print_row(Table *table, const Group *group, const Row rows[], size_t index, const char *name,
                      bool is_winner) {
    const Row *row = &rows[index], *library = library_for(group, rows, &group->cases[index]);
    const char *look = is_winner                       ? BOLD
                       : row->status == STATUS_OK      ? PLAIN
                       : row->status == STATUS_SKIPPED ? DIM
                                                       : RED;
    printf("%s%*s  %-*s ", style(look), table->size_width, label_shape_short(group->problem.shape).text,
           table->variant_width, name);
    if (row->status != STATUS_OK) {
        printf("%9s: %s%s\n", status_name(row->status), row->reason, style(PLAIN));
        return;
    }
    printf(
        "%9s %7s %9s %10s", label_time(row->median_ns).text,
        table_number(row->samples > 1 ? 100 * (row->q3_ns - row->q1_ns) / row->median_ns : NAN, 1, "%").text,
        isfinite(row->rate) ? label_figure(row->rate).text : "-",
        table_number(100 * row->of_peak, row->of_peak < 0.1, "%").text);
    if (table->has_library)
        table_print_ratio(NULL, row == library ? (Ratio){1, NAN} : ratio_of(row, library));
    table_print_extras(group, rows, row);
    printf("  %s%s", row->answer, style(PLAIN));
    print_note_marks(table, row->reason);
    putchar('\n');
}

/* Of the fastest pipelined case. */
static void note_overlap(Table *table, const Group *group, const Row rows[], const Words *names) {
    size_t best = SIZE_MAX;
    for (size_t i = 0; i < names->count; i++)
        if (group->cases[i].pipeline.mode == PIPELINE_ON && rows[i].status == STATUS_OK &&
            !isnan(rows[i].upload_ns) && (best == SIZE_MAX || rows[i].median_ns < rows[best].median_ns))
            best = i;
    if (best == SIZE_MAX || group->kind->breakdown != BREAKDOWN_STAGES)
        return;
    text_free(&table->overlap);
    text_append(&table->overlap, "%s at %s: ", names->items[best],
                label_shape_short(group->problem.shape).text);
    overlap_explain(&table->overlap, &rows[best], overlap_baseline(&rows[best], rows, group->case_count));
}

/* At the largest size at which the user's code ran. */
static void note_placing(Table *table, const Group *group, const Row rows[], const Words *names) {
    Text placing = {0};
    placing_describe(&placing, group, rows, names);
    if (placing.length) {
        text_free(&table->placing);
        table->placing = placing;
    }
}

void table_add(Table *table, const Group *group, const Row rows[]) {
    if (table->section && !same_section(table->section, group))
        table_finish(table);
    if (!table->section)
        open_section(table, group);
    else if (group->case_count > 3)
        putchar('\n');
    Words names = name_cases(group, table->swept);
    bool *has_won = memory_new(group->case_count, sizeof *has_won);
    winners_add(&table->winners, group, rows, &names, has_won);
    for (size_t i = 0; i < names.count; i++)
        print_row(table, group, rows, i, names.items[i], has_won[i]);
    note_overlap(table, group, rows, &names);
    note_placing(table, group, rows, &names);
    free(has_won);
    words_free(&names);
}

void table_finish(Table *table) {
    for (size_t i = 0; i < table->notes.count; i++)
        printf("%s[%zu] %s%s\n", style(DIM), i + 1, table->notes.items[i], style(PLAIN));
    winners_finish(&table->winners, style(BOLD), style(PLAIN));
    if (table->overlap.length)
        puts(table->overlap.data);
    fputs(text_string(&table->placing), stdout);
    text_free(&table->overlap);
    text_free(&table->placing);
    words_free(&table->notes);
    *table = (Table){table->list, .started = table->started};
}

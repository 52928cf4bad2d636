#include "src/cli/table.h"

#include "backends/threads.h"
#include "base/memory.h"
#include "src/measure/rows.h"
#include "src/measure/teams.h"
#include "src/measure/trips.h"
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

static Label label_chunk(uint64_t bytes) {
    int unit = 0;
    for (; unit < 3 && bytes % 1024 == 0; unit++)
        bytes /= 1024;
    return label_printf("%llu%.*s", (unsigned long long)bytes, unit > 0, &" KMG"[unit]);
}

/* The variant, with whatever else tells this case from its neighbours. */
static Label case_label(const Group *group, const Case *one) {
    Label label = label_printf("%s", one->variant->name);
    if (one->threads && one->threads != threads_available())
        label = label_printf("%s threads=%d", label.text, one->threads);
    if (one->block)
        label = label_printf("%s block=%d", label.text, one->block);
    if (one->isa != group->device->isa)
        label = label_printf("%s %s", label.text, isa_name(one->isa));
    if (one->cold != group_is_cold(group))
        label = label_printf("%s %s", label.text, one->cold ? "cold" : "warm");
    Trip trip = one->trip;
    if (trip.mode)
        label = label_printf("%s %s", label.text, trip_mode_name(trip.mode));
    if (trip.chunk)
        label = label_printf("%s chunk=%s", label.text, label_chunk(trip.chunk).text);
    if (trip.streams)
        label = label_printf("%s streams=%d", label.text, trip.streams);
    const char *const words[] = {trip.is_pageable ? " pageable" : "", trip.is_breadth_first ? " breadth" : "",
                                 trip.has_one_driver ? " single" : "", trip.has_equal_shares ? " equal" : ""};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        label = label_printf("%s%s", label.text, words[i]);
    return label;
}

static int wider(int width, Label label) {
    return (int)strlen(label.text) > width ? (int)strlen(label.text) : width;
}

static void measure_section(Table *table) {
    table->size_width = (int)strlen("size");
    table->variant_width = (int)strlen(table->section->travels ? "variant, pipeline" : "variant");
    table->has_library = false;
    const Group *end = table->list->groups + table->list->group_count;
    for (const Group *group = table->section; group < end && same_section(group, table->section); group++) {
        table->size_width = wider(table->size_width, label_shape_short(group->problem.shape));
        for (size_t i = 0; i < group->case_count; i++) {
            table->variant_width = wider(table->variant_width, case_label(group, &group->cases[i]));
            table->has_library |= group->cases[i].variant->flags & VARIANT_LIBRARY;
        }
    }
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
    if (group->team ? team_has(group->team, ON_OPENMP) : device->backend == BACKEND_OPENMP)
        printf(", %d thread%s", threads_available(), threads_available() == 1 ? "" : "s");
    printf(", %s\n%*s  %-*s %9s %7s %9s %10s%s",
           group->travels         ? "host memory to host memory"
           : group_is_cold(group) ? "cold cache"
                                  : "warm cache",
           table->size_width, "size", table->variant_width, group->travels ? "variant, pipeline" : "variant",
           "time", "spread", problem->work.unit, "of ceiling", table->has_library ? " vs library" : "");
    table_print_extras(group, NULL, NULL);
    puts("  answer");
}

/* The fastest library at the same threads, cache and trip, or NULL. */
static const Row *library_for(const Group *group, const Row rows[], const Case *one) {
    const Row *best = NULL;
    for (size_t i = 0; i < group->case_count; i++) {
        const Case *other = &group->cases[i];
        if ((other->variant->flags & VARIANT_LIBRARY) && rows[i].status == STATUS_OK &&
            other->threads == one->threads && other->cold == one->cold &&
            trips_equal(other->trip, one->trip) && (!best || rows[i].median_ns < best->median_ns))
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

static void print_row(Table *table, const Group *group, const Row rows[], size_t index, bool is_winner) {
    const Row *row = &rows[index], *library = library_for(group, rows, &group->cases[index]);
    const char *look = is_winner                       ? BOLD
                       : row->status == STATUS_OK      ? PLAIN
                       : row->status == STATUS_SKIPPED ? DIM
                                                       : RED;
    printf("%s%*s  %-*s ", style(look), table->size_width, label_shape_short(group->problem.shape).text,
           table->variant_width, case_label(group, &group->cases[index]).text);
    if (row->status != STATUS_OK) {
        printf("%9s: %s%s\n", status_name(row->status), row->reason, style(PLAIN));
        return;
    }
    printf(
        "%9s %7s %9s %10s", label_time(row->median_ns).text,
        table_number(row->samples > 1 ? 100 * (row->q3_ns - row->q1_ns) / row->median_ns : NAN, 1, "%").text,
        isfinite(row->rate) ? label_figure(row->rate).text : "-",
        table_number(100 * row->of_peak, row->of_peak < 0.1, "%").text);
    double ratio = library ? library->median_ns / row->median_ns : NAN;
    if (table->has_library)
        printf(" %10s", table_number(ratio, ratio < 0.1 ? 3 : 2, "x").text);
    table_print_extras(group, rows, row);
    printf("  %s%s", row->answer, style(PLAIN));
    print_note_marks(table, row->reason);
    putchar('\n');
}

/* The fastest right answer, leaving out `other`; group->case_count if there is none. */
static size_t fastest(const Group *group, const Row rows[], size_t other) {
    size_t best = group->case_count;
    for (size_t i = 0; i < group->case_count; i++)
        if (i != other && rows[i].status == STATUS_OK &&
            (best == group->case_count || rows[i].median_ns < rows[best].median_ns))
            best = i;
    return best;
}

static void note_winner(Table *table, const Group *group, const Row rows[], size_t winner) {
    Label name = case_label(group, &group->cases[winner]), size = label_shape_short(group->problem.shape);
    if (!table->streak_count || strcmp(table->streaks[table->streak_count - 1].winner.text, name.text) != 0)
        *MEMORY_APPEND(table->streaks, table->streak_count) = (Streak){name, size};
    table->streaks[table->streak_count - 1].last = size;
    size_t second = fastest(group, rows, winner);
    table->last_margin =
        second == group->case_count
            ? label_printf("%s", "")
            : label_printf(", %.2fx as fast as %s", rows[second].median_ns / rows[winner].median_ns,
                           case_label(group, &group->cases[second]).text);
}

/* Of the fastest pipelined case. */
static void note_overlap(Table *table, const Group *group, const Row rows[]) {
    size_t best = SIZE_MAX;
    for (size_t i = 0; i < group->case_count; i++)
        if (group->cases[i].trip.mode == TRIP_PIPELINED && rows[i].status == STATUS_OK &&
            !isnan(rows[i].upload_ns) && (best == SIZE_MAX || rows[i].median_ns < rows[best].median_ns))
            best = i;
    if (best == SIZE_MAX || group->team)
        return;
    text_free(&table->overlap);
    text_append(&table->overlap, "%s at %s: ", case_label(group, &group->cases[best]).text,
                label_shape_short(group->problem.shape).text);
    overlap_explain(&table->overlap, &rows[best], overlap_baseline(&rows[best], rows, group->case_count));
}

void table_add(Table *table, const Group *group, const Row rows[]) {
    if (table->section && !same_section(table->section, group))
        table_finish(table);
    if (!table->section)
        open_section(table, group);
    else if (group->case_count > 3)
        putchar('\n');
    size_t winner = fastest(group, rows, SIZE_MAX);
    for (size_t i = 0; i < group->case_count; i++)
        print_row(table, group, rows, i, i == winner && group->case_count > 1);
    if (winner < group->case_count)
        note_winner(table, group, rows, winner);
    note_overlap(table, group, rows);
}

void table_finish(Table *table) {
    for (size_t i = 0; i < table->notes.count; i++)
        printf("%s[%zu] %s%s\n", style(DIM), i + 1, table->notes.items[i], style(PLAIN));
    for (size_t i = 0; i < table->streak_count; i++) {
        const Streak *streak = &table->streaks[i];
        printf("%s %s%s%s", i ? "," : "Winner:", style(BOLD), streak->winner.text, style(PLAIN));
        if (strcmp(streak->first.text, streak->last.text) != 0)
            printf(" from %s to %s", streak->first.text, streak->last.text);
        else if (table->streak_count > 1)
            printf(" at %s", streak->first.text);
        else
            fputs(table->last_margin.text, stdout);
    }
    if (table->streak_count)
        putchar('\n');
    if (table->overlap.length)
        puts(table->overlap.data);
    text_free(&table->overlap);
    words_free(&table->notes);
    free(table->streaks);
    *table = (Table){table->list, .started = table->started};
}

/* The devices that ran, and how machines compare. */
#include "src/records/report/page.h"

#include "base/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_DEVICES = 200, MOST_COMPARED = 12, MOST_REMARKS = 3 };

static bool is_on_one_device(const Row *row) {
    return !row_is_split(row);
}

void machines_write_list(const Page *page) {
    RowGroup rows = rows_keep(page->cases, is_on_one_device);
    Grouping devices = grouping_by(rows.entries, rows.count, FIELDS_OF_DEVICE " driver version");
    if (devices.count)
        page_open_table(page, "", "device|backend|~gpubench|>cases");
    for (size_t i = 0; i < size_min(devices.count, MOST_DEVICES); i++) {
        const Row *row = devices.groups[i].entries->row;
        markup_write(page->file,
                     "<tr><td>%s <small>%s</small><td>%s <small>%s</small><td class=\"n wide\">%s",
                     row->device, row->host, page_device_label(row).text, row->driver, row->version);
        fprintf(page->file, "<td class=n>%zu\n", devices.groups[i].count);
    }
    if (devices.count)
        page_close_table(page);
    if (devices.count > MOST_DEVICES)
        fprintf(page->file, "<p>And %zu more.\n", devices.count - MOST_DEVICES);
    if (page->repeat_count)
        fprintf(page->file,
                "<p class=key>%zu row%s a case, and %s left out. The row that is shown is the one that was "
                "measured "
                "beside the most variants, or else the newest.\n",
                page->repeat_count, page->repeat_count == 1 ? " repeats" : "s repeat",
                page->repeat_count == 1 ? "is" : "are");
    grouping_free(&devices);
    free(rows.entries);
}

/* One backend's machines. Each entry's `against` is the same case on the first of them. */
typedef struct Match {
    Grouping machines;
    size_t rivals; /* the other machines that share a case with the first */
} Match;

static Match *find_matches(const Page *page, size_t *count) {
    RowGroup timed = rows_keep(page->cases, row_is_timed), rows = rows_keep(timed, is_on_one_device);
    Grouping backends = grouping_by(rows.entries, rows.count, "backend");
    Match *matches = NULL;
    *count = 0;
    for (size_t b = 0; b < backends.count; b++) {
        Match match = {grouping_by(backends.groups[b].entries, backends.groups[b].count, "machine")};
        RowGroup *first = match.machines.groups;
        Against against = {0};
        words_add(&against.fields, "host");
        words_add(&against.values, first->entries->row->host);
        for (RowGroup *own = first + 1; own < first + match.machines.count; own++) {
            size_t known;
            against_resolve(&against, first->entries, first->count, own->entries, own->count);
            entries_mean_speedup(own->entries, own->count, &known);
            match.rivals += known > 0;
        }
        against_free(&against);
        if (match.rivals)
            *MEMORY_APPEND(matches, *count) = match;
        else
            grouping_free(&match.machines);
    }
    grouping_free(&backends);
    free(timed.entries);
    free(rows.entries);
    return matches;
}

static void free_matches(Match *matches, size_t count) {
    for (size_t i = 0; i < count; i++)
        grouping_free(&matches[i].machines);
    free(matches);
}

/* Of one workload, or for "" of them all. Each workload counts alike, however many cases it has. */
static Ratio mean_of(const Page *page, RowGroup machine, const char *workload, size_t *cases) {
    RatioMean overall = {0};
    for (const Section *section = page->sections; section < page->sections + page->section_count; section++) {
        if (*workload && workload != section->workload)
            continue;
        RatioMean own = {0};
        for (size_t i = 0; i < machine.count; i++)
            if (strcmp(machine.entries[i].row->workload, section->workload) == 0)
                ratio_mean_add(&own, entry_speedup(&machine.entries[i]));
        *cases += own.count;
        ratio_mean_add(&overall, ratio_mean(own));
    }
    return ratio_mean(overall);
}

static void write_means(const Page *page, const Grouping *machines, const char *workload) {
    size_t shown = size_min(machines->count, MOST_COMPARED + 1), all = 0;
    for (size_t m = 1; m < shown; m++)
        mean_of(page, machines->groups[m], workload, &all);
    if (!all)
        return;
    markup_write(page->file, *workload ? "<tr><td>%s" : "<tr class=total><td>%s",
                 *workload ? workload : "all");
    for (size_t m = 1; m < shown; m++) {
        size_t cases = 0;
        fputs("<td class=n>", page->file);
        page_ratio(page, mean_of(page, machines->groups[m], workload, &cases), true);
        if (cases)
            fprintf(page->file, " <small>(%zu case%s)</small>", cases, plural(cases));
    }
    fputc('\n', page->file);
}

void machines_write_comparison(const Page *page) {
    size_t count;
    Match *matches = find_matches(page, &count);
    if (count)
        fputs("<p>Each figure is the geometric mean of the speed-ups, over the cases that both machines ran. "
              "In the "
              "last line, each workload counts alike.\n<div class=charts>",
              page->file);
    for (size_t i = 0; i < count; i++) {
        const Grouping *machines = &matches[i].machines;
        const Row *first = machines->groups->entries->row;
        markup_write(page->file,
                     "<div class=%s><h3>%s <small>over %s, %s</small></h3>\n<div class=scroll><table "
                     "class=matrix><thead><tr><th>workload",
                     machines->count > 3 ? "whole" : "half", first->backend, first->host, first->device);
        for (size_t m = 1; m < size_min(machines->count, MOST_COMPARED + 1); m++)
            markup_write(page->file, "<th class=n>%s<small>%s</small>",
                         machines->groups[m].entries->row->host, machines->groups[m].entries->row->device);
        fputs("<tbody>\n", page->file);
        for (size_t s = 0; s < page->section_count; s++)
            write_means(page, machines, page->sections[s].workload);
        write_means(page, machines, "");
        page_close_table(page);
        if (machines->count > MOST_COMPARED + 1)
            fprintf(page->file, "<p>And %zu more machine%s.\n", machines->count - MOST_COMPARED - 1,
                    plural(machines->count - MOST_COMPARED - 1));
        fputs(i + 1 < count ? "</div>\n" : "</div></div>\n", page->file);
    }
    free_matches(matches, count);
}

static void append_machine(Text *text, const Row *row, const Row *other) {
    bool shows_host = strcmp(row->host, other->host) != 0,
         shows_device = strcmp(row->device, other->device) != 0;
    text_append(text, shows_host && shows_device ? "%s (%s)" : "%s%s", shows_host ? row->host : "",
                shows_device ? row->device : "");
}

/* Of several rivals, the slowest and the fastest. */
void machines_remark(const Page *page, Remarks *remarks) {
    size_t count;
    Match *matches = find_matches(page, &count);
    for (size_t i = 0; i < size_min(count, MOST_REMARKS); i++) {
        const Grouping *machines = &matches[i].machines;
        const Row *first = machines->groups->entries->row, *ends[2] = {first, first};
        Ratio ratios[2] = {{INFINITY}, {0}};
        for (size_t m = 1; m < machines->count; m++) {
            Ratio ratio = mean_of(page, machines->groups[m], "", &(size_t){0});
            for (size_t end = 0; end < 2; end++) {
                if (end ? ratio.value > ratios[end].value : ratio.value < ratios[end].value) {
                    ratios[end] = ratio;
                    ends[end] = machines->groups[m].entries->row;
                }
            }
        }
        Text *text = remarks_add(remarks, GRADE_NONE, "comparison");
        text_append(text, "On %s, ", first->backend);
        append_machine(text, ends[0], first);
        text_append(text, " is %s as fast as ", ratio_label(ratios[0]).text);
        append_machine(text, first, ends[0]);
        if (ends[1] != ends[0]) {
            text_append(text, ", and ");
            append_machine(text, ends[1], first);
            text_append(text, " is %s", ratio_label(ratios[1]).text);
        }
        text_append(text, matches[i].rivals > 2 ? "; %zu more lie between." : ".", matches[i].rivals - 2);
    }
    free_matches(matches, count);
}

/* A workload's tables: its ladders, its devices side by side, and every case. */
#include "src/records/report/page.h"

#include "base/memory.h"
#include "src/records/params.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_LADDERS = 40, MOST_RUNGS = 60, MOST_DEVICES = 12, MOST_CASES = 500, FEW_CASES = 12 };

static bool is_resident(const Row *row) {
    return !*row->pipeline;
}

static size_t count_variants(RowGroup rows) {
    Grouping variants = grouping_by(rows.entries, rows.count, "variant");
    size_t count = variants.count;
    grouping_free(&variants);
    return count;
}

/* A size that `explain` ran at teaches more than any other. */
static size_t merit_of_ladder(RowGroup rows) {
    size_t explained = 0;
    for (size_t i = 0; i < rows.count; i++)
        explained += *rows.entries[i].row->explanation != '\0';
    return count_variants(rows) + (explained > 1 ? FILTERED_ROWS_LIMIT : 0);
}

static bool has_row(RowGroup rows, const Row *row) {
    for (size_t i = 0; i < rows.count; i++)
        if (rows.entries[i].row == row)
            return true;
    return false;
}

/* Of the sizes with the highest count, the largest. Free its entries. */
static RowGroup fullest_size(RowGroup rows, size_t (*count_of)(RowGroup rows)) {
    Grouping sizes = grouping_by(rows.entries, rows.count, "size");
    RowGroup *best = sizes.groups;
    size_t most = 0;
    for (RowGroup *size = sizes.groups; size < sizes.groups + sizes.count; size++) {
        size_t count = count_of(*size);
        if (count > most || (count == most && size->entries->row->elements > best->entries->row->elements)) {
            best = size;
            most = count;
        }
    }
    RowGroup fullest = *best;
    *best = (RowGroup){0};
    grouping_free(&sizes);
    return fullest;
}

/* Each problem on each device, at all its sizes. */
static Grouping find_families(const Section *section) {
    RowGroup resident = rows_keep(section->timed, is_resident);
    Grouping families =
        grouping_by(resident.entries, resident.count, "problem threads cache " FIELDS_OF_DEVICE);
    free(resident.entries);
    return families;
}

int ladders_compare_rungs(const void *left, const void *right) {
    const Row *rows[] = {((const Entry *)left)->row, ((const Entry *)right)->row};
    int places[2];
    for (size_t i = 0; i < 2; i++) {
        int position = catalogue_rung(rows[i]).position;
        places[i] = *rows[i]->library ? 2000 : position ? position : 1000;
    }
    return places[0] != places[1] ? places[0] - places[1] : (rows[0] > rows[1]) - (rows[0] < rows[1]);
}

/* What `explain` found, on a line of its own under the rung. */
static void write_explanation(const Page *page, const Row *row) {
    Text counters = {0};
    params_describe(&counters, row->counters, NULL);
    markup_write(page->file,
                 "<tr class=why><td colspan=6><details><summary>%s</summary><small>%s</small></details>",
                 row->explanation, text_string(&counters));
    text_free(&counters);
}

/* Where --against names no row of this problem, a table falls back on its own slowest. */
static bool has_baseline(RowGroup rows) {
    for (size_t i = 0; i < rows.count; i++)
        if (rows.entries[i].against)
            return true;
    return false;
}

static void write_rung(const Page *page, const Entry *entry, const Naming *naming, const Row *base,
                       double least_ns) {
    const Row *row = entry->row;
    Text name = {0};
    page_append_name(&name, page, entry, &naming->varying);
    markup_write(page->file, "<tr class=\"%s\"><td><code>%s</code> <small>%s</small><td class=speed>",
                 *row->explanation ? "explained" : "", text_string(&name),
                 *row->library ? row->library : catalogue_rung(row).idea);
    page_bar(page, least_ns / row->median_ns, row);
    page_time_cell(page, row);
    markup_write(page->file, "<td class=\"n wide\">%s<td class=n>",
                 page_shows_rate(row) ? page_rate_label(row).text : "");
    page_ratio(page, entry_step(entry), false);
    fputs("<td class=n>", page->file);
    page_ratio(page, ratio_of(row, base), false);
    if (*row->explanation)
        write_explanation(page, row);
    fputc('\n', page->file);
    text_free(&name);
}

static void write_ladder(const Page *page, RowGroup rungs) {
    qsort(rungs.entries, rungs.count, sizeof(Entry), ladders_compare_rungs);
    double least_ns = INFINITY;
    for (size_t i = 0; i < rungs.count; i++)
        least_ns = fmin(least_ns, rungs.entries[i].row->median_ns);
    Text title = {0}, headings = {0};
    page_append_shared(&title, page, rungs, "");
    markup_write(page->file, "<h3>The ladder <small>%s</small></h3>\n", text_string(&title));
    const Row *foot = rungs.entries->row;
    bool is_against = has_baseline(rungs);
    text_append(&headings, "rung|speed|>time|~rate|>step gain|>over %s",
                is_against ? page->request->against : foot->variant);
    for (char *bar = strstr(headings.data, ">over"); bar && (bar = strchr(bar, '|'));)
        *bar = '/';
    page_open_table(page, "ladder", headings.data);
    Naming naming = naming_make(rungs.entries, rungs.count, "label");
    for (size_t i = 0; i < size_min(rungs.count, MOST_RUNGS); i++)
        write_rung(page, &rungs.entries[i], &naming, is_against ? rungs.entries[i].against : foot, least_ns);
    page_close_table(page);
    if (rungs.count > MOST_RUNGS)
        fprintf(page->file, "<p>And %zu more.\n", rungs.count - MOST_RUNGS);
    naming_free(&naming);
    text_free(&title);
    text_free(&headings);
}

/* Another tool's benchmarks do not build on each other, and `tuned` beside a library alone is no lesson. */
static bool is_ladder(RowGroup rungs) {
    for (size_t i = 0; i < rungs.count; i++)
        if (rungs.entries[i].below ||
            (row_has_flag(rungs.entries[i].row, FLAG_ADDED) && count_variants(rungs) > 1))
            return true;
    return false;
}

void ladders_write_main(const Page *page, const Section *section) {
    Grouping families = find_families(section);
    for (size_t i = 0; i < families.count; i++) {
        if (!has_row(families.groups[i], section->headline->row))
            continue;
        RowGroup rungs = fullest_size(families.groups[i], merit_of_ladder);
        if (count_variants(rungs) > 1 && !row_has_flag(rungs.entries->row, FLAG_IMPORTED))
            write_ladder(page, rungs);
        free(rungs.entries);
    }
    grouping_free(&families);
}

void ladders_write_others(const Page *page, const Section *section) {
    Grouping families = find_families(section);
    RowGroup ladders[MOST_LADDERS];
    size_t count = 0;
    for (size_t i = 0; i < families.count && count < MOST_LADDERS; i++) {
        RowGroup rungs = fullest_size(families.groups[i], merit_of_ladder);
        if (is_ladder(rungs) && !has_row(families.groups[i], section->headline->row))
            ladders[count++] = rungs;
        else
            free(rungs.entries);
    }
    Words backends = {0};
    Text list = {0};
    for (size_t i = 0; i < count; i++)
        words_intern(&backends, ladders[i].entries->row->backend);
    for (size_t i = 0; i < backends.count; i++)
        text_append_item(&list, ", ", backends.items[i]);
    if (count)
        markup_write(page->file, "<details><summary>%s more ladder%s <small>on %s</small></summary>\n",
                     label_printf("%zu", count).text, plural(count), list.data);
    words_free(&backends);
    text_free(&list);
    for (size_t i = 0; i < count; i++) {
        write_ladder(page, ladders[i]);
        free(ladders[i].entries);
    }
    fputs(count ? "</details>\n" : "", page->file);
    grouping_free(&families);
}

static size_t count_devices(RowGroup rows) {
    Grouping devices = grouping_by(rows.entries, rows.count, FIELDS_OF_DEVICE);
    size_t count = devices.count;
    grouping_free(&devices);
    return count;
}

static int by_time(const void *left, const void *right) {
    double a = ((const Entry *)left)->row->median_ns, b = ((const Entry *)right)->row->median_ns;
    return (a > b) - (a < b);
}

static void write_devices(const Page *page, RowGroup rows) {
    qsort(rows.entries, rows.count, sizeof(Entry), by_time);
    Grouping devices = grouping_by(rows.entries, rows.count, FIELDS_OF_DEVICE);
    Text title = {0};
    page_append_shared(&title, page, rows, "variant threads");
    markup_write(page->file, "<h3>The fastest on each device <small>%s</small></h3>\n", text_string(&title));
    page_open_table(page, "ladder",
                    has_baseline(rows) ? "device|speed|>time|~rate|>speed-up"
                                       : "device|speed|>time|~rate|>over slowest");
    for (size_t i = 0; i < size_min(devices.count, MOST_DEVICES); i++) {
        const Entry *entry = devices.groups[i].entries;
        Text place = {0}, name = {0};
        page_append_place(&place, page, entry->row);
        page_append_shared(&name, page, (RowGroup){(Entry *)entry, 1}, "problem size backend machine");
        markup_write(page->file, "<tr><td><code>%s</code> <small>%s%s%s</small><td class=speed>", place.data,
                     entry->row->device, *entry->row->device ? ": " : "", text_string(&name));
        page_bar(page, rows.entries->row->median_ns / entry->row->median_ns, entry->row);
        page_time_cell(page, entry->row);
        markup_write(page->file, "<td class=\"n wide\">%s<td class=n>",
                     page_shows_rate(entry->row) ? page_rate_label(entry->row).text : "");
        const Row *slowest = devices.groups[devices.count - 1].entries->row;
        page_ratio(page, ratio_of(entry->row, has_baseline(rows) ? entry->against : slowest), false);
        text_free(&place);
        text_free(&name);
    }
    page_close_table(page);
    if (devices.count > MOST_DEVICES)
        fprintf(page->file, "<p>And %zu slower one%s.\n", devices.count - MOST_DEVICES,
                plural(devices.count - MOST_DEVICES));
    text_free(&title);
    grouping_free(&devices);
}

static bool may_win(const Row *row) {
    return is_resident(row) && !catalogue_rung(row).is_apart;
}

void ladders_write_devices(const Page *page, const Section *section) {
    RowGroup resident = rows_keep(section->timed, may_win);
    Grouping problems = grouping_by(resident.entries, resident.count, "problem");
    for (size_t i = 0; i < problems.count && !row_has_flag(section->headline->row, FLAG_IMPORTED); i++) {
        if (!has_row(problems.groups[i], section->headline->row))
            continue;
        RowGroup rows = fullest_size(problems.groups[i], count_devices);
        if (count_devices(rows) > 1)
            write_devices(page, rows);
        free(rows.entries);
    }
    grouping_free(&problems);
    free(resident.entries);
}

static void write_case(const Page *page, const Entry *entry, const Naming *naming, const Row *library) {
    const Row *row = entry->row;
    Text name = {0};
    page_append_name(&name, page, entry, &naming->varying);
    markup_write(page->file, "<tr><td>%s", name.length ? name.data : row->variant);
    page_time_cell(page, row);
    markup_write(page->file, "<td class=n>%s<td class=\"n wide\">%s<td class=n>",
                 page_shows_rate(row) ? page_rate_label(row).text : "",
                 row->of_peak > 0 ? label_printf("%.0f%%", 100 * row->of_peak).text : "");
    page_ratio(page, ratio_of(row, *row->library ? NULL : library), row_has_flag(row, FLAG_TUNED));
    if (page->request->against) {
        fputs("<td class=n>", page->file);
        page_ratio(page, entry_speedup(entry), false);
    }
    fputc('\n', page->file);
    text_free(&name);
}

void ladders_write_cases(const Page *page, const Section *section) {
    RowGroup rows = section->timed;
    const Row **libraries = libraries_find(rows.entries, rows.count);
    Naming naming = naming_make(rows.entries, rows.count, NULL);
    Text shared = {0}, headings = {0};
    page_append_shared(&shared, page, rows, "");
    bool has_library = false, has_ceiling = false, has_rate = false;
    for (size_t i = 0; i < rows.count; i++) {
        has_library |= libraries[i] != NULL;
        has_ceiling |= rows.entries[i].row->of_peak > 0;
        has_rate |= page_shows_rate(rows.entries[i].row);
    }
    bool has_ladder = count_variants(rows) > 1 && !row_has_flag(rows.entries->row, FLAG_IMPORTED);
    fprintf(page->file, "<details%s><summary>%s%zu case%s ",
            rows.count <= FEW_CASES && !has_ladder ? " open" : "", rows.count > 1 ? "All " : "", rows.count,
            plural(rows.count));
    markup_write(page->file, "<small>%s</small></summary>\n", text_string(&shared));
    text_append(&headings, "case|>time|>%s|~%s|>%s%s", has_rate ? "rate" : "",
                has_ceiling ? "of ceiling" : "", has_library ? "over library" : "",
                page->request->against ? "|>speed-up" : "");
    page_open_table(page, "", headings.data);
    for (size_t i = 0; i < size_min(rows.count, MOST_CASES); i++)
        write_case(page, &rows.entries[i], &naming, libraries[i]);
    page_close_table(page);
    if (rows.count > MOST_CASES)
        fprintf(page->file, "<p>And %zu more; <code>--where</code> chooses cases.\n",
                rows.count - MOST_CASES);
    fputs("</details>\n", page->file);
    text_free(&shared);
    text_free(&headings);
    naming_free(&naming);
    free(libraries);
}

/* The report's first screen, as HTML or as text: the machine, what went wrong, and each workload against its
 * ceiling and its library. */
#include "src/records/report/page.h"

#include "base/memory.h"
#include "src/records/table/grid.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_STANDINGS = 16 };

Text *remarks_add(Remarks *remarks, Grade grade, const char *anchor) {
    Remark *remark = MEMORY_APPEND(remarks->items, remarks->count);
    *remark = (Remark){.anchor = anchor, grade};
    return &remark->text;
}

/* What is wrong comes first. */
static Remarks gather_remarks(const Page *page) {
    Remarks remarks = {0};
    fleet_remark(page, &remarks);
    notes_remark_failures(page, &remarks);
    over_time_remark(page, &remarks);
    machines_remark(page, &remarks);
    notes_remark_doubts(page, &remarks);
    for (size_t i = 0, failures = 0; i < remarks.count; i++) {
        Remark remark = remarks.items[i];
        if (remark.grade == GRADE_FAIL) {
            memmove(&remarks.items[failures + 1], &remarks.items[failures], (i - failures) * sizeof remark);
            remarks.items[failures++] = remark;
        }
    }
    return remarks;
}

/* One line of the findings. */
typedef struct Line {
    const Section *section;
    Standing standing;
    const char *name;
    Text detail;
} Line;

static void add_line(const Page *page, const Section *section, const Entry *entry, Line **lines,
                     size_t *count) {
    const Row *row = entry->row;
    bool is_imported = row_has_flag(row, FLAG_IMPORTED);
    Line *line = MEMORY_APPEND(*lines, *count);
    *line = (Line){section, headline_standing(section, entry), is_imported ? row->variant : row->workload};
    page_append_shared(&line->detail, page, (RowGroup){(Entry *)entry, 1},
                       is_imported                     ? "variant backend machine"
                       : row_has_flag(row, FLAG_TUNED) ? "variant threads"
                                                       : "threads");
}

static bool has_own_line(const Row *row) {
    return row_has_flag(row, FLAG_IMPORTED) || row_has_flag(row, FLAG_ADDED);
}

/* A user's own rung gets a line too. Another tool's file is one workload, in which each variant is a
 * benchmark of its own. */
static Line *gather_lines(const Page *page, size_t *count) {
    Line *lines = NULL;
    *count = 0;
    for (size_t s = 0; s < page->section_count && *count < MOST_STANDINGS; s++) {
        const Section *section = &page->sections[s];
        if (!has_own_line(section->headline->row))
            add_line(page, section, section->headline, &lines, count);
        RowGroup rows = rows_keep(section->timed, has_own_line);
        Grouping variants = grouping_by(rows.entries, rows.count, "variant");
        for (size_t v = 0; v < variants.count && *count < MOST_STANDINGS; v++) {
            const Entry *entry = section->timed.entries;
            for (const Row *chosen = headline_choose(variants.groups[v])->row; entry->row != chosen;)
                entry++;
            add_line(page, section, entry, &lines, count);
        }
        grouping_free(&variants);
        free(rows.entries);
    }
    return lines;
}

/* Which of the table's columns have anything. */
typedef struct Filled {
    bool ceiling, library, base;
} Filled;

static Filled find_filled(const Line lines[], size_t count) {
    Filled filled = {0};
    for (size_t i = 0; i < count; i++) {
        filled.ceiling |= lines[i].standing.entry->row->of_peak > 0;
        filled.library |= lines[i].standing.library != NULL;
        filled.base |= lines[i].standing.base != NULL;
    }
    return filled;
}

static Label share_label(const Row *row) {
    return row->of_peak > 0 ? label_printf("%.0f%%", 100 * row->of_peak) : (Label){""};
}

static const char *base_name(const Page *page, const Standing *standing) {
    return standing->entry->against ? page->request->against : standing->base->variant;
}

static void write_line(const Page *page, const Line *line, Filled filled) {
    const Standing *standing = &line->standing;
    const Row *row = standing->entry->row;
    markup_write(page->file, "<tr><td><a href=\"#%s\">%s</a> <small>%s</small>", line->section->anchor.text,
                 line->name, text_string(&line->detail));
    page_open_measured_cell(page, row);
    markup_write(page->file, "%s", page_rate_label(row).text);
    if (row->of_peak > 0)
        markup_write(page->file, "<small class=narrow>%s of ceiling</small>", share_label(row).text);
    if (filled.ceiling) {
        markup_write(page->file, "<td class=\"n wide\">%s ", share_label(row).text);
        page_bar(page, row->of_peak, row);
    }
    if (filled.library) {
        fputs(page->request->against ? "<td class=\"n wide ratio\">" : "<td class=\"n ratio\">", page->file);
        page_ratio(page, ratio_of(row, standing->library), true);
        if (standing->library)
            markup_write(page->file, " <small>(%s)</small>", standing->library->variant);
        fputs("<td class=\"n wide ratio\">", page->file);
    }
    if (filled.library && standing->compared > 1) {
        page_ratio(page, standing->mean, true);
        fprintf(page->file, " <small>(%zu cases)</small>", standing->compared);
    }
    if (filled.base) {
        fputs(filled.library && !page->request->against ? "<td class=\"n wide ratio\">"
                                                        : "<td class=\"n ratio\">",
              page->file);
        page_ratio(page, ratio_of(row, standing->base), false);
        if (standing->base)
            markup_write(page->file, " <small>(%s)</small>", base_name(page, standing));
    }
    fputc('\n', page->file);
}

static void write_table(const Page *page) {
    size_t count;
    Line *lines = gather_lines(page, &count);
    Filled filled = find_filled(lines, count);
    Text headings = {0};
    text_append(&headings, "workload|>speed%s%s%s", filled.ceiling ? "|~of its ceiling" : "",
                !filled.library          ? ""
                : page->request->against ? "|~over its library|~on average"
                                         : "|>over its library|~on average",
                !filled.base                                ? ""
                : filled.library && !page->request->against ? "|~speed-up (over)"
                                                            : "|>speed-up (over)");
    if (count)
        page_open_table(page, "findings", headings.data);
    for (size_t i = 0; i < count; i++) {
        write_line(page, &lines[i], filled);
        text_free(&lines[i].detail);
    }
    if (count)
        page_close_table(page);
    if (filled.ceiling || filled.library || filled.base)
        markup_write(page->file, "<p class=key>%s%s<span class=wide>%s</span>\n",
                     filled.ceiling ? "A ceiling is what the device was measured to allow. " : "",
                     filled.library || filled.base ? "Above 1x is faster; ± is a 95% interval." : "",
                     filled.library ? " The average is geometric, over all sizes and types." : "");
    text_free(&headings);
    free(lines);
}

void findings_write(const Page *page) {
    Text setting = {0};
    setting_append_details(&setting, page);
    markup_write(page->file, "<p class=faint>%s\n<ul class=remarks>", text_string(&setting));
    Remarks remarks = gather_remarks(page);
    for (size_t i = 0; i < remarks.count; i++) {
        Remark *remark = &remarks.items[i];
        markup_write(page->file, "<li class=%s>%s", grade_name(remark->grade), remark->text.data);
        if (remark->anchor)
            markup_write(page->file, " <a href=\"#%s\">Details</a>", remark->anchor);
        text_free(&remark->text);
    }
    fputs("</ul>\n", page->file);
    write_table(page);
    free(remarks.items);
    text_free(&setting);
}

static void add_ratio_cell(TableGrid *grid, const Row *row, const Row *other, const char *name) {
    grid_add_cell(
        grid,
        other
            ? label_printf("%s %.20s", ratio_label((Ratio){ratio_of(row, other).value, NAN}).text, name).text
            : "");
}

static void print_table(const Page *page, const Line lines[], size_t count) {
    Filled filled = find_filled(lines, count);
    TableGrid grid = {TABLE_TEXT};
    grid_add_column(&grid, "workload", GRID_KEY, 0);
    grid_add_column(&grid, "case", GRID_WORD, 0);
    grid_add_column(&grid, "speed", GRID_NUMBER, 0);
    if (filled.ceiling)
        grid_add_column(&grid, "ceiling", GRID_NUMBER, 0);
    if (filled.library)
        grid_add_column(&grid, "over library", GRID_WORD, 0);
    if (filled.base)
        grid_add_column(&grid, "speed-up", GRID_WORD, 0);
    for (const Line *line = lines; line < lines + count; line++) {
        const Standing *own = &line->standing;
        const Row *row = own->entry->row;
        grid_add_line(&grid);
        grid_add_cell(&grid, line->name);
        grid_add_cell(&grid, text_string(&line->detail));
        grid_add_cell(&grid, label_printf("%s%s", *row->reason ? "! " : "", page_rate_label(row).text).text);
        if (filled.ceiling)
            grid_add_cell(&grid, share_label(row).text);
        if (filled.library)
            add_ratio_cell(&grid, row, own->library, own->library ? own->library->variant : "");
        if (filled.base)
            add_ratio_cell(&grid, row, own->base, own->base ? base_name(page, own) : "");
    }
    grid_finish(&grid);
}

/* Frees the text. */
static void print_sentence(Text *text) {
    if (text->length)
        grid_print_sentence(TABLE_TEXT, text->data, NULL);
    text_free(text);
}

void findings_print(const Page *page) {
    Text title = {0}, setting = {0}, averages = {0};
    setting_append_title(&title, page);
    print_sentence(&title);
    setting_append_details(&setting, page);
    print_sentence(&setting);
    size_t count;
    Line *lines = gather_lines(page, &count);
    if (count) {
        putchar('\n');
        print_table(page, lines, count);
    }
    putchar('\n');
    for (size_t i = 0; i < count; i++) {
        if (lines[i].standing.compared > 1)
            text_append(&averages, "%s %s for %s",
                        averages.length ? ","
                                        : "Against its library, over all sizes and types, tuned averages",
                        ratio_label((Ratio){lines[i].standing.mean.value, NAN}).text, lines[i].name);
        text_free(&lines[i].detail);
    }
    text_append(&averages, "%s", averages.length ? "." : "");
    print_sentence(&averages);
    Remarks remarks = gather_remarks(page);
    for (size_t i = 0; i < remarks.count; i++)
        print_sentence(&remarks.items[i].text);
    free(remarks.items);
    free(lines);
}

/* What was wrong, noisy or skipped. */
#include "src/records/report/page.h"

#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_LINES = 200 };

static bool has_failed(const Row *row) {
    return row->status > STATUS_SKIPPED;
}

static bool has_warning(const Row *row) {
    return row->status == STATUS_OK && *row->reason;
}

static bool was_skipped(const Row *row) {
    return row->status == STATUS_SKIPPED;
}

/* A line for each variant on each device. Its cases mostly fail for one reason, with different figures. */
static void write_reasons(const Page *page, RowGroup rows, const char *fields) {
    Grouping lines = grouping_by(rows.entries, rows.count, fields);
    page_open_table(page, "notes", "what, and why|>cases");
    for (size_t i = 0; i < size_min(lines.count, MOST_LINES); i++) {
        RowGroup line = lines.groups[i];
        const Row *row = line.entries->row;
        Text name = {0};
        page_append_shared(&name, page, line, "");
        markup_write(page->file, "<tr><td>");
        if (has_failed(row))
            markup_write(page->file, "<b class=\"tag fail\">%s</b> ", status_name(row->status));
        markup_write(page->file, "<strong>%s</strong> %s <small>%s%s%s%s</small>", row->workload,
                     text_string(&name), line.count > 1 && *row->size && !has_warning(row) ? "first at " : "",
                     line.count > 1 && !has_warning(row) ? row_size_label(row).text : "",
                     line.count > 1 && *row->size && !has_warning(row) ? ": " : "", row->reason);
        fprintf(page->file, "<td class=n>%zu\n", line.count);
        text_free(&name);
    }
    page_close_table(page);
    if (lines.count > MOST_LINES)
        fprintf(page->file, "<p>And %zu more.\n", lines.count - MOST_LINES);
    grouping_free(&lines);
}

void notes_write_failures(const Page *page) {
    RowGroup failures = rows_keep(page->cases, has_failed);
    if (failures.count)
        write_reasons(page, failures, "status workload variant " FIELDS_OF_DEVICE);
    free(failures.entries);
}

void notes_write_doubts(const Page *page) {
    RowGroup warned = rows_keep(page->cases, has_warning), skipped = rows_keep(page->cases, was_skipped);
    if (warned.count) {
        fprintf(
            page->file,
            "<details><summary>%zu time%s with a warning <small>marked ! in the tables</small></summary>\n",
            warned.count, plural(warned.count));
        write_reasons(page, warned, "reason workload " FIELDS_OF_DEVICE);
        fputs("</details>\n", page->file);
    }
    if (skipped.count) {
        fprintf(page->file, "<details><summary>%zu skipped case%s</summary>\n", skipped.count,
                plural(skipped.count));
        write_reasons(page, skipped, "workload variant " FIELDS_OF_DEVICE);
        fputs("</details>\n", page->file);
    }
    free(warned.entries);
    free(skipped.entries);
}

static bool was_checked(const Row *row) {
    return row->status == STATUS_OK && !row_has_flag(row, FLAG_IMPORTED);
}

static bool was_imported(const Row *row) {
    return row->status == STATUS_OK && row_has_flag(row, FLAG_IMPORTED);
}

void notes_remark_failures(const Page *page, Remarks *remarks) {
    RowGroup failures = rows_keep(page->cases, has_failed), checked = rows_keep(page->cases, was_checked);
    if (failures.count) {
        const Row *row = failures.entries->row;
        Text *text = remarks_add(remarks, GRADE_FAIL, "failures"), name = {0};
        page_append_shared(&name, page, (RowGroup){failures.entries, 1}, "");
        text_append(text, "%zu of %zu case%s gave a wrong answer or failed%s %s %s: %.200s", failures.count,
                    page->cases.count, plural(page->cases.count),
                    failures.count > 1 ? ". The first is" : ". It is", row->workload, text_string(&name),
                    row->reason);
        text_free(&name);
    } else if (checked.count) {
        text_append(remarks_add(remarks, GRADE_PASS, NULL),
                    "%zu case%s timed and checked, and no answer was wrong.", checked.count,
                    checked.count == 1 ? " was" : "s were");
    }
    RowGroup unchecked = rows_keep(page->cases, was_imported);
    if (unchecked.count)
        text_append(remarks_add(remarks, GRADE_NONE, NULL),
                    "%zu case%s timed by another tool, and not checked.", unchecked.count,
                    unchecked.count == 1 ? " was" : "s were");
    free(unchecked.entries);
    free(failures.entries);
    free(checked.entries);
}

static RowGroup *largest_group(const Grouping *grouping) {
    RowGroup *largest = grouping->groups;
    for (size_t i = 1; i < grouping->count; i++)
        largest = grouping->groups[i].count > largest->count ? &grouping->groups[i] : largest;
    return largest;
}

void notes_remark_doubts(const Page *page, Remarks *remarks) {
    RowGroup warned = rows_keep(page->cases, has_warning), skipped = rows_keep(page->cases, was_skipped);
    if (warned.count) {
        Grouping places = grouping_by(warned.entries, warned.count, FIELDS_OF_DEVICE),
                 reasons = grouping_by(warned.entries, warned.count, "reason");
        Text *text = remarks_add(remarks, GRADE_WARN, "warnings");
        text_append(text, "%zu time%s a warning (!), ", warned.count, warned.count == 1 ? " has" : "s have");
        text_append(text, places.count > 1 ? "%zu of them on " : "on ", largest_group(&places)->count);
        page_append_place(text, page, largest_group(&places)->entries->row);
        text_append(text, "%s %.200s.", reasons.count > 1 ? ". The commonest:" : ":",
                    largest_group(&reasons)->entries->row->reason);
        grouping_free(&places);
        grouping_free(&reasons);
    }
    if (skipped.count) {
        Grouping reasons = grouping_by(skipped.entries, skipped.count, "reason");
        text_append(remarks_add(remarks, GRADE_NONE, "warnings"), "%zu case%s skipped%s %.120s.",
                    skipped.count, skipped.count == 1 ? " was" : "s were",
                    reasons.count > 1 ? ". One reason:" : ":", largest_group(&reasons)->entries->row->reason);
        grouping_free(&reasons);
    }
    free(warned.entries);
    free(skipped.entries);
}

/* The report's frame, its machines, and what did not run. */
#include "src/records/report/page.h"

#include "base/memory.h"
#include "embedded.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_ROWS = 200 };

/* Rows that are alike for one table, and how many. */
typedef struct Bunch {
    const Row *row;
    size_t count;
} Bunch;

/* Past MOST_ROWS bunches, rows that fit none are only counted. */
static size_t bunch_rows(const Page *page, bool (*alike)(const Row *a, const Row *b),
                         bool (*belongs)(const Row *row), Bunch bunches[], size_t *left_out) {
    size_t count = 0;
    for (size_t i = 0; i < page->filtered->count; i++) {
        const Row *row = page->filtered->entries[i].row;
        size_t at = 0;
        if (belongs && !belongs(row))
            continue;
        while (at < count && !alike(bunches[at].row, row))
            at++;
        if (at == count && count < MOST_ROWS)
            bunches[count++] = (Bunch){row};
        *(at < count ? &bunches[at].count : left_out) += 1;
    }
    return count;
}

static void write_machines(const Page *page) {
    Bunch devices[MOST_ROWS];
    size_t left_out = 0, count = bunch_rows(page, rows_share_device, NULL, devices, &left_out);
    page_open_table(page, "host|backend|device|driver|gpubench|date|>cases");
    for (size_t i = 0; i < count; i++) {
        const Row *row = devices[i].row;
        page_write(page, "<tr><td>%s<td>%s%s<td>%s<td>%s<td>%s<td class=n>%s", row->host, row->backend,
                   row->device_index > 0 ? label_printf(":%.0f", row->device_index).text : "", row->device,
                   row->driver, row->version, label_printf("%.10s", row->date).text);
        page_number_cell(page, (double)devices[i].count, 0, "\n");
    }
    page_close_table(page);
    if (left_out)
        fprintf(page->file, "<p>%zu cases ran on further devices.\n", left_out);
    if (page->repeat_count)
        fprintf(page->file,
                "<p>%zu rows repeat a case, and are left out. The row that is shown is the one that was "
                "measured beside the most variants, or else the last.\n",
                page->repeat_count);
}

/* Failures that differ only in their figures are one. */
static bool reasons_alike(const Row *a, const Row *b) {
    size_t length = a->status == STATUS_OK ? SIZE_MAX : strcspn(a->reason, "0123456789");
    return a->status == b->status && rows_share_device(a, b) && !strcmp(a->workload, b->workload) &&
           !strcmp(a->variant, b->variant) && strncmp(a->reason, b->reason, length) == 0;
}

static void write_reasons(const Page *page, bool (*belongs)(const Row *row), const char *none) {
    Bunch bunches[MOST_ROWS];
    size_t left_out = 0, count = bunch_rows(page, reasons_alike, belongs, bunches, &left_out);
    if (!count) {
        page_write(page, "<p>%s\n", none);
        return;
    }
    page_open_table(page, "status|problem|device|variant|>cases|>first size|its reason");
    for (size_t i = 0; i < count; i++) {
        const Row *row = bunches[i].row;
        page_write(page, "<tr><td class=%s>%s<td>", row->status <= STATUS_SKIPPED ? "faint" : "loss",
                   status_name(row->status));
        page_problem(page, row);
        page_write(page, "<td>");
        page_device(page, row);
        page_write(page, "<td><code>%s</code>", row->variant);
        page_number_cell(page, (double)bunches[i].count, 0, "");
        page_write(page, "<td class=n>%s<td>%s\n", row_size_label(row).text, row->reason);
    }
    page_close_table(page);
    if (left_out)
        fprintf(page->file, "<p>And %zu more.\n", left_out);
}

static bool has_warning(const Row *row) {
    return row->status == STATUS_OK && *row->reason;
}

static bool has_failed(const Row *row) {
    return row->status > STATUS_SKIPPED;
}

static bool was_skipped(const Row *row) {
    return row->status == STATUS_SKIPPED;
}

static void write_warnings(const Page *page) {
    write_reasons(page, has_warning, "No time comes with a warning.");
}

static void write_unmeasured(const Page *page) {
    write_reasons(page, has_failed, "No case gave a wrong answer or failed.");
    write_reasons(page, was_skipped, "No case was skipped.");
}

static void write_end_to_end(const Page *page) {
    if (end_to_end_any(page))
        end_to_end_write(page);
    else
        page_write(page,
                   "<p>No end-to-end run was timed. <code>gpubench run --pipeline</code> times them.\n");
}

static const struct {
    const char *anchor, *title;
    void (*write)(const Page *page);
} sections[] = {
    {"machines", "Machines", write_machines},    {"summary", "Summary", ladders_write_summary},
    {"ladders", "Ladders", ladders_write_rungs}, {"sweeps", "Sweeps", sweeps_write},
    {"roofline", "Roofline", roofline_write},    {"pipeline", "Pipeline", write_end_to_end},
    {"warnings", "Warnings", write_warnings},    {"unmeasured", "Skipped or wrong", write_unmeasured},
};

static bool write_page(FILE *file, const void *context, Error *error) {
    (void)error;
    Page page = *(const Page *)context;
    page.file = file;
    size_t counts[STATUS_ERROR + 1] = {0};
    bool has_imported = false;
    for (size_t i = 0; i < page.filtered->count; i++) {
        counts[page.filtered->entries[i].row->status]++;
        has_imported |= row_has_flag(page.filtered->entries[i].row, FLAG_IMPORTED);
    }
    size_t failed = counts[STATUS_WRONG] + counts[STATUS_ERROR];
    fprintf(file,
            "<!DOCTYPE html>\n<html lang=en>\n<meta charset=utf-8>\n<meta name=viewport "
            "content=\"width=device-width, initial-scale=1\">\n"
            "<meta http-equiv=Content-Security-Policy content=\"default-src 'none'; style-src "
            "'unsafe-inline'\">\n"
            "<title>gpubench report</title>\n<style>\n%s</style>\n<h1>gpubench report</h1>\n"
            "<p>%zu cases were timed%s, %zu skipped, and <span class=\"%s\">%zu wrong or "
            "failed</span>.\n<nav>",
            embedded_report, counts[STATUS_OK], has_imported ? "" : " and checked", counts[STATUS_SKIPPED],
            failed ? "loss win" : "", failed);
    for (size_t i = 0; i < COUNT_OF(sections); i++)
        page_write(&page, "<a href=\"#%s\">%s</a>", sections[i].anchor, sections[i].title);
    page_write(&page, "</nav>\n");
    for (size_t i = 0; i < COUNT_OF(sections); i++) {
        page_write(&page, "<h2 id=%s>%s</h2>\n", sections[i].anchor, sections[i].title);
        sections[i].write(&page);
    }
    page_write(&page, "</html>\n");
    return true;
}

bool report_write(const Words *files, const char *output, RungFinder *rung_of, Error *error) {
    if (!file_has_extension(output, ".html") && !file_has_extension(output, ".htm"))
        return error_set(error, ERROR_USAGE, "--output '%s' must end in .html", output);
    for (size_t i = 0; i < files->count; i++)
        if (file_same(output, files->items[i]))
            return error_set(error, ERROR_USAGE, "--output '%s' is also an input; choose another name",
                             output);
    FilteredRows filtered = {0};
    Page page = {.filtered = &filtered, rung_of};
    if (file_check_writable(output, error) && filtered_rows_load(files, NULL, &filtered, error) &&
        filtered_rows_check_limit(&filtered, error)) {
        page.repeat_count = repeats_drop(&filtered);
        for (size_t i = 0; i < filtered.count; i++)
            page.has_several_hosts |=
                strcmp(filtered.entries[i].row->host, filtered.entries[0].row->host) != 0;
        ladders_sort(&page);
        file_write_atomic(output, write_page, &page, error);
    }
    for (size_t i = 0; i < page.ladder_count; i++)
        free(page.ladders[i].rows);
    free(page.ladders);
    filtered_rows_free(&filtered);
    return error_ok(error);
}

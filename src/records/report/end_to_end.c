/* The report's pipeline comparison, and its device groups. */
#include "src/records/report/page.h"

#include "base/memory.h"
#include "src/records/overlap.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_ROWS = 200 };

bool end_to_end_any(const Page *page) {
    for (size_t i = 0; i < page->filtered->count; i++)
        if (*page->filtered->entries[i].row->pipeline && page->filtered->entries[i].row->status == STATUS_OK)
            return true;
    return false;
}

static void write_verdicts(const Page *page) {
    const Row **rows = memory_new(page->filtered->count, sizeof(const Row *));
    for (size_t i = 0; i < page->filtered->count; i++)
        rows[i] = page->filtered->entries[i].row;
    size_t count;
    Race *races = overlap_races(rows, page->filtered->count, &count);
    for (size_t i = 0; i < size_min(count, MOST_ROWS); i++) {
        Text name = {0}, verdict = {0};
        race_name(&name, &races[i]);
        race_verdict(&verdict, &races[i]);
        page_write(page, "<p><strong>%s%s%s.</strong> %s\n", name.data, page->has_several_hosts ? " on " : "",
                   page->has_several_hosts ? races[i].heats[0].gpu->host : "", verdict.data);
        text_free(&name);
        text_free(&verdict);
    }
    overlap_free_races(races, count);
    free(rows);
}

static void write_case(const Page *page, const Row *row) {
    page_write(page, "<tr><td>");
    page_problem(page, row);
    page_write(page, "<td>");
    page_device(page, row);
    page_write(page, "<td><code>%s</code><td class=n>%s", row->variant, row_size_label(row).text);
}

static void write_comparison(const Page *page, const Row *row, const Results *runs) {
    const Row *baseline = overlap_baseline(row, runs->rows, runs->count);
    write_case(page, row);
    page_time_cell(page, baseline);
    page_time_cell(page, row);
    page_ratio_cell(page, ratio_of(row, baseline));
    page_number_cell(page, 100 * row->of_peak, 0, "%");
    page_write(page, "<td>%s\n", overlap_limit(row) ? overlap_limit(row) : "compute");
}

static void write_device_group(const Page *page, const Row *row, const Results *runs) {
    (void)runs;
    write_case(page, row);
    page_time_cell(page, row);
    page_number_cell(page, row->speedup, 2, "x");
    page_number_cell(page, 100 * row->efficiency, 0, "%");
    page_write(page, "<td>%s\n", row->shares);
}

/* A sweep has its chart, so a table takes only the last size of each run of rows. */
static bool ends_sweep(const Row *row, const Results *runs) {
    for (const Row *later = row + 1; later < runs->rows + runs->count && later < row + MOST_ROWS; later++)
        if (later->elements > row->elements && rows_share_device(later, row) &&
            !strcmp(later->workload, row->workload) && !strcmp(later->params, row->params) &&
            !strcmp(later->type, row->type))
            return false;
    return true;
}

static void write_table(const Page *page, const Results *runs, bool is_split, const char *headings) {
    size_t shown = 0;
    for (const Row *row = runs->rows; row < runs->rows + runs->count && shown < MOST_ROWS; row++) {
        if (row_is_split(row) != is_split || (!is_split && strcmp(row->pipeline, "on") != 0) ||
            !ends_sweep(row, runs))
            continue;
        if (!shown++)
            page_open_table(page, headings);
        (is_split ? write_device_group : write_comparison)(page, row, runs);
    }
    if (shown)
        page_close_table(page);
}

void end_to_end_write(const Page *page) {
    page_write(page, "<p>These times run from host memory to host memory. A device's ceiling here is perfect "
                     "overlap on its measured link.\n");
    write_verdicts(page);
    Results runs = {0};
    for (const Entry *entry = page->filtered->entries;
         entry < page->filtered->entries + page->filtered->count; entry++)
        if (*entry->row->pipeline && entry->row->status == STATUS_OK)
            results_add(&runs, entry->row);
    write_table(page, &runs, false,
                "problem|device|variant|>size|>without|>with|>speed-up|>of ceiling|limit");
    write_table(page, &runs, true, "problem|devices|variant|>size|>time|>speed-up|>efficiency|shares");
    results_free(&runs);
}

/* A workload's end-to-end runs: whether the GPU is worth it, what the pipeline gains, and device groups. */
#include "src/records/report/page.h"

#include "base/memory.h"
#include "src/records/overlap.h"
#include "src/records/race.h"
#include "src/records/sharing.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_ROWS = 200, MOST_VERDICTS = 12 };

static bool is_end_to_end(const Row *row) {
    return *row->pipeline;
}

static void write_verdicts(const Page *page, RowGroup runs) {
    const Row **rows = memory_new(runs.count, sizeof(const Row *));
    for (size_t i = 0; i < runs.count; i++)
        rows[i] = runs.entries[i].row;
    size_t count;
    Race *races = races_find(rows, runs.count, &count);
    for (size_t i = 0; i < size_min(count, MOST_VERDICTS); i++) {
        Text name = {0}, verdict = {0};
        race_name(&name, &races[i]);
        race_verdict(&verdict, &races[i]);
        markup_write(page->file, "<p><strong>%s%s%s.</strong> %s\n", name.data,
                     page->has_several_hosts ? " on " : "",
                     page->has_several_hosts ? races[i].heats[0].gpu->host : "", verdict.data);
        text_free(&name);
        text_free(&verdict);
    }
    races_free(races, count);
    free(rows);
}

static void write_pipelined(const Page *page, const Row *row, const Results *runs) {
    const Row *baseline = overlap_baseline(row, runs->rows, runs->count);
    markup_write(page->file, " <small>longest stage: %s</small>",
                 overlap_limit(row) ? overlap_limit(row) : "compute");
    page_time_cell(page, baseline);
    page_time_cell(page, row);
    fputs("<td class=n>", page->file);
    page_ratio(page, ratio_of(row, baseline), false);
    markup_write(page->file, "<td class=\"n wide\">%s\n",
                 row->of_peak > 0 ? label_printf("%.0f%%", 100 * row->of_peak).text : "");
}

static void write_device_group(const Page *page, const Row *row) {
    Text shares = {0};
    sharing_append_shares(&shares, row, 0);
    markup_write(page->file, " <small>shares: %s</small>", text_string(&shares));
    text_free(&shares);
    page_time_cell(page, row);
    markup_write(page->file, "<td class=n>%s<td class=n>%s\n", ratio_label((Ratio){row->speedup, NAN}).text,
                 row->efficiency > 0 ? label_printf("%.0f%%", 100 * row->efficiency).text : "");
}

/* A sweep has its chart, so a table takes only each case's largest size. */
static void write_table(const Page *page, RowGroup runs, const Results *copies, bool is_split) {
    Grouping sweeps = grouping_by(runs.entries, runs.count,
                                  "problem variant method threads block pipeline " FIELDS_OF_DEVICE);
    size_t shown = 0;
    for (size_t s = 0; s < sweeps.count && shown < MOST_ROWS; s++) {
        Entry *largest = sweeps.groups[s].entries;
        for (size_t i = 1; i < sweeps.groups[s].count; i++)
            if (sweeps.groups[s].entries[i].row->elements > largest->row->elements)
                largest = &sweeps.groups[s].entries[i];
        const Row *row = largest->row;
        if (row_is_split(row) != is_split || (!is_split && strcmp(row->pipeline, "on") != 0))
            continue;
        if (!shown++)
            page_open_table(page, "",
                            is_split ? "device group|>time|>speed-up|>efficiency"
                                     : "case|>no pipeline|>pipeline|>speed-up|~of ceiling");
        Text name = {0};
        page_append_shared(&name, page, (RowGroup){largest, 1}, "pipeline");
        markup_write(page->file, "<tr><td>%s", text_string(&name));
        if (is_split)
            write_device_group(page, row);
        else
            write_pipelined(page, row, copies);
        text_free(&name);
    }
    if (shown)
        page_close_table(page);
    grouping_free(&sweeps);
}

void end_to_end_write(const Page *page, const Section *section) {
    RowGroup runs = rows_keep(section->timed, is_end_to_end);
    if (!runs.count)
        return;
    fprintf(page->file,
            "<details%s><summary>End to end <small>from host memory to host memory</small></summary>\n",
            runs.count == section->timed.count ? " open" : "");
    write_verdicts(page, runs);
    Results copies = {0};
    for (size_t i = 0; i < runs.count; i++)
        results_add(&copies, runs.entries[i].row);
    write_table(page, runs, &copies, false);
    write_table(page, runs, &copies, true);
    fputs("</details>\n", page->file);
    results_free(&copies);
    free(runs.entries);
}

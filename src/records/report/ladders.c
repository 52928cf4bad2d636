/* The report's summary and ladders, from the rows whose data stayed on the device. */
#include "src/records/report/page.h"

#include "base/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_LADDERS_SHOWN = 300 };

static int by_number(double a, double b) {
    return isnan(a) || isnan(b) ? !isnan(a) - !isnan(b) : (a > b) - (a < b);
}

static int by_problem(const Row *a, const Row *b) {
    const char *const pairs[][2] = {
        {a->workload, b->workload}, {a->type, b->type}, {a->params, b->params}, {a->backend, b->backend}};
    int order = 0;
    for (size_t i = 0; i < COUNT_OF(pairs) && !order; i++)
        order = strcmp(pairs[i][0], pairs[i][1]);
    return order ? order : by_number(a->block, b->block);
}

static int by_ladder(const Row *a, const Row *b) {
    int order = by_problem(a, b);
    const char *const pairs[][2] = {{a->host, b->host}, {a->device, b->device}, {a->cache, b->cache}};
    for (size_t i = 0; i < COUNT_OF(pairs) && !order; i++)
        order = strcmp(pairs[i][0], pairs[i][1]);
    order = order ? order : by_number(a->device_index, b->device_index);
    return order ? order : by_number(a->threads, b->threads);
}

static int by_ladder_and_place(const void *left, const void *right) {
    const Entry *a = *(const Entry *const *)left, *b = *(const Entry *const *)right;
    int order = by_ladder(a->row, b->row);
    return order ? order : (a > b) - (a < b);
}

void ladders_sort(Page *page) {
    const Entry **entries = memory_new(page->filtered->count, sizeof(const Entry *));
    size_t count = 0;
    for (const Entry *entry = page->filtered->entries;
         entry < page->filtered->entries + page->filtered->count; entry++)
        if (entry->row->status == STATUS_OK && !*entry->row->pipeline && entry->row->median_ns > 0 &&
            strcmp(entry->row->workload, "check") != 0)
            entries[count++] = entry;
    qsort(entries, count, sizeof(const Entry *), by_ladder_and_place);
    for (size_t i = 0; i < count; i++) {
        if (i == 0 || by_ladder(entries[i - 1]->row, entries[i]->row))
            *MEMORY_APPEND(page->ladders, page->ladder_count) = (Ladder){0};
        Ladder *ladder = &page->ladders[page->ladder_count - 1];
        *MEMORY_APPEND(ladder->rows, ladder->count) = entries[i]->row;
    }
    free(entries);
}

/* The last tuned row at `size`, or for NULL at its largest. */
static const Row *find_tuned(const Ladder *ladder, const char *size) {
    const Row *found = NULL;
    for (size_t i = 0; i < ladder->count; i++) {
        const Row *row = ladder->rows[i];
        if (row_has_flag(row, FLAG_TUNED) &&
            (size ? strcmp(row->size, size) == 0 : !found || !(row->elements < found->elements)))
            found = row;
    }
    return found;
}

static const Row *fastest_library(const Ladder *ladder, const char *size) {
    const Row *best = NULL;
    for (size_t i = 0; i < ladder->count; i++)
        if (*ladder->rows[i]->library && strcmp(ladder->rows[i]->size, size) == 0 &&
            (!best || ladder->rows[i]->median_ns < best->median_ns))
            best = ladder->rows[i];
    return best;
}

static void write_bar(const Page *page, double share) {
    fprintf(page->file, "<td class=bar>");
    if (share >= 0)
        fprintf(page->file, "<i><b style=\"width:%.1f%%\"></b></i>", 100 * fmin(share, 1));
}

/* The same case on the first machine that ran it. */
static const Row *first_machines(const Page *page, const Ladder *ladder, const Row *tuned) {
    const Row *first = NULL;
    for (const Ladder *other = ladder; other-- > page->ladders && !by_problem(other->rows[0], tuned);) {
        const Row *row = find_tuned(other, tuned->size);
        first = row && !rows_share_device(row, tuned) ? row : first;
    }
    return first;
}

static void write_summary_row(const Page *page, const Ladder *ladder, const Row *tuned, bool compares) {
    const Row *library = fastest_library(ladder, tuned->size),
              *first = compares ? first_machines(page, ladder, tuned) : NULL;
    page_write(page, "<tr><td>");
    page_problem(page, tuned);
    page_write(page, "<td>");
    page_device(page, tuned);
    page_write(page, "<td class=n>%s", row_size_label(tuned).text);
    page_time_cell(page, tuned);
    page_rate_cell(page, tuned);
    page_number_cell(page, 100 * tuned->of_peak, 0, "%");
    write_bar(page, tuned->of_peak);
    Ratio ratio = ratio_of(tuned, library);
    if (library)
        page_write(page, "<td class=\"n %s\">%s<td>%s",
                   ratio.is_tie      ? "tie"
                   : ratio.value < 1 ? "loss"
                                     : "win",
                   ratio_label(ratio).text, library->variant);
    else
        page_write(page, "<td><td>");
    if (compares)
        page_ratio_cell(page, ratio_of(tuned, first));
    page_write(page, "\n");
}

void ladders_write_summary(const Page *page) {
    bool compares = false;
    size_t shown = 0, count = size_min(page->ladder_count, MOST_LADDERS_SHOWN);
    for (size_t i = 0; i < count; i++) {
        const Row *tuned = find_tuned(&page->ladders[i], NULL);
        compares |= tuned && first_machines(page, &page->ladders[i], tuned);
        shown += tuned != NULL;
    }
    if (!shown) {
        page_write(page, "<p>No <code>tuned</code> case ran on data that stays on the device.\n");
        return;
    }
    page_write(page, "<p><code>tuned</code> at each problem's largest size, against the ceiling and the "
                     "fastest library. Above 1x it is the faster.\n");
    page_open_table(page, compares
                              ? "problem|device|>size|>time|>rate|>of ceiling||>vs library||>vs first machine"
                              : "problem|device|>size|>time|>rate|>of ceiling||>vs library|");
    for (size_t i = 0; i < count; i++)
        if (find_tuned(&page->ladders[i], NULL))
            write_summary_row(page, &page->ladders[i], find_tuned(&page->ladders[i], NULL), compares);
    page_close_table(page);
    if (count < page->ladder_count)
        fprintf(page->file, "<p>%zu more problems are left out, here and among the ladders.\n",
                page->ladder_count - count);
}

/* The largest size at which the most variants ran. Its rows lie together. */
static Ladder fullest_size(const Ladder *ladder) {
    Ladder best = {ladder->rows};
    for (size_t first = 0, end = 0; first < ladder->count; first = end) {
        while (end < ladder->count && strcmp(ladder->rows[end]->size, ladder->rows[first]->size) == 0 &&
               (end == first || strcmp(ladder->rows[end]->variant, ladder->rows[first]->variant) != 0))
            end++;
        if (end - first > best.count ||
            (end - first == best.count && ladder->rows[first]->elements > best.rows[0]->elements))
            best = (Ladder){ladder->rows + first, end - first};
    }
    return best;
}

static void write_rungs(const Page *page, Ladder rungs, bool is_open) {
    double least_ns = INFINITY;
    for (size_t i = 0; i < rungs.count; i++)
        least_ns = fmin(least_ns, rungs.rows[i]->median_ns);
    page_write(page, is_open ? "<details open><summary>" : "<details><summary>");
    page_problem(page, rungs.rows[0]);
    page_write(page, " at %s on ", row_size_label(rungs.rows[0]).text);
    page_device(page, rungs.rows[0]);
    page_write(page, "</summary>\n");
    page_open_table(page, "rung|>time|>gain|speed|idea");
    const Row *below = NULL;
    for (size_t i = 0; i < rungs.count; i++) {
        const Row *row = rungs.rows[i];
        Rung rung = page->rung_of(row);
        page_write(page, "<tr><td><code>%s</code>", row->variant);
        page_time_cell(page, row);
        page_ratio_cell(page, ratio_of(row, *row->library ? NULL : below));
        write_bar(page, least_ns / row->median_ns);
        page_write(page, "<td class=prose>%s <span class=faint>%s</span>\n", rung.idea, row->library);
        below = *row->library || rung.is_aside ? below : row;
    }
    page_close_table(page);
    page_write(page, "</details>\n");
}

void ladders_write_rungs(const Page *page) {
    page_write(page, "<p>Each rung adds one idea to the one before it; its gain is over that rung, leaving "
                     "out a step back.\n");
    for (size_t i = 0; i < size_min(page->ladder_count, MOST_LADDERS_SHOWN); i++) {
        Ladder rungs = fullest_size(&page->ladders[i]);
        if (rungs.count > 1)
            write_rungs(page, rungs,
                        page->ladder_count < 8 || strcmp(rungs.rows[0]->device_kind, "gpu") == 0);
    }
}

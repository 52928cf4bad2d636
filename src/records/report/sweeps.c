/* The report's sweeps: the panels that `plot` would draw, where something was swept. */
#include "src/records/report/page.h"

#include "base/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_WORKLOADS = 32 };

static Chart chart_of(const Panel *panel, const Column *y) {
    bool is_size = strcmp(panel->x, "elements") == 0 || strcmp(panel->x, "size") == 0,
         is_time = strcmp(y->name, "median_ns") == 0;
    Chart chart = {is_size ? "size" : panel->x,
                   is_time                        ? "time"
                   : strcmp(y->name, "rate") == 0 ? ""
                                                  : y->name,
                   is_time, true};
    for (const Series *series = panel->series; series < panel->series + panel->series_count; series++) {
        if (is_time && series->role == ROLE_CEILING)
            continue;
        Curve *curve = MEMORY_APPEND(chart.curves, chart.count);
        *curve = (Curve){series_name(panel, series), series->role, series->style, series->repeat};
        for (const Point *point = series->points; point < series->points + series->count; point++) {
            const char *unit = point->row->unit;
            if (y->offset == offsetof(Row, rate) && *unit && strcmp(chart.y_title, unit) != 0)
                chart.y_title = *chart.y_title ? "rate, in mixed units" : unit;
            if (point->x > 0)
                *MEMORY_APPEND(curve->dots, curve->count) = (Dot){
                    point->x, (series->role == ROLE_CEILING ? figure_ceiling : figure_value)(point->row, y),
                    is_size ? row_size_label(point->row) : label_printf("%g", point->x)};
        }
    }
    return chart;
}

static void write_panel(const Page *page, const Panel *panel) {
    Text title = panel_title(panel), subtitle = panel_subtitle(panel);
    page_write(page, "<figure><figcaption>%s <span class=faint>%s</span></figcaption><div class=charts>\n",
               title.data, text_string(&subtitle));
    for (size_t i = 0; i < panel->chart_count; i++) {
        Chart chart = chart_of(panel, panel->y[i]);
        chart_write(page, &chart);
        if (i + 1 == panel->chart_count) {
            page_write(page, "</div>");
            chart_write_legend(page, &chart);
        }
        chart_free(&chart);
    }
    page_write(page, "</figure>\n");
    text_free(&title);
    text_free(&subtitle);
}

static size_t write_workload(const Page *page, const char *workload, bool is_end_to_end) {
    FilteredRows own = {0};
    bool any_ran = false;
    for (const Entry *entry = page->filtered->entries;
         entry < page->filtered->entries + page->filtered->count; entry++) {
        if (strcmp(entry->row->workload, workload) == 0 && (*entry->row->pipeline != 0) == is_end_to_end) {
            *MEMORY_APPEND(own.entries, own.count) = (Entry){entry->row, ""};
            any_ran |= entry->row->status == STATUS_OK && entry->row->median_ns > 0;
        }
    }
    Figure figure = {0};
    Error error = {0};
    size_t drawn = 0;
    if (any_ran && !figure_build(&own, &(PlotRequest){0}, &figure, &error))
        page_write(page, "<p>%s has too much for a chart. <code>gpubench plot</code> says: %s\n", workload,
                   error.text);
    for (size_t i = 0; i < figure.count && error_ok(&error); i++) {
        if (figure.panels[i].x) {
            write_panel(page, &figure.panels[i]);
            drawn++;
        }
    }
    figure_free(&figure);
    free(own.entries);
    return drawn;
}

void sweeps_write(const Page *page) {
    Words workloads = {0};
    size_t drawn = 0;
    for (size_t i = 0; i < page->filtered->count && workloads.count < MOST_WORKLOADS; i++)
        if (strcmp(page->filtered->entries[i].row->workload, "check") != 0)
            words_intern(&workloads, page->filtered->entries[i].row->workload);
    for (size_t i = 0; i < workloads.count; i++)
        drawn +=
            write_workload(page, workloads.items[i], false) + write_workload(page, workloads.items[i], true);
    if (!drawn)
        page_write(page, "<p>Nothing was swept. <code>gpubench run --shmoo</code> sweeps the size.\n");
    words_free(&workloads);
}

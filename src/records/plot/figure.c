#include "src/records/plot/figure.h"

#include "base/memory.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static double positive(double value) {
    return value > 0 && isfinite(value) ? value : NAN;
}

double figure_value(const Row *row, const Column *y) {
    return row->status == STATUS_OK ? positive(row_number(row, y)) : NAN;
}

double figure_ceiling(const Row *row, const Column *y) {
    if (y->offset == offsetof(Row, rate))
        return positive(row->ceiling);
    if (y->offset == offsetof(Row, median_ns))
        return positive(row->median_ns * row->rate / row->ceiling);
    return y->offset == offsetof(Row, of_peak) ? 1 : NAN;
}

static bool find_y(const char *name, const Column **y, Error *error) {
    *y = column_find(strcasecmp(name, "time") == 0         ? "median_ns"
                     : strcasecmp(name, "throughput") == 0 ? "rate"
                                                           : name);
    if (*y && column_is_numeric(*y))
        return true;
    Text names = {0};
    for (size_t i = 0; i < ROW_COLUMNS; i++)
        if (row_columns[i].kind == COLUMN_NUMBER)
            text_append_item(&names, ", ", row_columns[i].name);
    error_set(error, ERROR_USAGE, "--y: '%s' is not a numeric column; use one of %s", name, names.data);
    text_free(&names);
    return false;
}

static bool same_panel(const Row *a, const Row *b) {
    return strcmp(a->workload, b->workload) == 0 && strcmp(a->backend, b->backend) == 0 &&
           (strcmp(a->device, b->device) == 0 || row_is_split(a)) && strcmp(a->host, b->host) == 0;
}

static bool add_to_panel(Figure *figure, const Entry *entry, Error *error) {
    size_t at = 0;
    while (at < figure->count && !same_panel(figure->panels[at].entries->row, entry->row))
        at++;
    if (at == FIGURE_PANEL_LIMIT)
        return error_set(error, ERROR_USAGE, "more than %d panels; choose workloads or devices with --where",
                         FIGURE_PANEL_LIMIT);
    Panel *panel = at < figure->count ? &figure->panels[at] : MEMORY_APPEND(figure->panels, figure->count);
    *MEMORY_APPEND(panel->entries, panel->entry_count) = *entry;
    return true;
}

/* As many as there is room for. */
static void add_derived(const FilteredRows *filtered, Figure *figure) {
    Entry *entries = derived_make(filtered, &figure->derived);
    for (size_t i = 0; i < figure->derived.count; i++)
        add_to_panel(figure, &entries[i], &(Error){0});
    free(entries);
}

static void add_chart_if_measured(Panel *panel, const Column *y) {
    for (size_t i = 0; i < panel->entry_count; i++) {
        if (!isnan(figure_value(panel->entries[i].row, y))) {
            panel->y[panel->chart_count++] = y;
            return;
        }
    }
}

/* Whether some variant ran at two values of the field that a log axis can show. */
static bool was_swept(const Panel *panel, const char *field) {
    struct {
        const char *variant;
        double x;
    } first[PANEL_SERIES_LIMIT];
    size_t count = 0;
    for (const Entry *entry = panel->entries; entry < panel->entries + panel->entry_count; entry++) {
        double x = entry_number(entry, field);
        if (!(x > 0))
            continue;
        size_t at = 0;
        while (at < count && strcmp(first[at].variant, entry->row->variant) != 0)
            at++;
        if (at < count && first[at].x != x)
            return true;
        if (at == count && count < PANEL_SERIES_LIMIT) {
            first[count].variant = entry->row->variant;
            first[count++].x = x;
        }
    }
    return false;
}

static const char *choose_x(const Panel *panel, const char *asked) {
    if (asked && strcasecmp(asked, "size") != 0) {
        const Column *column = column_find(asked);
        bool is_a_name = column && column->offset == offsetof(Row, device_index);
        return is_a_name || !was_swept(panel, asked) ? NULL : column ? column->name : asked;
    }
    /* `size` stands in for `elements` in a file that has lost that column. */
    static const char *const fields[] = {"elements", "size", "threads", "block"};
    for (size_t i = 0; i < (asked ? 2 : COUNT_OF(fields)); i++)
        if (was_swept(panel, fields[i]))
            return fields[i];
    return NULL;
}

/* A skipped row may not name its library, so any row of the variant decides. */
static Role role_of(const FilteredRows *filtered, const Row *row) {
    if (row_has_flag(row, FLAG_TUNED))
        return ROLE_TUNED;
    for (const Entry *entry = filtered->entries; entry < filtered->entries + filtered->count; entry++)
        if (*entry->row->library && strcmp(entry->row->variant, row->variant) == 0)
            return ROLE_LIBRARY;
    return ROLE_RUNG;
}

/* `known` lists, for each role, the variants that have a style. */
static void assign_styles(const FilteredRows *filtered, Panel *panel, Words known[ROLE_CEILING]) {
    bool one_variant = true;
    for (Series *series = panel->series; series < panel->series + panel->series_count; series++) {
        series->role = role_of(filtered, series->points->row);
        series->style = words_intern(&known[series->role], series->variant);
        one_variant &= strcmp(series->variant, panel->series->variant) == 0;
    }
    /* With one variant, colour is free to tell its lines apart, which dashes do badly past a few. */
    for (size_t i = 0; panel->x && one_variant && panel->series_count > 2 && i < panel->series_count; i++) {
        panel->series[i].role = ROLE_RUNG;
        panel->series[i].style = i;
        panel->series[i].repeat = 0;
    }
}

static void drop_unmeasured_panels(Figure *figure, const char *y) {
    size_t kept = 0;
    for (size_t i = 0; i < figure->count; i++)
        kept += figure->panels[i].chart_count > 0;
    bool warn = kept > 0; /* otherwise the caller fails */
    kept = 0;
    for (size_t i = 0; i < figure->count; i++) {
        Panel *panel = &figure->panels[i];
        if (panel->chart_count) {
            figure->panels[kept++] = *panel;
            continue;
        }
        Label name = label_printf("%s on %s", panel->entries->row->workload, panel->entries->row->backend);
        text_make_printable(name.text);
        if (warn)
            fprintf(stderr, "gpubench: warning: %s has no ok row with %s, and gets no panel\n", name.text, y);
        free(panel->entries);
    }
    figure->count = kept;
}

bool figure_build(const FilteredRows *filtered, const PlotRequest *request, Figure *figure, Error *error) {
    *figure = (Figure){0};
    const Column *y;
    if (!find_y(request->y ? request->y : "median_ns", &y, error) ||
        (request->x && !field_check(filtered->entries, filtered->count, "--x", request->x, error)))
        return false;
    for (size_t i = 0; i < filtered->count; i++)
        if (!add_to_panel(figure, &filtered->entries[i], error))
            return false;
    if (!request->y && !request->x)
        add_derived(filtered, figure);
    for (size_t i = 0; i < figure->count; i++) {
        Panel *panel = &figure->panels[i];
        add_chart_if_measured(panel, panel->entries->y ? panel->entries->y : y);
        if (!request->y && !panel->entries->y)
            add_chart_if_measured(panel, column_find(row_is_split(panel->entries->row) ? "speedup" : "rate"));
    }
    drop_unmeasured_panels(figure, y->name);
    if (!figure->count)
        return error_set(
            error, ERROR_USAGE,
            "nothing to plot: no row is ok and has %s above 0; see the status and reason columns", y->name);
    Words known[ROLE_CEILING] = {{0}};
    bool built = true;
    for (Panel *panel = figure->panels; built && panel < figure->panels + figure->count; panel++) {
        panel->x = choose_x(panel, request->x);
        built = series_build(panel, error);
        if (built) {
            assign_styles(filtered, panel, known);
            series_add_ceilings(panel);
        }
    }
    for (size_t i = 0; i < COUNT_OF(known); i++)
        words_free(&known[i]);
    return built;
}

void figure_free(Figure *figure) {
    for (size_t i = 0; i < figure->count; i++) {
        Panel *panel = &figure->panels[i];
        for (size_t j = 0; j < panel->series_count; j++) {
            free(panel->series[j].detail);
            free(panel->series[j].points);
        }
        free(panel->series);
        free(panel->entries);
        text_free(&panel->shared);
    }
    free(figure->panels);
    results_free(&figure->derived);
    *figure = (Figure){0};
}

#include "src/records/plot/figure.h"

#include "base/memory.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* More panels than this stand side by side. */
enum { TALLEST_STACK = 24 };

typedef struct Builder {
    Figure *figure;
    const char *x, *lead; /* as the columns spell them */
    const Column *y;      /* NULL unless one was asked for */
    Panel *panels;        /* before any is divided */
    size_t count;
} Builder;

static bool is_among(const char *name, const char *list) {
    return name && words_list_has(list, name);
}

/* Whether rows that differ in this field may share a panel, because the lines or the x axis tell them apart.
 */
static bool is_free(const Builder *builder, const char *field) {
    static const char *const freed_by[][2] = {{"workload", "workload problem case"},
                                              {"backend", "backend device device_kind"},
                                              {"device", "backend device device_kind host machine device_id"},
                                              {"host", "backend device device_kind host machine device_id"}};
    /* Files and labels often stand for machines, and so may dates, drivers and versions. */
    bool is_place = is_among(field, "device host");
    for (size_t i = 0; i < COUNT_OF(freed_by); i++)
        if (strcmp(field, freed_by[i][0]) == 0 &&
            (is_among(builder->lead, freed_by[i][1]) || is_among(builder->x, freed_by[i][1])))
            return true;
    return is_place && (is_among(builder->lead, "file label driver version") || is_among(builder->x, "file"));
}

static bool same_panel(const Builder *builder, const Row *a, const Row *b) {
    const char *const values[][3] = {{"workload", a->workload, b->workload},
                                     {"backend", a->backend, b->backend},
                                     {"device", a->device, row_is_split(a) ? a->device : b->device},
                                     {"host", a->host, b->host}};
    for (size_t i = 0; i < COUNT_OF(values); i++)
        if (strcmp(values[i][1], values[i][2]) != 0 && !is_free(builder, values[i][0]))
            return false;
    return true;
}

static bool add_to_panel(Builder *builder, const Entry *entry, Error *error) {
    size_t at = builder->count;
    while (at && !same_panel(builder, builder->panels[at - 1].entries->row, entry->row))
        at--;
    if (!at && builder->count == FIGURE_PANEL_LIMIT)
        return error_set(error, ERROR_USAGE,
                         "more than %d panels; choose workloads or devices with --where, or try --x=host",
                         FIGURE_PANEL_LIMIT);
    Panel *panel = at ? &builder->panels[at - 1] : MEMORY_APPEND(builder->panels, builder->count);
    *MEMORY_APPEND(panel->entries, panel->entry_count) = *entry;
    return true;
}

/* As many as there is room for. */
static void add_derived(Builder *builder, const FilteredRows *filtered) {
    Entry *entries = derived_make(filtered, &builder->figure->derived);
    for (size_t i = 0; i < builder->figure->derived.count; i++)
        add_to_panel(builder, &entries[i], &(Error){0});
    free(entries);
}

/* Under --series a line stands for a backend, say, so it is that backend's tuned variant, if it has one. */
static void keep_tuned(const Builder *builder, FilteredRows *filtered) {
    const Words *where = &builder->figure->request->where;
    for (size_t i = 0; i < where->count; i++)
        if (strncasecmp(where->items[i], "variant=", strlen("variant=")) == 0)
            return;
    if (is_among(builder->lead, "variant library case") || is_among(builder->x, "variant"))
        return;
    Words fields = {0};
    words_split(&fields, "workload backend", ' ');
    words_add(&fields, builder->lead);
    size_t line_count, kept = 0,
                       *line_of = grouping_number(filtered->entries, filtered->count, &fields, &line_count);
    bool *has_tuned = memory_new(line_count, sizeof *has_tuned);
    for (size_t i = 0; i < filtered->count; i++)
        has_tuned[line_of[i]] |= row_has_flag(filtered->entries[i].row, FLAG_TUNED);
    for (size_t i = 0; i < filtered->count; i++)
        if (!has_tuned[line_of[i]] || row_has_flag(filtered->entries[i].row, FLAG_TUNED))
            filtered->entries[kept++] = filtered->entries[i];
    if (kept < filtered->count)
        fprintf(stderr,
                "gpubench: note: --series draws the tuned variants; --where=variant=NAME,... draws others\n");
    filtered->count = kept;
    free(has_tuned);
    free(line_of);
    words_free(&fields);
}

static void add_chart_if_measured(Panel *panel, const Column *y) {
    for (size_t i = 0; i < panel->entry_count; i++) {
        if (!isnan(figure_value(&panel->entries[i], y).value)) {
            panel->y[panel->chart_count++] = y;
            return;
        }
    }
}

static const Column *first_y(const Builder *builder) {
    return builder->y                          ? builder->y
           : builder->figure->request->against ? &speedup_column
                                               : column_find("median_ns");
}

/* Of a node check's tests, those that have a figure to draw or that failed. */
static void keep_drawable_tests(const Builder *builder, FilteredRows *filtered) {
    size_t kept = 0;
    for (const Entry *entry = filtered->entries; entry < filtered->entries + filtered->count; entry++) {
        const Row *row = entry->row;
        bool has_figure = !isnan(figure_value(entry, first_y(builder)).value);
        if (!row_is_check(row) ||
            (strcmp(row->variant, CHECK_DEVICES) != 0 && (has_figure || row->status >= STATUS_WRONG)))
            filtered->entries[kept++] = *entry;
    }
    filtered->count = kept ? kept : filtered->count;
}

static void choose_charts(const Builder *builder, Panel *panel) {
    add_chart_if_measured(panel, panel->entries->y ? panel->entries->y : first_y(builder));
    if (builder->y || panel->entries->y || panel->x.kind > AXIS_LOG)
        return;
    if (!builder->figure->request->against)
        add_chart_if_measured(panel, column_find(row_is_split(panel->entries->row) ? "speedup" : "rate"));
    else if (panel->chart_count && panel->x.kind == AXIS_BARS && strcmp(panel->lead, "variant") == 0)
        add_chart_if_measured(panel, &step_column);
}

static bool add_panels(Builder *builder, Error *error) {
    size_t measured = 0;
    for (Panel *panel = builder->panels; panel < builder->panels + builder->count; panel++) {
        panel->lead = builder->lead;
        panel->family = (size_t)(panel - builder->panels);
        panel->x = axis_choose(panel->entries, panel->entry_count, builder->x, builder->lead);
        choose_charts(builder, panel);
        measured += panel->chart_count > 0;
    }
    const char *y = first_y(builder) == &speedup_column ? "a speed-up" : first_y(builder)->name;
    if (!measured)
        error_set(error, ERROR_USAGE,
                  "nothing to plot: no row is ok and has %s above 0; see the status and reason columns", y);
    for (Panel *panel = builder->panels; panel < builder->panels + builder->count && error_ok(error);
         panel++) {
        if (panel->chart_count) {
            multiples_add(builder->figure, *panel, error);
            panel->entries = NULL;
            continue;
        }
        Label name = label_printf("%s on %s", panel->entries->row->workload, panel->entries->row->backend);
        text_make_printable(name.text);
        fprintf(stderr, "gpubench: warning: %s has no ok row with %s, and gets no panel\n", name.text, y);
    }
    return error_ok(error);
}

/* `known` lists, for each role, the leads that have a style. A skipped row of an old file may not name its
 * library, so `libraries` has the variants that any row does. */
static void assign_styles(Panel *panel, const Words *libraries, Words known[ROLE_CEILING]) {
    bool one_lead = true, is_ladder = strcmp(panel->lead, "variant") == 0;
    for (Series *series = panel->series; series < panel->series + panel->series_count; series++) {
        const Row *row = series->points->entry->row;
        series->role = !is_ladder                               ? ROLE_RUNG
                       : row_has_flag(row, FLAG_TUNED)          ? ROLE_TUNED
                       : words_contain(libraries, row->variant) ? ROLE_LIBRARY
                                                                : ROLE_RUNG;
        series->style = words_intern(&known[series->role], series->lead);
        one_lead &= strcmp(series->lead, panel->series->lead) == 0;
    }
    /* With one lead, colour is free to tell its lines apart, which dashes do badly past a few. */
    for (size_t i = 0; panel->x.field && one_lead && panel->series_count > 2 && i < panel->series_count;
         i++) {
        panel->series[i].role = ROLE_RUNG;
        panel->series[i].style = i;
        panel->series[i].repeat = 0;
    }
}

static void finish_panels(Figure *figure, const FilteredRows *filtered) {
    Words known[ROLE_CEILING] = {{0}}, libraries = {0};
    for (size_t i = 0; i < filtered->count; i++)
        if (*filtered->entries[i].row->library)
            words_intern(&libraries, filtered->entries[i].row->variant);
    figure->is_grid |= figure->count > TALLEST_STACK;
    for (Panel *panel = figure->panels; panel < figure->panels + figure->count; panel++) {
        /* Of time and throughput, the second shows more. */
        if (figure->is_grid && panel->chart_count > 1) {
            panel->y[0] = panel->y[panel->y[1] != &step_column];
            panel->chart_count = 1;
        }
        assign_styles(panel, &libraries, known);
        series_add_ceilings(panel);
    }
    for (size_t i = 0; i < COUNT_OF(known); i++)
        words_free(&known[i]);
    words_free(&libraries);
}

static bool read_field(const FilteredRows *filtered, const char *option, const char **name, Error *error) {
    if (*name && column_find(*name))
        *name = column_find(*name)->name;
    return !*name || field_check(filtered->entries, filtered->count, option, *name, error);
}

bool figure_build(FilteredRows *filtered, const PlotRequest *request, Figure *figure, Error *error) {
    *figure = (Figure){request};
    Builder builder = {figure, request->x, request->series ? request->series : "variant"};
    if ((request->y && !figure_find_y(request->y, request->against, &builder.y, error)) ||
        !read_field(filtered, "--x", &builder.x, error) ||
        !read_field(filtered, "--series", &builder.lead, error) ||
        (request->against && !speedups_find(filtered, request->against, error)))
        return false;
    if (request->series && builder.x && strcmp(builder.x, builder.lead) == 0)
        return error_set(error, ERROR_USAGE, "--x and --series are both %s; change one", builder.x);
    Label drawn = label_printf("%s %s", builder.lead, builder.x ? builder.x : "size");
    keep_drawable_tests(&builder, filtered);
    filtered->count = entries_drop_timeline(filtered->entries, filtered->count, drawn.text);
    filtered->count = entries_drop_repeats(filtered->entries, filtered->count, drawn.text);
    if (request->against || builder.y == &step_column)
        steps_find(filtered->entries, filtered->count);
    keep_tuned(&builder, filtered);
    for (size_t i = 0; i < filtered->count && error_ok(error); i++)
        add_to_panel(&builder, &filtered->entries[i], error);
    if (!request->y && !request->x && !request->series && !request->against)
        add_derived(&builder, filtered);
    if (error_ok(error) && add_panels(&builder, error))
        finish_panels(figure, filtered);
    for (size_t i = 0; i < builder.count; i++)
        free(builder.panels[i].entries);
    free(builder.panels);
    return error_ok(error);
}

void figure_free(Figure *figure) {
    for (size_t i = 0; i < figure->count; i++) {
        series_free(&figure->panels[i]);
        free(figure->panels[i].entries);
    }
    free(figure->panels);
    results_free(&figure->derived);
    *figure = (Figure){0};
}

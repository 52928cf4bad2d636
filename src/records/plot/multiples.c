/* A panel with too many series becomes several, with the same scale. */
#include "src/records/plot/figure.h"

#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

/* A ladder with its libraries fits, and no two lines have the same colour and marker. */
enum { MOST_LINES = 12, MOST_BARS = 30, FEW_SERIES = 3 };

static size_t most_series(const Panel *panel) {
    return panel->x.kind == AXIS_BARS ? MOST_BARS : MOST_LINES;
}

static bool is_of_problem(const char *name) {
    return words_list_has("workload type", name) ||
           (!column_find(name) && !field_is_method(name) && strcmp(name, "file") != 0);
}

static bool has_several_shapes(const Panel *panel) {
    Words shapes = {0};
    for (size_t i = 0; panel->is_split_by_shape && i < panel->series_count && shapes.count < 2; i++) {
        Text shape = {0};
        series_append_proportions(&shape, panel->series[i].points->entry->row->size);
        words_intern(&shapes, text_string(&shape));
        text_free(&shape);
    }
    bool has_several = shapes.count > 1;
    words_free(&shapes);
    return has_several;
}

/* A part should be one problem if it can, and keep its ladder together. NULL leaves it to the shapes. */
static const char *choose_field(const Panel *panel) {
    const Words *varying = &panel->naming.varying;
    for (size_t i = 0; i < varying->count; i++)
        if (is_of_problem(varying->items[i]))
            return varying->items[i];
    for (size_t i = 0; i < varying->count; i++)
        if (strcmp(varying->items[i], "variant") != 0)
            return varying->items[i];
    return has_several_shapes(panel) ? NULL : varying->count ? "variant" : panel->lead;
}

static void add_entries(Panel *part, const RowGroup *group) {
    for (size_t i = 0; i < group->count; i++)
        *MEMORY_APPEND(part->entries, part->entry_count) = group->entries[i];
}

/* For each group, how many series have a point in it. The caller frees the list. */
static size_t *count_series(const Panel *panel, const Grouping *groups) {
    size_t *counts = memory_new(groups->count, sizeof *counts);
    for (const Series *series = panel->series; series < panel->series + panel->series_count; series++)
        counts[groups->group_of[series->points->entry - panel->entries]]++;
    return counts;
}

/* The panels that are still to be looked at. */
typedef struct Pending {
    Panel *panels;
    size_t count;
} Pending;

/* A panel like this one, with no entries yet. */
static Panel empty_like(const Panel *panel) {
    Panel part = *panel;
    part.entries = NULL;
    part.series = NULL;
    part.naming = (Naming){0};
    part.entry_count = part.series_count = 0;
    return part;
}

/* Groups of a line or two share a part. */
static void add_groups(Pending *pending, const Panel *panel, const Grouping *groups) {
    size_t *counts = count_series(panel, groups);
    for (size_t i = 0; i < groups->count;) {
        Panel part = empty_like(panel);
        size_t total = 0, first = i;
        do {
            total += counts[i];
            add_entries(&part, &groups->groups[i++]);
        } while (i < groups->count && counts[first] <= FEW_SERIES && counts[i] <= FEW_SERIES &&
                 total + counts[i] <= most_series(panel) * 3 / 4);
        *MEMORY_APPEND(pending->panels, pending->count) = part;
    }
    free(counts);
}

/* Each shape that was swept gets a part, and those that ran at one size only are bars. */
static void add_shapes(Pending *pending, const Panel *panel) {
    Words shapes = {0};
    Panel *parts = memory_new(panel->series_count + 1, sizeof *parts), *bars = &parts[panel->series_count];
    for (Panel *part = parts; part <= bars; part++)
        *part = empty_like(panel);
    bars->x = (Axis){AXIS_BARS};
    for (const Series *series = panel->series; series < panel->series + panel->series_count; series++) {
        Text shape = {0};
        series_append_proportions(&shape, series->points->entry->row->size);
        Panel *part = series->count > 1 ? &parts[words_intern(&shapes, text_string(&shape))] : bars;
        for (size_t i = 0; i < series->count; i++)
            *MEMORY_APPEND(part->entries, part->entry_count) = *series->points[i].entry;
        text_free(&shape);
    }
    for (Panel *part = parts; part <= bars; part++)
        if (part->entry_count)
            *MEMORY_APPEND(pending->panels, pending->count) = *part;
    words_free(&shapes);
    free(parts);
}

/* Adds the panel's parts to `pending`, if it is crowded and has any. */
static bool divide(Pending *pending, const Panel *panel) {
    if (panel->series_count <= most_series(panel))
        return false;
    const char *field = choose_field(panel);
    if (!field) {
        add_shapes(pending, panel);
        return true;
    }
    Grouping groups = grouping_by(panel->entries, panel->entry_count, field);
    bool has_parts = groups.count > 1;
    if (has_parts)
        add_groups(pending, panel, &groups);
    grouping_free(&groups);
    return has_parts;
}

bool multiples_add(Figure *figure, Panel whole, Error *error) {
    Pending pending = {0};
    *MEMORY_APPEND(pending.panels, pending.count) = whole;
    while (pending.count) {
        Panel panel = pending.panels[--pending.count];
        size_t first = pending.count;
        if (error_ok(error))
            series_build(&panel);
        bool is_divided = divide(&pending, &panel);
        figure->is_grid |= is_divided;
        /* The last is taken first, so the parts go in reverse. */
        for (size_t low = first, high = pending.count; low + 1 < high; low++, high--) {
            Panel part = pending.panels[low];
            pending.panels[low] = pending.panels[high - 1];
            pending.panels[high - 1] = part;
        }
        if (!is_divided && panel.series_count && figure->count < FIGURE_PANEL_LIMIT) {
            *MEMORY_APPEND(figure->panels, figure->count) = panel;
            continue;
        }
        if (!is_divided && panel.series_count)
            error_set(error, ERROR_USAGE, "more than %d panels; choose some rows with --where",
                      FIGURE_PANEL_LIMIT);
        series_free(&panel);
        free(panel.entries);
    }
    free(pending.panels);
    return error_ok(error);
}

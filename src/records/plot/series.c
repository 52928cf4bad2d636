/* Sorts a panel's rows into series: rows share one only if they differ in nothing but x. */
#include "src/records/plot/figure.h"

#include "base/memory.h"

#include <jansson.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_DETAILS = 64 };

/* Ceilings closer than this are one line to the eye. */
#define CEILING_TOLERANCE 0.02

/* Fields that go with a name or a date on the x axis, and so should not break its lines. */
static void append_companions(Text *except, const Panel *panel) {
    static const char *const fields[] = {"label",        "file",    "host", "device",
                                         "device_index", "threads", "cache"};
    Words pair = {0};
    words_add(&pair, panel->x.field);
    size_t positions = grouping_count(panel->entries, panel->entry_count, &pair);
    for (size_t i = 0; i < (panel->x.kind == AXIS_DATE ? 2 : COUNT_OF(fields)); i++) {
        words_add(&pair, fields[i]);
        if (grouping_count(panel->entries, panel->entry_count, &(Words){&pair.items[1], 1}) > 1 &&
            strcmp(fields[i], panel->lead) != 0 &&
            (panel->x.kind == AXIS_DATE ||
             grouping_count(panel->entries, panel->entry_count, &pair) == positions))
            text_append_item(except, " ", fields[i]);
        free(pair.items[--pair.count]);
    }
    words_free(&pair);
}

static Naming name_panel(const Panel *panel) {
    Text except = {0};
    text_append(&except, "%s %s", panel->lead, panel->x.field ? panel->x.field : "");
    if (panel->x.kind > AXIS_LOG)
        append_companions(&except, panel);
    Naming naming = naming_make(panel->entries, panel->entry_count, except.data);
    /* A backend's line says which device it is. */
    if (strcmp(panel->lead, "backend") == 0 && !words_contain(&naming.shared, "device"))
        words_intern(&naming.varying, "device");
    text_free(&except);
    return naming;
}

/* The panel's entries lie in one array, so their addresses keep the files' order among equal x. */
static int compare_points(const void *left, const void *right) {
    const Point *a = left, *b = right;
    double a_x = isnan(a->x) ? -1 : a->x, b_x = isnan(b->x) ? -1 : b->x;
    if (a_x != b_x)
        return a_x < b_x ? -1 : 1;
    return (a->entry > b->entry) - (a->entry < b->entry);
}

/* Whether two sizes, such as 512x512 and 256x1024, fall on one x. */
static bool shapes_collide(const Panel *panel) {
    if (!axis_is_size(panel->x))
        return false;
    Point *points = memory_new(panel->entry_count, sizeof *points);
    for (size_t i = 0; i < panel->entry_count; i++)
        points[i] = (Point){entry_number(&panel->entries[i], panel->x.field), &panel->entries[i]};
    qsort(points, panel->entry_count, sizeof *points, compare_points);
    bool collide = false;
    for (size_t i = 1; i < panel->entry_count; i++)
        collide |= points[i].x > 0 && points[i].x == points[i - 1].x &&
                   strcmp(points[i].entry->row->size, points[i - 1].entry->row->size) != 0;
    free(points);
    return collide;
}

void series_append_proportions(Text *text, const char *size) {
    Shape shape;
    Error ignored = {0};
    if (!shape_parse(size, &shape, &ignored) || shape.rank == 1)
        return;
    uint64_t least = UINT64_MAX;
    for (int i = 0; i < shape.rank; i++)
        least = size_max(1, size_min(least, shape.extent[i]));
    text_append_item(text, ", ", "shape=");
    for (int i = 0; i < shape.rank; i++)
        text_append(text, "%s%g", i ? ":" : "", (double)shape.extent[i] / (double)least);
}

/* Of points with one x, it keeps the last. */
static void sort_points(Series *series) {
    qsort(series->points, series->count, sizeof *series->points, compare_points);
    size_t kept = 0;
    for (size_t i = 0; i < series->count; i++) {
        Point point = series->points[i];
        if (kept &&
            (series->points[kept - 1].x == point.x || (isnan(series->points[kept - 1].x) && isnan(point.x))))
            kept--;
        series->points[kept++] = point;
    }
    series->count = kept;
}

static void describe(Text *detail, const Panel *panel, Point point) {
    naming_append(detail, point.entry, &panel->naming.varying, ", ");
    if (panel->is_split_by_shape)
        series_append_proportions(detail, point.entry->row->size);
    if (panel->x.field && isnan(point.x) && !axis_is_size(panel->x)) {
        text_append_item(detail, ", ", "default ");
        text_append(detail, "%s", panel->x.field);
    }
}

/* Adds the series of one lead, in the order that they first appear. */
static void add_series(Panel *panel, const Point points[], size_t count) {
    json_t *known = json_object();
    Text lead = {0};
    if (strcmp(panel->lead, "host") == 0)
        entry_append_label(&lead, points->entry, panel->lead);
    else
        naming_append_field(&lead, points->entry, panel->lead, "");
    if (!lead.length)
        text_append(&lead, "default %s", panel->lead);
    for (const Point *point = points; point < points + count; point++) {
        Text detail = {0};
        describe(&detail, panel, *point);
        if (!json_object_get(known, text_string(&detail))) {
            json_object_set_new_nocheck(known, text_string(&detail),
                                        json_integer((json_int_t)panel->series_count));
            *MEMORY_APPEND(panel->series, panel->series_count) =
                (Series){memory_copy_string(lead.data), memory_copy_string(text_string(&detail))};
        }
        Series *series = &panel->series[json_integer_value(json_object_get(known, text_string(&detail)))];
        *MEMORY_APPEND(series->points, series->count) = *point;
        text_free(&detail);
    }
    text_free(&lead);
    json_decref(known);
}

static void number_details(Panel *panel) {
    Words details = {0};
    bool repeats = false;
    for (size_t i = 1; i < panel->series_count; i++)
        repeats |= strcmp(panel->series[i].lead, panel->series[i - 1].lead) == 0;
    for (size_t i = 0, first = 0; repeats && i < panel->series_count && details.count < MOST_DETAILS; i++) {
        Series *series = &panel->series[i];
        first = strcmp(series->lead, panel->series[first].lead) == 0 ? first : i;
        /* Variants share their settings, and so their dashes; backends and the like do not. */
        series->repeat =
            strcmp(panel->lead, "variant") == 0 ? words_intern(&details, series->detail) : i - first;
    }
    words_free(&details);
}

void series_build(Panel *panel) {
    panel->naming = name_panel(panel);
    panel->is_split_by_shape = shapes_collide(panel);
    double *positions = axis_positions(panel);
    Grouping leads = grouping_by(panel->entries, panel->entry_count, panel->lead);
    Series *gathered = memory_new(leads.count, sizeof *gathered);
    for (size_t i = 0; i < panel->entry_count; i++) {
        Series *own = &gathered[leads.group_of[i]];
        if (!(positions[i] <= 0) &&
            !(isnan(positions[i]) && axis_is_size(panel->x) && *panel->entries[i].row->size))
            *MEMORY_APPEND(own->points, own->count) = (Point){positions[i], &panel->entries[i]};
    }
    for (size_t i = 0; i < leads.count; i++) {
        if (gathered[i].count)
            add_series(panel, gathered[i].points, gathered[i].count);
        free(gathered[i].points);
    }
    for (size_t i = 0; i < panel->series_count; i++)
        sort_points(&panel->series[i]);
    number_details(panel);
    free(gathered);
    grouping_free(&leads);
    free(positions);
}

void series_free(Panel *panel) {
    for (size_t i = 0; i < panel->series_count; i++) {
        free(panel->series[i].lead);
        free(panel->series[i].detail);
        free(panel->series[i].points);
    }
    free(panel->series);
    naming_free(&panel->naming);
}

static bool has_ceiling(const Point *point) {
    return point->x > 0 && point->entry->row->status == STATUS_OK && point->entry->row->ceiling > 0;
}

/* Whether the series has the same ceiling at every x that the two share. */
static bool ceiling_agrees(const Series *ceiling, const Series *series) {
    size_t at = 0;
    for (const Point *point = series->points; point < series->points + series->count; point++) {
        while (at + 1 < ceiling->count && ceiling->points[at].x < point->x)
            at++;
        const Point *known = &ceiling->points[at];
        if (has_ceiling(point) && known->x == point->x &&
            fabs(point->entry->row->ceiling / known->entry->row->ceiling - 1) > CEILING_TOLERANCE)
            return false;
    }
    return true;
}

void series_add_ceilings(Panel *panel) {
    size_t measured = panel->series_count;
    bool is_ladder = strcmp(panel->lead, "variant") == 0, is_drawn = false;
    Row model = row_empty();
    model.median_ns = model.rate = model.ceiling = 1;
    for (size_t i = 0; i < panel->chart_count; i++)
        is_drawn |= panel->x.kind == AXIS_LOG && figure_ceiling(&model, panel->y[i]) > 0;
    for (size_t i = 0; i < measured && is_drawn; i++) {
        const Series series = panel->series[i];
        size_t at = measured;
        while (at < panel->series_count && !ceiling_agrees(&panel->series[at], &series))
            at++;
        /* One that several rungs share is not any one's own. */
        if (at == measured && at < panel->series_count && (!*series.detail && is_ladder))
            *panel->series[at].detail = '\0';
        for (const Point *point = series.points; point < series.points + series.count; point++) {
            if (!has_ceiling(point))
                continue;
            if (at == panel->series_count)
                *MEMORY_APPEND(panel->series, panel->series_count) = (Series){
                    .role = ROLE_CEILING,
                    .repeat = at - measured,
                    .detail = memory_copy_string(is_ladder && *series.detail ? series.detail : series.lead)};
            *MEMORY_APPEND(panel->series[at].points, panel->series[at].count) = *point;
        }
        if (at < panel->series_count)
            sort_points(&panel->series[at]);
    }
    if (panel->series_count == measured + 1)
        *panel->series[measured].detail = '\0';
}

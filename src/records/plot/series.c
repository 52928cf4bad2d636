/* Sorts a panel's rows into series: rows share one only if they differ in nothing but x. */
#include "src/records/plot/figure.h"

#include "base/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Ceilings closer than this are one line to the eye. */
#define CEILING_TOLERANCE 0.02

static bool x_is_size(const Panel *panel) {
    return panel->x && (strcmp(panel->x, "elements") == 0 || strcmp(panel->x, "size") == 0);
}

static bool field_varies(const Panel *panel, const char *name) {
    char *first = entry_field(panel->entries, name);
    bool varies = false;
    for (size_t i = 1; i < panel->entry_count && !varies; i++) {
        char *value = entry_field(&panel->entries[i], name);
        varies = strcmp(value, first) != 0;
        free(value);
    }
    free(first);
    return varies;
}

static void describe_field(Text *text, const Entry *entry, const char *name) {
    char *value = entry_field(entry, name);
    Shape shape;
    Error ignored = {0};
    if (*value) {
        text_append_item(text, ", ", "");
        if (strcmp(name, "type") == 0 || strcmp(name, "file") == 0)
            text_append(text, "%s", value);
        else if (strcmp(name, "size") == 0 && shape_parse(value, &shape, &ignored))
            text_append(text, "size=%s", label_shape_short(shape).text);
        else
            text_append(text, "%s=%s", name, value);
    }
    free(value);
}

/* Lists the fields that tell series apart, and describes the others in the panel's `shared`. */
static Words split_fields(Panel *panel) {
    Words fields = {0}, varying = {0};
    words_split(&fields, "type size threads block pipeline cache device_index file", ' ');
    for (size_t i = 0; i < panel->entry_count; i++)
        entry_add_keys(&panel->entries[i], &fields);
    for (size_t i = 0; i < fields.count; i++) {
        const char *name = fields.items[i];
        if (panel->x && strcmp(name, x_is_size(panel) ? "size" : panel->x) == 0)
            continue;
        if (field_varies(panel, name))
            words_add(&varying, name);
        else if (strcmp(name, "device_index") != 0 && strcmp(name, "file") != 0)
            describe_field(&panel->shared, panel->entries, name);
    }
    words_free(&fields);
    return varying;
}

/* Rows of one file lie in one array, so their addresses keep the file's order among equal x. */
static int compare_points(const void *left, const void *right) {
    const Point *a = left, *b = right;
    double a_x = isnan(a->x) ? -1 : a->x, b_x = isnan(b->x) ? -1 : b->x;
    if (a_x != b_x)
        return a_x < b_x ? -1 : 1;
    return ((uintptr_t)a->row > (uintptr_t)b->row) - ((uintptr_t)a->row < (uintptr_t)b->row);
}

/* Whether two sizes, such as 512x512 and 256x1024, fall on one x. */
static bool shapes_collide(const Panel *panel) {
    if (!x_is_size(panel))
        return false;
    Point *points = memory_new(panel->entry_count, sizeof *points);
    for (size_t i = 0; i < panel->entry_count; i++)
        points[i] = (Point){entry_number(&panel->entries[i], panel->x), panel->entries[i].row};
    qsort(points, panel->entry_count, sizeof *points, compare_points);
    bool collide = false;
    for (size_t i = 1; i < panel->entry_count; i++)
        collide |= points[i].x > 0 && points[i].x == points[i - 1].x &&
                   strcmp(points[i].row->size, points[i - 1].row->size) != 0;
    free(points);
    return collide;
}

static void describe_proportions(Text *text, const char *size) {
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

static bool add_point(Panel *panel, const char *detail, Point point, Error *error) {
    size_t at = 0;
    while (at < panel->series_count && (strcmp(panel->series[at].variant, point.row->variant) != 0 ||
                                        strcmp(panel->series[at].detail, detail) != 0))
        at++;
    if (at == PANEL_SERIES_LIMIT)
        return error_set(error, ERROR_USAGE, "a panel has more than %d series; choose some with --where",
                         PANEL_SERIES_LIMIT);
    if (at == panel->series_count)
        *MEMORY_APPEND(panel->series, panel->series_count) =
            (Series){.variant = point.row->variant, .detail = memory_copy_string(detail)};
    *MEMORY_APPEND(panel->series[at].points, panel->series[at].count) = point;
    return true;
}

/* Returns how many points a later one replaced. */
static size_t sort_points(Series *series) {
    qsort(series->points, series->count, sizeof *series->points, compare_points);
    size_t kept = 0, before = series->count;
    for (size_t i = 0; i < before; i++) {
        Point point = series->points[i];
        if (kept &&
            (series->points[kept - 1].x == point.x || (isnan(series->points[kept - 1].x) && isnan(point.x))))
            kept--;
        series->points[kept++] = point;
    }
    series->count = kept;
    return before - kept;
}

/* Brings each variant's series together, in the order that the variants first appear. */
static void group_by_variant(Panel *panel) {
    for (size_t i = 2; i < panel->series_count; i++) {
        Series series = panel->series[i];
        size_t at = i;
        while (at && strcmp(panel->series[at - 1].variant, series.variant) != 0)
            at--;
        if (at) {
            memmove(&panel->series[at + 1], &panel->series[at], (i - at) * sizeof series);
            panel->series[at] = series;
        }
    }
}

static void number_details(Panel *panel) {
    bool repeats = false;
    for (size_t i = 1; i < panel->series_count; i++)
        repeats |= strcmp(panel->series[i].variant, panel->series[i - 1].variant) == 0;
    Words details = {0};
    for (size_t i = 0; repeats && i < panel->series_count; i++) {
        Series *series = &panel->series[i];
        series->repeat = words_intern(&details, series->detail);
    }
    words_free(&details);
}

bool series_build(Panel *panel, Error *error) {
    Words varying = split_fields(panel);
    panel->is_split_by_shape = shapes_collide(panel);
    bool added = true;
    for (const Entry *entry = panel->entries; added && entry < panel->entries + panel->entry_count; entry++) {
        double x = panel->x ? entry_number(entry, panel->x) : NAN;
        if (x <= 0 || (isnan(x) && x_is_size(panel) && *entry->row->size))
            continue;
        Text detail = {0};
        for (size_t i = 0; i < varying.count; i++)
            describe_field(&detail, entry, varying.items[i]);
        if (panel->is_split_by_shape)
            describe_proportions(&detail, entry->row->size);
        if (panel->x && isnan(x) && !x_is_size(panel)) {
            text_append_item(&detail, ", ", "default ");
            text_append(&detail, "%s", panel->x);
        }
        added = add_point(panel, text_string(&detail), (Point){x, entry->row}, error);
        text_free(&detail);
    }
    words_free(&varying);
    for (size_t i = 0; i < panel->series_count; i++)
        panel->replaced += sort_points(&panel->series[i]);
    group_by_variant(panel);
    number_details(panel);
    return added;
}

static bool has_ceiling(const Point *point) {
    return point->x > 0 && point->row->status == STATUS_OK && point->row->ceiling > 0;
}

/* Whether the series has the same ceiling at every x that the two share. */
static bool ceiling_agrees(const Series *ceiling, const Series *series) {
    size_t at = 0;
    for (const Point *point = series->points; point < series->points + series->count; point++) {
        while (at + 1 < ceiling->count && ceiling->points[at].x < point->x)
            at++;
        const Point *known = &ceiling->points[at];
        if (has_ceiling(point) && known->x == point->x &&
            fabs(point->row->ceiling / known->row->ceiling - 1) > CEILING_TOLERANCE)
            return false;
    }
    return true;
}

void series_add_ceilings(Panel *panel) {
    size_t measured = panel->series_count;
    for (size_t i = 0; i < measured; i++) {
        const Series series = panel->series[i];
        size_t at = measured;
        while (at < panel->series_count && !ceiling_agrees(&panel->series[at], &series))
            at++;
        /* One that several rungs share is not any one's own. */
        if (at == measured && at < panel->series_count && !*series.detail)
            *panel->series[at].detail = '\0';
        for (const Point *point = series.points; point < series.points + series.count; point++) {
            if (!has_ceiling(point))
                continue;
            if (at == panel->series_count)
                *MEMORY_APPEND(panel->series, panel->series_count) =
                    (Series){.role = ROLE_CEILING,
                             .repeat = at - measured,
                             .detail = memory_copy_string(*series.detail ? series.detail : series.variant)};
            *MEMORY_APPEND(panel->series[at].points, panel->series[at].count) = *point;
        }
        if (at < panel->series_count)
            sort_points(&panel->series[at]);
    }
    if (panel->series_count == measured + 1)
        *panel->series[measured].detail = '\0';
}

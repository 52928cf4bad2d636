/* The x axis: which field it shows, where each row lies on it, and its ticks. */
#include "src/records/plot/figure.h"

#include "base/memory.h"
#include "base/statistics.h"
#include "src/records/utf8.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { MINUTE = 60, HOUR = 3600, DAY = 86400, TICK_LIMIT = 24 };

/* Whether some variant ran at two values of the field that a log axis can show. */
static bool was_swept(const Entry entries[], size_t count, const char *field, const char *lead) {
    Grouping lines = grouping_by(entries, count, label_printf("variant %s", lead).text);
    bool is_swept = false;
    for (const RowGroup *line = lines.groups; line < lines.groups + lines.count && !is_swept; line++) {
        double first = NAN;
        for (size_t i = 0; i < line->count && !is_swept; i++) {
            double x = entry_number(&line->entries[i], field);
            is_swept = x > 0 && first > 0 && x != first;
            first = x > 0 ? x : first;
        }
    }
    grouping_free(&lines);
    return is_swept;
}

static bool has_several_dates(const Entry entries[], size_t count) {
    double least = INFINITY, most = -INFINITY;
    for (size_t i = 0; i < count; i++) {
        least = fmin(least, row_seconds(entries[i].row));
        most = fmax(most, row_seconds(entries[i].row));
    }
    return least < most;
}

static Axis axis_for(const Entry entries[], size_t count, const char *field, const char *lead) {
    const Column *column = column_find(field);
    if (strcmp(field, "date") == 0)
        return has_several_dates(entries, count) ? (Axis){AXIS_DATE, field} : (Axis){AXIS_BARS};
    bool is_named = (column && !column_is_numeric(column)) || words_list_has("device_index file", field);
    if (!is_named && was_swept(entries, count, field, lead))
        return (Axis){AXIS_LOG, field};
    Grouping values = grouping_by(entries, count, field);
    for (size_t i = 0; i < values.count; i++)
        is_named |= isnan(entry_number(values.groups[i].entries, field)) &&
                    !entry_matches(values.groups[i].entries, field, "");
    is_named &= values.count > 1 && strcmp(field, lead) != 0;
    grouping_free(&values);
    return !is_named ? (Axis){AXIS_BARS}
                     : (Axis){words_list_has("label file version driver", field) ? AXIS_SEQUENCE : AXIS_NAMES,
                              field};
}

Axis axis_choose(const Entry entries[], size_t count, const char *asked, const char *lead) {
    if (asked && strcmp(asked, "size") != 0)
        return axis_for(entries, count, asked, lead);
    /* `size` stands in for `elements` in a file that has lost that column. */
    static const char *const fields[] = {"elements", "size", "threads", "block"};
    for (size_t i = 0; i < (asked ? 2 : COUNT_OF(fields)); i++)
        if (was_swept(entries, count, fields[i], lead))
            return (Axis){AXIS_LOG, fields[i]};
    return (Axis){AXIS_BARS};
}

bool axis_is_size(Axis axis) {
    return axis.field && words_list_has("elements size", axis.field);
}

double *axis_positions(const Panel *panel) {
    double *positions = memory_new(panel->entry_count, sizeof *positions);
    Grouping names =
        grouping_by(panel->entries, panel->entry_count, panel->x.kind > AXIS_DATE ? panel->x.field : "");
    for (size_t i = 0; i < panel->entry_count; i++)
        positions[i] = panel->x.kind == AXIS_BARS   ? NAN
                       : panel->x.kind == AXIS_LOG  ? entry_number(&panel->entries[i], panel->x.field)
                       : panel->x.kind == AXIS_DATE ? fmax(row_seconds(panel->entries[i].row), 0)
                                                    : (double)names.group_of[i] + 1;
    grouping_free(&names);
    return positions;
}

typedef struct Ticks {
    Tick *items;
    size_t count;
    double low, high; /* of the points */
} Ticks;

/* Sizes such as 512x512 label their own ticks, as many as fit. */
static void add_shapes(Ticks *ticks, const Panel *panel, size_t room) {
    const Series *longest = panel->series;
    for (const Series *series = panel->series; series < panel->series + panel->series_count; series++) {
        if (!strchr(series->points->entry->row->size, 'x'))
            return;
        longest = series->count > longest->count ? series : longest;
    }
    const Point *last = &longest->points[longest->count - 1];
    double spacing = log(ticks->high / ticks->low) * (double)strlen(last->entry->row->size) / (double)room;
    for (const Point *point = longest->points; point <= last; point++) {
        Shape shape;
        if ((!ticks->count || log(point->x / ticks->items[ticks->count - 1].x) >= spacing) &&
            shape_parse(point->entry->row->size, &shape, &(Error){0}))
            *MEMORY_APPEND(ticks->items, ticks->count) = (Tick){point->x, label_shape(shape)};
    }
}

/* At round times, in UTC. */
static void add_dates(Ticks *ticks, size_t room) {
    static const double steps[] = {1,    5,        15,       MINUTE, 5 * MINUTE, 15 * MINUTE,
                                   HOUR, 3 * HOUR, 6 * HOUR, DAY,    2 * DAY,    7 * DAY};
    double least = (ticks->high - ticks->low) * strlen("2026-12-29 15:17 ") / (double)room, step = 1;
    for (size_t i = 0; step < least; i++)
        step = i < COUNT_OF(steps) ? steps[i] : 2 * step;
    for (double number = ceil(ticks->low / step);
         ticks->count < room && (number * step <= ticks->high || !ticks->count);) {
        Tick *tick = MEMORY_APPEND(ticks->items, ticks->count);
        struct tm parts;
        tick->x = fmin(number++ * step, ticks->high);
        if (gmtime_r(&(time_t){(time_t)tick->x}, &parts))
            strftime(tick->label.text, sizeof tick->label.text,
                     step >= DAY      ? "%Y-%m-%d"
                     : step >= MINUTE ? "%Y-%m-%d %H:%M"
                                      : "%m-%d %H:%M:%S",
                     &parts);
    }
}

typedef struct Candidate {
    Tick tick;
    double oddity; /* how far its points lie from their series' medians */
} Candidate;

static void weigh_series(const Panel *panel, const Series *series, Candidate candidates[]) {
    double *values = NULL;
    size_t count = 0;
    for (const Point *point = series->points; point < series->points + series->count; point++)
        if (figure_value(point->entry, panel->y[0]).value > 0)
            *MEMORY_APPEND(values, count) = figure_value(point->entry, panel->y[0]).value;
    double median = count ? statistics_summarise(values, count).median : NAN;
    for (const Point *point = series->points; point < series->points + series->count; point++) {
        Candidate *candidate = &candidates[(size_t)point->x - 1];
        candidate->oddity =
            fmax(candidate->oddity, fabs(log(figure_value(point->entry, panel->y[0]).value / median)));
        Text label = {0}, clean = {0};
        entry_append_label(&label, point->entry, panel->x.field);
        utf8_append_printable(&clean, label.length ? label.data : "default", sizeof(Label) - 5);
        candidate->tick = (Tick){point->x, label_printf("%s", text_string(&clean))};
        text_free(&label);
        text_free(&clean);
    }
    free(values);
}

static int by_oddity(const void *left, const void *right) {
    const Candidate *a = left, *b = right;
    return a->oddity != b->oddity ? (a->oddity < b->oddity ? 1 : -1)
                                  : (a->tick.x > b->tick.x) - (a->tick.x < b->tick.x);
}

/* Where there is no room for every name, those of the outliers come first. */
static void add_names(Ticks *ticks, const Panel *panel, size_t room, bool is_slanted) {
    size_t count = (size_t)ticks->high, longest = 1;
    Candidate *candidates = memory_new(count, sizeof *candidates);
    for (const Series *series = panel->series; series < panel->series + panel->series_count; series++)
        if (series->role != ROLE_CEILING)
            weigh_series(panel, series, candidates);
    for (size_t i = 0; i < count && !is_slanted; i++)
        longest = size_max(longest, size_min(utf8_count(candidates[i].tick.label.text), TICK_LIMIT) + 1);
    qsort(candidates, count, sizeof *candidates, by_oddity);
    for (size_t i = 0; i < count; i++) {
        bool fits = candidates[i].tick.x > 0;
        for (size_t j = 0; j < ticks->count; j++)
            fits &=
                fabs(ticks->items[j].x - candidates[i].tick.x) * (double)room >= (double)(count * longest);
        if (fits)
            *MEMORY_APPEND(ticks->items, ticks->count) = candidates[i].tick;
    }
    free(candidates);
}

Tick *axis_ticks(const Panel *panel, size_t room, bool is_slanted, size_t *count) {
    Ticks ticks = {.low = INFINITY};
    for (const Series *series = panel->series; series < panel->series + panel->series_count; series++) {
        ticks.low = fmin(ticks.low, series->points->x);
        ticks.high = fmax(ticks.high, series->points[series->count - 1].x);
    }
    if (axis_is_size(panel->x) && !panel->is_split_by_shape)
        add_shapes(&ticks, panel, room);
    else if (panel->x.kind == AXIS_DATE)
        add_dates(&ticks, room);
    else if (panel->x.kind > AXIS_DATE)
        add_names(&ticks, panel, room, is_slanted);
    *count = ticks.count;
    return ticks.items;
}

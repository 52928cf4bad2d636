/* The node check's timelines: every device on one chart, with those that did not pass in colour. */
#include "src/records/report/page.h"

#include "base/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_COLOURED = 6, MOST_FAINT = 64 };

typedef struct Timeline {
    RowGroup points;
    Grade grade;
} Timeline;

static Grade grade_of(Fleet fleet, const Row *row) {
    Grade grade = GRADE_NONE;
    for (const FleetSubject *subject = fleet.subjects; subject < fleet.subjects + fleet.count; subject++)
        if (subject->row->device_index == row->device_index && !strcmp(subject->row->host, row->host) &&
            !strcmp(subject->row->backend, row->backend) && subject->grade > grade)
            grade = subject->grade;
    return grade;
}

static int by_gravity(const void *left, const void *right) {
    const Timeline *a = left, *b = right;
    return a->grade != b->grade ? (a->grade > b->grade ? -1 : 1)
                                : strverscmp(a->points.entries->row->host, b->points.entries->row->host);
}

static bool add_points(Curve *curve, RowGroup points, const Column *column) {
    bool has_any = false;
    for (size_t i = 0; i < points.count; i++) {
        const Row *row = points.entries[i].row;
        *MEMORY_APPEND(curve->dots, curve->count) =
            (Dot){row->elapsed_s, row_number(row, column), label_printf("%.0f s", row->elapsed_s)};
        has_any |= !isnan(row_number(row, column));
    }
    return has_any;
}

/* The faint ones are drawn first, to lie underneath. */
static void write_chart(const Page *page, const Timeline timelines[], size_t count, const char *column,
                        const char *caption, const char *unit) {
    size_t coloured = 0;
    while (coloured < size_min(count, MOST_COLOURED) &&
           (count <= MOST_COLOURED || timelines[coloured].grade >= GRADE_WARN))
        coloured++;
    size_t faint = size_min(count - coloured, MOST_FAINT);
    Chart chart = {"seconds into the load", unit, .is_linear = true, .least_y_span = 0.2};
    bool has_any = false;
    for (size_t i = 0; i < faint; i++) {
        Curve *curve = chart_add_curve(&chart, STROKE_FAINT);
        has_any |= add_points(curve, timelines[coloured + i].points, column_find(column));
        if (!i)
            text_append(&curve->name, "%zu %sdevices", faint, coloured ? "other " : "");
    }
    for (size_t i = 0; i < coloured; i++) {
        Curve *curve = chart_add_curve(&chart, STROKE_PLAIN);
        const Row *row = timelines[i].points.entries->row;
        has_any |= add_points(curve, timelines[i].points, column_find(column));
        text_append(&curve->name, "%s %s", row->host, page_device_label(row).text);
    }
    if (has_any)
        page_figure(page, caption, "", &chart);
    chart_free(&chart);
}

void burn_in_write(const Page *page) {
    RowGroup points = rows_keep(page->checks, row_is_timeline);
    Grouping devices = grouping_by(points.entries, points.count, FIELDS_OF_DEVICE " file");
    Timeline *timelines = memory_new(devices.count, sizeof *timelines);
    for (size_t i = 0; i < devices.count; i++)
        timelines[i] =
            (Timeline){devices.groups[i], grade_of(page->request->fleet, devices.groups[i].entries->row)};
    if (points.count) {
        qsort(timelines, devices.count, sizeof *timelines, by_gravity);
        fputs("<h3>Under load</h3>\n<div class=charts>\n", page->file);
        write_chart(page, timelines, devices.count, "rate", "Rate", points.entries->row->unit);
        write_chart(page, timelines, devices.count, "celsius", "Temperature", "°C");
        write_chart(page, timelines, devices.count, "clock_mhz", "Clock", "MHz");
        write_chart(page, timelines, devices.count, "watts", "Power", "W");
        fputs("</div>\n", page->file);
    }
    free(timelines);
    grouping_free(&devices);
    free(points.entries);
}

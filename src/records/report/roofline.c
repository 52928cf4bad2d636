/* The report's rooflines: for each device, `tuned`'s arithmetic rate against its operations per byte. Every
 * row's ceiling is a point of its device's roof, so the roofs are read off the rows. */
#include "src/records/report/page.h"

#include "base/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { OPEN_DEVICES = 2, MOST_DEVICES = 24, MOST_CURVES = 6, MOST_ROOFS = 4 };

/* A simulation that hardly touches memory would push all the other dots into a corner. */
static const double MOST_INTENSITY = 1e5;

static double intensity_of(const Row *row) {
    return row->rate * row->median_ns / row->bytes;
}

static bool is_resident(const Row *row) {
    return row_is_timed(row) && !*row->pipeline;
}

static bool counts_arithmetic(const Row *row) {
    return strcmp(row->unit, "GFLOP/s") == 0;
}

static bool is_drawn(const Row *row) {
    double intensity = intensity_of(row);
    return counts_arithmetic(row) && row_has_flag(row, FLAG_TUNED) && row->ceiling > 0 && intensity > 0 &&
           intensity < MOST_INTENSITY;
}

/* From the rows whose ceiling is set by memory: those that count no arithmetic, or whose ceiling is below
 * another of their type. Each footprint of a warm case has its own ceiling, so the slope is that of the
 * largest, which is nearest to memory. It is 0 if no row tells. */
static double find_bandwidth(RowGroup rows) {
    Grouping types = grouping_by(rows.entries, rows.count, "type unit threads");
    double bandwidth = 0, best_bytes = 0;
    for (const RowGroup *type = types.groups; type < types.groups + types.count; type++) {
        double highest = 0;
        for (size_t i = 0; i < type->count; i++)
            if (!catalogue_rung(type->entries[i].row).is_apart)
                highest = fmax(highest, type->entries[i].row->ceiling);
        for (size_t i = 0; i < type->count; i++) {
            const Row *row = type->entries[i].row;
            double own = row->ceiling / intensity_of(row),
                   bytes = strcmp(row->cache, "cold") == 0 ? INFINITY : row->bytes;
            if (row->bytes > 4096 && own > 0 && isfinite(own) &&
                (!counts_arithmetic(row) || row->ceiling < 0.8 * highest) &&
                (bytes > best_bytes || (bytes == best_bytes && own > bandwidth))) {
                bandwidth = own;
                best_bytes = bytes;
            }
        }
    }
    grouping_free(&types);
    return bandwidth;
}

typedef struct Roof {
    double bandwidth, least_x, most_x;
    double highest_bandwidth; /* of any level */
} Roof;

static Curve *add_line(Chart *chart, Stroke stroke, Dot from, Dot to) {
    Curve *curve = chart_add_curve(chart, stroke);
    *MEMORY_APPEND(curve->dots, curve->count) = from;
    *MEMORY_APPEND(curve->dots, curve->count) = to;
    return curve;
}

/* For each type, the highest ceiling that memory does not set. Returns the highest of them, or 0. */
static double add_roofs(Chart *chart, RowGroup drawn, Roof roof) {
    Grouping types = grouping_by(drawn.entries, drawn.count, "type");
    double highest = 0;
    for (const RowGroup *type = types.groups; type < types.groups + size_min(types.count, MOST_ROOFS);
         type++) {
        double rate = 0;
        for (size_t i = 0; i < type->count; i++)
            if (!roof.bandwidth ||
                type->entries[i].row->ceiling < 0.8 * roof.bandwidth * intensity_of(type->entries[i].row))
                rate = fmax(rate, type->entries[i].row->ceiling);
        if (rate > 0)
            text_append(
                &add_line(
                     chart, STROKE_CEILING,
                     (Dot){roof.highest_bandwidth ? rate / roof.highest_bandwidth : roof.least_x / 2, rate},
                     (Dot){2 * roof.most_x, rate})
                     ->name,
                "%s: %s GFLOP/s", type->entries->row->type, label_figure(rate).text);
        highest = fmax(highest, rate);
    }
    grouping_free(&types);
    return highest;
}

static void add_slope(Chart *chart, Roof roof, const char *name, double bandwidth, double top) {
    double from = fmin(roof.least_x / 2, top / bandwidth / 8);
    text_append(
        &add_line(chart, STROKE_LEVEL, (Dot){from, from * bandwidth}, (Dot){top / bandwidth, top})->name,
        "%s: %s GB/s", name, label_figure(bandwidth).text);
}

/* With a sweep of the memory, each level has its slope. */
static void add_limits(Chart *chart, RowGroup rows, RowGroup drawn, Roof roof) {
    Levels levels = hierarchy_find(rows);
    bool has_memory = false;
    roof.highest_bandwidth = roof.bandwidth;
    for (const Level *level = levels.items; level < levels.items + levels.count; level++) {
        has_memory |= level->is_memory && level->bandwidth;
        roof.highest_bandwidth = fmax(roof.highest_bandwidth, level->bandwidth ? level->bandwidth->rate : 0);
    }
    double top = add_roofs(chart, drawn, roof);
    top = top > 0 ? top : 2 * roof.most_x * roof.bandwidth;
    if (!has_memory && roof.bandwidth)
        add_slope(chart, roof, "memory", roof.bandwidth, top);
    for (const Level *level = levels.items + levels.count; level-- > levels.items;)
        if (level->bandwidth && level->bandwidth->rate > 0)
            add_slope(chart, roof, level->name.text, level->bandwidth->rate, top);
}

static void write_device(const Page *page, RowGroup rows, RowGroup drawn) {
    Roof roof = {find_bandwidth(rows), INFINITY};
    Chart chart = {"FLOP per byte of input and output", "GFLOP/s"};
    Grouping problems = grouping_by(drawn.entries, drawn.count, "workload type");
    for (size_t p = 0; p < size_min(problems.count, MOST_CURVES); p++) {
        Curve *curve = chart_add_curve(&chart, STROKE_POINTS);
        const Entry *entries = problems.groups[p].entries;
        text_append(&curve->name, "%s %s", entries->row->workload, entries->row->type);
        for (const Entry *entry = entries; entry < entries + problems.groups[p].count; entry++) {
            double x = intensity_of(entry->row);
            *MEMORY_APPEND(curve->dots, curve->count) =
                (Dot){x, entry->row->rate, row_size_label(entry->row)};
            roof.least_x = fmin(roof.least_x, x);
            roof.most_x = fmax(roof.most_x, x);
        }
    }
    add_limits(&chart, rows, drawn, roof);
    Text caption = {0};
    page_append_place(&caption, page, rows.entries->row);
    page_figure(page, caption.data, page->has_several_models ? "" : rows.entries->row->device, &chart);
    text_free(&caption);
    chart_free(&chart);
    grouping_free(&problems);
}

/* The device with the most rows comes first. */
static int by_count(const void *left, const void *right) {
    const RowGroup *a = left, *b = right;
    return a->count != b->count ? (a->count < b->count ? 1 : -1)
                                : strcmp(a->entries->row->backend, b->entries->row->backend);
}

void roofline_write(const Page *page) {
    RowGroup resident = rows_keep(page->cases, is_resident);
    Grouping devices = grouping_by(resident.entries, resident.count, FIELDS_OF_DEVICE);
    qsort(devices.groups, devices.count, sizeof(RowGroup), by_count);
    size_t count = 0;
    for (size_t i = 0; i < devices.count && count < MOST_DEVICES; i++) {
        RowGroup drawn = rows_keep(devices.groups[i], is_drawn);
        if (drawn.count && !count)
            fputs("<p>Each dot is <code>tuned</code> at one size. Under the slope, memory sets the limit; "
                  "under a "
                  "level roof, arithmetic does. A small problem that stays in the cache may lie above the "
                  "slope.\n<div class=charts>",
                  page->file);
        if (drawn.count && count == OPEN_DEVICES)
            fputs("</div><details><summary>More devices</summary><div class=charts>", page->file);
        if (drawn.count)
            write_device(page, devices.groups[i], drawn);
        count += drawn.count > 0;
        free(drawn.entries);
    }
    fputs(count > OPEN_DEVICES ? "</div></details>\n" : count ? "</div>\n" : "", page->file);
    grouping_free(&devices);
    free(resident.entries);
}

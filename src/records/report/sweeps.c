/* A workload's charts: speed against whatever was swept. */
#include "src/records/report/page.h"

#include "base/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { OPEN_CHARTS = 2, MOST_CHARTS = 24, MOST_CURVES = 9, MOST_KEYS = 16, FEWEST_POINTS = 3 };

typedef struct Sweep {
    Label title;
    Text caption;
    Chart chart;
    size_t merit; /* the best come first */
} Sweep;

typedef struct Sweeps {
    const Page *page;
    const Row *headline;
    Sweep *items;
    size_t count;
    size_t fewest_points; /* on a chart's longest curve */
} Sweeps;

static Label proportions_of(const Row *row) {
    Shape shape;
    Label label = {""};
    if (!shape_parse(row->size, &shape, &(Error){0}) || !shape.extent[0])
        return label;
    for (int i = 1; i < shape.rank; i++)
        label = label_printf("%s:%g", label.text, (double)shape.extent[i] / (double)shape.extent[0]);
    return label;
}

/* A line through squares and thin shapes would zigzag, so only the commonest proportions are drawn. */
static RowGroup keep_points(RowGroup rows, const char *x) {
    enum { MOST_SHAPES = 256 };
    bool is_size = strcmp(x, "size") == 0;
    Words shapes = {0};
    size_t counts[MOST_SHAPES + 1] = {0}, commonest = 0;
    for (size_t i = 0; is_size && i < rows.count && shapes.count <= MOST_SHAPES; i++) {
        size_t shape = words_intern(&shapes, proportions_of(rows.entries[i].row).text);
        commonest = ++counts[shape] > counts[commonest] ? shape : commonest;
    }
    RowGroup kept = {0};
    for (size_t i = 0; i < rows.count; i++)
        if (entry_number(&rows.entries[i], x) > 0 &&
            (!is_size || strcmp(proportions_of(rows.entries[i].row).text, shapes.items[commonest]) == 0))
            *MEMORY_APPEND(kept.entries, kept.count) = rows.entries[i];
    words_free(&shapes);
    return kept;
}

static int by_x(const void *left, const void *right) {
    double a = ((const Dot *)left)->x, b = ((const Dot *)right)->x;
    return (a > b) - (a < b);
}

static void add_dot(Curve *curve, const Entry *entry, const char *x, double y) {
    Text label = {0};
    entry_append_label(&label, entry, x);
    if (strcmp(x, "size") == 0 && strchr(label.data, 'x'))
        *strchr(label.data, 'x') = '\0';
    *MEMORY_APPEND(curve->dots, curve->count) =
        (Dot){entry_number(entry, x), y, label_printf("%s", label.data)};
    text_free(&label);
}

/* That of the longest curve that has one; the top rung's, if there are several. */
static void add_ceiling(Chart *chart, const RowGroup curves[], size_t count, const char *x) {
    const RowGroup *source = NULL;
    size_t most = 1;
    for (const RowGroup *own = curves; own < curves + count; own++) {
        size_t known = 0;
        for (size_t i = 0; i < own->count; i++)
            known += own->entries[i].row->ceiling > 0;
        if (known > most || (known == most && source && row_has_flag(own->entries->row, FLAG_TUNED))) {
            source = own;
            most = known;
        }
    }
    if (!source)
        return;
    Curve *ceiling = chart_add_curve(chart, STROKE_CEILING);
    const Row *row = source->entries->row;
    bool is_shared = true;
    for (const RowGroup *own = curves; own < curves + count; own++)
        for (size_t i = 0; i < own->count; i++)
            is_shared &= strcmp(own->entries[i].row->size, row->size) != 0 ||
                         !(fabs(own->entries[i].row->ceiling / row->ceiling - 1) > 0.1) ||
                         !(row->ceiling > 0);
    text_append(&ceiling->name, "ceiling%s%s", is_shared ? "" : " for ", is_shared ? "" : row->variant);
    for (size_t i = 0; i < source->count; i++)
        if (source->entries[i].row->ceiling > 0)
            add_dot(ceiling, &source->entries[i], x, source->entries[i].row->ceiling);
    qsort(ceiling->dots, ceiling->count, sizeof(Dot), by_x);
}

/* The rate, if every row has one in the same unit. */
static Chart start_chart(RowGroup rows, const char *x) {
    const Row *first = rows.entries->row;
    bool is_time = false;
    for (size_t i = 0; i < rows.count; i++)
        is_time |=
            !page_shows_rate(rows.entries[i].row) || strcmp(rows.entries[i].row->unit, first->unit) != 0;
    bool is_shape = strcmp(x, "size") == 0 && strchr(first->size, 'x');
    return (Chart){is_shape ? "size (the first side)" : x, is_time ? "time" : first->unit, is_time, true};
}

/* Where each curve is a backend, it has the same colour in every chart. */
static void colour_backends(Chart *chart, const RowGroup curves[], size_t count) {
    static const char *const backends[] = {"cpu", "openmp", "cuda", "opencl"};
    size_t styles[MOST_CURVES], seen = 0;
    for (size_t i = 0; i < count; i++) {
        for (styles[i] = 0; strcmp(backends[styles[i]], curves[i].entries->row->backend) != 0;)
            if (++styles[i] == COUNT_OF(backends))
                return;
        if (seen & 1U << styles[i])
            return;
        seen |= 1U << styles[i];
    }
    for (size_t i = 0; i < count && count > 1; i++)
        chart->curves[i].style = styles[i];
}

static void add_chart(Sweeps *sweeps, RowGroup rows, const char *x, const RowGroup curves[], size_t count,
                      const Naming *naming) {
    Sweep *sweep = MEMORY_APPEND(sweeps->items, sweeps->count);
    sweep->chart = start_chart(rows, x);
    page_append_shared(&sweep->caption, sweeps->page, rows, x);
    bool has_variants = words_contain(&naming->varying, "variant"), has_headline = false;
    for (const RowGroup *own = curves; own < curves + count; own++) {
        const Row *row = own->entries->row;
        bool is_top = row_has_flag(row, FLAG_TUNED) && has_variants && naming->varying.count == 1;
        Curve *curve = chart_add_curve(&sweep->chart, *row->library && has_variants ? STROKE_LIBRARY
                                                      : is_top                      ? STROKE_TUNED
                                                                                    : STROKE_PLAIN);
        page_append_name(&curve->name, sweeps->page, own->entries, &naming->varying);
        for (const Entry *entry = own->entries; entry < own->entries + own->count; entry++) {
            add_dot(curve, entry, x, sweep->chart.is_time ? entry->row->median_ns : entry->row->rate);
            has_headline |= entry->row == sweeps->headline;
        }
        qsort(curve->dots, curve->count, sizeof(Dot), by_x);
        sweep->merit += own->count;
    }
    colour_backends(&sweep->chart, curves, count);
    sweep->title = strcmp(x, "size") != 0         ? label_printf("Against %s", x)
                   : *rows.entries->row->pipeline ? (Label){"End to end"}
                   : has_variants                 ? (Label){"Each variant"}
                   : count > 1                    ? (Label){"Each device"}
                                                  : (Label){"Against size"};
    Grouping ceilings = grouping_by(rows.entries, rows.count, "problem pipeline cache " FIELDS_OF_DEVICE);
    if (!sweep->chart.is_time && ceilings.count == 1)
        add_ceiling(&sweep->chart, curves, count, x);
    grouping_free(&ceilings);
    sweep->merit += has_headline ? (size_t)FILTERED_ROWS_LIMIT << has_variants : 0;
}

/* Rows share a curve if they differ in nothing but x. Too many curves become several charts. With
 * `needs_several_devices`, a chart that others already show is left out. */
static void add_panel(Sweeps *sweeps, RowGroup all, const char *x, bool needs_several_devices) {
    RowGroup rows = keep_points(all, x), drawn = {0};
    if (!rows.count)
        return;
    qsort(rows.entries, rows.count, sizeof(Entry), ladders_compare_rungs);
    Naming naming = naming_make(rows.entries, rows.count, x);
    Grouping curves = grouping_by_words(rows.entries, rows.count, &naming.varying);
    RowGroup *kept = memory_new(curves.count, sizeof *kept);
    size_t count = 0, longest = 0;
    for (const RowGroup *curve = curves.groups; curve < curves.groups + curves.count; curve++) {
        longest = size_max(longest, curve->count);
        for (size_t i = 0; i < curve->count && curve->count > 1; i++)
            *MEMORY_APPEND(drawn.entries, drawn.count) = curve->entries[i];
        if (curve->count > 1)
            kept[count++] = *curve;
    }
    naming_free(&naming);
    naming = naming_make(drawn.entries, drawn.count, x);
    Grouping devices = grouping_by(drawn.entries, drawn.count, FIELDS_OF_DEVICE);
    size_t parts = (longest >= FEWEST_POINTS || (longest >= sweeps->fewest_points && count > 1)) &&
                           devices.count > needs_several_devices
                       ? size_divide_up(count, MOST_CURVES)
                       : 0;
    for (size_t part = 0; part < size_min(parts, MOST_CHARTS); part++) {
        size_t first = part * count / parts;
        add_chart(sweeps, drawn, x, kept + first, (part + 1) * count / parts - first, &naming);
    }
    grouping_free(&devices);
    grouping_free(&curves);
    naming_free(&naming);
    free(kept);
    free(rows.entries);
    free(drawn.entries);
}

static void add_panels(Sweeps *sweeps, RowGroup rows, const char *x, const Words *fields, bool is_across) {
    Grouping panels = grouping_by_words(rows.entries, rows.count, fields);
    for (size_t i = 0; i < panels.count; i++)
        if (panels.groups[i].count >= sweeps->fewest_points)
            add_panel(sweeps, panels.groups[i], x, is_across);
    grouping_free(&panels);
}

static void add_size_panels(Sweeps *sweeps, RowGroup rows, bool (*passes)(const Row *row), const char *fields,
                            bool is_across) {
    RowGroup kept = rows_keep(rows, passes);
    Words names = {0};
    words_split(&names, fields, ' ');
    add_panels(sweeps, kept, "size", &names, is_across);
    words_free(&names);
    free(kept.entries);
}

/* For threads, block or a numeric key: a chart for each problem, size and device. */
static void add_setting_panels(Sweeps *sweeps, RowGroup rows, const Words *keys, const char *x) {
    Words fields = {0};
    words_split(&fields, "type size " FIELDS_OF_DEVICE, ' ');
    for (size_t i = 0; i < keys->count; i++)
        if (!field_is_method(keys->items[i]) && strcmp(keys->items[i], x) != 0)
            words_add(&fields, keys->items[i]);
    add_panels(sweeps, rows, x, &fields, false);
    words_free(&fields);
}

static bool is_resident(const Row *row) {
    return !*row->pipeline;
}

static bool is_resident_top(const Row *row) {
    return is_resident(row) && row_has_flag(row, FLAG_TUNED);
}

static bool is_end_to_end(const Row *row) {
    return !is_resident(row);
}

static int by_merit(const void *left, const void *right) {
    const Sweep *a = left, *b = right;
    return a->merit != b->merit ? (a->merit < b->merit ? 1 : -1)
                                : strcmp(text_string(&a->caption), text_string(&b->caption));
}

static void write_charts(const Page *page, const Sweep sweeps[], size_t count) {
    fputs("<div class=charts>\n", page->file);
    for (size_t i = 0; i < count; i++)
        page_figure(page, sweeps[i].title.text, text_string(&sweeps[i].caption), &sweeps[i].chart);
    fputs("</div>\n", page->file);
}

void sweeps_write(const Page *page, const Section *section) {
    RowGroup rows = section->timed;
    Words keys = {0};
    for (size_t i = 0; i < rows.count && keys.count < MOST_KEYS; i++)
        entry_add_keys(&rows.entries[i], &keys);
    Sweeps sweeps = {page, section->headline->row, .fewest_points = FEWEST_POINTS};
    /* Curves of two points make a poor chart, but a better one than none. */
    for (; !sweeps.count && sweeps.fewest_points >= 2; sweeps.fewest_points--) {
        add_size_panels(&sweeps, rows, is_resident, "problem cache threads " FIELDS_OF_DEVICE, false);
        add_size_panels(&sweeps, rows, is_resident_top, "problem", true);
        add_size_panels(&sweeps, rows, is_end_to_end, "problem", false);
        add_setting_panels(&sweeps, rows, &keys, "threads");
        add_setting_panels(&sweeps, rows, &keys, "block");
        for (size_t i = 0; i < keys.count; i++)
            add_setting_panels(&sweeps, rows, &keys, keys.items[i]);
    }
    size_t open = size_min(sweeps.count, OPEN_CHARTS), more = size_min(sweeps.count, MOST_CHARTS) - open;
    if (open) {
        qsort(sweeps.items, sweeps.count, sizeof(Sweep), by_merit);
        write_charts(page, sweeps.items, open);
    }
    if (more) {
        fprintf(page->file, "<details><summary>%zu more chart%s</summary>\n", more, plural(more));
        write_charts(page, sweeps.items + open, more);
        if (sweeps.count > MOST_CHARTS)
            fputs("<p>Others are left out; <code>--where</code> chooses cases.\n", page->file);
        fputs("</details>\n", page->file);
    }
    for (size_t i = 0; i < sweeps.count; i++) {
        text_free(&sweeps.items[i].caption);
        chart_free(&sweeps.items[i].chart);
    }
    free(sweeps.items);
    words_free(&keys);
}

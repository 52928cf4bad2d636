/* The report's rooflines: for each device, `tuned`'s arithmetic rate against its operations per byte. Every
 * row's ceiling is a point of its device's roof, so the roofs are read off the rows. */
#include "src/records/report/page.h"

#include "base/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_DEVICES = 24, MOST_CURVES = 16 };

bool rows_share_device(const Row *a, const Row *b) {
    return !strcmp(a->host, b->host) && !strcmp(a->backend, b->backend) && !strcmp(a->device, b->device) &&
           !(a->device_index < b->device_index || a->device_index > b->device_index);
}

static double intensity_of(const Row *row) {
    return row->rate * row->median_ns / row->bytes;
}

static bool is_drawn(const Row *row) {
    double intensity = intensity_of(row);
    return strcmp(row->unit, "GFLOP/s") == 0 && row_has_flag(row, FLAG_TUNED) && intensity > 0 &&
           isfinite(intensity);
}

static int by_x(const void *left, const void *right) {
    double a = ((const Dot *)left)->x, b = ((const Dot *)right)->x;
    return (a > b) - (a < b);
}

typedef struct Roof {
    double bandwidth, least_x, most_x;
    Words types;
    double rates[MOST_CURVES]; /* the highest ceiling of each type that memory does not set */
} Roof;

static void add_curve(Chart *chart, const Ladder *ladder, Roof *roof) {
    Curve curve = {.role = ROLE_RUNG, chart->count};
    for (size_t i = 0; i < ladder->count; i++) {
        const Row *row = ladder->rows[i];
        if (!is_drawn(row))
            continue;
        double x = intensity_of(row);
        *MEMORY_APPEND(curve.dots, curve.count) = (Dot){x, row->rate, row_size_label(row)};
        roof->least_x = fmin(roof->least_x, x);
        roof->most_x = fmax(roof->most_x, x);
        size_t type = words_intern(&roof->types, row->type);
        if (type < MOST_CURVES && row->ceiling < 0.8 * roof->bandwidth * x)
            roof->rates[type] = fmax(roof->rates[type], row->ceiling);
    }
    if (!curve.count)
        return;
    qsort(curve.dots, curve.count, sizeof(Dot), by_x);
    text_append(&curve.name, "%s %s %s", ladder->rows[0]->workload, ladder->rows[0]->type,
                ladder->rows[0]->params);
    *MEMORY_APPEND(chart->curves, chart->count) = curve;
}

/* An infinite `rate` draws the slope alone. */
static void add_roof(Chart *chart, const Roof *roof, const char *type, double rate, size_t number) {
    Curve *curve = MEMORY_APPEND(chart->curves, chart->count);
    *curve = (Curve){.role = ROLE_CEILING, .repeat = number};
    text_append(&curve->name, "roof: %s GB/s", label_figure(roof->bandwidth).text);
    if (isfinite(rate))
        text_append(&curve->name, ", %s GFLOP/s in %s", label_figure(rate).text, type);
    double ridge = isfinite(rate) ? rate / roof->bandwidth : roof->most_x;
    const double places[] = {fmin(roof->least_x, ridge) / 2, ridge, fmax(roof->most_x, ridge) * 2};
    for (size_t i = 0; i < COUNT_OF(places); i++)
        *MEMORY_APPEND(curve->dots, curve->count) = (Dot){places[i], fmin(rate, roof->bandwidth * places[i])};
}

/* Each footprint of a warm case has its own ceiling. The slope is that of the largest, which is nearest to
 * memory, among the rows that do little arithmetic. */
static double find_bandwidth(const Page *page, const Row *device) {
    enum { LITTLE_ARITHMETIC = 8 };
    double bandwidth = 0, best_bytes = 0;
    for (const Ladder *ladder = page->ladders; ladder < page->ladders + page->ladder_count; ladder++) {
        for (size_t i = 0; i < ladder->count && rows_share_device(ladder->rows[0], device); i++) {
            const Row *row = ladder->rows[i];
            double own = row->ceiling / intensity_of(row);
            double bytes = strcmp(row->cache, "cold") == 0         ? INFINITY
                           : intensity_of(row) < LITTLE_ARITHMETIC ? row->bytes
                                                                   : 0;
            if (row->bytes > 4096 && own > 0 &&
                (bytes > best_bytes || (bytes == best_bytes && own > bandwidth))) {
                bandwidth = own;
                best_bytes = bytes;
            }
        }
    }
    return bandwidth;
}

static bool write_device(const Page *page, const Row *device) {
    Roof roof = {find_bandwidth(page, device), .least_x = INFINITY};
    const Ladder *end = page->ladders + page->ladder_count;
    Chart chart = {"FLOP per byte of input and output", "GFLOP/s"};
    for (const Ladder *ladder = page->ladders; ladder < end && chart.count < MOST_CURVES; ladder++)
        if (rows_share_device(ladder->rows[0], device))
            add_curve(&chart, ladder, &roof);
    size_t measured = chart.count;
    bool has_roof = measured && roof.bandwidth > 0 && isfinite(roof.bandwidth);
    for (size_t i = 0; has_roof && i < size_min(roof.types.count, MOST_CURVES); i++)
        if (roof.rates[i] > 0)
            add_roof(&chart, &roof, roof.types.items[i], roof.rates[i], chart.count - measured);
    if (has_roof && chart.count == measured)
        add_roof(&chart, &roof, "", INFINITY, 0);
    if (measured) {
        page_write(page, "<figure><figcaption>");
        page_device(page, device);
        page_write(page, "</figcaption>");
        chart_write(page, &chart);
        chart_write_legend(page, &chart);
        page_write(page, "</figure>\n");
    }
    chart_free(&chart);
    words_free(&roof.types);
    return measured;
}

void roofline_write(const Page *page) {
    const Row *devices[MOST_DEVICES];
    size_t count = 0, drawn = 0;
    page_write(page, "<p><code>tuned</code> at each size. Under the slope memory sets the limit, and under a "
                     "level roof arithmetic does. A small problem that stays in the cache may lie above the "
                     "slope.\n<div class=charts>");
    for (size_t i = 0; i < page->ladder_count && count < MOST_DEVICES; i++) {
        size_t at = 0;
        while (at < count && !rows_share_device(devices[at], page->ladders[i].rows[0]))
            at++;
        if (at == count)
            drawn += write_device(page, devices[count++] = page->ladders[i].rows[0]);
    }
    page_write(page, drawn ? "</div>\n"
                           : "</div><p>No workload that counts its arithmetic ran: <code>fft</code>, "
                             "<code>matmul</code> or <code>heat</code>.\n");
}

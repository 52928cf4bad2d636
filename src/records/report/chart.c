#include "src/records/report/chart.h"

#include "base/memory.h"
#include "src/records/markup.h"
#include "src/records/utf8.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { LEFT = 56, RIGHT = 12, TOP = 22, BOTTOM = 36, LETTER = 7, MOST_TICKS = 7, MOST_DOTS = 120 };

/* A logarithmic one is in powers of ten. */
typedef struct Axis {
    double low, high;
    bool is_linear;
} Axis;

static double scaled(Axis axis, double value) {
    return axis.is_linear ? value : log10(value);
}

static bool is_known(const Chart *chart, const Dot *dot) {
    return isfinite(dot->x) && isfinite(dot->y) && (chart->is_linear || (dot->x > 0 && dot->y > 0));
}

static void widen(Axis *axis, double value) {
    axis->low = fmin(axis->low, scaled(*axis, value));
    axis->high = fmax(axis->high, scaled(*axis, value));
}

static Axis padded(Axis axis, double least) {
    double margin = fmax((axis.high - axis.low) * 0.04, (least - (axis.high - axis.low)) / 2);
    return (Axis){axis.low - margin, axis.high + margin, axis.is_linear};
}

static double share_of(Axis axis, double value) {
    return fmin(fmax((scaled(axis, value) - axis.low) / (axis.high - axis.low), 0), 1);
}

static double across(Axis axis, double value) {
    return LEFT + share_of(axis, value) * (CHART_WIDTH - LEFT - RIGHT);
}

static double down(Axis axis, double value) {
    return CHART_HEIGHT - BOTTOM - share_of(axis, value) * (CHART_HEIGHT - TOP - BOTTOM);
}

static Label label_round(double value, bool is_time) {
    static const char *const times[] = {" ns", " us", " ms", " s"}, *const counts[] = {"", "k", "M", "G"};
    int unit = 0;
    for (; unit < 3 && value >= (is_time || unit ? 999.95 : 9999.5); unit++)
        value /= 1000;
    return label_printf("%.4g%s", value, is_time ? times[unit] : counts[unit]);
}

static double half_width(const char *label) {
    return (double)utf8_count(label) * LETTER / 2;
}

static void write_text(FILE *file, double x, double y, const char *anchor, const char *text) {
    fprintf(file, "<text x=\"%.1f\" y=\"%.1f\" text-anchor=\"%s\">", x, y, anchor);
    markup_write(file, "%s</text>", text);
}

static void write_tick(FILE *file, Axis axis, bool is_y, double value, const char *label) {
    if (is_y) {
        fprintf(file, "<path class=\"grid\" d=\"M%d %.1fH%d\"/>", LEFT, down(axis, value),
                CHART_WIDTH - RIGHT);
        write_text(file, LEFT - 5, down(axis, value) + 4, "end", label);
        return;
    }
    double x = across(axis, value);
    fprintf(file, "<path class=\"grid\" d=\"M%.1f %dV%d\"/>", x, TOP, CHART_HEIGHT - BOTTOM + 3);
    write_text(file, fmin(x, CHART_WIDTH - half_width(label)), CHART_HEIGHT - BOTTOM + 16, "middle", label);
}

/* Multiples of 1, 2 or 5 times a power of ten. */
static void write_linear_ticks(FILE *file, Axis axis, bool is_y, bool is_time) {
    double least = (axis.high - axis.low) / (MOST_TICKS - 1), power = pow(10, floor(log10(least)));
    double step = power * (least <= power ? 1 : least <= 2 * power ? 2 : least <= 5 * power ? 5 : 10);
    for (int i = 0; i < MOST_TICKS; i++) {
        double value = (ceil(fmax(axis.low, 0) / step) + i) * step;
        if (value <= axis.high)
            write_tick(file, axis, is_y, value, label_round(value, is_time).text);
    }
}

/* Powers of ten, with 2 and 5 between them on a short axis. */
static void write_round_ticks(FILE *file, Axis axis, bool is_y, bool is_time) {
    static const double steps[] = {1, 2, 5};
    if (axis.is_linear) {
        write_linear_ticks(file, axis, is_y, is_time);
        return;
    }
    int stride = (int)ceil((axis.high - axis.low) / MOST_TICKS);
    for (int power = (int)floor(axis.low); power <= axis.high; power += stride) {
        for (size_t i = 0; i < (axis.high - axis.low < 2.5 ? COUNT_OF(steps) : 1); i++) {
            double value = steps[i] * pow(10, power);
            if (log10(value) >= axis.low && log10(value) <= axis.high)
                write_tick(file, axis, is_y, value, label_round(value, is_time).text);
        }
    }
}

static bool is_power_of_two(double value) {
    return frexp(value, &(int){0}) == 0.5;
}

/* At the dots of one of the widest curves, as many as have room. Powers of two
 * make an even scale, so where there are some, the dots between them get no tick. */
static void write_labelled_ticks(FILE *file, const Chart *chart, Axis axis) {
    const Curve *ruler = NULL;
    double reach = -1, free_from = 0;
    size_t powers = 0;
    for (const Curve *curve = chart->curves; curve < chart->curves + chart->count; curve++) {
        if (!curve->count || curve->stroke == STROKE_LEVEL)
            continue;
        double own_reach = across(axis, curve->dots[curve->count - 1].x) - across(axis, curve->dots->x);
        size_t own_powers = 0;
        for (size_t i = 0; i < curve->count && !axis.is_linear; i++)
            own_powers += is_power_of_two(curve->dots[i].x);
        if (own_reach > 1.2 * reach || (own_reach > 0.8 * reach && own_powers > powers)) {
            ruler = curve;
            reach = own_reach;
            powers = own_powers;
        }
    }
    for (size_t i = 0; ruler && i < ruler->count; i++) {
        const Dot *dot = &ruler->dots[i];
        if (powers >= 4 && !is_power_of_two(dot->x))
            continue;
        double x = fmin(across(axis, dot->x), CHART_WIDTH - half_width(dot->x_label.text));
        if (x - half_width(dot->x_label.text) >= free_from) {
            write_tick(file, axis, false, dot->x, dot->x_label.text);
            free_from = x + half_width(dot->x_label.text) + 2 * LETTER;
        }
    }
}

static Label class_of(const Curve *curve) {
    static const char *const strokes[] = {"plain", "tuned",  "library", "ceiling",
                                          "level", "points", "runs",    "crowd"};
    return label_printf("%s c%zu", strokes[curve->stroke], curve->style % 10);
}

static void write_curve(FILE *file, const Chart *chart, const Curve *curve, Axis x, Axis y) {
    markup_write(file, "<g class=\"%s\"><title>%s</title><path d=\"", class_of(curve).text,
                 text_string(&curve->name));
    bool is_drawing = false, has_dots = curve->stroke != STROKE_CEILING && curve->stroke != STROKE_LEVEL &&
                                        curve->stroke != STROKE_FAINT;
    for (size_t i = 0; i < curve->count && curve->stroke != STROKE_POINTS; i++) {
        const Dot *dot = &curve->dots[i];
        if (is_known(chart, dot) && !dot->is_outlier)
            fprintf(file, "%c%.1f %.1f", is_drawing ? 'L' : 'M', across(x, dot->x), down(y, dot->y));
        is_drawing = dot->is_outlier ? is_drawing : is_known(chart, dot);
    }
    fputs("\"/>", file);
    for (size_t i = 0; i < curve->count && has_dots; i++) {
        const Dot *dot = &curve->dots[i];
        size_t most = curve->stroke == STROKE_RUNS ? MOST_DOTS : MOST_DOTS / 3;
        if (!is_known(chart, dot) ||
            (curve->count > most && curve->stroke != STROKE_POINTS && !dot->is_outlier))
            continue;
        fprintf(file, "<circle%s cx=\"%.1f\" cy=\"%.1f\" r=\"%s\">",
                dot->is_outlier ? " class=\"hollow\"" : "", across(x, dot->x), down(y, dot->y),
                dot->is_outlier ? "3" : "2.2");
        markup_write(file, "<title>%s at %s: %s</title></circle>",
                     dot->is_outlier ? "an outlier" : text_string(&curve->name), dot->x_label.text,
                     (chart->is_time ? label_time(dot->y) : label_figure(dot->y)).text);
    }
    fputs("</g>\n", file);
}

/* Their texts take turns on three lines, on the side that has more room. */
static void write_marks(FILE *file, const Chart *chart, Axis axis) {
    enum { LINES = 3, LINE = 13, MOST_TEXTS = 6 };
    for (size_t i = 0; i < chart->mark_count; i++) {
        const Mark *mark = &chart->marks[i];
        double x = across(axis, mark->x);
        bool is_left = x > (LEFT + CHART_WIDTH - RIGHT) / 2.0;
        markup_write(file, "<g class=\"mark %s\"><title>%s</title>", mark->kind, mark->text.text);
        fprintf(file, "<path d=\"M%.1f %dV%d\"/>", x, TOP, CHART_HEIGHT - BOTTOM);
        if (i + MOST_TEXTS >= chart->mark_count)
            write_text(file, is_left ? x - 4 : x + 4, (double)(TOP + LINE * (1 + i % LINES)),
                       is_left ? "end" : "start", mark->text.text);
        fputs("</g>\n", file);
    }
}

static bool find_axes(const Chart *chart, Axis *x, Axis *y) {
    *x = *y = (Axis){INFINITY, -INFINITY, chart->is_linear};
    for (const Curve *curve = chart->curves; curve < chart->curves + chart->count; curve++) {
        for (size_t i = 0; i < curve->count; i++) {
            if (is_known(chart, &curve->dots[i]))
                widen(x, curve->dots[i].x);
            if (is_known(chart, &curve->dots[i]) && !curve->dots[i].is_outlier)
                widen(y, curve->dots[i].y);
        }
    }
    if (y->low > y->high)
        return false;
    *x = padded(*x, chart->is_linear ? 1 : 0.3);
    *y = padded(*y, chart->is_linear ? fmax(chart->least_y_span * y->high, 1e-9) : 0.8);
    /* Room for the marks' texts. */
    y->high += (y->high - y->low) * 0.09 * (double)size_min(chart->mark_count, 3);
    return isfinite(y->high - y->low);
}

void chart_write(FILE *file, const Chart *chart) {
    Axis x, y;
    if (!find_axes(chart, &x, &y))
        return;
    fprintf(file, "<svg class=\"chart\" viewBox=\"0 0 %d %d\" width=\"%d\" height=\"%d\" role=\"img\" ",
            CHART_WIDTH, CHART_HEIGHT, CHART_WIDTH, CHART_HEIGHT);
    markup_write(file, "aria-label=\"%s against %s\">", chart->y_title, chart->x_title);
    write_round_ticks(file, y, true, chart->is_time);
    if (chart->has_labelled_ticks)
        write_labelled_ticks(file, chart, x);
    else
        write_round_ticks(file, x, false, false);
    write_text(file, (LEFT + CHART_WIDTH - RIGHT) / 2.0, CHART_HEIGHT - 4, "middle", chart->x_title);
    write_text(file, 2, 12, "start", chart->y_title);
    for (int is_top = 0; is_top < 2; is_top++)
        for (size_t i = 0; i < chart->count; i++)
            if ((chart->curves[i].stroke == STROKE_TUNED) == is_top)
                write_curve(file, chart, &chart->curves[i], x, y);
    write_marks(file, chart, x);
    fputs("</svg>\n", file);
}

void chart_write_legend(FILE *file, const Chart *chart) {
    fputs("<ul class=legend>", file);
    for (const Curve *curve = chart->curves; curve < chart->curves + chart->count; curve++)
        if (curve->name.length)
            markup_write(
                file,
                curve->stroke == STROKE_POINTS
                    ? "<li><svg viewBox=\"0 0 22 10\"><g class=\"%s\"><circle cx=15 cy=5 r=3.5 /></g></svg>%s"
                    : "<li><svg viewBox=\"0 0 22 10\"><g class=\"%s\"><path d=\"M0 5H22\"/></g></svg>%s",
                class_of(curve).text, curve->name.data);
    fputs("</ul>\n", file);
}

Curve *chart_add_curve(Chart *chart, Stroke stroke) {
    size_t style = 0;
    for (size_t i = 0; i < chart->count; i++)
        style += chart->curves[i].stroke == stroke;
    Curve *curve = MEMORY_APPEND(chart->curves, chart->count);
    *curve = (Curve){.stroke = stroke, style};
    return curve;
}

void chart_free(Chart *chart) {
    for (size_t i = 0; i < chart->count; i++) {
        text_free(&chart->curves[i].name);
        free(chart->curves[i].dots);
    }
    free(chart->curves);
    free(chart->marks);
}

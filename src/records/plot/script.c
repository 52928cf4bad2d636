/* scripts/plot_page.gp and scripts/plot_panel.gp describe the variables that are set here. */
#include "src/records/plot/script.h"

#include "embedded.h"
#include "src/records/utf8.h"

#include <math.h>
#include <string.h>

enum { NAME_LIMIT = 56, TITLE_LIMIT = 110, SHAPE_TICK_CHARACTERS = 48 };

/* The only way that text enters the program. Between single quotes gnuplot expands no backticks, macros or
 * escapes, and the scripts draw such text with `noenhanced`. */
static void append_string(Text *script, const char *string, size_t limit) {
    Text clean = {0};
    utf8_append_printable(&clean, string, SIZE_MAX);
    size_t length = utf8_count(text_string(&clean)), seen = 0;
    /* Quotes and backslashes are joined on as octal codes, which no version of gnuplot can misread. */
    text_append(script, "'");
    for (const char *at = text_string(&clean); *at; at++) {
        seen += (*at & 0xc0) != 0x80;
        /* Long text loses its middle, since names tend to differ at their ends. */
        if (length > limit && seen > limit / 2 && seen <= length - limit / 2 + 3) {
            if (seen == limit / 2 + 1 && (*at & 0xc0) != 0x80)
                text_append(script, "...");
        } else if (*at == '\'') {
            text_append(script, "'.\"\\047\".'");
        } else if (*at == '\\') {
            text_append(script, "'.\"\\134\".'");
        } else {
            text_append_bytes(script, at, 1);
        }
    }
    text_append(script, "'");
    text_free(&clean);
}

static void set_string(Text *script, const char *variable, const char *string, size_t limit) {
    text_append(script, "%s = ", variable);
    append_string(script, string, limit);
    text_append(script, "\n");
}

/* Always with an exponent, since gnuplot divides whole numbers as integers. */
static void set_number(Text *script, const char *array, size_t index, double number) {
    text_append(script, "%s[%zu] = %s\n", array, index,
                isfinite(number) ? label_printf("%.12e", number).text : "NaN");
}

static void write_titles(Text *script, const Panel *panel) {
    Text title = panel_title(panel), subtitle = panel_subtitle(panel);
    set_string(script, "panel_title", title.data, TITLE_LIMIT);
    set_string(script, "panel_subtitle", text_string(&subtitle), TITLE_LIMIT);
    set_string(script, "x_name",
               !panel->x                           ? ""
               : strcmp(panel->x, "elements") == 0 ? "size"
                                                   : panel->x,
               NAME_LIMIT);
    text_free(&title);
    text_free(&subtitle);
}

static void write_charts(Text *script, const Panel *panel) {
    Words units = {0};
    Text unit = {0};
    for (size_t i = 0; i < panel->entry_count && units.count < 4; i++) {
        const char *name = panel->entries[i].row->unit;
        if (*name && !words_contain(&units, name)) {
            words_add(&units, name);
            text_append_item(&unit, " or ", name);
        }
    }
    set_string(script, "rate_unit", text_string(&unit), NAME_LIMIT);
    text_append(script, "chart_count = %zu\narray YName[chart_count]\n", panel->chart_count);
    for (size_t i = 0; i < panel->chart_count; i++)
        set_string(script, label_printf("YName[%zu]", i + 1).text, panel->y[i]->name, NAME_LIMIT);
    words_free(&units);
    text_free(&unit);
}

/* Sizes such as 512x512 label their own ticks, as many as fit; other axes get powers of two. */
static void write_ticks(Text *script, const Panel *panel) {
    const Series *longest = panel->series;
    for (size_t i = 0; i < panel->series_count; i++)
        longest = panel->series[i].count > longest->count ? &panel->series[i] : longest;
    const Point *last = &longest->points[longest->count - 1];
    bool shapes = panel->x && !panel->is_split_by_shape &&
                  (strcmp(panel->x, "elements") == 0 || strcmp(panel->x, "size") == 0);
    for (size_t i = 0; shapes && i < panel->series_count; i++)
        shapes = strchr(panel->series[i].points->row->size, 'x');
    text_append(script, "tick_count = 0\narray TickX[%zu]\narray TickLabel[%zu]\n", longest->count,
                longest->count);
    double spacing =
        log(last->x / longest->points->x) * (double)strlen(last->row->size) / SHAPE_TICK_CHARACTERS;
    double previous = 0;
    for (size_t i = 0, count = 0; shapes && i < longest->count; i++) {
        const Point *point = &longest->points[i];
        Shape shape;
        Error ignored = {0};
        if ((count && log(point->x / previous) < spacing) || !shape_parse(point->row->size, &shape, &ignored))
            continue;
        previous = point->x;
        text_append(script, "tick_count = %zu\n", ++count);
        set_number(script, "TickX", count, point->x);
        set_string(script, "TickLabel[tick_count]", label_shape(shape).text, NAME_LIMIT);
    }
}

static void write_series(Text *script, const Panel *panel) {
    static const char *const arrays[] = {"Name", "Role", "Style", "Repeat", "First", "Last", "Note"};
    static const char *const roles[] = {"rung", "tuned", "library", "ceiling"};
    text_append(script, "series_count = %zu\n", panel->series_count);
    for (size_t i = 0; i < COUNT_OF(arrays); i++)
        text_append(script, "array %s[series_count]\n", arrays[i]);
    size_t points = 0;
    for (size_t i = 0; i < panel->series_count; i++) {
        const Series *series = &panel->series[i];
        Text name = series_name(panel, series);
        text_append(script, "s = %zu; Role[s] = '%s'; Style[s] = %zu; Repeat[s] = %zu\n", i + 1,
                    roles[series->role], series->style, series->repeat);
        text_append(script, "First[s] = %zu; Last[s] = %zu\n", points + 1, points + series->count);
        set_string(script, "Name[s]", name.data, NAME_LIMIT);
        set_string(script, "Note[s]", series_failure(series) ? series_failure(series) : "", NAME_LIMIT);
        points += series->count;
        text_free(&name);
    }
    text_append(script, "point_count = %zu\n", points);
}

static void write_points(Text *script, const Panel *panel) {
    text_append(script, "array X[point_count]\narray Y[chart_count * point_count]\n"
                        "array Ceiling[chart_count * point_count]\n");
    size_t index = 0;
    for (size_t chart = 0; chart < panel->chart_count; chart++) {
        for (const Series *series = panel->series; series < panel->series + panel->series_count; series++) {
            for (const Point *point = series->points; point < series->points + series->count; point++) {
                index++;
                if (chart == 0)
                    set_number(script, "X", index, point->x);
                double ceiling = figure_ceiling(point->row, panel->y[chart]);
                set_number(script, "Y", index,
                           series->role == ROLE_CEILING ? ceiling
                                                        : figure_value(point->row, panel->y[chart]));
                if (!panel->x)
                    set_number(script, "Ceiling", index, ceiling);
            }
        }
    }
}

static void write_page(Text *script, const Figure *figure, const char *format, int columns) {
    text_append(script, "set encoding utf8\nformat = '%s'\ntext_columns = %d\npanel_count = %zu\n", format,
                columns, figure->count);
    text_append(script, "array PanelSeries[panel_count]\narray PanelBars[panel_count]\n");
    size_t name_length = 0, most_charts = 0;
    for (size_t i = 0; i < figure->count; i++) {
        const Panel *panel = &figure->panels[i];
        text_append(script, "PanelSeries[%zu] = %zu; PanelBars[%zu] = %d\n", i + 1, panel->series_count,
                    i + 1, !panel->x);
        most_charts = size_max(most_charts, panel->chart_count);
        for (size_t j = 0; j < panel->series_count; j++) {
            Text name = series_name(panel, &panel->series[j]);
            name_length = size_max(name_length, size_min(utf8_count(name.data), NAME_LIMIT));
            text_free(&name);
        }
    }
    text_append(script, "name_length = %zu\nmost_charts = %zu\n%s", name_length, most_charts,
                embedded_plot_page);
}

Text script_write(const Figure *figure, const char *format, int columns) {
    Text script = {0};
    write_page(&script, figure, format, columns);
    for (size_t i = 0; i < figure->count; i++) {
        const Panel *panel = &figure->panels[i];
        text_append(&script, "panel = %zu\n", i + 1);
        write_titles(&script, panel);
        write_charts(&script, panel);
        write_ticks(&script, panel);
        write_series(&script, panel);
        write_points(&script, panel);
        text_append(&script, "%s", embedded_plot_panel);
    }
    return script;
}

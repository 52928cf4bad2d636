/* scripts/plot_page.gp and scripts/plot_panel.gp describe the variables that are set here. */
#include "src/records/plot/script.h"

#include "base/memory.h"
#include "embedded.h"
#include "src/records/levels.h"
#include "src/records/utf8.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { NAME_LIMIT = 56, TITLE_LIMIT = 110, GRID_TITLE_LIMIT = 72, TICK_LIMIT = 24 };
/* What the x axis of a chart holds: characters side by side, or slanted names. A wide chart holds twice that.
 */
enum { TICK_CHARACTERS = 48, SLANTED_TICKS = 22 };

typedef struct Page {
    const Figure *figure;
    bool is_text, is_wide;
    int text_columns;
    size_t name_limit;
} Page;

static bool has_ideas(const Page *page) {
    return page->figure->request->has_ideas && !page->is_text;
}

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

void script_set_string(Text *script, const char *variable, const char *string, size_t limit) {
    text_append(script, "%s = ", variable);
    append_string(script, string, limit);
    text_append(script, "\n");
}

/* Always with an exponent, since gnuplot divides whole numbers as integers. */
static void set_number(Text *script, const char *array, size_t index, double number) {
    text_append(script, "%s[%zu] = %s\n", array, index,
                isfinite(number) ? label_printf("%.12e", number).text : "NaN");
}

static void write_titles(Text *script, const Page *page, const Panel *panel) {
    static const char *const kinds[] = {"log", "log", "date", "sequence", "names"};
    Text title = panel_title(panel), subtitle = panel_subtitle(panel);
    size_t limit = page->figure->is_grid ? GRID_TITLE_LIMIT : TITLE_LIMIT;
    script_set_string(script, "panel_title", title.data, limit);
    script_set_string(script, "panel_subtitle", text_string(&subtitle), limit);
    script_set_string(script, "x_name",
                      !panel->x.field              ? ""
                      : axis_is_size(panel->x)     ? "size"
                      : panel->x.kind == AXIS_DATE ? "date (UTC)"
                                                   : panel->x.field,
                      NAME_LIMIT);
    text_append(script, "x_kind = '%s'\n", kinds[panel->x.kind]);
    text_free(&title);
    text_free(&subtitle);
}

/* A load's time and a pass's have nothing in common, and nor have their rates. So where a panel has both of
 * memory's curves, the first chart is for the latency and the second for the bandwidth. */
static bool is_left_out(const Panel *panel, const Row *row, size_t chart) {
    if (panel->chart_count < 2 || !panel->x.field ||
        !row_has_flag(row, chart ? FLAG_LATENCY : FLAG_BANDWIDTH))
        return false;
    for (size_t i = 0; i < panel->entry_count; i++)
        if (row_has_flag(panel->entries[i].row, chart ? FLAG_BANDWIDTH : FLAG_LATENCY))
            return true;
    return false;
}

/* Those of the panel's first sweep of the latency. */
static void write_levels(Text *script, const Panel *panel) {
    const Row **rows = memory_new(panel->entry_count, sizeof(const Row *)), *like = NULL;
    for (size_t i = 0; i < panel->entry_count; i++) {
        rows[i] = panel->entries[i].row;
        like = !like && row_has_flag(rows[i], FLAG_LATENCY) ? rows[i] : like;
    }
    Levels levels =
        like && axis_is_size(panel->x) ? levels_find(rows, panel->entry_count, like) : (Levels){0};
    text_append(script, "level_count = %d\narray LevelEnd[%d]\narray LevelName[%d]\n", levels.count,
                MOST_LEVELS, MOST_LEVELS);
    for (int i = 0; i < levels.count; i++) {
        set_number(script, "LevelEnd", (size_t)i + 1, levels.items[i].bytes);
        script_set_string(script, label_printf("LevelName[%d]", i + 1).text, levels.items[i].name.text,
                          TICK_LIMIT);
    }
    free(rows);
}

static void write_charts(Text *script, const Panel *panel) {
    Words units = {0};
    Text unit = {0};
    for (size_t i = 0; i < panel->entry_count && units.count < 4; i++) {
        const char *name = panel->entries[i].row->unit;
        if (*name && !words_contain(&units, name) && !is_left_out(panel, panel->entries[i].row, 1)) {
            words_add(&units, name);
            text_append_item(&unit, " or ", name);
        }
    }
    script_set_string(script, "rate_unit", text_string(&unit), NAME_LIMIT);
    text_append(script, "chart_count = %zu\narray YName[chart_count]\n", panel->chart_count);
    for (size_t i = 0; i < panel->chart_count; i++)
        script_set_string(script, label_printf("YName[%zu]", i + 1).text, panel->y[i]->name, NAME_LIMIT);
    words_free(&units);
    text_free(&unit);
}

static void write_ticks(Text *script, const Page *page, const Panel *panel) {
    bool is_slanted = !page->is_text && panel->x.kind > AXIS_DATE;
    size_t room = is_slanted ? SLANTED_TICKS : TICK_CHARACTERS, count;
    Tick *ticks = axis_ticks(panel, page->is_wide ? 2 * room : room, is_slanted, &count);
    text_append(script, "tick_count = %zu\narray TickX[%zu]\narray TickLabel[%zu]\n", count, count + 1,
                count + 1);
    for (size_t i = 0; i < count; i++) {
        set_number(script, "TickX", i + 1, ticks[i].x);
        script_set_string(script, label_printf("TickLabel[%zu]", i + 1).text, ticks[i].label.text,
                          TICK_LIMIT);
    }
    free(ticks);
}

/* Small multiples have one scale. */
static void write_range(Text *script, const Figure *figure, const Panel *panel) {
    double low = INFINITY, high = 0;
    for (const Panel *part = figure->panels; figure->is_grid && part < figure->panels + figure->count;
         part++) {
        for (size_t i = 0;
             part->family == panel->family && part->x.kind == panel->x.kind && i < part->entry_count; i++) {
            low = fmin(low, figure_value(&part->entries[i], panel->y[0]).value);
            high = fmax(high, figure_value(&part->entries[i], panel->y[0]).value);
        }
    }
    text_append(script, "family_low = %.12e; family_high = %.12e\n", fmin(low, 1e300), high);
}

static void write_series(Text *script, const Page *page, const Panel *panel) {
    static const char *const arrays[] = {"Name", "Role", "Style", "Repeat", "First", "Last", "Note"};
    static const char *const roles[] = {"rung", "tuned", "library", "ceiling"};
    text_append(script, "series_count = %zu\n", panel->series_count);
    for (size_t i = 0; i < COUNT_OF(arrays); i++)
        text_append(script, "array %s[series_count]\n", arrays[i]);
    size_t points = 0;
    for (size_t i = 0; i < panel->series_count; i++) {
        const Series *series = &panel->series[i];
        Text name = series_name(panel, series, has_ideas(page));
        text_append(script, "s = %zu; Role[s] = '%s'; Style[s] = %zu; Repeat[s] = %zu\n", i + 1,
                    roles[series->role], series->style, series->repeat);
        text_append(script, "First[s] = %zu; Last[s] = %zu\n", points + 1, points + series->count);
        script_set_string(script, "Name[s]", name.data, page->name_limit);
        script_set_string(script, "Note[s]", series_failure(series) ? series_failure(series) : "",
                          NAME_LIMIT);
        points += series->count;
        text_free(&name);
    }
    text_append(script, "point_count = %zu\n", points);
}

static void write_point(Text *script, const Panel *panel, const Series *series, const Point *point,
                        size_t chart, size_t index) {
    double ceiling = figure_ceiling(point->entry->row, panel->y[chart]);
    Ratio value =
        series->role == ROLE_CEILING ? (Ratio){ceiling, NAN} : figure_value(point->entry, panel->y[chart]);
    if (is_left_out(panel, point->entry->row, chart))
        value.value = NAN;
    if (chart == 0)
        set_number(script, "X", index, point->x);
    set_number(script, "Y", index, value.value);
    if (panel->y[chart] == &speedup_column || panel->y[chart] == &step_column) {
        set_number(script, "Margin", index, value.margin);
        if (!panel->x.field)
            script_set_string(script, label_printf("Shown[%zu]", index).text, ratio_label(value).text,
                              NAME_LIMIT);
    }
    if (!panel->x.field)
        set_number(script, "Ceiling", index, ceiling);
}

static void write_points(Text *script, const Panel *panel) {
    text_append(script, "array X[point_count]\n");
    static const char *const arrays[] = {"Y", "Ceiling", "Margin", "Shown"};
    for (size_t i = 0; i < COUNT_OF(arrays); i++)
        text_append(script, "array %s[chart_count * point_count]\n", arrays[i]);
    size_t index = 0;
    for (size_t chart = 0; chart < panel->chart_count; chart++)
        for (const Series *series = panel->series; series < panel->series + panel->series_count; series++)
            for (const Point *point = series->points; point < series->points + series->count; point++)
                write_point(script, panel, series, point, chart, ++index);
}

/* The longest name on a slanted axis; else 0. */
static size_t slant_of(const Panel *panel) {
    size_t count = 0, longest = 0;
    Tick *ticks =
        panel->x.kind > AXIS_DATE ? axis_ticks(panel, 2 * (size_t)SLANTED_TICKS, true, &count) : NULL;
    for (size_t i = 0; i < count; i++)
        longest = size_max(longest, size_min(utf8_count(ticks[i].label.text), TICK_LIMIT));
    free(ticks);
    return longest;
}

static void write_page(Text *script, const Page *page, const char *format) {
    const Figure *figure = page->figure;
    const PlotRequest *request = figure->request;
    text_append(script, "set encoding utf8\nformat = '%s'\ntext_columns = %d\npanel_count = %zu\n", format,
                page->text_columns, figure->count);
    text_append(script, "array PanelSeries[panel_count]\narray PanelBars[panel_count]\n");
    size_t name_length = 0, most_charts = 0, slant = 0;
    for (size_t i = 0; i < figure->count; i++) {
        const Panel *panel = &figure->panels[i];
        text_append(script, "PanelSeries[%zu] = %zu; PanelBars[%zu] = %d\n", i + 1, panel->series_count,
                    i + 1, !panel->x.field);
        most_charts = size_max(most_charts, panel->chart_count);
        slant = size_max(slant, slant_of(panel));
        for (size_t j = 0; j < panel->series_count; j++) {
            Text name = series_name(panel, &panel->series[j], has_ideas(page));
            name_length = size_max(name_length, size_min(utf8_count(name.data), page->name_limit));
            text_free(&name);
        }
    }
    script_set_string(script, "page_title", request->title ? request->title : "", TITLE_LIMIT);
    script_set_string(script, "against", request->against ? request->against : "", NAME_LIMIT);
    text_append(script, "is_grid = %d; is_wide = %d; slant_length = %zu\n", figure->is_grid, page->is_wide,
                slant);
    text_append(script, "name_length = %zu\nmost_charts = %zu\n%s", name_length, most_charts,
                embedded_plot_page);
}

Text script_write(const Figure *figure, const char *format, int columns) {
    Page page = {figure, strcmp(format, "text") == 0, .text_columns = columns};
    page.name_limit = has_ideas(&page) ? TITLE_LIMIT + NAME_LIMIT : NAME_LIMIT;
    page.is_wide = !page.is_text && !figure->is_grid;
    for (size_t i = 0; i < figure->count; i++)
        page.is_wide &= figure->panels[i].chart_count == 1 && figure->panels[i].x.kind > AXIS_LOG;
    Text script = {0};
    write_page(&script, &page, format);
    for (size_t i = 0; i < figure->count; i++) {
        const Panel *panel = &figure->panels[i];
        text_append(&script, "panel = %zu\n", i + 1);
        write_titles(&script, &page, panel);
        write_charts(&script, panel);
        write_ticks(&script, &page, panel);
        write_levels(&script, panel);
        write_range(&script, figure, panel);
        write_series(&script, &page, panel);
        write_points(&script, panel);
        text_append(&script, "%s", embedded_plot_panel);
    }
    return script;
}

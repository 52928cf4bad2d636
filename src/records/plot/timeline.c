/* scripts/plot_timeline.gp describes the variables that are set here. */
#include "src/records/plot/timeline.h"

#include "embedded.h"
#include "src/records/plot/script.h"

#include <math.h>
#include <string.h>

enum { MOST_DEVICES = 16, NAME_LIMIT = 40, TITLE_LIMIT = 110 };

bool timeline_is_all_to_draw(const FilteredRows *filtered) {
    bool has_points = false;
    for (size_t i = 0; i < filtered->count; i++) {
        if (!row_is_check(filtered->entries[i].row))
            return false;
        has_points |= row_is_timeline(filtered->entries[i].row);
    }
    return has_points;
}

typedef struct Lines {
    Words keys; /* of each check of each device */
    const Row *firsts[MOST_DEVICES];
    Text data[MOST_DEVICES];
    bool has_sensor[3];
    double longest_s;
} Lines;

static void add_point(Lines *lines, size_t line, const Row *row) {
    bool is_slowed = row_has_flag(row, FLAG_HOT) || row_has_flag(row, FLAG_BRAKED);
    const double values[] = {row->elapsed_s, row->rate,
                             row->clock_mhz, row->celsius,
                             row->watts,     row_has_flag(row, FLAG_POWER_LIMITED),
                             is_slowed,      row->status == STATUS_WRONG};
    for (size_t i = 0; i < COUNT_OF(values); i++)
        text_append(&lines->data[line], "%s%c",
                    isfinite(values[i]) ? label_printf("%.9g", values[i]).text : "NaN",
                    i + 1 < COUNT_OF(values) ? ' ' : '\n');
    for (size_t i = 0; i < COUNT_OF(lines->has_sensor); i++)
        lines->has_sensor[i] |= isfinite(values[2 + i]);
    lines->longest_s = fmax(lines->longest_s, row->elapsed_s);
    lines->firsts[line] = lines->firsts[line] ? lines->firsts[line] : row;
}

static bool gather(const FilteredRows *filtered, Lines *lines, Error *error) {
    for (size_t i = 0; i < filtered->count; i++) {
        const Row *row = filtered->entries[i].row;
        if (!row_is_timeline(row) || !isfinite(row->elapsed_s) || !isfinite(row->rate))
            continue;
        Text key = {0};
        text_append(&key, "%s\n%s\n%.0f\n%s", row->host, row->backend, row->device_index, row->date);
        size_t line = words_intern(&lines->keys, key.data);
        text_free(&key);
        if (line >= MOST_DEVICES)
            return error_set(
                error, ERROR_USAGE,
                "a plot takes the timelines of %d devices; choose some with --where=host=NAME, or "
                "use 'gpubench report'",
                MOST_DEVICES);
        add_point(lines, line, row);
    }
    return lines->keys.count ||
           error_set(error, ERROR_USAGE, "no point of the timeline has elapsed_s and a rate");
}

static void write_lines(const Lines *lines, Text *script) {
    size_t count = lines->keys.count;
    const char *model = NULL;
    text_append(script, "count = %zu\narray names[count]\nlongest = %.9e\n", count, lines->longest_s);
    for (size_t i = 0; i < count; i++) {
        const Row *row = lines->firsts[i];
        model = !model || strcmp(model, row->device) == 0 ? row->device : "several models";
        Text name = {0};
        text_append(&name, "%s %s:%.0f", row->host, row->backend, row->device_index);
        script_set_string(script, label_printf("names[%zu]", i + 1).text, name.data, NAME_LIMIT);
        text_free(&name);
    }
    script_set_string(script, "model", model, NAME_LIMIT);
    text_append(script, "panels = '2");
    for (size_t i = 0; i < COUNT_OF(lines->has_sensor); i++)
        if (lines->has_sensor[i])
            text_append(script, " %zu", 3 + i);
    text_append(script, "'\n$points << END\n");
    for (size_t i = 0; i < count; i++)
        text_append(script, "%s\n\n", lines->data[i].data);
    text_append(script, "END\n");
}

bool timeline_write_script(const FilteredRows *filtered, const char *title, const char *format, int columns,
                           Text *script, Error *error) {
    Lines lines = {0};
    if (gather(filtered, &lines, error)) {
        text_append(script, "format = '%s'\ntext_columns = %d\n", format, columns);
        script_set_string(script, "heading", title ? title : "", TITLE_LIMIT);
        write_lines(&lines, script);
        text_append(script, "%s", embedded_plot_timeline);
    }
    for (size_t i = 0; i < MOST_DEVICES; i++)
        text_free(&lines.data[i]);
    words_free(&lines.keys);
    return error_ok(error);
}

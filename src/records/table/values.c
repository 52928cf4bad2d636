#include "src/records/table/values.h"

#include "base/suggest.h"
#include "src/records/sharing.h"
#include "src/records/table/figures.h"

#include <math.h>
#include <string.h>
#include <strings.h>

static const char *const summary_names[] = {"mean", "lowest", "highest", "count"};

static bool parse_summary(const char *name, Value *value, Error *error) {
    Words names = {0};
    for (size_t i = 0; i < COUNT_OF(summary_names); i++)
        words_add(&names, summary_names[i]);
    bool is_known = words_contain(&names, name) ||
                    suggest_fail(error, name, &names, "valid:", "--summary: unknown name '%.80s'", name);
    value->summary = is_known ? (SummaryKind)words_intern(&names, name) : SUMMARY_MEAN;
    words_free(&names);
    return is_known && (!value_is_text(*value) ||
                        error_set(error, ERROR_USAGE, "--summary needs numbers, and --value=%s is text",
                                  value->column->name));
}

bool value_parse(const char *name, const char *summary, bool has_against, Value *value, Error *error) {
    *value = (Value){strcasecmp(name, "step") == 0                     ? VALUE_STEP
                     : strcasecmp(name, "speedup") == 0 && has_against ? VALUE_SPEEDUP
                                                                       : VALUE_COLUMN};
    if (value->kind == VALUE_COLUMN && !(value->column = column_find_value(name))) {
        Words names = {0};
        words_split(&names, "time step", ' ');
        for (size_t i = 0; i < ROW_COLUMNS; i++)
            words_add(&names, row_columns[i].name);
        suggest_fail(error, name, &names, "use one of", "--value: there is no column '%.80s'", name);
        words_free(&names);
        return false;
    }
    return !summary || parse_summary(summary, value, error);
}

static bool is_column(Value value, const char *name) {
    return value.column && strcmp(value.column->name, name) == 0;
}

static bool is_share(Value value) {
    return is_column(value, "of_peak") || is_column(value, "efficiency");
}

bool value_is_ratio(Value value) {
    return !value.column || is_share(value) || is_column(value, "speedup");
}

bool value_is_text(Value value) {
    return value.column && !column_is_numeric(value.column);
}

const char *value_name(Value value, bool is_raw) {
    if (value.kind == VALUE_STEP)
        return "step";
    if (value.kind == VALUE_SPEEDUP || is_column(value, "speedup"))
        return is_raw ? "speedup" : "speed-up";
    return is_raw                          ? value.column->name
           : is_column(value, "median_ns") ? "time"
           : is_column(value, "of_peak")   ? "of ceiling"
                                           : value.column->name;
}

const char *value_summary_name(Value value) {
    return value.summary == SUMMARY_COUNT ? "cases" : summary_names[value.summary];
}

static Ratio figure_of(Value value, const Entry *entry) {
    return value.kind == VALUE_SPEEDUP       ? entry_speedup(entry)
           : value.kind == VALUE_STEP        ? entry_step(entry)
           : entry->row->status == STATUS_OK ? (Ratio){row_number(entry->row, value.column), NAN}
                                             : (Ratio){NAN, NAN};
}

Reading value_read(Value value, const Entry entries[], size_t count) {
    Reading reading = {{NAN, NAN}, &entries[count - 1]};
    RatioMean mean = {0};
    for (const Entry *entry = entries; entry < entries + count; entry++) {
        Ratio figure = figure_of(value, entry);
        /* A row's speed-up over itself would only pull the mean towards 1. */
        if (!isfinite(figure.value) ||
            (value.kind == VALUE_SPEEDUP && entry->row == entry->against && reading.count))
            continue;
        if (value.kind == VALUE_SPEEDUP && reading.count && reading.from->row == reading.from->against) {
            reading.count = 0;
            mean = (RatioMean){0};
        }
        ratio_mean_add(&mean, figure);
        if (!reading.count++ || (value.summary == SUMMARY_LOWEST    ? figure.value < reading.figure.value
                                 : value.summary == SUMMARY_HIGHEST ? figure.value > reading.figure.value
                                                                    : true)) {
            reading.figure = figure;
            reading.from = entry;
        }
    }
    if (value.summary == SUMMARY_COUNT)
        reading.figure = (Ratio){(double)reading.count, NAN};
    else if (value.summary == SUMMARY_MEAN && reading.count > 1)
        reading.figure = mean.count == reading.count ? ratio_mean(mean) : (Ratio){0, NAN};
    return reading;
}

void value_append(Text *text, Value value, Reading reading, const char *stated) {
    double number = reading.figure.value;
    const Row *row = reading.from->row;
    Label label;
    if (is_column(value, "shares")) {
        sharing_append_shares(text, row, 0);
        return;
    }
    if (value_is_text(value)) {
        text_append(text, "%s", row_text(row, value.column, &label));
        return;
    }
    if (isnan(number))
        label = label_printf("%s", row->status == STATUS_OK ? "-" : status_name(row->status));
    else if (value.summary == SUMMARY_COUNT || (value.column && value.column->kind == COLUMN_COUNT))
        label = label_printf("%.0f", number);
    else if (is_share(value))
        label = figure_share(number);
    else if (value_is_ratio(value))
        label = figure_ratio(reading.figure);
    else if (strstr(value.column->name, "_ns"))
        label = figure_time(number);
    else
        label = is_column(value, "error") ? label_printf("%.3g", number) : label_figure(number);
    text_append(text, "%s", label.text);
    if ((is_column(value, "rate") || is_column(value, "ceiling")) && isfinite(number) &&
        value.summary != SUMMARY_COUNT && *row->unit && strcmp(row->unit, stated) != 0)
        text_append(text, " %s", row->unit);
}

#include "src/records/plot/filtered_rows.h"

#include "base/memory.h"
#include "src/records/params.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { LISTED_VALUES = 24, KEY_LIMIT = 256 };

char *entry_field(const Entry *entry, const char *name) {
    const Column *column = column_find(name);
    Label buffer;
    if (column)
        return memory_copy_string(row_text(entry->row, column, &buffer));
    if (strcmp(name, "file") == 0)
        return memory_copy_string(entry->file);
    return params_value(entry->row->params, name);
}

static bool parse_shape(const char *text, Shape *shape) {
    Error ignored = {0};
    return shape_parse(text, shape, &ignored);
}

double entry_number(const Entry *entry, const char *name) {
    const Column *column = column_find(name);
    if (column && column_is_numeric(column))
        return row_number(entry->row, column);
    char *value = entry_field(entry, name), *end;
    double number = strtod(value, &end);
    Shape shape;
    if (parse_shape(value, &shape))
        number = (double)shape_elements(shape);
    else if (end == value || *end || !isfinite(number))
        number = NAN;
    free(value);
    return number;
}

void entry_add_keys(const Entry *entry, Words *names) {
    for (const char *pair = entry->row->params; *pair && names->count < KEY_LIMIT; pair = params_next(pair)) {
        Label key = label_printf("%.*s", (int)strcspn(pair, "= "), pair);
        if (!words_contain(names, key.text))
            words_add(names, key.text);
    }
}

/* Frees `names`. */
static bool fail_listing(Error *error, const char *problem, Words *names) {
    Text text = {0};
    text_append(&text, "%s", problem);
    for (size_t i = 0; i < names->count; i++)
        text_append(&text, "%s%.80s", i ? ", " : " ",
                    *names->items[i] ? names->items[i] : "'' (the default)");
    text_make_printable(text.data);
    error_set(error, ERROR_USAGE, "%s", text.data);
    text_free(&text);
    words_free(names);
    return false;
}

bool filtered_rows_check_field(const FilteredRows *filtered, const char *option, const char *name,
                               Error *error) {
    if (column_find(name))
        return true;
    Words names = {0};
    for (size_t i = 0; i < ROW_COLUMNS; i++)
        words_add(&names, row_columns[i].name);
    words_add(&names, "file");
    for (size_t i = 0; i < filtered->count; i++)
        entry_add_keys(&filtered->entries[i], &names);
    if (words_contain(&names, name)) {
        words_free(&names);
        return true;
    }
    char problem[200];
    snprintf(problem, sizeof problem, "%s: there is no column or parameter '%.80s'; use one of", option,
             name);
    return fail_listing(error, problem, &names);
}

/* Sizes match however they are spelled: 2^20, 1M, 1048576. */
static bool entry_matches(const Entry *entry, const char *name, const char *wanted) {
    char *value = entry_field(entry, name);
    Shape a, b;
    bool matches = strcasecmp(value, wanted) == 0 || (parse_shape(wanted, &a) && parse_shape(value, &b) &&
                                                      strcmp(label_shape(a).text, label_shape(b).text) == 0);
    free(value);
    return matches;
}

static bool mark_matches(const FilteredRows *filtered, const char *name, const char *wanted, bool *marks) {
    bool any = false;
    for (size_t i = 0; i < filtered->count; i++)
        if (entry_matches(&filtered->entries[i], name, wanted))
            any = marks[i] = true;
    return any;
}

static bool fail_no_match(const FilteredRows *filtered, const char *name, const char *wanted, Error *error) {
    Words values = {0};
    for (size_t i = 0; i < filtered->count && values.count < LISTED_VALUES; i++) {
        char *value = entry_field(&filtered->entries[i], name);
        if (!words_contain(&values, value))
            words_add(&values, value);
        free(value);
    }
    char problem[240];
    snprintf(problem, sizeof problem, "--where: no selected row has %.80s=%.80s; the values include", name,
             wanted);
    return fail_listing(error, problem, &values);
}

static bool keep_matches(FilteredRows *filtered, const char *name, const char *list, Error *error) {
    bool *marks = memory_new(filtered->count, sizeof *marks);
    Words values = {0};
    /* The whole list is tried first, since a device's name may hold a comma. */
    if (!mark_matches(filtered, name, list, marks))
        words_split(&values, list, ',');
    bool found = true;
    for (size_t i = 0; i < values.count && found; i++)
        found = mark_matches(filtered, name, values.items[i], marks) ||
                fail_no_match(filtered, name, values.items[i], error);
    size_t kept = 0;
    for (size_t i = 0; i < filtered->count; i++)
        if (marks[i])
            filtered->entries[kept++] = filtered->entries[i];
    filtered->count = kept;
    words_free(&values);
    free(marks);
    return found;
}

static bool apply_conditions(FilteredRows *filtered, const Words *conditions, Error *error) {
    Words names = {0};
    bool valid = true;
    /* Names are checked against all the rows, before any condition removes some. */
    for (size_t i = 0; i < conditions->count && valid; i++) {
        words_add(&names, conditions->items[i]);
        char *equals = strchr(names.items[i], '=');
        if (equals)
            *equals = '\0';
        valid = equals
                    ? filtered_rows_check_field(filtered, "--where", names.items[i], error)
                    : error_set(error, ERROR_USAGE,
                                "--where '%s' has no '='; write it like variant=tuned,cub", names.items[i]);
    }
    for (size_t i = 0; i < conditions->count && valid; i++)
        valid = keep_matches(filtered, names.items[i], strchr(conditions->items[i], '=') + 1, error);
    words_free(&names);
    return valid;
}

static size_t shared_folder_length(const Words *paths) {
    size_t length = 0;
    for (size_t at = 0; paths->items[0][at]; at++) {
        for (size_t i = 1; i < paths->count; i++)
            if (paths->items[i][at] != paths->items[0][at])
                return length;
        if (paths->items[0][at] == '/')
            length = at + 1;
    }
    return length;
}

bool filtered_rows_load(const PlotRequest *request, FilteredRows *filtered, Error *error) {
    *filtered = (FilteredRows){0};
    if (!request->files.count)
        return error_set(error, ERROR_USAGE,
                         "name a results file to plot; 'gpubench run --csv=FILE' writes one");
    size_t folder_length = shared_folder_length(&request->files);
    for (size_t i = 0; i < request->files.count; i++) {
        const char *path = request->files.items[i];
        Results *results = MEMORY_APPEND(filtered->files, filtered->file_count);
        if (!reader_load(path, results, error))
            return false;
        for (size_t j = 0; j < results->count; j++)
            *MEMORY_APPEND(filtered->entries, filtered->count) =
                (Entry){&results->rows[j], path + folder_length};
    }
    if (!apply_conditions(filtered, &request->where, error))
        return false;
    return filtered->count <= FILTERED_ROWS_LIMIT ||
           error_set(
               error, ERROR_USAGE,
               "%zu rows are past the limit of %d for a plot or a report; give fewer, or plot with --where",
               filtered->count, FILTERED_ROWS_LIMIT);
}

void filtered_rows_free(FilteredRows *filtered) {
    for (size_t i = 0; i < filtered->file_count; i++)
        results_free(&filtered->files[i]);
    free(filtered->files);
    free(filtered->entries);
    *filtered = (FilteredRows){0};
}

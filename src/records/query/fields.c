#include "src/records/query/fields.h"

#include "base/memory.h"
#include "base/suggest.h"
#include "src/records/params.h"
#include "src/records/query/catalogue.h"
#include "src/records/result_index.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { LISTED_VALUES = 24, KEY_LIMIT = 256 };

#define KEY_PREFIX "params."

bool field_is_method(const char *key) {
    static const char *const keys[] = {"chunk", "config", "drive",  "host-memory", "isa",
                                       "order", "ranks",  "shares", "split",       "streams"};
    key += strncmp(key, KEY_PREFIX, strlen(KEY_PREFIX)) == 0 ? strlen(KEY_PREFIX) : 0;
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (strcmp(key, keys[i]) == 0)
            return true;
    /* The name of a --define starts with a capital, and no parameter's does. */
    return *key >= 'A' && *key <= 'Z';
}

static Label key_of(const char *pair) {
    return label_printf("%.*s", (int)strcspn(pair, "= "), pair);
}

static void append_pairs(Text *text, const Row *row, bool is_method, const char *separator) {
    for (const char *pair = row->params; *pair; pair = params_next(pair)) {
        if (field_is_method(key_of(pair).text) != is_method)
            continue;
        char *value = params_decode(pair, strcspn(pair, " "));
        text_append(text, "%s%s", separator, value);
        separator = " ";
        free(value);
    }
}

static void append_file(Text *text, const Entry *entry) {
    text_append(text, "%s", entry->file);
}

static void append_problem(Text *text, const Entry *entry) {
    const Row *row = entry->row;
    /* Workloads of bytes have no other type. */
    bool has_type = *row->type && strcmp(row->type, "u8") != 0;
    text_append(text, "%s%s%s", row->workload, has_type ? " " : "", has_type ? row->type : "");
    append_pairs(text, row, false, " ");
}

static void append_method(Text *text, const Entry *entry) {
    append_pairs(text, entry->row, true, "");
}

static void append_machine(Text *text, const Entry *entry) {
    const Row *row = entry->row;
    text_append(text, "%s%s%s", row->host, *row->host && *row->device ? ": " : "", row->device);
}

static void append_timing(Text *text, const Entry *entry) {
    text_append(text, "%s", *entry->row->pipeline ? "end-to-end" : "resident");
}

static void append_case(Text *text, const Entry *entry) {
    Text name = {0};
    case_name(&name, entry->row, false);
    text_append(text, "%s", text_string(&name));
    text_free(&name);
}

typedef struct Derived {
    const char *name;
    void (*append)(Text *text, const Entry *entry);
} Derived;

static const Derived derived_fields[] = {{"file", append_file},     {"problem", append_problem},
                                         {"method", append_method}, {"machine", append_machine},
                                         {"timing", append_timing}, {"case", append_case}};

static const Derived *find_derived(const char *name) {
    for (size_t i = 0; i < COUNT_OF(derived_fields); i++)
        if (strcmp(name, derived_fields[i].name) == 0)
            return &derived_fields[i];
    return NULL;
}

void entry_append_field(Text *text, const Entry *entry, const char *name) {
    const Column *column = column_find(name);
    Label buffer;
    if (column) {
        const char *value = row_text(entry->row, column, &buffer);
        text_append_bytes(text, value, strlen(value));
    } else if (find_derived(name)) {
        find_derived(name)->append(text, entry);
    } else {
        bool has_prefix = strncmp(name, KEY_PREFIX, strlen(KEY_PREFIX)) == 0;
        char *value = params_value(entry->row->params, name + (has_prefix ? strlen(KEY_PREFIX) : 0));
        text_append_bytes(text, value, strlen(value));
        free(value);
    }
}

char *entry_field(const Entry *entry, const char *name) {
    Text value = {0};
    entry_append_field(&value, entry, name);
    return value.data ? value.data : memory_copy_string("");
}

static bool parse_shape(const char *text, Shape *shape) {
    Error ignored;
    ignored.kind = ERROR_USAGE; /* so that no message is composed */
    return *text >= '0' && *text <= '9' && shape_parse(text, shape, &ignored);
}

static Label label_chunk(uint64_t bytes) {
    int unit = 0;
    for (; unit < 3 && bytes && bytes % 1024 == 0; unit++)
        bytes /= 1024;
    return label_printf("%" PRIu64 "%.*s", bytes, unit > 0, &" KMG"[unit]);
}

void entry_append_label(Text *text, const Entry *entry, const char *name) {
    char *value = entry_field(entry, name);
    Shape shape;
    if (strcmp(name, "size") == 0 && parse_shape(value, &shape))
        text_append(text, "%s", label_shape_short(shape).text);
    else if (strcmp(name, "chunk") == 0 && parse_shape(value, &shape) && shape.rank == 1)
        text_append(text, "%s", label_chunk(shape.extent[0]).text);
    else
        text_append(text, "%s", *value ? value : catalogue_fallback(entry->row, name));
    free(value);
}

double entry_number(const Entry *entry, const char *name) {
    const Column *column = column_find(name);
    if (column && column_is_numeric(column))
        return row_number(entry->row, column);
    char *value = entry_field(entry, name), *end;
    const char *text = *value ? value : catalogue_fallback(entry->row, name);
    double number = strtod(text, &end);
    Shape shape;
    if (parse_shape(text, &shape))
        number = (double)shape_elements(shape);
    else if (end == text || *end || !isfinite(number))
        number = NAN;
    free(value);
    return number;
}

bool entry_matches(const Entry *entry, const char *name, const char *wanted) {
    char *value = entry_field(entry, name);
    const char *text = *value || !*wanted ? value : catalogue_fallback(entry->row, name);
    Shape a, b;
    /* A commit such as 1234e5 is no number. */
    bool matches = strcasecmp(text, wanted) == 0 ||
                   (strcasecmp(name, "label") != 0 && parse_shape(wanted, &a) && parse_shape(text, &b) &&
                    strcmp(label_shape(a).text, label_shape(b).text) == 0);
    free(value);
    return matches;
}

void entry_add_keys(const Entry *entry, Words *names) {
    for (const char *pair = entry->row->params; *pair && names->count < KEY_LIMIT; pair = params_next(pair)) {
        Label key = key_of(pair);
        bool is_taken = column_find(key.text) || find_derived(key.text);
        words_intern(names, label_printf("%s%s", is_taken ? KEY_PREFIX : "", key.text).text);
    }
}

bool field_check(const Entry entries[], size_t count, const char *option, const char *name, Error *error) {
    if (column_find(name) || find_derived(name))
        return true;
    Words names = {0};
    for (size_t i = 0; i < ROW_COLUMNS; i++)
        words_add(&names, row_columns[i].name);
    for (size_t i = 0; i < COUNT_OF(derived_fields); i++)
        words_add(&names, derived_fields[i].name);
    bool is_known = false;
    for (size_t i = 0; i < count; i++) {
        entry_add_keys(&entries[i], &names);
        is_known = is_known || *catalogue_fallback(entries[i].row, name);
    }
    is_known = is_known || words_contain(&names, name);
    if (!is_known)
        suggest_fail(error, name, &names, "use one of", "%s: there is no column or parameter '%.80s'", option,
                     name);
    words_free(&names);
    return is_known;
}

bool field_fail_no_match(const Entry entries[], size_t count, const char *option, const char *name,
                         const char *wanted, Error *error) {
    Words values = {0};
    for (size_t i = 0; i < count && values.count < LISTED_VALUES; i++) {
        char *value = entry_field(&entries[i], name);
        const char *shown = *value ? value : catalogue_fallback(entries[i].row, name);
        words_intern(&values, *shown ? shown : "'' (the default)");
        free(value);
    }
    suggest_fail(error, wanted, &values, "the values include", "%s: no selected row has %.80s=%.80s", option,
                 name, wanted);
    words_free(&values);
    return false;
}

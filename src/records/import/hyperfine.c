/* hyperfine's --export-json: an entry for each command, with the seconds and exit code of every run. */
#include "src/records/import/import.h"

#include <string.h>

static const char NUMERALS[] = "0123456789.";

static bool is_numeral(char c) {
    return c && strchr(NUMERALS, c);
}

/* The parameter whose value is the whole of the number that starts at `at`, or NULL. */
static const char *parameter_at(json_t *parameters, const char *at, size_t length) {
    for (void *it = json_object_iter(parameters); it; it = json_object_iter_next(parameters, it)) {
        const char *value = json_string_value(json_object_iter_value(it));
        if (value && strlen(value) == length && strncmp(at, value, length) == 0)
            return json_object_iter_key(it);
    }
    return NULL;
}

/* The file has each command with its parameters filled in. Putting {name} back for the numbers makes a scan
 * one variant, and so one line of a plot. */
static void read_command(Draft *draft, const char *command, json_t *parameters) {
    for (const char *at = command; *at;) {
        size_t length = strspn(at, NUMERALS);
        while (length > 1 && at[length - 1] == '.') /* as in 1024.txt */
            length--;
        const char *key = is_numeral(*at) ? parameter_at(parameters, at, length) : NULL;
        length += !length;
        if (key)
            text_append(&draft->variant, "{%s}", key);
        else
            text_append_bytes(&draft->variant, at, length);
        at += length;
    }
    for (void *it = json_object_iter(parameters); it; it = json_object_iter_next(parameters, it))
        draft_set_parameter(draft, json_object_iter_key(it),
                            import_string(parameters, json_object_iter_key(it)));
}

/* Empty if every run succeeded. Only --ignore-failure lets a failed one into the file. */
static Label describe_failures(const json_t *codes) {
    size_t failures = 0;
    Label how = {""};
    for (size_t i = 0; i < json_array_size(codes); i++) {
        const json_t *code = json_array_get(codes, i);
        if (json_is_number(code) && json_number_value(code) == 0)
            continue;
        if (!failures++)
            how = json_is_number(code) ? label_printf("exit code %.0f", json_number_value(code))
                                       : (Label){"a signal"};
    }
    return failures ? label_printf("%zu of %zu run%s failed, with %s", failures, json_array_size(codes),
                                   plural(json_array_size(codes)), how.text)
                    : how;
}

static bool read_times(Draft *draft, const json_t *entry) {
    const json_t *times = json_object_get(entry, "times");
    if (!times)
        return draft_add_time(draft, json_object_get(entry, "median"), 1e9);
    for (size_t i = 0; i < json_array_size(times); i++)
        if (!draft_add_time(draft, json_array_get(times, i), 1e9))
            return false;
    return draft->time_count;
}

static bool read_entry(const json_t *entry, size_t number, Results *results, Error *error) {
    const char *command = import_string(entry, "command");
    if (!*command)
        return error_set(error, ERROR_USAGE, "result %zu has no command, so hyperfine did not write it",
                         number);
    Label failures = describe_failures(json_object_get(entry, "exit_codes"));
    Draft draft = {row_empty()};
    draft.row.workload = "hyperfine";
    draft.row.backend = "wall-clock";
    draft.row.flags = FLAG_IMPORTED;
    draft.row.config = command;
    draft.row.status = *failures.text ? STATUS_ERROR : STATUS_OK;
    draft.row.reason = failures.text;
    read_command(&draft, command, json_object_get(entry, "parameters"));
    if (read_times(&draft, entry))
        draft_finish(&draft, results);
    else
        error_set(error, ERROR_USAGE, "the times of '%.200s' are not a list of seconds from 0 up", command);
    draft_free(&draft);
    return error_ok(error);
}

bool import_hyperfine(const json_t *document, Results *results, Error *error) {
    const json_t *entries = json_object_get(document, "results");
    for (size_t i = 0; i < json_array_size(entries); i++)
        if (!read_entry(json_array_get(entries, i), i + 1, results, error))
            return false;
    return true;
}

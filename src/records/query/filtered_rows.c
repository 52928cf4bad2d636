#include "src/records/query/filtered_rows.h"

#include "base/memory.h"
#include "src/records/sharing.h"

#include <stdlib.h>
#include <string.h>

static bool mark_matches(const FilteredRows *filtered, const char *name, const char *wanted, bool *marks) {
    bool any = false;
    for (size_t i = 0; i < filtered->count; i++)
        if (entry_matches(&filtered->entries[i], name, wanted))
            any = marks[i] = true;
    return any;
}

static bool keep_matches(FilteredRows *filtered, const char *name, const char *list, Error *error) {
    bool *marks = memory_new(filtered->count, sizeof *marks);
    Words values = {0};
    /* The whole list is tried first, since a device's name may hold a comma. */
    if (!mark_matches(filtered, name, list, marks))
        words_split(&values, list, ',');
    bool found = true;
    for (size_t i = 0; i < values.count && found; i++)
        found =
            mark_matches(filtered, name, values.items[i], marks) ||
            field_fail_no_match(filtered->entries, filtered->count, "--where", name, values.items[i], error);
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
                    ? field_check(filtered->entries, filtered->count, "--where", names.items[i], error)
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

bool filtered_rows_load(const Words *paths, const Words *where, FilteredRows *filtered, Error *error) {
    *filtered = (FilteredRows){0};
    if (!paths->count)
        return error_set(error, ERROR_USAGE, "name a results file; 'gpubench run --csv=FILE' writes one");
    size_t folder_length = shared_folder_length(paths);
    for (size_t i = 0; i < paths->count; i++) {
        Results *results = MEMORY_APPEND(filtered->files, filtered->file_count);
        if (!reader_load(paths->items[i], results, error))
            return false;
        sharing_revise(results, 0, 1);
        for (size_t j = 0; j < results->count; j++) {
            Entry entry = {&results->rows[j], paths->items[i] + folder_length};
            *MEMORY_APPEND(filtered->entries, filtered->count) = entry;
            *MEMORY_APPEND(filtered->all, filtered->all_count) = entry;
        }
    }
    return !where || apply_conditions(filtered, where, error);
}

bool filtered_rows_check_limit(const FilteredRows *filtered, Error *error) {
    return filtered->count <= FILTERED_ROWS_LIMIT ||
           error_set(error, ERROR_USAGE,
                     "%zu rows are past the limit of %d; give fewer, or choose with --where", filtered->count,
                     FILTERED_ROWS_LIMIT);
}

void filtered_rows_free(FilteredRows *filtered) {
    for (size_t i = 0; i < filtered->file_count; i++)
        results_free(&filtered->files[i]);
    free(filtered->files);
    free(filtered->entries);
    free(filtered->all);
    *filtered = (FilteredRows){0};
}

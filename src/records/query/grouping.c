#include "src/records/query/grouping.h"

#include "base/memory.h"

#include <jansson.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

size_t *grouping_number(const Entry entries[], size_t count, const Words *fields, size_t *group_count) {
    size_t *numbers = memory_new(count, sizeof *numbers);
    json_t *known = json_object();
    Text key = {0};
    for (size_t i = 0; i < count; i++) {
        key.length = 0;
        for (size_t f = 0; f < fields->count; f++) {
            size_t start = key.length;
            entry_append_field(&key, &entries[i], fields->items[f]);
            /* With its length, no value can pass for two. */
            size_t length = key.length - start;
            for (int digit = 0; digit < 3; digit++, length /= CHAR_MAX)
                text_append_bytes(&key, &(char){(char)(1 + length % CHAR_MAX)}, 1);
        }
        const json_t *number = json_object_get(known, text_string(&key));
        numbers[i] = number ? (size_t)json_integer_value(number) : json_object_size(known);
        if (!number)
            json_object_set_new_nocheck(known, text_string(&key), json_integer((json_int_t)numbers[i]));
    }
    if (group_count)
        *group_count = json_object_size(known);
    text_free(&key);
    json_decref(known);
    return numbers;
}

size_t grouping_count(const Entry entries[], size_t count, const Words *fields) {
    size_t group_count;
    free(grouping_number(entries, count, fields, &group_count));
    return group_count;
}

Grouping grouping_by_words(const Entry entries[], size_t count, const Words *fields) {
    Grouping grouping;
    grouping.group_of = grouping_number(entries, count, fields, &grouping.count);
    grouping.groups = memory_new(grouping.count, sizeof *grouping.groups);
    for (size_t i = 0; i < count; i++) {
        RowGroup *group = &grouping.groups[grouping.group_of[i]];
        *MEMORY_APPEND(group->entries, group->count) = entries[i];
    }
    return grouping;
}

Grouping grouping_by(const Entry entries[], size_t count, const char *fields) {
    Words names = {0};
    if (*fields)
        words_split(&names, fields, ' ');
    Grouping grouping = grouping_by_words(entries, count, &names);
    words_free(&names);
    return grouping;
}

void grouping_free(Grouping *grouping) {
    for (size_t i = 0; i < grouping->count; i++)
        free(grouping->groups[i].entries);
    free(grouping->groups);
    free(grouping->group_of);
    *grouping = (Grouping){0};
}

/* A time never hides a failure, nor does a skip hide a time. */
static int gravity(const Row *row) {
    return row->status == STATUS_SKIPPED ? 0 : row->status == STATUS_OK ? 1 : 2;
}

size_t entries_drop_repeats(Entry entries[], size_t count, const char *fields) {
    Words names = {0};
    words_split(&names, FIELDS_OF_CASE " machine label file", ' ');
    if (*fields)
        words_split(&names, fields, ' ');
    size_t *group_of = grouping_number(entries, count, &names, NULL), kept = 0;
    for (size_t i = 0; i < count; i++)
        if (group_of[i] == kept)
            entries[kept++] = entries[i];
        else if (gravity(entries[i].row) >= gravity(entries[group_of[i]].row))
            entries[group_of[i]] = entries[i];
    if (kept < count)
        fprintf(stderr, "gpubench: warning: %zu %s an earlier case of the same file; the last is shown\n",
                count - kept, count - kept == 1 ? "row repeats" : "rows repeat");
    free(group_of);
    words_free(&names);
    return kept;
}

size_t entries_drop_timeline(Entry entries[], size_t count, const char *fields) {
    if (words_list_has(fields, "elapsed_s"))
        return count;
    size_t kept = 0;
    for (size_t i = 0; i < count; i++)
        if (!row_is_timeline(entries[i].row))
            entries[kept++] = entries[i];
    return kept ? kept : count;
}

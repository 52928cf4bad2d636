#include "src/records/query/naming.h"

#include "src/records/query/grouping.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static bool varies(const Entry entries[], size_t count, const char *name) {
    char *first = entry_field(entries, name);
    bool differs = false;
    for (size_t i = 1; i < count && !differs; i++) {
        char *value = entry_field(&entries[i], name);
        differs = strcmp(value, first) != 0;
        free(value);
    }
    free(first);
    return differs;
}

/* Whether entries that agree in the `others` agree in this field too. */
static bool is_implied(const Entry entries[], size_t count, const char *name, const char *others) {
    Words fields = {0};
    words_split(&fields, others, ' ');
    size_t without = grouping_count(entries, count, &fields);
    words_add(&fields, name);
    bool implied = grouping_count(entries, count, &fields) == without;
    words_free(&fields);
    return implied;
}

static const char *implied_by(const char *name) {
    static const char *const implications[][2] = {{"device", "backend host method"},
                                                  {"device_index", "backend host"},
                                                  {"cache", "backend host pipeline"},
                                                  {"file", FIELDS_OF_CASE " machine label"}};
    for (size_t i = 0; i < sizeof implications / sizeof *implications; i++)
        if (strcmp(name, implications[i][0]) == 0)
            return implications[i][1];
    return NULL;
}

/* `problem` stands for the workload, the type and some keys; and so on. */
static bool is_excepted(const char *except, const char *name, bool is_key) {
    const char *whole = is_key ? (field_is_method(name) ? "method" : "problem")
                        : words_list_has("workload type", name) ? "problem"
                        : words_list_has("host device", name)   ? "machine"
                                                                : name;
    return words_list_has(except, name) || words_list_has(except, whole) ||
           (is_key && words_list_has(except, "params")) ||
           (words_list_has(except, "case") && !words_list_has("host device label file", name)) ||
           (words_list_has(except, "elements") && strcmp(name, "size") == 0);
}

Naming naming_make(const Entry entries[], size_t count, const char *except) {
    Naming naming = {0};
    Words fields = {0};
    words_split(&fields,
                "workload variant backend device device_index type size threads block pipeline cache", ' ');
    size_t first_key = fields.count;
    for (size_t i = 0; i < count; i++)
        entry_add_keys(&entries[i], &fields);
    size_t end_of_keys = fields.count;
    words_split(&fields, "host label file", ' ');
    for (size_t i = 0; i < fields.count && count; i++) {
        const char *name = fields.items[i];
        if (is_excepted(except ? except : "", name, i >= first_key && i < end_of_keys))
            continue;
        if (!varies(entries, count, name)) {
            if (!words_list_has("device_index file", name))
                words_add(&naming.shared, name);
        } else if (!implied_by(name) || !is_implied(entries, count, name, implied_by(name))) {
            words_add(&naming.varying, name);
        }
    }
    words_free(&fields);
    return naming;
}

void naming_free(Naming *naming) {
    words_free(&naming->shared);
    words_free(&naming->varying);
}

void naming_append_field(Text *text, const Entry *entry, const char *name, const char *separator) {
    Text value = {0};
    entry_append_label(&value, entry, name);
    if (value.length) {
        text_append_item(text, separator, "");
        if (!words_list_has("workload variant backend device type label file problem method machine case",
                            name))
            text_append(text, "%s=", strchr(name, '.') ? strchr(name, '.') + 1 : name);
        text_append(text, "%s", value.data);
    }
    text_free(&value);
}

void naming_append(Text *text, const Entry *entry, const Words *fields, const char *separator) {
    for (size_t i = 0; i < fields->count; i++)
        naming_append_field(text, entry, fields->items[i], separator);
}

void naming_append_briefly(Text *text, const Entry *entry, const Words *fields, const char *separator) {
    for (size_t i = 0; i < fields->count; i++) {
        Text value = {0};
        if (words_list_has("pipeline cache host-memory isa params.config", fields->items[i]))
            entry_append_label(&value, entry, fields->items[i]);
        if (value.length)
            text_append_item(text, separator, value.data);
        else
            naming_append_field(text, entry, fields->items[i], separator);
        text_free(&value);
    }
}

/* Appends where the row ran, such as "cuda:0, NVIDIA H200". */
static void append_device(Text *text, const Row *row) {
    text_append(text, "%s", row->backend);
    if (!isnan(row->device_index))
        text_append(text, ":%.0f", row->device_index);
    if (*row->device)
        text_append(text, ", %s", row->device);
}

void naming_append_baseline(Text *text, const Entry *entry) {
    Entry pair[] = {{entry->against, entry->file}, *entry};
    Naming naming = naming_make(pair, 2, "variant backend device device_index");
    bool is_same = strcmp(entry->against->variant, entry->row->variant) == 0;
    text_append(text, "%s on ", is_same ? "the same variant" : entry->against->variant);
    append_device(text, entry->against);
    naming_append(text, pair, &naming.varying, ", ");
    if (*entry->row->pipeline && !*entry->against->pipeline)
        text_append(text, ", without transfers");
    naming_free(&naming);
}

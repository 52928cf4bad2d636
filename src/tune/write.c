/* Writes a tuning table, with a line for each choice and each configuration's costs, so that people can read
 * it and compare two. */
#include "src/tune/tune.h"

#include "base/memory.h"
#include "src/records/json.h"

#include <stdlib.h>
#include <string.h>

void tuning_put(Tuning *tuning, TuningEntry *entry) {
    TuningEntry *place = tuning_find_same(tuning, entry);
    if (place)
        tuning_entry_free(place);
    *(place ? place : MEMORY_APPEND(tuning->entries, tuning->count)) = *entry;
    *entry = (TuningEntry){0};
}

/* Prints the value, or only an object's members, and frees it. */
static void put(FILE *file, const char *before, json_t *value) {
    fputs(before, file);
    json_dumpf(value, file,
               JSON_ENCODE_ANY | JSON_REAL_PRECISION(4) | (json_is_object(value) ? JSON_EMBED : 0));
    json_decref(value);
}

/* An end that is open, or past any size, is left out. */
static json_t *range_object(SizeRange range) {
    bool has_end = range.to.rank && shape_elements(range.to) <= SIZE_LIMIT;
    return json_pack("{s:s* s:s*}", "from", range.from.rank ? label_shape(range.from).text : NULL, "to",
                     has_end ? label_shape(range.to).text : NULL);
}

static void put_model(FILE *file, const TuningEntry *entry) {
    json_t *head = range_object(entry->cost_sizes), *names = json_array();
    for (int t = 0; t < entry->model->term_count; t++)
        json_array_append_new(names, json_string(entry->model->terms[t].name));
    json_object_set_new(head, "terms", names);
    put(file, ",\n      \"model\": {", head);
    fputs(", \"costs\": {", file);
    for (size_t i = 0; i < entry->cost_count; i++) {
        json_t *row = json_array();
        for (int t = 0; t < entry->model->term_count; t++)
            json_array_append_new(row, json_real(entry->costs[i].costs.of[t]));
        put(file, i ? ",\n        " : "\n        ", json_pack("{s:o}", entry->costs[i].config.text, row));
    }
    fputs("}}", file);
}

static void put_entry(FILE *file, const TuningEntry *entry) {
    put(file, "\n    {",
        json_pack("{s:o s:o s:s s:o* s:o*}", "workload", json_text(entry->workload.text), "variant",
                  json_text(entry->variant.text), "type", type_name(entry->type), "settings",
                  *entry->settings.text ? json_text(entry->settings.text) : NULL, "source",
                  entry->is_source ? json_true() : NULL));
    put(file, ",\n      \"origin\": ", json_text(entry->origin));
    for (size_t i = 0; i < entry->rejected.count; i++)
        put(file, i ? ", " : ",\n      \"rejected\": [", json_text(entry->rejected.items[i]));
    fputs(entry->rejected.count ? "]" : "", file);
    for (size_t i = 0; i < entry->choice_count; i++) {
        json_t *choice = range_object(entry->choices[i].sizes);
        json_object_set_new(choice, "config", json_text(entry->choices[i].config));
        put(file, i ? "},\n        {" : ",\n      \"choices\": [\n        {", choice);
    }
    fputs(entry->choice_count ? "}]" : "", file);
    if (entry->cost_count)
        put_model(file, entry);
    fputs("}", file);
}

static void put_device(FILE *file, const DeviceInfo *device) {
    const struct {
        const char *key;
        double value;
    } limits[] = {{"capability", device->capability},
                  {"units", device->units},
                  {"memory_gbs", device->specified.memory},
                  {"f32_gflops", device->specified.f32},
                  {"f64_gflops", device->specified.f64}};
    put(file, "\n  {",
        json_pack("{s:s s:o}", "backend", backend_name(device->backend), "name", json_text(device->name)));
    for (size_t i = 0; i < COUNT_OF(limits); i++)
        if (limits[i].value > 0)
            fprintf(file, ", \"%s\": %.0f", limits[i].key, limits[i].value);
    fputs(", \"entries\": [", file);
}

static int compare_devices(const DeviceInfo *a, const DeviceInfo *b) {
    return a->backend != b->backend ? (int)a->backend - (int)b->backend : strcmp(a->name, b->name);
}

static int by_device(const void *left, const void *right) {
    const TuningEntry *a = left, *b = right;
    int orders[] = {compare_devices(&a->device, &b->device), strcmp(a->workload.text, b->workload.text),
                    strcmp(b->variant.text, a->variant.text), (int)a->type - (int)b->type};
    for (size_t i = 0; i < COUNT_OF(orders); i++)
        if (orders[i])
            return orders[i];
    return strcmp(a->settings.text, b->settings.text);
}

static bool put_table(FILE *file, const void *context, Error *error) {
    (void)error;
    const Tuning *sorted = context;
    fprintf(file, "{\"gpubench_tuning\": %d, \"devices\": [", TUNING_VERSION);
    for (size_t i = 0; i < sorted->count; i++) {
        const TuningEntry *entry = &sorted->entries[i];
        bool is_new = !i || compare_devices(&entry[-1].device, &entry->device);
        fputs(!i ? "" : is_new ? "]}," : ",", file);
        if (is_new)
            put_device(file, &entry->device);
        put_entry(file, entry);
    }
    fputs(sorted->count ? "]}]}\n" : "]}\n", file);
    return true;
}

bool tuning_write(const char *path, const Tuning *tuning, const TuningEntry *draft, Error *error) {
    Tuning sorted = {memory_new(tuning->count + 1, sizeof(TuningEntry))};
    for (; sorted.count < tuning->count; sorted.count++)
        sorted.entries[sorted.count] = tuning->entries[sorted.count];
    if (draft)
        sorted.entries[sorted.count++] = *draft;
    qsort(sorted.entries, sorted.count, sizeof *sorted.entries, by_device);
    bool is_written = file_write_atomic(path, put_table, &sorted, error);
    free(sorted.entries);
    return is_written;
}

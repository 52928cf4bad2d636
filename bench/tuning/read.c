/* Reads a tuning table. People edit these, so a key or a name that means nothing is refused, not ignored. */
#include "bench/tuning/tuning.h"

#include "base/encoding.h"
#include "base/memory.h"
#include "base/suggest.h"

#include <jansson.h>
#include <stdlib.h>
#include <string.h>

enum { BYTE_LIMIT = 4 << 20, MOST_ENTRIES = 4096, MOST_UNITS = 1 << 20 };

static const double LEAST_COST = 1e-12, MOST_COST = 1e12;

/* The keys and types of an object, as json_unpack takes them. */
static bool unpack(json_t *object, Error *error, const char *format, ...) {
    json_error_t problem;
    va_list arguments;
    va_start(arguments, format);
    int failed = json_vunpack_ex(object, &problem, JSON_STRICT, format, arguments);
    va_end(arguments);
    const char *colon = failed ? strrchr(problem.text, ':') : NULL;
    if (colon && json_error_code(&problem) == json_error_end_of_input_expected)
        return error_set(error, ERROR_USAGE, "unknown key%s", colon);
    if (colon && json_error_code(&problem) == json_error_item_not_found)
        return error_set(error, ERROR_USAGE, "missing key%s", colon);
    return !failed || error_set(error, ERROR_USAGE, "a value has the wrong type (%s)", problem.text);
}

static bool check_list(const json_t *list, const char *key, Error *error) {
    return !list || json_is_array(list) || error_set(error, ERROR_USAGE, "\"%s\" must be a list", key);
}

/* `value` may be NULL, for an open end. */
static void read_size(const json_t *value, Shape *shape, Error *error) {
    Label number = label_printf("%.17g", json_number_value(value));
    if (json_is_string(value) || json_is_number(value))
        shape_parse(json_is_string(value) ? json_string_value(value) : number.text, shape, error);
    else if (value)
        error_set(error, ERROR_USAGE, "a size is a number, or text like \"64x64x64\"");
}

/* Each end becomes what --size would, so that 64 is a cube for matmul. */
static SizeRange read_range(const json_t *from, const json_t *to, const TuningEntry *entry, Error *error) {
    SizeRange range = {0};
    read_size(from, &range.from, error);
    read_size(to, &range.to, error);
    const Workload *workload = workload_find(entry->workload.text);
    for (Shape *end = &range.from; workload && end <= &range.to; end++) {
        Problem problem = {workload, entry->type, *end};
        Error why = {0};
        if (end->rank && !workload->plan(&problem, &why) && why.kind == ERROR_USAGE)
            error_set(error, ERROR_USAGE, "%s", why.text);
        *end = problem.shape;
    }
    for (int i = 0; i < range.from.rank && range.to.rank; i++)
        if (range.from.rank != range.to.rank || range.from.extent[i] > range.to.extent[i])
            error_set(error, ERROR_USAGE, "no size lies from %s to %s", label_shape(range.from).text,
                      label_shape(range.to).text);
    return range;
}

/* `known` is NULL for a user's code, whose defines can be anything. */
static bool check_config(const char *name, const Words *known, Error *error) {
    return !known || words_contain(known, name) ||
           error_set(error, ERROR_USAGE, "there is no configuration '%s' (see 'gpubench list')%s", name,
                     suggest_hint(name, known).text);
}

static void read_choices(json_t *list, const Words *known, TuningEntry *entry, Error *error) {
    for (size_t i = 0; i < json_array_size(list) && error_ok(error); i++) {
        json_t *from = NULL, *to = NULL;
        const char *config = "";
        if (unpack(json_array_get(list, i), error, "{s?o s?o s:s}", "from", &from, "to", &to, "config",
                   &config) &&
            check_config(config, known, error))
            *MEMORY_APPEND(entry->choices, entry->choice_count) =
                (Choice){read_range(from, to, entry, error), memory_copy_string(config)};
    }
}

static bool has_terms(const json_t *names, const CostModel *model) {
    bool same = model && json_array_size(names) == (size_t)model->term_count;
    for (int t = 0; same && t < model->term_count; t++) {
        const char *name = json_string_value(json_array_get(names, (size_t)t));
        same = name && strcmp(name, model->terms[t].name) == 0;
    }
    return same;
}

static void read_model(json_t *object, const Words *known, TuningEntry *entry, Error *error) {
    json_t *from = NULL, *to = NULL, *terms = NULL, *rows = NULL;
    if (!unpack(object, error, "{s?o s?o s:o s:o}", "from", &from, "to", &to, "terms", &terms, "costs",
                &rows))
        return;
    if (!has_terms(terms, entry->model))
        error_set(error, ERROR_USAGE, "its \"terms\" are not those that this gpubench counts");
    if (!json_is_object(rows))
        error_set(error, ERROR_USAGE, "\"costs\" must give a list for each configuration");
    entry->cost_sizes = read_range(from, to, entry, error);
    for (void *at = json_object_iter(rows); at && error_ok(error); at = json_object_iter_next(rows, at)) {
        const char *name = json_object_iter_key(at);
        const json_t *row = json_object_iter_value(at);
        ConfigCosts *costs = MEMORY_APPEND(entry->costs, entry->cost_count);
        costs->config = label_printf("%s", name);
        bool is_valid = json_array_size(row) == json_array_size(terms);
        for (size_t t = 0; is_valid && t < json_array_size(terms); t++) {
            costs->costs.of[t] = json_number_value(json_array_get(row, t));
            is_valid = costs->costs.of[t] >= LEAST_COST && costs->costs.of[t] <= MOST_COST;
        }
        if (check_config(name, known, error) && !is_valid)
            error_set(error, ERROR_USAGE, "%s needs %zu costs, each from %g to %g", name,
                      json_array_size(terms), LEAST_COST, MOST_COST);
    }
}

static void read_rejected(const json_t *list, const Words *known, TuningEntry *entry, Error *error) {
    for (size_t i = 0; i < json_array_size(list) && error_ok(error); i++) {
        const char *name = "";
        if (unpack(json_array_get(list, i), error, "s", &name) && check_config(name, known, error))
            words_intern(&entry->rejected, name);
    }
}

/* Writes them as tuning_entry_for does, in whatever order they were given. */
static void read_settings(const char *text, Problem problem, TuningEntry *entry, Error *error) {
    Words pairs = {0};
    size_t found = 0;
    if (*text)
        words_split(&pairs, text, ' ');
    for (const Parameter *parameter = problem.workload->parameters; parameter->name; parameter++) {
        for (uint64_t c = 0; parameter->choices && parameter->choices[c]; c++) {
            if (!words_contain(&pairs, label_printf("%s=%s", parameter->name, parameter->choices[c]).text))
                continue;
            problem.settings[parameter - problem.workload->parameters] = (Setting){c, c || parameter->sweep};
            found++;
            break;
        }
    }
    if (found != pairs.count)
        error_set(error, ERROR_USAGE, "%s has no settings '%s'", problem.workload->name, text);
    entry->settings = tuning_entry_for(&problem, &entry->device, &(Variant){""}).settings;
    words_free(&pairs);
}

/* A build without CUDA lacks some of its variants, and cannot use their entries either. NULL is for those. */
static const ConfigList *find_configs(const char *settings, TuningEntry *entry, Error *error) {
    const Workload *workload = workload_find(entry->workload.text);
    if (!workload) {
        error_set(error, ERROR_USAGE, "there is no workload '%s'", entry->workload.text);
        return NULL;
    }
    read_settings(settings, (Problem){workload, entry->type}, entry, error);
    for (const Variant *variant = workload->variants; variant->name; variant++)
        if (variant->configs && (variant->backends & 1U << entry->device.backend) &&
            strcmp(variant->name, entry->variant.text) == 0)
            return variant->configs;
    if (HAVE_CUDA || entry->device.backend != BACKEND_CUDA)
        error_set(error, ERROR_USAGE, "%s has no variant '%s' with configurations on %s", workload->name,
                  entry->variant.text, backend_name(entry->device.backend));
    return NULL;
}

static void read_entry(json_t *object, TuningEntry *entry, Error *error) {
    const char *workload = "", *variant = "", *type = "", *settings = "", *origin = "";
    json_t *choices = NULL, *model = NULL, *rejected = NULL;
    int is_source = 0;
    if (!unpack(object, error, "{s:s s:s s:s s?s s?b s?s s?o s?o s?o}", "workload", &workload, "variant",
                &variant, "type", &type, "settings", &settings, "source", &is_source, "origin", &origin,
                "choices", &choices, "model", &model, "rejected", &rejected))
        return;
    *entry = (TuningEntry){entry->device,
                           label_printf("%s", workload),
                           label_printf("%s", variant),
                           label_printf("%s", settings),
                           type_from_name(type),
                           is_source};
    snprintf(entry->origin, sizeof entry->origin, "%s", origin);
    if (entry->type == TYPE_NONE)
        error_set(error, ERROR_USAGE, "there is no type '%s'", type);
    const ConfigList *list = is_source ? NULL : find_configs(settings, entry, error);
    Words names = {0};
    config_add_names(list, &names);
    entry->model = list ? list->model : NULL;
    if (check_list(choices, "choices", error) && check_list(rejected, "rejected", error)) {
        read_choices(choices, list ? &names : NULL, entry, error);
        read_rejected(rejected, list ? &names : NULL, entry, error);
    }
    if (model && error_ok(error))
        read_model(model, &names, entry, error);
    words_free(&names);
}

/* Gives its entries. */
static json_t *read_device(json_t *object, DeviceInfo *device, Error *error) {
    const char *backend = "", *name = "";
    json_t *entries = NULL;
    double capability = 0, units = 0;
    Specification *rates = &device->specified;
    if (!unpack(object, error, "{s:s s:s s?F s?F s?F s?F s?F s:o}", "backend", &backend, "name", &name,
                "capability", &capability, "units", &units, "memory_gbs", &rates->memory, "f32_gflops",
                &rates->f32, "f64_gflops", &rates->f64, "entries", &entries) ||
        !check_list(entries, "entries", error))
        return NULL;
    while (device->backend < BACKEND_COUNT && strcmp(backend_name(device->backend), backend) != 0)
        device->backend++;
    if (device->backend == BACKEND_COUNT)
        error_set(error, ERROR_USAGE, "there is no backend '%s'", backend);
    if (capability < 0 || capability > MOST_UNITS || units < 0 || units > MOST_UNITS)
        error_set(error, ERROR_USAGE, "\"capability\" and \"units\" are from 0 to %d", MOST_UNITS);
    if (!error_ok(error))
        return NULL;
    snprintf(device->name, sizeof device->name, "%s", name);
    device->capability = (int)capability;
    device->units = (int)units;
    return entries;
}

/* `place` gets where a fault is. */
static void read_devices(json_t *list, Tuning *tuning, Label *place, Error *error) {
    for (size_t d = 0; d < json_array_size(list) && error_ok(error); d++) {
        DeviceInfo device = {0};
        *place = label_printf(", device %zu", d + 1);
        json_t *entries = read_device(json_array_get(list, d), &device, error);
        for (size_t i = 0; i < json_array_size(entries) && error_ok(error); i++) {
            *place = label_printf(", device %zu, entry %zu", d + 1, i + 1);
            TuningEntry entry = {device};
            read_entry(json_array_get(entries, i), &entry, error);
            if (tuning_find_same(tuning, &entry))
                error_set(error, ERROR_USAGE, "an earlier entry is for the same variant, type and settings");
            if (tuning->count == MOST_ENTRIES)
                error_set(error, ERROR_USAGE, "a table has at most %d entries", MOST_ENTRIES);
            *MEMORY_APPEND(tuning->entries, tuning->count) = entry;
        }
    }
}

bool tuning_parse(const char *name, const char *text, size_t length, Tuning *tuning, Error *error) {
    json_error_t problem;
    json_t *root = json_loadb(text, length, JSON_REJECT_DUPLICATES, &problem), *devices = NULL;
    if (!root)
        return error_set(error, ERROR_USAGE, "%s is not a tuning table: line %d is not valid JSON (%s)%s",
                         name, problem.line, problem.text,
                         json_error_code(&problem) == json_error_premature_end_of_input
                             ? "; the file is empty or cut off"
                             : "");
    json_t *version = json_object_get(root, "gpubench_tuning");
    Error cause = {0};
    Label place = {{0}};
    if (!json_is_number(version))
        error_set(error, ERROR_USAGE, "%s is not a tuning table; 'gpubench tune' writes them", name);
    else if (json_number_value(version) != TUNING_VERSION)
        error_set(error, ERROR_USAGE,
                  "%s is a table of version %g, and this gpubench reads version %d; tune again", name,
                  json_number_value(version), TUNING_VERSION);
    else if (unpack(root, &cause, "{s:o s:o}", "gpubench_tuning", &version, "devices", &devices) &&
             check_list(devices, "devices", &cause))
        read_devices(devices, tuning, &place, &cause);
    json_decref(root);
    if (!error_ok(&cause))
        error_set(error, ERROR_USAGE, "%s%s: %s; mend the table, or tune again", name, place.text,
                  cause.text);
    return error_ok(error);
}

bool tuning_read(const char *path, Tuning *tuning, Error *error) {
    Bytes bytes = {0};
    Decoded text = {0};
    if (file_read_filtered(path, BYTE_LIMIT, encoding_check, &bytes, error) &&
        encoding_decode(file_name(path), bytes, &text, error))
        tuning_parse(file_name(path), text.start, (size_t)(text.end - text.start), tuning, error);
    free(text.storage);
    bytes_free(&bytes);
    return error_ok(error);
}

void tuning_entry_free(TuningEntry *entry) {
    for (size_t i = 0; i < entry->choice_count; i++)
        free(entry->choices[i].config);
    free(entry->choices);
    free(entry->costs);
    words_free(&entry->rejected);
    *entry = (TuningEntry){0};
}

void tuning_free(Tuning *tuning) {
    for (size_t i = 0; i < tuning->count; i++)
        tuning_entry_free(&tuning->entries[i]);
    free(tuning->entries);
    *tuning = (Tuning){0};
}

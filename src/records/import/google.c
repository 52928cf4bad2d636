/* Google Benchmark's JSON: an entry for each repetition of a benchmark, and then its aggregates. */
#include "src/records/import/import.h"

#include "base/memory.h"
#include "base/statistics.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static bool is_integer(const char *word) {
    word += *word == '-';
    return *word && !word[strspn(word, "0123456789")];
}

/* A name is like Fixture/Sort/1024/8/depth:3/manual_time/threads:2. */
static void read_name(Draft *draft, const char *name) {
    Words parts = {0};
    words_split(&parts, name, '/');
    int arguments = 0;
    for (size_t i = 0; i < parts.count; i++) {
        char *part = parts.items[i], *colon = strchr(part, ':');
        if (i && is_integer(part)) {
            arguments++;
            draft_set_parameter(draft, arguments == 1 ? "size" : label_printf("arg%d", arguments).text, part);
        } else if (i && colon && colon > part && colon[1] != ':') {
            *colon = '\0';
            draft_set_parameter(draft, part, colon + 1);
        } else if (i && strcmp(part, "manual_time") == 0) {
            draft->row.backend = "manual-time";
        } else {
            text_append_item(&draft->variant, "/", part);
        }
    }
    words_free(&parts);
}

/* The aggregate that an entry holds, or "" for a repetition. */
static const char *aggregate_of(const json_t *entry) {
    return import_string(entry, "aggregate_name");
}

/* `real_time` is the wall clock's, or under UseManualTime what the benchmark reported. */
static bool add_time(Draft *draft, const json_t *entry, Error *error) {
    static const char *const units[] = {"ns", "us", "ms", "s"};
    const char *unit = import_string(entry, "time_unit");
    for (size_t i = 0; i < COUNT_OF(units); i++)
        if (strcmp(unit, units[i]) == 0)
            return draft_add_time(draft, json_object_get(entry, "real_time"), pow(1000, (double)i)) ||
                   error_set(error, ERROR_USAGE, "real_time of '%.200s' is not a number from 0 up",
                             draft->row.config);
    return error_set(error, ERROR_USAGE, "time_unit of '%.200s' is '%.20s', not ns, us, ms or s",
                     draft->row.config, unit);
}

/* Which entries give the times: the repetitions, or in a file of aggregates alone the median or the mean. */
static const char *choose_source(const json_t *entries) {
    static const char *const sources[] = {"", "median", "mean"};
    for (size_t s = 0; s < COUNT_OF(sources); s++)
        for (size_t i = 0; i < json_array_size(entries); i++)
            if (strcmp(aggregate_of(json_array_get(entries, i)), sources[s]) == 0)
                return sources[s];
    return NULL;
}

static void read_rate(Row *row, const json_t *entries, const char *source) {
    static const struct {
        const char *key, *unit;
    } kinds[] = {{"bytes_per_second", "GB/s"}, {"items_per_second", "Gitem/s"}};
    double *rates = memory_new(json_array_size(entries), sizeof *rates);
    for (size_t k = 0, count = 0; k < COUNT_OF(kinds) && !count; k++) {
        for (size_t i = 0; i < json_array_size(entries); i++) {
            const json_t *entry = json_array_get(entries, i);
            double rate = json_number_value(json_object_get(entry, kinds[k].key));
            if (rate > 0 && strcmp(aggregate_of(entry), source) == 0)
                rates[count++] = rate / 1e9;
        }
        if (count) {
            row->rate = statistics_summarise(rates, count).median;
            row->unit = kinds[k].unit;
        }
    }
    free(rates);
}

/* One repetition that failed or was skipped decides for them all, and a failure comes first. */
static void read_entry(Draft *draft, const json_t *entry, const char *source, Error *error) {
    if (json_is_true(json_object_get(entry, "error_occurred"))) {
        draft->row.status = STATUS_ERROR;
        draft->row.reason = import_string(entry, "error_message");
    } else if (draft->row.status != STATUS_OK) {
        return;
    } else if (json_is_true(json_object_get(entry, "skipped"))) {
        draft->row.status = STATUS_SKIPPED;
        draft->row.reason = import_string(entry, "skip_message");
    } else if (strcmp(aggregate_of(entry), source) == 0) {
        add_time(draft, entry, error);
    }
}

static void read_benchmark(Row shared, const char *name, const json_t *entries, Results *results,
                           Error *error) {
    const char *source = choose_source(entries);
    if (!source) /* a family's BigO and RMS, which are no times */
        return;
    Draft draft = {shared};
    draft.row.config = name;
    read_name(&draft, name);
    for (size_t i = 0; i < json_array_size(entries); i++)
        read_entry(&draft, json_array_get(entries, i), source, error);
    read_rate(&draft.row, entries, source);
    if (error_ok(error))
        draft_finish(&draft, results);
    draft_free(&draft);
}

/* A list of entries for each name. Under random interleaving, a benchmark's entries may lie apart. */
static json_t *group_by_name(const json_t *entries, Error *error) {
    json_t *groups = json_object();
    for (size_t i = 0; i < json_array_size(entries) && error_ok(error); i++) {
        json_t *entry = json_array_get(entries, i);
        const char *name = import_string(entry, "run_name");
        if (!*name)
            error_set(error, ERROR_USAGE,
                      "benchmark %zu has no run_name; the file must be from Google Benchmark 1.5 or later",
                      i + 1);
        if (!json_object_get(groups, name))
            json_object_set_new(groups, name, json_array());
        json_array_append(json_object_get(groups, name), entry);
    }
    return groups;
}

bool import_google(const json_t *document, Results *results, Error *error) {
    const json_t *context = json_object_get(document, "context");
    double cpus = json_number_value(json_object_get(context, "num_cpus"));
    Label device = label_printf("%.0f CPU%s", cpus, cpus == 1 ? "" : "s");
    Row shared = row_empty();
    shared.workload = "google";
    shared.backend = "wall-clock";
    shared.device = cpus > 0 ? device.text : "";
    shared.host = import_string(context, "host_name");
    shared.date = import_string(context, "date");
    shared.flags = FLAG_IMPORTED " " FLAG_AVERAGED;
    json_t *groups = group_by_name(json_object_get(document, "benchmarks"), error);
    for (void *at = json_object_iter(groups); at && error_ok(error); at = json_object_iter_next(groups, at))
        read_benchmark(shared, json_object_iter_key(at), json_object_iter_value(at), results, error);
    json_decref(groups);
    return error_ok(error);
}

#include "src/records/export.h"

#include "base/suggest.h"
#include "src/records/json.h"
#include "src/records/markup.h"
#include "src/records/result_index.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Cases are written one by one, so that a large file never becomes a large tree. */
typedef struct Item {
    const IndexedCase *known;
    const char *name;
    size_t number;
    double median, low, high; /* the last two are the quartiles, or else the range of the rounds */
} Item;

struct Exporter {
    const char *name;
    void (*open)(const Row *first, FILE *file);
    void (*add)(const Item *item, FILE *file);
    const char *separator, *closing;
};

/* Frees the value. */
static void dump(json_t *value, FILE *file) {
    json_dumpf(value, file, JSON_ENCODE_ANY | JSON_REAL_PRECISION(15));
    json_decref(value);
}

static void open_google(const Row *first, FILE *file) {
    fputs("{\"context\": ", file);
    dump(json_pack("{so so ss so s[]}", "date", json_text(first->date), "host_name", json_text(first->host),
                   "executable", "gpubench", "library_version", json_text(first->version), "caches"),
         file);
    fputs(",\n\"benchmarks\": [\n", file);
}

/* A device's time is all that was measured, so it is the CPU time too. */
static void add_google(const Item *item, FILE *file) {
    const IndexedCase *known = item->known;
    double iterations = fmin(fmax(round(known->row->samples / (double)known->round_count), 1), 1e15);
    for (size_t i = 0; i < known->round_count; i++) {
        fputs(i ? ",\n" : "", file);
        dump(json_pack("{so sI si so ss sI sI si sI sf sf ss so}", "name", json_text(item->name),
                       "family_index", (json_int_t)item->number, "per_family_instance_index", 0, "run_name",
                       json_text(item->name), "run_type", "iteration", "repetitions",
                       (json_int_t)known->round_count, "repetition_index", (json_int_t)i, "threads", 1,
                       "iterations", (json_int_t)iterations, "real_time", known->rounds[i], "cpu_time",
                       known->rounds[i], "time_unit", "ns", "label", json_text(known->row->device)),
             file);
    }
}

static void open_array(const Row *first, FILE *file) {
    (void)first;
    fputs("[\n", file);
}

static void add_github(const Item *item, FILE *file) {
    dump(json_pack("{so sf ss ss}", "name", json_text(item->name), "value", item->median, "unit", "ns",
                   "range", label_printf("\xc2\xb1 %.6g", (item->high - item->low) / 2).text),
         file);
}

static void open_object(const Row *first, FILE *file) {
    (void)first;
    fputs("{\n", file);
}

static json_t *bencher_measures(const Item *item) {
    return json_pack("{s{sf sf sf}}", "latency", "value", item->median, "lower_value", item->low,
                     "upper_value", item->high);
}

static void add_bencher(const Item *item, FILE *file) {
    dump(json_text(item->name), file);
    fputs(": ", file);
    dump(bencher_measures(item), file);
}

/* The settings stay in the name, as in version 0. Bencher limits a benchmark's parameters, and refuses the
 * whole report if one case has too many. */
static void add_bencher_v1(const Item *item, FILE *file) {
    dump(json_text(item->name), file);
    fputs(": ", file);
    dump(json_pack("[{so}]", "measures", bencher_measures(item)), file);
}

static void open_markdown(const Row *first, FILE *file) {
    (void)first;
    fputs("| case | device | time | rate | of ceiling |\n| --- | --- | ---: | ---: | ---: |\n", file);
}

static void add_markdown(const Item *item, FILE *file) {
    const Row *row = item->known->row;
    fputs("| ", file);
    markup_markdown(file, item->name);
    fputs(" | ", file);
    markup_markdown(file, row->device);
    fprintf(file, " | %s | ", label_time(item->median).text);
    markup_markdown(
        file, isnan(row->rate) ? "-" : label_printf("%s %s", label_figure(row->rate).text, row->unit).text);
    fprintf(file, " | %s |", isnan(row->of_peak) ? "-" : label_printf("%.0f%%", 100 * row->of_peak).text);
}

static const Exporter exporters[] = {
    {"google", open_google, add_google, ",\n", "\n]}\n"},
    {"github-action", open_array, add_github, ",\n", "\n]\n"},
    {"bencher", open_object, add_bencher, ",\n", "\n}\n"},
    {"bencher-v1", open_object, add_bencher_v1, ",\n", "\n}\n"},
    {"markdown", open_markdown, add_markdown, "\n", "\n"},
};

const Exporter *export_find(const char *format, Error *error) {
    for (size_t i = 0; format && i < COUNT_OF(exporters); i++)
        if (strcmp(format, exporters[i].name) == 0)
            return &exporters[i];
    error_set(
        error, ERROR_USAGE, "give --format=google, github-action, bencher, bencher-v1 or markdown%s",
        suggest_hint_from(format ? format : "", "google github-action bencher bencher-v1 markdown").text);
    return NULL;
}

static Item item_of(const ResultIndex *index, const IndexedCase *known, const char *name, size_t number) {
    const Row *row = known->row;
    bool is_single = !index->repeats && row->median_ns > 0;
    double median = is_single ? row->median_ns : indexed_case_median(known);
    Item item = {known, name, number, median, fmin(row->q1_ns, median), fmax(row->q3_ns, median)};
    for (size_t i = 0; i < known->round_count && (!is_single || isnan(row->q1_ns)); i++) {
        item.low = fmin(item.low, known->rounds[i]);
        item.high = fmax(item.high, known->rounds[i]);
    }
    return item;
}

bool export_write(const Exporter *exporter, const char *name, const Results *results, FILE *file,
                  Error *error) {
    ResultIndex index;
    size_t written = 0;
    result_index_make(&index, name, results, (Identity){results_have_several_hosts(results)}, error);
    for (size_t i = 0; i < index.count && error_ok(error) && !ferror(file); i++) {
        const IndexedCase *known = &index.cases[i];
        if (known->row->status != STATUS_OK || !known->round_count)
            continue;
        if (written)
            fputs(exporter->separator, file);
        else
            exporter->open(known->row, file);
        Text text = {0};
        case_name(&text, known->row, index.identity.has_host);
        Item item = item_of(&index, known, text.data, written++);
        exporter->add(&item, file);
        text_free(&text);
    }
    result_index_free(&index);
    if (written)
        fputs(exporter->closing, file);
    return written ||
           error_set(error, ERROR_USAGE, "%s has no ok row with a time, so there is nothing to export", name);
}

#include "src/records/import/import.h"

#include "base/memory.h"
#include "base/statistics.h"
#include "src/records/params.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Runs that follow each other closely are not independent, and hundreds of them would make the gate's test
 * too sure. So neighbours share a round. */
enum { MOST_ROUNDS = 10, MOST_DIGITS = 15 };

static bool is_count(const char *value) {
    return *value && !value[strspn(value, "0123456789")] && strlen(value) <= MOST_DIGITS;
}

void draft_set_parameter(Draft *draft, const char *key, const char *value) {
    if (strcmp(key, "size") == 0 && !draft->size.length && is_count(value)) {
        text_append(&draft->size, "%s", value);
        draft->row.elements = strtod(value, NULL);
    } else if (strcmp(key, "threads") == 0 && isnan(draft->row.threads) && is_count(value)) {
        draft->row.threads = strtod(value, NULL);
    } else {
        /* In a plot, a column would hide a parameter of its name. */
        Text pair = {0};
        text_append(&pair, "%s", column_find(key) || strcmp(key, "file") == 0 ? "arg_" : "");
        params_encode(&pair, key);
        text_append(&pair, "=");
        params_encode(&pair, value);
        words_add(&draft->pairs, pair.data);
        text_free(&pair);
    }
}

bool draft_add_time(Draft *draft, const json_t *time, double unit_ns) {
    double nanoseconds = json_number_value(time) * unit_ns;
    if (!json_is_number(time) || !isfinite(nanoseconds) || nanoseconds < 0)
        return false;
    *MEMORY_APPEND(draft->times_ns, draft->time_count) = nanoseconds;
    return true;
}

static void summarise_times(Draft *draft, Row *row, Text *rounds) {
    size_t count = draft->time_count, round_count = size_min(count, MOST_ROUNDS);
    for (size_t i = 0; i < round_count; i++) {
        size_t start = i * count / round_count, end = (i + 1) * count / round_count;
        double median = statistics_summarise(draft->times_ns + start, end - start).median;
        text_append_item(rounds, " ", label_printf("%.9g", median).text);
    }
    Summary summary = count ? statistics_summarise(draft->times_ns, count) : (Summary){0};
    if (summary.median <= 0) {
        row->status = STATUS_SKIPPED;
        row->reason = "its tool measured no time above 0";
        return;
    }
    row->median_ns = summary.median;
    row->min_ns = summary.least;
    row->q1_ns = summary.q1;
    row->q3_ns = summary.q3;
    row->samples = (double)count;
    row->rounds_ns = text_string(rounds);
}

static int by_text(const void *left, const void *right) {
    return strcmp(*(char *const *)left, *(char *const *)right);
}

void draft_finish(Draft *draft, Results *results) {
    Row row = draft->row;
    Text params = {0}, rounds = {0};
    if (draft->pairs.count)
        qsort(draft->pairs.items, draft->pairs.count, sizeof(char *), by_text);
    for (size_t i = 0; i < draft->pairs.count; i++)
        text_append_item(&params, " ", draft->pairs.items[i]);
    row.variant = draft->variant.length ? draft->variant.data : "unnamed";
    row.size = text_string(&draft->size);
    row.params = text_string(&params);
    if (row.status == STATUS_OK)
        summarise_times(draft, &row, &rounds);
    if (row.status != STATUS_OK)
        row.rate = NAN;
    results_add(results, &row);
    text_free(&params);
    text_free(&rounds);
}

void draft_free(Draft *draft) {
    text_free(&draft->variant);
    text_free(&draft->size);
    words_free(&draft->pairs);
    free(draft->times_ns);
}

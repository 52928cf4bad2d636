/* What the report is of: its devices, hosts, dates and labels. */
#include "src/records/report/page.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_NAMES = 3 };

/* Appends "a, b and c", or "a, b, c and 5 more". Frees the names. */
static void append_names(Text *text, Words *names) {
    size_t shown = size_min(names->count, MOST_NAMES);
    for (size_t i = 0; i < shown; i++)
        text_append(text, "%s%s", !i ? "" : i + 1 == names->count ? " and " : ", ", names->items[i]);
    if (shown < names->count)
        text_append(text, " and %zu more", names->count - shown);
    words_free(names);
}

static RowGroup main_rows(const Page *page) {
    return page->cases.count ? page->cases : page->checks;
}

/* The distinct values of a field. */
static Words values_of(RowGroup rows, const char *field) {
    Words values = {0};
    Grouping grouping = grouping_by(rows.entries, rows.count, field);
    for (size_t i = 0; i < grouping.count; i++) {
        char *value = entry_field(grouping.groups[i].entries, field);
        if (*value)
            words_add(&values, value);
        free(value);
    }
    grouping_free(&grouping);
    return values;
}

static bool names_a_device(const Row *row) {
    /* OpenCL has its own name for the CPU. */
    return !row_is_split(row) &&
           (strcmp(row->backend, "opencl") != 0 || strcmp(row->device_kind, "cpu") != 0);
}

static bool is_on_gpu(const Row *row) {
    return !row_is_split(row) && strcmp(row->device_kind, "gpu") == 0;
}

void setting_append_title(Text *text, const Page *page) {
    RowGroup gpus = rows_keep(main_rows(page), is_on_gpu),
             others = rows_keep(main_rows(page), names_a_device);
    Words names = values_of(gpus.count ? gpus : others.count ? others : main_rows(page), "device");
    text_append(text, "%s%s", page->cases.count ? "Benchmarks" : "Node check", names.count ? " on " : "");
    append_names(text, &names);
    free(gpus.entries);
    free(others.entries);
}

static void append_dates(Text *text, RowGroup rows) {
    const char *first = NULL, *last = NULL;
    for (size_t i = 0; i < rows.count; i++) {
        const char *date = rows.entries[i].row->date;
        first = *date && (!first || strcmp(date, first) < 0) ? date : first;
        last = *date && (!last || strcmp(date, last) > 0) ? date : last;
    }
    if (first && last)
        text_append(text, strncmp(first, last, 10) ? " Measured from %.10s to %.10s." : " Measured on %.10s.",
                    first, last);
}

void setting_append_details(Text *text, const Page *page) {
    RowGroup rows = main_rows(page);
    Words hosts = values_of(rows, "host"), processors = {0}, labels = values_of(rows, "label");
    double threads = 0;
    for (size_t i = 0; i < rows.count && processors.count <= MOST_NAMES; i++) {
        const Row *row = rows.entries[i].row;
        if (strcmp(row->device_kind, "cpu") == 0 && names_a_device(row) && *row->device)
            words_intern(&processors, row->device);
        threads = fmax(threads, row->threads);
    }
    if (hosts.count)
        text_append(text, "Host%s ", plural(hosts.count));
    append_names(text, &hosts);
    if (processors.count)
        text_append(text, text->length ? ", with " : "With ");
    bool has_threads = processors.count && threads > 1;
    append_names(text, &processors);
    text_append(text, "%s%s", has_threads ? label_printf(" at up to %.0f threads", threads).text : "",
                text->length ? "." : "");
    append_dates(text, rows);
    bool has_labels = labels.count;
    text_append(text, "%s", has_labels ? " Labelled " : "");
    append_names(text, &labels);
    text_append(text, "%s", has_labels ? "." : "");
    for (size_t i = 0; page->request->where && i < page->request->where->count; i++)
        text_append(text, " Only rows with %s.", page->request->where->items[i]);
}

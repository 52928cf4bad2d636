#include "src/records/row.h"

#include "src/records/params.h"

#include <ctype.h>
#include <math.h>
#include <string.h>
#include <strings.h>
#include <time.h>

#define FIELD(name, kind)                                                                                    \
    { #name, COLUMN_##kind, offsetof(Row, name) }

const Column row_columns[] = {
    {"format", COLUMN_FORMAT, 0},
    FIELD(workload, TEXT),
    FIELD(variant, TEXT),
    FIELD(backend, TEXT),
    FIELD(device, TEXT),
    FIELD(device_index, COUNT),
    FIELD(type, TEXT),
    FIELD(size, TEXT),
    FIELD(params, TEXT),
    FIELD(threads, COUNT),
    FIELD(block, COUNT),
    FIELD(pipeline, TEXT),
    FIELD(cache, TEXT),
    FIELD(elements, COUNT),
    FIELD(status, STATUS),
    FIELD(reason, TEXT),
    FIELD(median_ns, NUMBER),
    FIELD(min_ns, NUMBER),
    FIELD(q1_ns, NUMBER),
    FIELD(q3_ns, NUMBER),
    FIELD(samples, COUNT),
    FIELD(rounds_ns, TEXT),
    FIELD(setup_ns, NUMBER),
    FIELD(upload_ns, NUMBER),
    FIELD(compute_ns, NUMBER),
    FIELD(download_ns, NUMBER),
    FIELD(rate, NUMBER),
    FIELD(unit, TEXT),
    FIELD(ceiling, NUMBER),
    FIELD(of_peak, NUMBER),
    FIELD(answer, TEXT),
    FIELD(error, NUMBER),
    FIELD(device_kind, TEXT),
    FIELD(device_id, TEXT),
    FIELD(host, TEXT),
    FIELD(driver, TEXT),
    FIELD(library, TEXT),
    FIELD(version, TEXT),
    FIELD(date, TEXT),
    FIELD(merge_ns, NUMBER),
    FIELD(exchange_ns, NUMBER),
    FIELD(chunks, COUNT),
    FIELD(speedup, NUMBER),
    FIELD(efficiency, NUMBER),
    FIELD(shares, TEXT),
    FIELD(bytes, COUNT),
    FIELD(verdict, TEXT),
    FIELD(config, TEXT),
    [FLAGS_COLUMN] = FIELD(flags, TEXT),
    FIELD(source, TEXT),
    FIELD(elapsed_s, NUMBER),
    FIELD(clock_mhz, NUMBER),
    FIELD(celsius, NUMBER),
    FIELD(watts, NUMBER),
    FIELD(label, TEXT),
    FIELD(cycles, NUMBER),
    FIELD(joules, NUMBER),
    FIELD(counters, TEXT),
    FIELD(explanation, TEXT),
};

Row row_empty(void) {
    Row row = {.status = STATUS_OK};
    for (const Column *column = row_columns; column < row_columns + ROW_COLUMNS; column++) {
        if (column->kind == COLUMN_TEXT)
            row_set_text(&row, column, "");
        else if (column_is_numeric(column))
            row_set_number(&row, column, NAN);
    }
    return row;
}

bool row_is_check(const Row *row) {
    return strcmp(row->workload, CHECK_WORKLOAD) == 0;
}

bool row_is_timeline(const Row *row) {
    return row_is_check(row) && strcmp(row->variant, CHECK_TIMELINE) == 0;
}

bool row_has_flag(const Row *row, const char *flag) {
    for (const char *code = row->flags; *code; code += strspn(code, " ")) {
        size_t length = strcspn(code, " ");
        if (length == strlen(flag) && strncmp(code, flag, length) == 0)
            return true;
        code += length;
    }
    return false;
}

bool row_is_timed(const Row *row) {
    return row->status == STATUS_OK && row->median_ns > 0;
}

Label row_date_now(void) {
    Label date;
    struct tm parts;
    strftime(date.text, sizeof date.text, "%Y-%m-%dT%H:%M:%SZ", gmtime_r(&(time_t){time(NULL)}, &parts));
    return date;
}

double row_seconds(const Row *row) {
    struct tm parts = {0}, zone = {0};
    const char *rest = strptime(row->date, "%Y-%m-%d", &parts);
    if (rest && (*rest == 'T' || *rest == ' '))
        rest = strptime(rest + 1, "%H:%M", &parts);
    if (rest && *rest == ':')
        rest = strptime(rest + 1, "%S", &parts);
    if (!rest)
        return NAN;
    if (!strptime(rest + strspn(rest, ".0123456789"), "%z", &zone))
        zone.tm_gmtoff = 0;
    return (double)(timegm(&parts) - zone.tm_gmtoff);
}

bool row_is_split(const Row *row) {
    return strcmp(row->backend, "split") == 0;
}

bool row_is_pageable(const Row *row) {
    return params_have(row->params, "host-memory", "pageable");
}

bool rows_share_workload(const Row *a, const Row *b) {
    return !strcmp(a->workload, b->workload) && !strcmp(a->type, b->type) && !strcmp(a->host, b->host);
}

Label row_threads_label(const Row *row) {
    return isnan(row->threads) ? (Label){""}
                               : label_printf("%.0f thread%s", row->threads, row->threads == 1 ? "" : "s");
}

Label row_size_label(const Row *row) {
    Shape shape;
    return shape_parse(row->size, &shape, &(Error){0}) ? label_shape_short(shape)
                                                       : label_printf("%s", row->size);
}

const char *status_name(Status status) {
    static const char *const names[] = {"ok", "skipped", "wrong", "error"};
    return names[status];
}

const Column *column_find(const char *name) {
    for (const Column *column = row_columns; column < row_columns + ROW_COLUMNS; column++)
        if (*column->name == tolower((unsigned char)*name) && strcasecmp(column->name, name) == 0)
            return column;
    return NULL;
}

const Column *column_find_value(const char *name) {
    return column_find(strcasecmp(name, "time") == 0         ? "median_ns"
                       : strcasecmp(name, "throughput") == 0 ? "rate"
                                                             : name);
}

/* Seven digits are far below any timer's noise, and keep the file readable. */
Label row_label_number(double number) {
    if (!isfinite(number))
        return (Label){{0}};
    bool in_full = fabs(number) >= 1e6 && fabs(number) < 1e19;
    return label_printf(in_full ? "%.0f" : "%.7g", number);
}

const char *row_text(const Row *row, const Column *column, Label *buffer) {
    if (column->kind == COLUMN_STATUS)
        return status_name(row->status);
    if (column->kind == COLUMN_TEXT)
        return *(const char *const *)((const char *)row + column->offset);
    *buffer = row_label_number(column->kind == COLUMN_FORMAT ? RESULTS_FORMAT : row_number(row, column));
    return buffer->text;
}

double row_number(const Row *row, const Column *column) {
    return column_is_numeric(column) ? *(const double *)((const char *)row + column->offset) : NAN;
}

void row_set_text(Row *row, const Column *column, const char *text) {
    *(const char **)((char *)row + column->offset) = text;
}

void row_set_number(Row *row, const Column *column, double number) {
    *(double *)((char *)row + column->offset) = number;
}

bool row_text_needs_guard(const char *text) {
    return *text && strchr("=+-@'", *text);
}

/* One result: a row of the results file. docs/results.md gives each column's meaning. */
#pragma once

#include "base/size.h"

#include <stdbool.h>
#include <stddef.h>

enum { RESULTS_FORMAT = 1 };

typedef enum Status { STATUS_OK, STATUS_SKIPPED, STATUS_WRONG, STATUS_ERROR } Status;

/* A row borrows its strings. Unknown is "" for text, never NULL, and NAN for a number. */
typedef struct Row {
    const char *workload, *variant, *backend, *device;
    double device_index;
    const char *type, *size, *params;
    double threads, block;
    const char *pipeline, *cache;
    double elements;
    Status status;
    const char *reason;
    double median_ns, min_ns, q1_ns, q3_ns, samples;
    const char *rounds_ns;
    double setup_ns, upload_ns, compute_ns, download_ns;
    double rate;
    const char *unit;
    double ceiling, of_peak;
    const char *answer;
    double error;
    const char *device_kind, *device_id, *host, *driver, *library, *version, *date;
    double merge_ns, exchange_ns, chunks, speedup, efficiency;
    const char *shares;
    double bytes;
    const char *verdict, *config, *flags, *source;
    double elapsed_s, clock_mhz, celsius, watts;
    const char *label;
    double cycles, joules;
    const char *counters, *explanation;
} Row;

/* Codes in the `flags` column, which has spaces between them. Programs decide by these, and never by a
 * variant's name or a message. */
#define FLAG_TUNED "tuned"                 /* its variant is the top of a ladder */
#define FLAG_ADDED "added"                 /* a rung that --source added to the ladder */
#define FLAG_STREAMED "streamed"           /* its input was read from its file during the run */
#define FLAG_POWER_LIMITED "power-limited" /* a rate that a power limit held down, and no fault */
#define FLAG_AVERAGED "averaged"           /* each time is a loop's mean, and so finer than the timer */
#define FLAG_LATENCY "latency"             /* a point of a load's time against the footprint (levels.h) */
#define FLAG_BANDWIDTH "bandwidth"         /* a point of the read rate against the footprint */
#define FLAG_PAST_CACHES "past-caches"     /* such a point, at twice the last cache's stated size or more */
#define FLAG_IMPORTED "imported"           /* another tool timed it, so its answer was not checked */
#define FLAG_HOT "hot"                     /* a point of a timeline at which heat held the clock down */
#define FLAG_BRAKED "braked"               /* or a hardware brake did */

/* The node check's rows; the variant of those that are points of its timeline and have no verdict; and that
 * of the one that counts a node's devices. */
#define CHECK_WORKLOAD "check"
#define CHECK_TIMELINE "timeline"
#define CHECK_DEVICES "devices"

bool row_is_check(const Row *row);
bool row_is_timeline(const Row *row);
bool row_has_flag(const Row *row, const char *flag);

/* Whether it is `ok`, and has a time. */
bool row_is_timed(const Row *row);
/* A row with every column unknown. */
Row row_empty(void);
/* For the date column. */
Label row_date_now(void);
/* Its date in seconds since 1970, or NAN. It reads ISO 8601: a day, perhaps with a time and a zone. */
double row_seconds(const Row *row);
/* Whether several devices shared its problem under --split. */
bool row_is_split(const Row *row);
/* Whether it ran with --host-memory=pageable. */
bool row_is_pageable(const Row *row);
/* Whether they have one workload, type and host. */
bool rows_share_workload(const Row *a, const Row *b);
/* The size as people read it: 2^20, 512x512. */
Label row_size_label(const Row *row);
/* "1 thread" or "16 threads"; "" if it has no thread count. */
Label row_threads_label(const Row *row);
const char *status_name(Status status);

typedef enum ColumnKind { COLUMN_FORMAT, COLUMN_TEXT, COLUMN_NUMBER, COLUMN_COUNT, COLUMN_STATUS } ColumnKind;

/* COLUMN_COUNT is a number that is always whole. */
typedef struct Column {
    const char *name;
    ColumnKind kind;
    size_t offset; /* in Row */
} Column;

enum { FLAGS_COLUMN = 48, ROW_COLUMNS = 59 };

/* In the order of the file. */
extern const Column row_columns[ROW_COLUMNS];

/* Compares without case; NULL for an unknown name. */
const Column *column_find(const char *name);
/* The same, but `time` is median_ns and `throughput` is rate. */
const Column *column_find_value(const char *name);

static inline bool column_is_numeric(const Column *column) {
    return column->kind == COLUMN_NUMBER || column->kind == COLUMN_COUNT;
}

/* As the file has a number: "" if it is unknown. */
Label row_label_number(double number);
/* Any column as text, which lives in the row or in `buffer`. Whole numbers have no exponent. */
const char *row_text(const Row *row, const Column *column, Label *buffer);
/* NAN for a column that is not numeric. */
double row_number(const Row *row, const Column *column);
void row_set_text(Row *row, const Column *column, const char *text);
void row_set_number(Row *row, const Column *column, double number);

/* Whether the file stores `text` behind an apostrophe: it starts as a spreadsheet formula does, or with an
 * apostrophe of its own. */
bool row_text_needs_guard(const char *text);

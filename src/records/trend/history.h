/* Results over time: the runs that the rows came from, and each case's rows in that order. */
#pragma once

#include "src/records/query/fields.h"

enum { HISTORY_RUN_LIMIT = 20000 };

/* The rows that were measured together: usually one file. */
typedef struct Run {
    const Entry *first;
    double start; /* in seconds since 1970; NAN if the rows have no date */
    Label name;   /* its label and date, or else its file */
} Run;

typedef struct Visit {
    const Entry *entry;
    size_t run;
} Visit;

/* One case, with at most one row from each run. It follows the case from one machine to the next, unless
 * machines take turns; then each has its own. */
typedef struct Track {
    Visit *visits; /* oldest first */
    size_t count;
    bool is_by_host, is_by_device;
} Track;

/* Borrows the entries. */
typedef struct History {
    Run *runs; /* by date, or as they were given if any row has none */
    size_t run_count;
    Track *tracks; /* by their first row in the files */
    size_t track_count;
} History;

/* More runs than the limit are ERROR_USAGE. Free the history either way. */
bool history_make(const Entry entries[], size_t count, History *history, Error *error);
void history_free(History *history);

/* Tables of results files, printed to stdout. */
#pragma once

#include "src/records/query/query.h"
#include "src/records/table/grid.h"

typedef struct TableRequest {
    Words files, where;
    const char *against; /* or NULL */
    TableFormat format;
    /* With any of these the table is a pivot, and otherwise it is run's. */
    Words rows, columns; /* fields */
    Words values;        /* columns; or time, speedup or step */
    Words summaries;     /* mean, lowest, highest or count */
} TableRequest;

/* Failure is ERROR_USAGE, and prints nothing. */
bool table_print(const TableRequest *request, Error *error);

/* pivot.c. The entries have their `against`, if the request has one. */
bool pivot_print(const TableRequest *request, Entry entries[], size_t count, Error *error);
/* machines.c: each workload's geometric mean against another machine or run, if the rows have several. That
 * is the one that `against` names, or for NULL the first. */
void machines_print(TableFormat format, const FilteredRows *filtered, const char *against);

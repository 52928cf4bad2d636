/* Rows read from results files, and filtered by --where. */
#pragma once

#include "src/records/query/fields.h"
#include "src/records/reader.h"

/* What a table, a plot or a report takes. */
enum { FILTERED_ROWS_LIMIT = 100000 };

typedef struct FilteredRows {
    Results *files;
    size_t file_count;
    Entry *entries; /* those that --where kept, in the order of the files and of their rows */
    size_t count;
    Entry *all; /* before --where, since a speed-up may be over a row that is not shown; may be NULL */
    size_t all_count;
} FilteredRows;

/* Reads `paths` (at least one; "-" is stdin), whose names it borrows. Each of `where`, which may be NULL, is
 * FIELD=VALUE[,VALUE...]. Success means at least one entry, and failure is ERROR_USAGE. Free the rows in
 * either case. Each file's device groups have the figures of sharing_revise. */
bool filtered_rows_load(const Words *paths, const Words *where, FilteredRows *filtered, Error *error);
/* Fails with ERROR_USAGE past FILTERED_ROWS_LIMIT. */
bool filtered_rows_check_limit(const FilteredRows *filtered, Error *error);
void filtered_rows_free(FilteredRows *filtered);

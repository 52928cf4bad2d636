/* The rows that a plot shows: read from the files, and filtered by --where. */
#pragma once

#include "src/records/plot/plot.h"
#include "src/records/reader.h"

enum { FILTERED_ROWS_LIMIT = 100000 };

typedef struct Entry {
    const Row *row;
    const char *file; /* its name, less the folders that all the files share */
    const Column *y;  /* for a derived row, the one column that it is drawn by; else NULL */
} Entry;

typedef struct FilteredRows {
    Results *files;
    size_t file_count;
    Entry *entries;
    size_t count;
} FilteredRows;

/* Borrows the request's file names. Success means at least one entry; free the rows in either case. */
bool filtered_rows_load(const PlotRequest *request, FilteredRows *filtered, Error *error);
void filtered_rows_free(FilteredRows *filtered);

/* A field is a column, a key of `params`, or "file". Fails, with the valid names, if no entry has it. */
bool filtered_rows_check_field(const FilteredRows *filtered, const char *option, const char *name,
                               Error *error);

/* A field's value, "" if the entry has none. The caller frees it. */
char *entry_field(const Entry *entry, const char *name);
/* NAN unless the field holds a number, or a size such as 64M. */
double entry_number(const Entry *entry, const char *name);
/* Adds the keys of the entry's `params` that `names` lacks. */
void entry_add_keys(const Entry *entry, Words *names);

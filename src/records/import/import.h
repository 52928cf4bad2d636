/* Other tools' JSON as result rows. docs/gate.md says how their fields map to columns. */
#pragma once

#include "base/encoding.h"
#include "src/records/reader.h"

#include <jansson.h>

/* Whether the text opens as a JSON object does. */
bool import_is_json(Decoded text);
/* For text that could not be read as a table: fails if JSON follows other output, as it may on stdout. */
bool import_check_no_json(const char *name, Decoded text, Error *error);
/* Appends the rows of one document, or of several in a row. Failure is ERROR_USAGE. */
bool import_json(const char *name, Decoded text, Results *results, Error *error);

/* A file for each format. On failure, the error names the entry, and import_json adds the file. */
bool import_google(const json_t *document, Results *results, Error *error);
bool import_hyperfine(const json_t *document, Results *results, Error *error);

/* draft.c: one case, while a format's file gathers it. */
typedef struct Draft {
    Row row; /* borrows from the document */
    Text variant, size;
    Words pairs;
    double *times_ns; /* in the order that they were measured */
    size_t time_count;
} Draft;

/* `size` and `threads` go to their columns, and any other key to `params`. */
void draft_set_parameter(Draft *draft, const char *key, const char *value);
/* False unless `time` is a number from 0 up. */
bool draft_add_time(Draft *draft, const json_t *time, double unit_ns);
/* Appends the row, with the statistics of its times. */
void draft_finish(Draft *draft, Results *results);
void draft_free(Draft *draft);

/* "" unless the member is a string. */
const char *import_string(const json_t *object, const char *key);

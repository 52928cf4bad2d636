/* Reads results files, as written or as a spreadsheet saved them, and other tools' JSON.
 * docs/results.md lists what is tolerated. */
#pragma once

#include "base/file.h"
#include "base/text.h"
#include "src/records/row.h"

#include <stdint.h>

enum { READER_BYTE_LIMIT = 1 << 30, READER_ROW_LIMIT = 1 << 22 };

typedef struct Results {
    Row *rows; /* in the file's order, duplicated cases included */
    size_t count;
    uint64_t cut_line; /* a last line that was cut off and left out, for the caller to warn of; else 0 */
    Words storage;     /* the rows' strings */
} Results;

/* Reads `path` ("-" is stdin) in time and memory linear in its size. Success means at least one row.
 * Failure is ERROR_USAGE, names the file and the line, and leaves nothing to free. */
bool reader_read(const char *path, Results *results, Error *error);
/* The same for text in memory. */
bool reader_parse(const char *name, Bytes text, Results *results, Error *error);
/* reader_read, with a warning on stderr for a line that was cut off. */
bool reader_load(const char *path, Results *results, Error *error);
/* Appends a copy of `row` that has its own strings. `results` may start zeroed. */
Row *results_add(Results *results, const Row *row);
void results_free(Results *results);

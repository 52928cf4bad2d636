/* Writes a results file row by row. Each row is one write, and a failed one is cut off again, so that the
 * file is valid however the program ends. */
#pragma once

#include "base/text.h"
#include "src/records/row.h"

typedef struct Writer Writer;

/* Appends `pattern`, with the host name for each %h. */
void writer_expand_path(Text *path, const char *pattern);

/* Appends a cell of CSV that every reader, spreadsheets too, takes as this text. */
void writer_append_text(Text *line, const char *text);

/* Locks `path` ("-" is stdout) until the writer is closed. If it cannot be written, or has another writer,
 * this fails with ERROR_USAGE and gives NULL. The file is neither created nor emptied yet. Commands call
 * files_open_writer, which also keeps it from naming an input. */
Writer *writer_open(const char *path, Error *error);
/* An old file stays until a case has been measured: `skipped` and `error` rows wait for the first `ok` or
 * `wrong` one. From then on, and where there is no old file, each row is written at once. */
bool writer_add(Writer *writer, const Row *row, Error *error);
/* Makes these rows all that the file holds, in one write and whatever their status, and keeps the lock. If
 * that fails, the file has its old rows or none. Where writer_is_file is false, it can only append. */
bool writer_replace(Writer *writer, const Row rows[], size_t count, Error *error);
/* False for stdout, a pipe or a device, from which a row cannot be taken back. */
bool writer_is_file(const Writer *writer);
/* Frees the writer; NULL is allowed. If rows are still waiting, it says on stderr that the old file stays. */
bool writer_close(Writer *writer, Error *error);

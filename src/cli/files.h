/* The files of one command, checked against each other before any work. Every command that reads or writes a
 * file names it here, its inputs first:
 *
 *     Files files = {0};
 *     files_add_input(&files, arguments_value(arguments, "baseline"), error);
 *     Writer *writer = files_open_writer(&files, "csv", arguments_value(arguments, "csv"), error);
 *     ... work, if error_ok(error) ...
 *     writer_close(writer, error);
 *     files_release(&files);
 *
 * An output is refused if it is an input, another output, this program or the file that stdout or stderr goes
 * to, by any link; if it cannot be written; or if another gpubench is writing it. A refusal is ERROR_USAGE,
 * and no file has changed. Each call does nothing if its path is NULL or `error` is already set. Under MPI,
 * only the rank that writes names the outputs. */
#pragma once

#include "base/lock.h"
#include "src/records/writer.h"

/* Starts zeroed. */
typedef struct Files {
    Words inputs, outputs, options; /* the last has the option that named each output */
    Lock *locks;
    size_t lock_count;
} Files;

/* "-" is stdin. Refuses a file that stdout is redirected to. */
void files_add_input(Files *files, const char *path, Error *error);
/* `paths` may be NULL. */
void files_add_inputs(Files *files, const Words *paths, Error *error);
/* For an output that file_write_atomic will write. It stays locked until files_release. It may not be "-",
 * nor replace a results file. `option` is for messages, and has no dashes. */
void files_add_output(Files *files, const char *option, const char *path, Error *error);
/* For rows. In `pattern`, %h is the host name, and "-" is stdout. The writer holds the lock until it is
 * closed. Gives NULL if there is no pattern, or on failure. */
Writer *files_open_writer(Files *files, const char *option, const char *pattern, Error *error);
void files_release(Files *files);

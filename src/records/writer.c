#include "src/records/writer.h"

#include "base/interrupt.h"
#include "base/lock.h"
#include "base/memory.h"
#include "base/sheet.h"
#include "base/system.h"
#include "base/terminal.h"
#include "src/records/utf8.h"

#include <csv.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Leaves room for a guard and one last character, so that the reader accepts whatever is written. */
enum { TEXT_LIMIT = SHEET_CELL_LIMIT - 8 };

struct Writer {
    char *path;
    bool is_stdout, is_file;
    bool keeps_old; /* the file has rows of an earlier run, and nothing has been measured */
    Lock lock;
    Text waiting; /* lines that are not written yet */
    off_t length; /* of the complete lines that are */
};

/* One trimmed line of valid UTF-8 that no spreadsheet takes for a formula. */
static Text clean_text(const char *text) {
    Text clean = {0};
    while (*text && ((unsigned char)*text <= ' ' || *text == 0x7f))
        text++;
    text_append_bytes(&clean, "'", row_text_needs_guard(text));
    utf8_append_printable(&clean, text, TEXT_LIMIT);
    while (clean.length && clean.data[clean.length - 1] == ' ')
        clean.data[--clean.length] = '\0';
    return clean;
}

void writer_append_text(Text *line, const char *text) {
    Text cell = clean_text(text);
    /* A semicolon is quoted too, since it is the separator of many spreadsheets. */
    if (strpbrk(cell.data, "\",;")) {
        size_t size = csv_write(NULL, 0, cell.data, cell.length);
        char *quoted = memory_new(size, 1);
        text_append_bytes(line, quoted, csv_write(quoted, size, cell.data, cell.length));
        free(quoted);
    } else {
        text_append_bytes(line, cell.data, cell.length);
    }
    text_free(&cell);
}

/* A NULL row gives the header. */
static void append_line(Text *line, const Row *row) {
    for (size_t i = 0; i < ROW_COLUMNS; i++) {
        const Column *column = &row_columns[i];
        Label buffer;
        const char *text = row ? row_text(row, column, &buffer) : column->name;
        if (column->kind == COLUMN_TEXT)
            writer_append_text(line, text);
        else
            text_append(line, "%s", text);
        text_append_bytes(line, i + 1 < ROW_COLUMNS ? "," : "\n", 1);
    }
}

static bool fail_to_write(const Writer *writer, Error *error) {
    return error_set(error, ERROR_SYSTEM, "cannot write results to %s: %s",
                     writer->is_stdout ? "standard output" : writer->path, strerror(errno));
}

/* The first lines go over the old file's, since a new file would not have the lock. The rest is cut off only
 * then, so that a disk that takes nothing leaves the old file whole. */
static bool write_waiting(Writer *writer, Error *error) {
    int descriptor = writer->is_stdout ? STDOUT_FILENO : writer->lock.file;
    const Text *lines = &writer->waiting;
    size_t done = 0;
    bool ok = !writer->is_file || lseek(descriptor, writer->length, SEEK_SET) >= 0;
    while (ok && done < lines->length) {
        ssize_t count = write(descriptor, lines->data + done, lines->length - done);
        done += count > 0 ? (size_t)count : 0;
        ok = count >= 0 || errno == EINTR ||
             (writer->is_stdout && !terminal_is_dropped() && terminal_drop_if_unread());
    }
    if (ok)
        writer->length += (off_t)done;
    else
        fail_to_write(writer, error);
    if (writer->is_file && (ok || done) && ftruncate(descriptor, writer->length) != 0)
        return fail_to_write(writer, error);
    return ok;
}

/* Until the cut, the file may be part new and part old. */
static bool write_to_file(Writer *writer, Error *error) {
    interrupt_hold();
    bool written = write_waiting(writer, error);
    interrupt_release();
    return written;
}

static void queue_row(Writer *writer, const Row *row) {
    if (!writer->length && !writer->waiting.length)
        append_line(&writer->waiting, NULL);
    append_line(&writer->waiting, row);
}

static bool flush(Writer *writer, Error *error) {
    bool written =
        (writer->length || writer->is_stdout || lock_open_file(&writer->lock, writer->path, error)) &&
        (writer->is_file ? write_to_file : write_waiting)(writer, error);
    writer->keeps_old = false;
    text_free(&writer->waiting);
    return written;
}

Writer *writer_open(const char *path, Error *error) {
    bool is_stdout = strcmp(path, "-") == 0;
    Lock lock = {-1, -1};
    if (!is_stdout && !lock_take(&lock, path, error))
        return NULL;
    struct stat status;
    bool exists = !is_stdout && stat(path, &status) == 0;
    bool is_file = exists ? S_ISREG(status.st_mode) : !is_stdout;
    Writer *writer = memory_new(1, sizeof *writer);
    *writer =
        (Writer){memory_copy_string(path), is_stdout, is_file, exists && is_file && status.st_size, lock};
    return writer;
}

bool writer_add(Writer *writer, const Row *row, Error *error) {
    queue_row(writer, row);
    return (writer->keeps_old && row->status != STATUS_OK && row->status != STATUS_WRONG) ||
           flush(writer, error);
}

bool writer_replace(Writer *writer, const Row rows[], size_t count, Error *error) {
    text_free(&writer->waiting);
    writer->length = writer->is_file ? 0 : writer->length;
    for (size_t i = 0; i < count; i++)
        queue_row(writer, &rows[i]);
    return flush(writer, error);
}

bool writer_is_file(const Writer *writer) {
    return writer->is_file;
}

bool writer_close(Writer *writer, Error *error) {
    if (!writer)
        return true;
    bool closed = lock_release(&writer->lock) || fail_to_write(writer, error);
    text_make_printable(writer->path);
    if (writer->waiting.length)
        fprintf(stderr, "gpubench: warning: nothing was measured, so %s is left as it was\n", writer->path);
    text_free(&writer->waiting);
    free(writer->path);
    free(writer);
    return closed;
}

void writer_expand_path(Text *path, const char *pattern) {
    for (; *pattern; pattern++) {
        bool is_host = pattern[0] == '%' && pattern[1] == 'h';
        text_append_bytes(path, is_host ? system_host_name() : pattern,
                          is_host ? strlen(system_host_name()) : 1);
        pattern += is_host;
    }
}

#include "base/sheet.h"

#include "base/delimiter.h"
#include "base/memory.h"
#include "base/text.h"

#include <csv.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* libcsv is fed this much at a time, so that an endless cell is noticed before it has been copied. */
enum { FEED_BYTES = 4096, LABEL_BYTES = 40 };

typedef struct Reader {
    Sheet *sheet;
    SheetVisitor *visit;
    void *context;
    Error *error;
    struct csv_parser parser;
    SheetRow row;
    Text cells;      /* the open row's, each with its zero byte */
    size_t capacity; /* of row.cells */
    bool row_open, stopped;
} Reader;

bool sheet_fail(const Sheet *sheet, uint64_t line, Error *error, const char *format, ...) {
    Error cause = {0};
    va_list arguments;
    va_start(arguments, format);
    error_set_list(&cause, ERROR_USAGE, format, arguments);
    va_end(arguments);
    text_make_printable(cause.text);
    return error_set(error, ERROR_USAGE, "%s, line %" PRIu64 ": %s", sheet->name, line, cause.text);
}

Label sheet_label(const char *cell) {
    int length = (int)strnlen(cell, LABEL_BYTES);
    while (length > 0 && (cell[length] & 0xc0) == 0x80)
        length--;
    Label label = label_printf("%.*s%s", length, cell, cell[length] ? "..." : "");
    text_make_printable(label.text);
    return label;
}

static void fail(Reader *reader, const char *problem) {
    if (!reader->stopped)
        sheet_fail(reader->sheet, reader->row.line, reader->error, "%s", problem);
    reader->stopped = true;
}

static void fail_long_cell(Reader *reader) {
    fail(reader, "a cell is longer than 64 KiB; look for a quote that is not closed");
}

/* The length of the blank, no-break space or stray BOM at one edge of `length` bytes; 0 if there is none. */
static size_t padding(const char *cell, size_t length, bool at_end) {
    static const char *const pads[] = {" ", "\t", "\r", "\n", "\xc2\xa0", "\xef\xbb\xbf"};
    if (!length || (signed char)cell[at_end ? length - 1 : 0] > ' ')
        return 0;
    for (size_t i = 0; i < COUNT_OF(pads); i++) {
        size_t size = strlen(pads[i]);
        if (size <= length && memcmp(at_end ? cell + length - size : cell, pads[i], size) == 0)
            return size;
    }
    return 0;
}

static void end_cell(void *data, size_t length, void *context) {
    Reader *reader = context;
    const char *cell = length ? data : "";
    if (length > SHEET_CELL_LIMIT)
        fail_long_cell(reader);
    for (size_t size; (size = padding(cell, length, false)); length -= size)
        cell += size;
    for (size_t size; (size = padding(cell, length, true));)
        length -= size;
    if (reader->stopped || (!length && reader->sheet->delimiter == ' '))
        return;
    if (reader->row.count == SHEET_COLUMN_LIMIT || reader->cells.length + length > SHEET_ROW_LIMIT) {
        fail(reader, "the row has over 2^22 cells or 128 MiB; break it into lines");
        return;
    }
    text_append_bytes(&reader->cells, cell, length);
    text_append_bytes(&reader->cells, "", 1);
    reader->row.count++;
}

static void end_row(int terminator, void *context) {
    Reader *reader = context;
    SheetRow *row = &reader->row;
    /* A lone "" is how a table of one column tells an empty cell from a blank row. */
    bool has_text = reader->cells.length > row->count || (row->count == 1 && *row->text == '"');
    if (has_text && !reader->stopped) {
        if (row->count > reader->capacity) {
            free(row->cells);
            reader->capacity = 2 * row->count;
            row->cells = memory_new(reader->capacity, sizeof *row->cells);
        }
        char *cell = reader->cells.data;
        for (size_t i = 0; i < row->count; i++, cell += strlen(cell) + 1)
            row->cells[i] = cell;
        row->terminated = terminator != -1;
        reader->stopped = !reader->visit(row, reader->context, reader->error);
    }
    reader->cells.length = row->count = 0;
    reader->row_open = false;
}

/* Returns the start of the next line. */
static const char *next_line(const char *cursor, const char *end) {
    while (cursor < end && *cursor != '\n' && *cursor != '\r')
        cursor++;
    if (end - cursor >= 2 && cursor[0] == '\r' && cursor[1] == '\n')
        return cursor + 2;
    return cursor < end ? cursor + 1 : end;
}

/* A comment may hold any quotes, but #1001,"1,234.5" is a row like the others. */
static bool has_quoting(const char *start, const char *end) {
    if (*start != '#')
        return true;
    size_t quotes = 0;
    for (const char *cursor = start; cursor < end; cursor++)
        quotes += *cursor == '"';
    return quotes && quotes % 2 == 0 && start[1] != ' ' && start[1] != '#';
}

/* libcsv counts no lines, so it gets them one by one. A stray quote (5" disk) is harmless within a line. In a
 * row of several lines it may have swallowed other rows, so there the quoting must be strictly right. */
static void read_line(Reader *reader, const char *start, const char *end, uint64_t line) {
    struct csv_parser *parser = &reader->parser;
    csv_set_opts(parser, CSV_REPALL_NL | (reader->row_open ? CSV_STRICT : 0));
    if (!reader->row_open) {
        csv_set_quote(parser, has_quoting(start, end) ? '"' : '\0');
        reader->row.text = start;
        reader->row.text_end = end;
        reader->row.line = line;
        reader->row_open = true;
    }
    for (size_t size; start < end && !reader->stopped; start += size) {
        size = end - start < FEED_BYTES ? (size_t)(end - start) : FEED_BYTES;
        if (csv_parse(parser, start, size, end_cell, end_row, reader) != size)
            fail(reader, "the quotes do not pair up; inside a quoted cell, write a quote twice");
        if (csv_get_buffer_size(parser) > SHEET_CELL_LIMIT + 2 * FEED_BYTES)
            fail_long_cell(reader);
    }
}

bool sheet_visit(Sheet *sheet, SheetVisitor *visit, void *context, Error *error) {
    Reader reader = {.sheet = sheet, .visit = visit, .context = context, .error = error};
    struct csv_parser *parser = &reader.parser;
    csv_init(parser, 0);
    csv_set_delim(parser, (unsigned char)sheet->delimiter);
    csv_set_blk_size(parser, FEED_BYTES);
    const char *end = sheet->text.end;
    uint64_t line = sheet->has_sep_line ? 2 : 1;
    for (const char *cursor = sheet->text.start, *next; cursor < end && !reader.stopped; cursor = next) {
        next = next_line(cursor, end);
        read_line(&reader, cursor, next, line++);
    }
    csv_set_opts(parser, CSV_STRICT | CSV_STRICT_FINI);
    if (!reader.stopped && csv_fini(parser, end_cell, end_row, &reader) != 0) {
        if (reader.row.text_end == end && end[-1] != '\n' && end[-1] != '\r')
            sheet->cut_line = reader.row.line;
        fail(&reader, "a quote is never closed; close it, or remove the row if the file was cut short");
    }
    csv_free(parser);
    text_free(&reader.cells);
    free(reader.row.cells);
    return error_ok(error);
}

bool sheet_open(const char *name, Bytes text, Sheet *sheet, Error *error) {
    *sheet = (Sheet){.name = name};
    Decoded *decoded = &sheet->text;
    if (!encoding_decode(name, text, decoded, error))
        return false;
    sheet->delimiter = delimiter_declared(decoded->start, decoded->end);
    sheet->has_sep_line = sheet->delimiter;
    if (sheet->has_sep_line)
        decoded->start = next_line(decoded->start, decoded->end);
    else
        sheet->delimiter = delimiter_guess(decoded->start, decoded->end);
    return true;
}

void sheet_close(Sheet *sheet) {
    free(sheet->text.storage);
}

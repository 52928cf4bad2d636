#include "src/records/reader.h"

#include "base/file.h"
#include "base/memory.h"
#include "base/sheet.h"
#include "src/records/import/import.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* A line above the data is the header if it names this many columns; otherwise it is a title. */
enum { HEADER_NAMES = 3 };
/* The required columns but the time, which a skipped case lacks. */
enum { RESULT_CELLS = 5 };
#define ABSENT SIZE_MAX

typedef struct Reader {
    Sheet *sheet;
    Results *results;
    uint64_t line;
    size_t position[ROW_COLUMNS]; /* of each column among the cells, or ABSENT */
    size_t header_cells;          /* 0 until the header is found */
    size_t needed_cells;          /* up to the last known column */
    uint64_t early_line;          /* a result above the header */
    bool saw_text;
} Reader;

static const Column *column_of_heading(const char *cell) {
    Label name = label_printf("%s", cell);
    for (char *blank = name.text; (blank = strpbrk(blank, " -"));)
        *blank = '_';
    return column_find(name.text);
}

static const char *cell_of(const Reader *reader, const SheetRow *line, const Column *column) {
    size_t position = reader->position[column - row_columns];
    return position < line->count ? line->cells[position] : "";
}

static bool is_header(const Reader *reader, const SheetRow *line) {
    /* Among the data, one look at the status spares a search of every cell. */
    if (reader->header_cells && strcmp(cell_of(reader, line, column_find("status")), "ok") == 0)
        return false;
    size_t names = 0;
    for (size_t i = 0; i < line->count; i++)
        names += column_of_heading(line->cells[i]) != NULL;
    return names >= HEADER_NAMES && (!reader->header_cells || 2 * names > reader->needed_cells);
}

static bool read_header(Reader *reader, const SheetRow *line, Error *error) {
    for (size_t i = 0; i < ROW_COLUMNS; i++)
        reader->position[i] = ABSENT;
    for (size_t i = 0; i < line->count; i++) {
        const Column *column = column_of_heading(line->cells[i]);
        if (!column)
            continue;
        if (reader->position[column - row_columns] != ABSENT)
            return sheet_fail(reader->sheet, reader->line, error,
                              "two columns are named %s; remove or rename one", column->name);
        reader->position[column - row_columns] = i;
        reader->needed_cells = i + 1;
    }
    reader->header_cells = line->count;
    return !reader->early_line ||
           sheet_fail(reader->sheet, reader->early_line, error,
                      "a result stands above the header, as after sorting; move line %" PRIu64 " to the top",
                      line->line);
}

static bool check_format(const Reader *reader, const SheetRow *line, Error *error) {
    const Column *column = column_find("format");
    if (reader->position[column - row_columns] == ABSENT)
        return true;
    const char *cell = cell_of(reader, line, column);
    double format;
    if (!sheet_number(cell, strchr(cell, ',') ? ',' : '.', &format) || !(format >= 1))
        return sheet_fail(reader->sheet, reader->line, error,
                          "format is '%.40s', not %d; remove the line if it is no result", cell,
                          RESULTS_FORMAT);
    return format == RESULTS_FORMAT ||
           sheet_fail(reader->sheet, reader->line, error,
                      "results format %.40s is newer than this program reads (%d); update gpubench", cell,
                      RESULTS_FORMAT);
}

static bool check_columns(const Reader *reader, Error *error) {
    static const char *const required[] = {"workload", "variant", "backend", "size", "status", "median_ns"};
    for (size_t i = 0; i < COUNT_OF(required); i++)
        if (reader->position[column_find(required[i]) - row_columns] == ABSENT)
            return error_set(error, ERROR_USAGE, "%s has no %s column; give a file from 'gpubench run --csv'",
                             reader->sheet->name, required[i]);
    return true;
}

static bool check_length(const Reader *reader, const SheetRow *line, Error *error) {
    size_t count = line->count;
    while (count > reader->header_cells && !*line->cells[count - 1])
        count--;
    return (count >= reader->needed_cells && count <= reader->header_cells) ||
           sheet_fail(reader->sheet, reader->line, error,
                      "%zu cell%s where the header has %zu; mend or remove the line", count, plural(count),
                      reader->header_cells);
}

static const char *keep(Results *results, const char *text) {
    words_add(&results->storage, text);
    return results->storage.items[results->storage.count - 1];
}

static void set_text(Results *results, Row *row, const Column *column, const char *text) {
    /* Most text repeats from row to row, and is then stored once. */
    Label unused;
    const char *above = row > results->rows ? row_text(row - 1, column, &unused) : "";
    row_set_text(row, column, strcmp(text, above) == 0 ? above : *text ? keep(results, text) : "");
}

/* `size` and `rounds_ns` are text, but a spreadsheet respells them when they hold one number. */
static bool is_respelled_number(const Column *column, const char *cell) {
    if (column->offset != offsetof(Row, size) && column->offset != offsetof(Row, rounds_ns))
        return false;
    /* Thousands may be set apart by apostrophes or no-break spaces; plain spaces are between rounds. */
    const char *allowed = " 0123456789.,eE+'\u00a0\u202f\u2009\u2019";
    return !cell[strspn(cell, allowed + (column->offset == offsetof(Row, rounds_ns)))] &&
           cell[strspn(cell, "0123456789")];
}

static bool read_number(Reader *reader, Row *row, const Column *column, const char *cell, Error *error) {
    if (sheet_is_missing(cell))
        return true;
    size_t length = strlen(cell);
    bool is_percent = column->offset == offsetof(Row, of_peak) && length && cell[length - 1] == '%';
    Label bare;
    if (is_percent) {
        while (--length && cell[length - 1] == ' ')
            continue;
        bare = label_printf("%.*s", (int)length, cell);
    }
    bool is_whole = column->kind == COLUMN_COUNT || column->offset == offsetof(Row, size);
    SheetNumber number;
    if (!sheet_read_number(reader->sheet, reader->line, is_percent ? bare.text : cell, is_whole, &number) ||
        !isfinite(number.value) || number.value < 0)
        return sheet_fail(reader->sheet, reader->line, error,
                          "%s is '%.40s', which is not a %snumber from 0 up", column->name, cell,
                          is_whole ? "whole " : "");
    if (column->kind == COLUMN_TEXT)
        row_set_text(row, column, keep(reader->results, label_printf("%.15g", number.value).text));
    else
        row_set_number(row, column, is_percent ? number.value / 100 : number.value);
    return true;
}

static bool find_status(const char *cell, Status *status) {
    for (*status = STATUS_OK; *status <= STATUS_ERROR; ++*status)
        if (strcasecmp(cell, status_name(*status)) == 0)
            return true;
    return false;
}

static bool read_cell(Reader *reader, Row *row, const Column *column, const char *cell, Error *error) {
    if (column->kind == COLUMN_STATUS)
        return find_status(cell, &row->status) ||
               sheet_fail(reader->sheet, reader->line, error,
                          "status is '%.40s'; it must be ok, skipped, wrong or error", cell);
    if (column_is_numeric(column) || is_respelled_number(column, cell))
        return read_number(reader, row, column, cell, error);
    if (column->kind == COLUMN_TEXT)
        set_text(reader->results, row, column, cell + (*cell == '\'' && row_text_needs_guard(cell + 1)));
    return true;
}

/* A file with no `flags` column says these things in words, which are fixed, since no such file is written
 * any more. */
static void infer_flags(Results *results, Row *row) {
    Text flags = {0};
    if (strcmp(row->variant, "tuned") == 0)
        text_append_item(&flags, " ", FLAG_TUNED);
    if (strstr(row->reason, "streamed from its file"))
        text_append_item(&flags, " ", FLAG_STREAMED);
    if (strstr(row->answer, "at its power limit"))
        text_append_item(&flags, " ", FLAG_POWER_LIMITED);
    set_text(results, row, &row_columns[FLAGS_COLUMN], text_string(&flags));
    text_free(&flags);
}

static bool read_row(Reader *reader, const SheetRow *line, Error *error) {
    Results *results = reader->results;
    if (results->count == READER_ROW_LIMIT)
        return sheet_fail(reader->sheet, reader->line, error,
                          "more than the limit of %d rows; split the file", READER_ROW_LIMIT);
    Row *row = MEMORY_APPEND(results->rows, results->count);
    *row = row_empty();
    for (const Column *column = row_columns; column < row_columns + ROW_COLUMNS; column++)
        if (!read_cell(reader, row, column, cell_of(reader, line, column), error))
            return false;
    if (reader->position[FLAGS_COLUMN] == ABSENT)
        infer_flags(results, row);
    return (*row->workload && *row->variant && *row->backend) ||
           sheet_fail(reader->sheet, reader->line, error,
                      "workload, variant or backend is empty; fill it in or remove the line");
}

/* Unlike a title, it has a status and enough other cells. */
static bool is_result(const SheetRow *line) {
    size_t filled = 0;
    bool has_status = false;
    for (size_t i = 0; i < line->count; i++) {
        filled += *line->cells[i] != '\0';
        has_status |= find_status(line->cells[i], &(Status){0});
    }
    return has_status && filled >= RESULT_CELLS;
}

static bool visit_line(const SheetRow *line, void *context, Error *error) {
    Reader *reader = context;
    reader->line = line->line;
    reader->saw_text = true;
    if (is_header(reader, line))
        return read_header(reader, line, error);
    if (!reader->header_cells) {
        if (!reader->early_line && is_result(line))
            reader->early_line = line->line;
        return true;
    }
    if (!line->terminated && line->count < reader->needed_cells) {
        reader->results->cut_line = line->line;
        return true;
    }
    /* The format comes first, since a newer one may have other columns. */
    return check_format(reader, line, error) && check_columns(reader, error) &&
           check_length(reader, line, error) && read_row(reader, line, error);
}

static bool check_not_empty(const Reader *reader, Error *error) {
    const char *problem = !reader->saw_text           ? "is empty"
                          : !reader->header_cells     ? "has no header line naming the results columns"
                          : reader->results->cut_line ? "is cut off in its first row"
                                                      : "has a header but no rows";
    return reader->results->count ||
           error_set(error, ERROR_USAGE, "%s %s; write results with 'gpubench run WORKLOAD --csv=FILE'",
                     reader->sheet->name, problem);
}

static bool read_rows(Sheet *sheet, Results *results, Error *error) {
    results_free(results);
    Reader reader = {.sheet = sheet, .results = results};
    Error cause = {0};
    if (!sheet_visit(sheet, visit_line, &reader, &cause) && !sheet->cut_line)
        return error_set(error, ERROR_USAGE, "%s", cause.text);
    if (sheet->cut_line)
        results->cut_line = sheet->cut_line;
    return check_not_empty(&reader, error);
}

static bool read_table(Sheet *sheet, Results *results, Error *error) {
    Error cause = {0};
    if (read_rows(sheet, results, &cause) && sheet_check_mark(sheet, &cause) &&
        (!sheet_was_misread(sheet) || read_rows(sheet, results, &cause)))
        return true;
    return import_check_no_json(sheet->name, sheet->text, error) &&
           error_set(error, cause.kind, "%s", cause.text);
}

bool reader_parse(const char *name, Bytes text, Results *results, Error *error) {
    *results = (Results){0};
    Sheet sheet;
    bool read = sheet_open(name, text, &sheet, error) &&
                (import_is_json(sheet.text) ? import_json(name, sheet.text, results, error)
                                            : read_table(&sheet, results, error));
    sheet_close(&sheet);
    if (!read)
        results_free(results);
    return read;
}

bool reader_read(const char *path, Results *results, Error *error) {
    *results = (Results){0};
    Bytes text;
    bool read = file_read(path, READER_BYTE_LIMIT, &text, error) &&
                reader_parse(strcmp(path, "-") == 0 ? "standard input" : path, text, results, error);
    bytes_free(&text);
    return read;
}

bool reader_load(const char *path, Results *results, Error *error) {
    if (!reader_read(path, results, error))
        return false;
    char *name = memory_copy_string(file_name(path));
    text_make_printable(name);
    if (results->cut_line)
        fprintf(stderr, "gpubench: warning: %s, line %" PRIu64 " is cut off and was left out\n", name,
                results->cut_line);
    free(name);
    return true;
}

Row *results_add(Results *results, const Row *row) {
    Row original = *row, *copy = MEMORY_APPEND(results->rows, results->count);
    *copy = original;
    for (const Column *column = row_columns; column < row_columns + ROW_COLUMNS; column++)
        if (column->kind == COLUMN_TEXT)
            set_text(results, copy, column, row_text(&original, column, &(Label){{0}}));
    return copy;
}

void results_free(Results *results) {
    free(results->rows);
    words_free(&results->storage);
    *results = (Results){0};
}

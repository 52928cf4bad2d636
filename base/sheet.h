/* Delimited text as people and spreadsheets save it: with a BOM, in UTF-16 or Windows-1252, with CR or CRLF,
 * quotes, blank rows, a `sep=;` line, or decimal commas. The one table reader under results files and numeric
 * input. Every failure is ERROR_USAGE. */
#pragma once

#include "base/encoding.h"
#include "base/size.h"

#include <stddef.h>

enum {
    SHEET_CELL_LIMIT = 1 << 16,   /* bytes in a cell */
    SHEET_COLUMN_LIMIT = 1 << 22, /* cells in a row */
    SHEET_ROW_LIMIT = 1 << 27,    /* bytes in a row */
};

/* The first cell of some kind, for a message; `line` is 0 until there is one. */
typedef struct SheetWitness {
    uint64_t line;
    Label cell;
} SheetWitness;

typedef struct Sheet {
    const char *name; /* for messages */
    Decoded text;
    char delimiter;            /* ',', ';', '\t', or ' ' for runs of blanks; a single column has '\t' */
    bool has_sep_line;         /* which named the delimiter, and is not in `text` */
    uint64_t cut_line;         /* the last line, if a visit failed because it stops inside quotes; else 0 */
    SheetWitness point, comma; /* numbers that read with this decimal mark only */
    bool has_exponent_point;   /* as in 1.5e-08, which counts only if there is neither of those */
    SheetWitness doubtful_point, doubtful_comma; /* 1.234 and 1,234, met before the mark was known */
} Sheet;

typedef struct SheetRow {
    char **cells; /* UTF-8, unquoted and trimmed; valid only during the visit */
    size_t count;
    uint64_t line;               /* where the row starts, from 1 */
    const char *text, *text_end; /* that line, as it is in the file */
    bool terminated;             /* false for a last row that no line end follows */
} SheetRow;

/* Decodes `text`, which must outlive the sheet, and finds its delimiter. Close it after a failure too. */
bool sheet_open(const char *name, Bytes text, Sheet *sheet, Error *error);
void sheet_close(Sheet *sheet);

/* Returns false to stop, with `error` set if that is a failure. */
typedef bool SheetVisitor(const SheetRow *row, void *context, Error *error);
/* Visits each row that is not blank, in time and memory linear in the text. */
bool sheet_visit(Sheet *sheet, SheetVisitor *visit, void *context, Error *error);

/* Sets an error that names the file and the line, and returns false. */
bool sheet_fail(const Sheet *sheet, uint64_t line, Error *error, const char *format, ...) PRINTF_LIKE(4);
/* The start of a cell, fit for a message. */
Label sheet_label(const char *cell);

/* Reads a whole cell as a number whose decimal mark is `mark`, '.' or ','. Exponents, nan and inf are
 * accepted, and so are thousands separators in their proper places. Overflow and underflow to 0 are not. */
bool sheet_number(const char *cell, char mark, double *value);
/* With either mark. */
bool sheet_is_number(const char *cell);
/* Whether it is empty, or what R, pandas, databases or spreadsheets write for a missing value. */
bool sheet_is_missing(const char *cell);

typedef struct SheetNumber {
    double value;
    uint64_t magnitude; /* of an integer, exactly */
    bool is_integer;    /* written without a decimal mark or an exponent, and below 2^64 in size */
    bool is_rounded;    /* a whole number written in full, with digits that `value` has lost */
} SheetNumber;

/* The numbers of a sheet share one decimal mark, which any that reads only one way decides. This reads by the
 * mark known so far, at first the point. `is_whole` rules out a reading with a fraction. */
bool sheet_read_number(Sheet *sheet, uint64_t line, const char *cell, bool is_whole, SheetNumber *number);
/* After the last number: fails if they need both marks, or leave one of them in doubt. */
bool sheet_check_mark(const Sheet *sheet, Error *error);
/* Whether a decimal comma showed too late for some number, so that all must be read once more. */
bool sheet_was_misread(const Sheet *sheet);

/* What one row of numeric input looks like, judged without the rest of the file. */
#pragma once

#include "base/sheet.h"

/* How wide a row is. Programs disagree on whether to write empty cells at the end, so both are kept. */
typedef struct Width {
    size_t cells;
    size_t used; /* up to the last cell that is not empty */
} Width;

typedef struct Outline {
    uint64_t line;
    Width width;
    size_t indent;                       /* empty cells at the start */
    Label start;                         /* the cell after them */
    double key;                          /* its value, or NAN */
    bool has_number, starts_with_number; /* by outline_looks_numeric */
    bool may_be_value;                   /* words round a number: about 1.5, 3 metres */
    bool counts_columns;                 /* 0, 1, 2 ..., which pandas writes for columns without names */
    bool is_fractional;                  /* every cell has a decimal point */
    bool has_quoted_label;               /* the first cell is quoted, but not all are */
    bool is_indented, has_blank_after_comma;
} Outline;

/* For a row with a cell that is not empty. `is_first` allows it to be a title such as "Run 3". */
Outline outline_of(const SheetRow *row, Width width, bool is_first);

/* Cuts a comment off the end of the row, and measures the rest. */
Width outline_trim(const Sheet *sheet, const SheetRow *row);
Width outline_measure(char *const *cells, size_t count);

static inline bool outline_widths_agree(Width a, Width b) {
    return a.cells == b.cells || a.used == b.used;
}

/* Also true of missing values and spoiled numbers, such as 12x, $5 and 3 kg, which must not pass for names.
 */
bool outline_looks_numeric(const char *cell);
/* Whether the cell starts with a # that is not part of a spreadsheet's #N/A or #DIV/0!. */
bool outline_has_hash(const char *cell);

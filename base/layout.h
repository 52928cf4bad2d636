/* Finds the numbers in a text file, among its titles, header, index and comments. */
#pragma once

#include "base/outline.h"
#include "base/text.h"

typedef struct Layout {
    uint64_t first_line; /* from here on, every row is data or a comment */
    Outline first;       /* the first row that is plainly data; its line is 0 in a file without any */
    size_t begin, end;   /* the cells to read from each row */
    Words headings;      /* of the cells to read, or none; the caller frees them, after a failure too */
} Layout;

/* `column` is as for array_read. Changes the sheet's delimiter if that turns out to be inside the numbers.
 * Failure is ERROR_USAGE. */
bool layout_find(Sheet *sheet, const char *column, Layout *layout, Error *error);

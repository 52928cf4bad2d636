/* A table of cells, and its four formats. In each, whatever a cell holds stays text. */
#pragma once

#include "base/text.h"

typedef enum TableFormat { TABLE_TEXT, TABLE_MARKDOWN, TABLE_CSV, TABLE_LATEX } TableFormat;

typedef enum GridRole {
    GRID_KEY,        /* says what a line is; these come first, and are repeated in each block */
    GRID_KEY_NUMBER, /* the same, aligned right */
    GRID_NUMBER,
    GRID_WORD,
    GRID_PROSE, /* the last column only; text wraps it */
} GridRole;

typedef struct GridColumn {
    char *heading;
    GridRole role;
    int width;
    bool is_joined; /* it stays in the block of the column before it, if they fit */
    size_t block;   /* text that is too wide goes on below, with the columns of the next block */
} GridColumn;

typedef struct GridLine {
    Words cells;       /* a line may stop short of the last column */
    char *remark;      /* what text prints after such a line, or NULL */
    const char *style; /* a TERMINAL_ code, or NULL */
    bool has_gap;      /* text leaves a blank line before it */
} GridLine;

/* Starts zeroed, apart from `format`. */
typedef struct TableGrid {
    TableFormat format;
    GridColumn *columns;
    size_t column_count;
    GridLine *lines;
    size_t line_count, shown_count;
} TableGrid;

/* `width` is the least that text gives it. */
GridColumn *grid_add_column(TableGrid *grid, const char *heading, GridRole role, int width);
GridLine *grid_add_line(TableGrid *grid);
/* To the last line. */
void grid_add_cell(TableGrid *grid, const char *text);
/* The columns that text has left for one more, beside the widest cells so far; 0 past the first block. */
int grid_room(TableGrid *grid);
/* Text prints the lines so far, and keeps their widths for the rest. Other formats wait for grid_finish. */
void grid_show(TableGrid *grid);
/* Prints what is left, and frees the grid. */
void grid_finish(TableGrid *grid);

/* A paragraph, or a table's title, to stdout. CSV has neither. */
void grid_print_sentence(TableFormat format, const char *text, const char *style);
void grid_print_title(TableFormat format, const char *bold, const char *rest);

/* documents.c: the formats other than text. */
void document_print_grid(const TableGrid *grid);
void document_print_text(TableFormat format, const char *text);

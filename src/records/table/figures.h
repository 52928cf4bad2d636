/* The columns of figures in run's table. */
#pragma once

#include "src/records/query/query.h"

/* A row, and those that it is compared with. */
typedef struct TableRow {
    const Entry *entry;
    const Row *library;     /* the fastest, or NULL */
    const Row *unpipelined; /* the same case with the pipeline off, or NULL */
} TableRow;

typedef struct FigureColumn {
    const char *heading; /* NULL for the rate's unit, and "" for the name of the --against row */
    int width;           /* what later sizes may need, since a run prints the heading before it has them */
    /* Whether a section with this row has the column. Under `run` the row is yet to be measured, and has 1
     * for each figure that it will have. */
    bool (*applies)(const TableRow *row);
    Label (*cell)(const TableRow *row);
    bool is_joined; /* to the column before it */
} FigureColumn;

/* Ends with a zeroed entry. */
extern const FigureColumn figure_columns[];

/* Such as 1.25x ±0.02, 0.4% or 21.3 us; "-" for what is unknown. */
Label figure_ratio(Ratio ratio);
Label figure_share(double share);
Label figure_time(double nanoseconds);

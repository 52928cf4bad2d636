/* The report: one HTML page that needs no network, no script and no gnuplot. */
#pragma once

#include "src/records/plot/plot.h"
#include "src/records/row.h"

/* What the results file does not say of a row's variant. */
typedef struct Rung {
    const char *idea; /* or "" */
    bool is_aside;    /* the next rung does not build on it */
} Rung;

typedef Rung RungFinder(const Row *row);

/* Writes atomically. Bad files and requests are ERROR_USAGE. */
bool report_write(const Words *files, const char *output, RungFinder *rung_of, Error *error);

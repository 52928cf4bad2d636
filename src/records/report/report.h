/* The report: one HTML page that needs no network, no script and no gnuplot. */
#pragma once

#include "src/records/plot/plot.h"
#include "src/records/query/catalogue.h"

typedef Rung RungFinder(const Row *row);

/* Writes atomically. Bad files and requests are ERROR_USAGE. */
bool report_write(const Words *files, const char *output, RungFinder *rung_of, Error *error);

/* The plot of a node check's timeline: a panel for each quantity, and a line for each device. */
#pragma once

#include "src/records/query/filtered_rows.h"

/* Whether all the rows are the node check's, and some are points of a timeline. */
bool timeline_is_all_to_draw(const FilteredRows *filtered);
/* Appends a gnuplot program, as script_write makes for a figure. Too many devices is ERROR_USAGE. `title` may
 * be NULL. */
bool timeline_write_script(const FilteredRows *filtered, const char *title, const char *format, int columns,
                           Text *script, Error *error);

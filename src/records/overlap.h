/* Where the time of an end-to-end run goes, and what the pipeline gains. */
#pragma once

#include "base/text.h"
#include "src/records/row.h"

/* The stage that takes longest, or NULL if the row has none but computing. */
const char *overlap_limit(const Row *row);
/* The `ok` row without the pipeline that `row` should be compared with, or NULL. */
const Row *overlap_baseline(const Row *row, const Row rows[], size_t count);
/* Appends what staging and overlap each gained for a pipelined row, or why they could not. `baseline` may be
 * NULL. */
void overlap_explain(Text *text, const Row *row, const Row *baseline);

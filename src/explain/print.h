/* What `explain` prints. */
#pragma once

#include "src/records/row.h"

/* For the rows of one problem on one device: a table of their figures, a paragraph for each, and their
 * warnings. */
void explain_print(const Row rows[], size_t count);

/* The table of a device's levels of memory. */
#pragma once

#include "src/records/levels.h"
#include "src/records/query/fields.h"
#include "src/records/table/grid.h"

void level_table_print(TableFormat format, const Levels *levels);
/* One for each sweep of the latency among the entries. */
void level_table_print_all(TableFormat format, const Entry entries[], size_t count);

/* Finishes a bucket of evenly spread keys with no counting pass, and almost no branch. */
#pragma once

#include "bench/sort/cpu/buckets.h"

/* Sorts keys that differ only in their low `bits`; `from` may be `to`. False, with `to` untouched, if they
 * crowd together or are too few or many, for pairs, for floats of both signs, and where no network serves. */
typedef bool ColumnSort(Format format, KeyOrder order, Items from, uint32_t count, Items to, int bits,
                        Workspace *work);
SIMD_DECLARE(ColumnSort, sort_columns);

/* A quicksort in vectors, for keys so uneven that each digit would take few of them out of the fullest bin.
 */
#pragma once

#include "bench/sort/items.h"

/* Sorts keys of one sign from `from` into `to`, which is either `from` or `other`; both are overwritten.
 * False, with nothing done, for pairs, and without AVX2. */
typedef bool Quicksort(Format format, KeyOrder order, Items from, Items other, uint32_t count, Items to);
SIMD_DECLARE(Quicksort, sort_quick);

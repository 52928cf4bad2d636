/* Highway's vqsort, for C. */
#pragma once

#include "base/type.h"

/* Floats come out in IEEE 754's total order. */
void vqsort_sort(Type type, void *keys, size_t count);

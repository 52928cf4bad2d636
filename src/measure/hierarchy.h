/* Finds a device's levels of memory, by a brief sweep of the memory workload. */
#pragma once

#include "src/measure/cases.h"
#include "src/records/levels.h"
#include "src/records/reader.h"

/* The levels point into `rows`, which starts zeroed and is the caller's to free. A probe that broke or was
 * wrong goes to `fault`. */
Levels hierarchy_measure(const DeviceInfo *device, uint64_t max_memory, Results *rows, Error *fault);

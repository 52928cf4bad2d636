/* A `load` for workloads over one list of real numbers, or two of one length. */
#pragma once

#include "bench/problem.h"

/* Arrays of any shape count as flat. The type is the first of i32, i64, f32 and f64 that the workload has and
 * that holds every value exactly; it must have f64. If none does, the input is refused unless --type is
 * given.
 */
bool numbers_load(Source *source, Error *error);
/* Refuses loaded files that hold an integer which f64 would round, unless --type is given. */
bool numbers_check_f64(const Source *source, Error *error);

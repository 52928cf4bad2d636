/* Tries other people's code in a copy of this process, where it may crash or hang at no cost to this one. */
#pragma once

#include "base/error.h"

typedef void TrialWork(const void *context, Error *error);

/* Returns whether `work` came back within `seconds`, for which GPUBENCH_DRIVER_TIMEOUT stands in if it is
 * set. If so, `error` gets what `work` set. If not, it gets ERROR_LIMIT and what became of `subject`. Where
 * no copy can be made, nothing is tried, and this returns true. */
bool trial_run(const char *subject, TrialWork *work, const void *context, double seconds, Error *error);

/* Time enough for a library to load, and for a driver to wake a node's GPUs. */
enum { TRIAL_SECONDS = 15, TRIAL_GPU_SECONDS = 120 };

/* A driver is tried in a copy of the process before the program starts it, so that one that crashes or hangs
 * costs only its own backend. */
#pragma once

#include "backends/device.h"
#include "base/trial.h"

typedef struct Driver {
    const char *title;   /* for messages */
    const char *library; /* as dlopen takes it */
    /* Runs in the copy. It sets the error for a driver that is installed and cannot work. */
    TrialWork *start;
    const void *context;
} Driver;

/* A GPU's driver can take seconds to start, so it is only loaded, unless `in_full` is set or the process has
 * a memory limit. Returns false for a driver that must not be started. `error` may be set in either case. */
bool driver_try(Driver driver, bool in_full, Error *error);

/* Tries a backend's drivers in full, for a command that is about them. Call it for each backend before
 * backend_count for any: a copy of a process cannot use a driver that the process has started. `fault` is set
 * for one that crashes, hangs or has no room. */
void backend_try_in_full(BackendId backend, Error *fault);

/* For the registry: driver_try on each of a backend's drivers. */
bool cuda_try(bool in_full, Error *error);
bool opencl_try(bool in_full, Error *error);

/* A workload that a user's file describes. It lasts as long as the process. */
#pragma once

#include "bench/user/user.h"

typedef struct WorkloadFile {
    const char *path, *name;
    const Words *combinations; /* of defines, such as "TILE=8 UNROLL=2"; the file is built with each */
    /* A library's rung can take long to build, so it is built only if it is among these. */
    unsigned wanted_backends;
    const Words *wanted_rungs; /* NULL for all */
} WorkloadFile;

/* NULL after an error. */
const Workload *user_workload_load(const WorkloadFile *file, Error *error);

/* How many of a CUDA kernel's blocks fit on a multiprocessor, and what stops more. */
#pragma once

#include "backends/launch_log.h"

typedef struct Multiprocessor {
    int threads, blocks, registers, shared_bytes;
    int reserved_shared_bytes; /* the driver's, in each block */
} Multiprocessor;

/* What a kernel's code needs. */
typedef struct KernelNeeds {
    int registers, local_bytes; /* of each thread */
    int static_shared_bytes;
} KernelNeeds;

typedef struct Occupancy {
    double share;      /* of the warps that a multiprocessor can hold */
    const char *limit; /* "registers", "shared memory", "block size" or "grid size"; NULL if it is full */
} Occupancy;

/* Asks the driver, on a thread whose context is the device's. */
bool occupancy_ask(const Device *device, const Launched *launch, KernelNeeds *needs, Multiprocessor *limits);
/* For a device of `units` multiprocessors. */
Occupancy occupancy_find(const Launched *launch, KernelNeeds needs, Multiprocessor limits, int units);

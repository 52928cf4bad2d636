/* What kernels a piece of work launches. Each launch is waited for, so this is never on during a sample. */
#pragma once

#include "backends/device.h"

/* One kernel, with the shape of its largest launch. */
typedef struct Launched {
    Label name;
    void *native;             /* on CUDA, its CUfunction or CUkernel */
    uint64_t blocks, threads; /* the second for each block */
    uint64_t dynamic_shared_bytes, static_shared_bytes;
    double nanoseconds; /* by the host's clock */
} Launched;

enum { LOGGED_KERNELS = 32 };

/* Starts zeroed. */
typedef struct LaunchLog {
    uint64_t launches, threads; /* in all */
    Launched kernels[LOGGED_KERNELS];
    double total_ns[LOGGED_KERNELS];
    int count;
} LaunchLog;

void launch_log_add(LaunchLog *log, Launched launch);
/* The kernel that took longest in all, or NULL. */
const Launched *launch_log_main(const LaunchLog *log);

/* kernel.c: this thread's queue_launch adds to `log` from now on; NULL ends that. */
void queue_log_launches(LaunchLog *log);

#include "backends/launch_log.h"

void launch_log_add(LaunchLog *log, Launched launch) {
    log->launches++;
    log->threads += launch.blocks * launch.threads;
    int i = 0;
    while (i < log->count && log->kernels[i].native != launch.native)
        i++;
    if (i == LOGGED_KERNELS)
        return;
    if (i == log->count || launch.blocks * launch.threads > log->kernels[i].blocks * log->kernels[i].threads)
        log->kernels[i] = launch;
    log->count += i == log->count;
    log->total_ns[i] += launch.nanoseconds;
}

const Launched *launch_log_main(const LaunchLog *log) {
    int best = 0;
    for (int i = 1; i < log->count; i++)
        best = log->total_ns[i] > log->total_ns[best] ? i : best;
    return log->count ? &log->kernels[best] : NULL;
}

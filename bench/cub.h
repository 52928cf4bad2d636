/* What the CUB adapters share. Unlike our own kernels, CUB's are compiled at build time, for -Dgpu_arch. */
#pragma once

#include <cub/version.cuh>

#include <cstdio>

extern "C" {
#include "bench/job.h"
}

static inline void cub_note_version(Job *job) {
    snprintf(job->notes.library, sizeof job->notes.library, "CUB %d.%d.%d", CUB_MAJOR_VERSION,
             CUB_MINOR_VERSION, CUB_SUBMINOR_VERSION);
}

static inline void cub_check(Job *job, cudaError_t status) {
    if (status == cudaSuccess)
        return;
    cudaGetLastError();
    if (status == cudaErrorNoKernelImageForDevice || status == cudaErrorInvalidDeviceFunction ||
        status == cudaErrorUnsupportedPtxVersion || status == cudaErrorJitCompilationDisabled ||
        status == cudaErrorJitCompilerNotFound)
        job_skip(job, "CUB is not built for this card; build again with -Dgpu_arch=%d",
                 job->device->info.capability);
    else
        job_fail(job, "CUB: %s", cudaGetErrorString(status));
}

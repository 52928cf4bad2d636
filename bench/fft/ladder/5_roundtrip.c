/* Rung 5, `roundtrip`: a step back. It is the high-pass filter of `shared`, but the data visits host memory
 * after the transform, after the mask and after the inverse.
 *
 * This is what comes of writing those three as functions that each take and return a host array. The kernels
 * are the same, but the link to the host is far slower than the device's memory, so the copies take most of
 * the time. Keep data on the device between kernels. */
#include "bench/fft/ladder/ladder.h"

void fft_roundtrip_prepare(Job *job) {
    fft_shared_prepare(job);
    Ladder *ladder = job->state;
    ladder->host = job_pinned(job, ladder->bytes);
}

void fft_roundtrip_run(Job *job) {
    const Ladder *ladder = job->state;
    for (size_t i = 0; i < ladder->launch_count; i++) {
        const Launch *launch = &ladder->launches[i];
        ladder_launch(job, launch);
        if (launch->ends_stage) {
            queue_download(job->queue, ladder->host, launch->to);
            queue_finish(job->queue);
            queue_upload(job->queue, launch->to, ladder->host);
        }
    }
}

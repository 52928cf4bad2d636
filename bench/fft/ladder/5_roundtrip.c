/* `roundtrip`, a step back: the filter of rung 4, but the data visits host memory after each stage.
 *
 * This is what comes of writing the forward transform, the mask and the inverse as three functions that each
 * take and return a host array. The kernels are the same, but the link to the host is far slower than the
 * device's memory, so the copies take most of the time. Keep data on the device between stages. */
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

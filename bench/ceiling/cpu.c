/* The ceilings' probes on the serial and OpenMP backends. */
#include "bench/ceiling/ceiling.h"

#include "backends/threads.h"

typedef struct Shares {
    const Job *job;
    Ceiling ceiling;
    uint64_t passes;
    int streams;
    uint64_t total;
} Shares;

static void probe_share(void *context, Range range, int part) {
    (void)part;
    Shares *shares = context;
    const Job *job = shares->job;
    const HostProbes *probes = SIMD_SELECT(ceiling_probes, job->isa);
    const uint8_t *input = span_native(job->inputs[0]);
    uint64_t count = range.end - range.begin, done = 0;
    for (uint64_t pass = 0; pass < shares->passes; pass++) {
        if (shares->ceiling == CEILING_READ)
            done += probes->read(input + range.begin, count, shares->streams);
        else if (shares->ceiling == CEILING_COPY)
            probes->copy((uint8_t *)span_native(job->outputs[0]) + range.begin, input + range.begin, count,
                         shares->streams);
        else
            done += job->problem->type == TYPE_F64 ? probes->fma_f64(count) : probes->fma_f32(count);
    }
    __atomic_fetch_add(&shares->total, done, __ATOMIC_RELAXED);
}

static void share_out(Shares shares) {
    const Job *job = shares.job;
    threads_share(job->threads, job->problem->elements, CEILING_GRAIN, probe_share, &shares);
    if (shares.ceiling != CEILING_COPY)
        *(uint64_t *)span_native(job->outputs[0]) = shares.total;
}

static void probe(const Job *job, int streams) {
    share_out((Shares){job, ceiling_of(job->problem), ceiling_passes(job->problem), streams});
}

void ceiling_read_passes(const Job *job, uint64_t passes, int streams) {
    share_out((Shares){job, CEILING_READ, passes, streams});
}

void ceiling_read_one_run(Job *job) {
    probe(job, 1);
}

void ceiling_read_four_run(Job *job) {
    probe(job, 4);
}

void ceiling_read_eight_run(Job *job) {
    probe(job, 8);
}

void ceiling_stream_copy_run(Job *job) {
    probe(job, 4);
}

void ceiling_cached_run(Job *job) {
    probe(job, 0);
}

void ceiling_host_fma_run(Job *job) {
    probe(job, 0);
}

void ceiling_region_run(Job *job) {
#pragma omp parallel num_threads(job->threads)
#pragma omp master
    *(uint64_t *)span_native(job->outputs[0]) = 1;
}

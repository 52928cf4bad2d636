/* The memory workload on the serial and OpenMP backends. */
#include "bench/memory/memory.h"

#include "backends/threads.h"
#include "base/system.h"
#include "bench/ceiling/ceiling.h"

#include <math.h>

/* What a thread does in a run: little enough that most runs are not interrupted. A team does more in the
 * nearest caches, to hide its start. The counts are prime or odd, so that a run that did nothing has a wrong
 * answer. */
enum { CHASE_LOADS = 16381, CHECKED_LOADS = 1031, THREAD_BYTES = 16 << 20 };

/* A chain of exclusive-ors and additions takes a cycle for each, on every CPU. */
double memory_host_gigahertz(void) {
    enum { STEPS = 1 << 12, UNROLLED = 8, TRIES = 16 };
    double least_ns = INFINITY;
    for (int try = 0; try < TRIES; try++) {
        uint64_t value = 1, other = 3;
        __asm__ volatile("" : "+r"(other));
        double start = system_now_ns();
        for (int step = 0; step < STEPS; step++) {
#pragma GCC unroll 8
            for (int i = 0; i < UNROLLED; i++) {
                value = (value ^ other) + other;
                __asm__ volatile("" : "+r"(value));
            }
        }
        least_ns = fmin(least_ns, system_now_ns() - start);
    }
    return 2.0 * STEPS * UNROLLED / least_ns;
}

void memory_host_chase_prepare(Job *job) {
    memory_start_probe(job,
                       job->is_untimed                                           ? CHECKED_LOADS
                       : job->threads > 1 && job->problem->elements <= 256 << 10 ? 4 * CHASE_LOADS + 1
                                                                                 : CHASE_LOADS,
                       HIERARCHY_LATENCY);
    job->notes.gigahertz = job->is_untimed ? 0 : memory_host_gigahertz();
}

typedef struct Shares {
    const Job *job;
    uint64_t stride, total;
} Shares;

static void share_out(const Job *job, uint64_t count, uint64_t grain, RangeWork *work, uint64_t stride) {
    Shares shares = {job, stride};
    threads_share(job->threads, count, grain, work, &shares);
    *(uint64_t *)span_native(job->outputs[0]) = shares.total;
}

/* Each chaser reads the lines that lead up to its start. The loads do not wait for each other. */
static void warm_share(void *context, Range range, int part) {
    (void)range;
    Shares *shares = context;
    const Job *job = shares->job;
    const uint32_t *chain = span_native(job->inputs[0]);
    uint64_t start = chaser_position(job->problem, ((const Probe *)job->state)->claim, (uint32_t)part);
    uint32_t seen = 0;
    for (uint64_t at = memory_warm_position(job); at < chain_lines(job->problem); at++)
        seen |= chain[chain_word(job->problem, start + at)];
    __atomic_fetch_add(&shares->total, seen, __ATOMIC_RELAXED);
}

void memory_host_chase_warm(Job *job) {
    Probe *probe = job->state;
    if (probe->is_warm)
        memory_advance(job);
    else
        share_out(job, (uint64_t)job->threads, 1, warm_share, 0);
    probe->is_warm = true;
}

static void chase_share(void *context, Range range, int part) {
    (void)range;
    Shares *shares = context;
    const Job *job = shares->job;
    const uint32_t *chain = span_native(job->inputs[0]);
    Claim claim = ((const Probe *)job->state)->claim;
    uint64_t word = chain_word(job->problem, chaser_position(job->problem, claim, (uint32_t)part));
    for (uint64_t load = 0; load < claim.repeats; load++)
        word = chain[word];
    __atomic_fetch_add(&shares->total, word, __ATOMIC_RELAXED);
}

void memory_host_chase_run(Job *job) {
    share_out(job, (uint64_t)job->threads, 1, chase_share, 0);
}

void memory_host_read_prepare(Job *job) {
    uint64_t passes = (uint64_t)job->threads * THREAD_BYTES / job->problem->elements;
    memory_start_probe(job, job->is_untimed ? 3 : passes | 1, HIERARCHY_BANDWIDTH);
}

/* Prefetching several streams pays only where the loads come from far away. */
void memory_host_read_run(Job *job) {
    bool is_cached = job->problem->elements <= job->device->info.cache_bytes / 2;
    ceiling_read_passes(job, job->notes.repeats, is_cached ? 0 : SIMD_STREAMS);
}

void memory_host_stride_prepare(Job *job) {
    memory_start_probe(job, 1, HIERARCHY_NONE);
}

/* Volatile, so that every stride has the same scalar loads. */
static void stride_share(void *context, Range range, int part) {
    (void)part;
    Shares *shares = context;
    const volatile uint32_t *words = span_native(shares->job->inputs[0]);
    uint64_t stride = shares->stride;
    uint32_t sum = 0;
    for (uint64_t sweep = 0; sweep < stride; sweep++)
#pragma GCC unroll 4
        for (uint64_t at = range.begin + sweep; at < range.end; at += stride)
            sum += words[at];
    __atomic_fetch_add(&shares->total, sum, __ATOMIC_RELAXED);
}

void memory_host_stride_run(Job *job, uint64_t stride) {
    share_out(job, job->problem->elements / 4, CEILING_GRAIN / 4, stride_share, stride);
}

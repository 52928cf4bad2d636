/* What the memory workload's files share. */
#pragma once

#include "backends/dialect_host.h"
#include "bench/fold.h"
#include "bench/workload.h"

#include "bench/memory/chain.cl.h"

typedef enum MemoryOp { MEMORY_LATENCY, MEMORY_BANDWIDTH, MEMORY_STRIDE, MEMORY_BANKS } MemoryOp;

enum { LINE_BYTES = 4 * LINE_WORDS };

/* How much a run does depends on the device, so the second output tells the checker. */
typedef struct Claim {
    uint64_t repeats;           /* loads of each chaser, or passes over the footprint */
    uint32_t position, chasers; /* of a chase: where in the chain it began, and how many threads ran it */
} Claim;

/* Every variant's state. */
typedef struct Probe {
    Fold fold; /* first, for the ceilings' read kernel */
    Claim claim;
    uint64_t count; /* for the kernels of patterns.cl */
    Kernel *chase, *warm;
    bool is_warm;
} Probe;

static inline uint32_t chain_lines(const Problem *problem) {
    return (uint32_t)(problem->elements / LINE_BYTES);
}

/* The first word of the line at a position, which wraps round. */
static inline uint32_t chain_word(const Problem *problem, uint64_t position) {
    uint32_t lines = chain_lines(problem);
    return chain_line((uint32_t)(position % lines), lines, (uint32_t)problem->seed) * LINE_WORDS;
}

/* The chasers are spaced evenly round the chain. */
static inline uint64_t chaser_position(const Problem *problem, Claim claim, uint32_t chaser) {
    return claim.position + (uint64_t)chain_lines(problem) * chaser / claim.chasers;
}

/* memory.c. Makes the job's state. */
Probe *memory_start_probe(Job *job, uint64_t repeats, Hierarchy hierarchy);
/* Moves the claim on to where the last chase ended. A run that began at the same place each time would find
 * its part of a large footprint in the cache. */
void memory_advance(const Job *job);
/* Loads from this position to the end of the chain are enough to replace all that the caches held. */
uint32_t memory_warm_position(const Job *job);

/* cpu.c */
double memory_host_gigahertz(void);
void memory_host_chase_prepare(Job *job), memory_host_chase_warm(Job *job), memory_host_chase_run(Job *job);
void memory_host_read_prepare(Job *job), memory_host_read_run(Job *job);
void memory_host_stride_prepare(Job *job), memory_host_stride_run(Job *job, uint64_t stride);

/* gpu.c */
void memory_chase_prepare(Job *job), memory_chase_warm(Job *job), memory_chase_run(Job *job);
void memory_read_prepare(Job *job), memory_read_run(Job *job);
void memory_stride_prepare(Job *job, unsigned stride), memory_banks_prepare(Job *job, unsigned stride);
void memory_pattern_run(Job *job);

/* How a problem divides: all that a workload supplies for pipelining, several devices and several ranks.
 *
 * A problem is a row of units that cannot be divided: bytes, elements, transforms, rows. Any range of units
 * is a chunk, which is a smaller problem of the same workload, and which the ordinary variants run. Chunks
 * cover the units once, may be of any length from 1, and run in any order on any devices. A range that covers
 * all the units is run as the problem itself, without `split` or `merge`.
 *
 * What this asks of a variant:
 *   - Chunks with equal shapes and settings share a prepared job. So `prepare` and `run` know a chunk by its
 *     shape, type, settings and ports' sizes alone, and only shared inputs have `data` on the host.
 *   - On the host backends a job is pointed at the caller's memory, chunk after chunk. So CPU code reads
 *     job->inputs and job->outputs in every `run`, and assumes no alignment beyond an element's. Several
 *     one-thread jobs may run at once. On CUDA and OpenCL the spans are aligned, and fixed from `prepare` on.
 */
#pragma once

#include "bench/problem.h"

typedef struct Division {
    uint64_t units;
    uint64_t grain;             /* chunks run best at multiples of this many units; 0 if any will do */
    uint64_t most_chunks;       /* if not 0, merging more than this costs more than overlap gains */
    bool shared[PROBLEM_PORTS]; /* inputs that every chunk needs whole, and each device gets once */
    bool merged[PROBLEM_PORTS]; /* outputs that go through `merge`; the others land in place */
} Division;

typedef struct Chunk {
    uint64_t first, count; /* units */
    Problem problem;
    /* Where the chunk's ports start in the whole's, in bytes. Their lengths are what `plan` gives the chunk,
     * so inputs may overlap those of the neighbours. Shared and merged ports have no offset. */
    uint64_t input_offsets[PROBLEM_PORTS], output_offsets[PROBLEM_PORTS];
} Chunk;

/* What a finished chunk gave. */
typedef struct ChunkResult {
    uint64_t first, count;
    const Problem *problem;             /* has the chunk's shape, settings and ports' sizes */
    const void *outputs[PROBLEM_PORTS]; /* the merged ones, on the host, aligned for any element */
    uint64_t note;
} ChunkResult;

typedef struct Splitting {
    /* Fills in `division`, which starts zeroed, for a planned problem; or declines with ERROR_LIMIT and a
     * reason that the user will read. */
    bool (*divide)(const Problem *whole, Division *division, Error *why);
    /* `chunk` arrives with its range, and a copy of the whole that has no source. This sets the offsets and
     * changes the shape or the settings; the workload's `plan` then does the rest. Settings after the last
     * Parameter start at 0, and are free to tell chunks apart: the first band from the last, say. */
    void (*split)(const Problem *whole, Chunk *chunk);

    /* The rest is optional. */
    /* Timed: what `merge` must know of a chunk's input, which it cannot see, since that may be in a file or
     * on another host. `inputs` are the chunk's own, on the host. */
    uint64_t (*note)(const Problem *chunk, const void *const inputs[]);
    /* Timed: makes the whole's merged outputs from two or more results, which are in order of `first`. It may
     * use threads_team() threads, and relies on `whole` being planned, not filled. */
    void (*merge)(const Problem *whole, const ChunkResult results[], size_t count, void *const outputs[]);
    /* `fill` honours Problem.origin, so a chunk of generated input can be made, and checked, alone; and
     * `check` describes merged outputs without a reference. */
    bool fills_chunks;
} Splitting;

/* Also declines for a workload that has no Splitting. */
bool split_divide(const Problem *whole, Division *division, Error *why);
/* Plans the chunk with units [first, first + count). It borrows the whole's reference and shared inputs. */
bool split_chunk(const Problem *whole, const Division *division, uint64_t first, uint64_t count, Chunk *chunk,
                 Error *error);

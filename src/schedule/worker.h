/* A worker: one device's share of an end-to-end run. Its chunks take turns at a ring of stream slots, each of
 * which is a stream with its own buffers, or on the host a thread. */
#pragma once

#include "src/schedule/graph.h"
#include "src/schedule/pipeline.h"

/* A job, prepared for the chunks of one shape at one slot. */
typedef struct ChunkJob {
    Problem problem;
    Job job;
} ChunkJob;

typedef struct WorkerChunk {
    uint64_t first, count; /* units */
    uint64_t input_offsets[PROBLEM_PORTS], output_offsets[PROBLEM_PORTS];
    ChunkJob *prepared;
    uint64_t note;
} WorkerChunk;

typedef struct StreamSlot {
    ChunkJob **jobs;
    size_t job_count;
    Span inputs[PROBLEM_PORTS], outputs[PROBLEM_PORTS];
    Pinned sent, received; /* what pageable memory is staged through */
    Datum input_data, output_data, sent_data, received_data;
    const WorkerChunk *arriving; /* the chunk whose outputs are to be copied out of `received` */
    Timeline timeline;           /* of a host thread */
} StreamSlot;

typedef struct Worker {
    const PipelinePlan *plan;
    WorkerSpec spec;
    int number;
    bool is_host;
    bool uses_all_threads; /* on the host: one slot, whose jobs have all the threads */
    WorkerChunk *chunks;
    size_t chunk_count;
    StreamSlot *slots;
    size_t slot_count;
    Span shared[PROBLEM_PORTS];
    Datum shared_data;
    uint64_t sent_bytes;
    /* What output_offsets count from: the run's outputs, or for merged ones the worker's own store. */
    char *destinations[PROBLEM_PORTS];
    Pinned stores[PROBLEM_PORTS];
    uint64_t store_bytes[PROBLEM_PORTS];
    bool has_pinned_store, stages_inputs, stages_outputs[PROBLEM_PORTS];

    /* During a run. */
    Graph graph;
    unsigned stages;
    size_t issued; /* chunks */
    double done_ns;
} Worker;

static inline StreamSlot *worker_slot(const Worker *worker, const WorkerChunk *chunk) {
    return &worker->slots[(size_t)(chunk - worker->chunks) % worker->slot_count];
}

/* chunking.c: how many of `units` go in a chunk, where `slots` can work at once. */
uint64_t chunking_choose(const Worker *worker, uint64_t units, size_t slots, Error *error);

/* worker.c. The worker arrives with its first five fields set. `slots` is the most that it may have. Close it
 * whether or not this succeeds. */
bool worker_open(Worker *worker, uint64_t first, uint64_t units, size_t slots, Error *error);
void worker_close(Worker *worker);
/* Where the chunk's inputs are on the host. */
void worker_find_inputs(const Worker *worker, const WorkerChunk *chunk, const void *inputs[PROBLEM_PORTS]);
/* On the host: points the chunk's job at the chunk's memory. */
void worker_point_job(const Worker *worker, const WorkerChunk *chunk);
/* Takes the workload's note of the chunk, and lets go of the part of a streamed file that it read. */
void worker_leave_inputs(const Worker *worker, WorkerChunk *chunk);

/* tasks.c. For a device: queues the tasks of the next chunks, and returns false once all are queued. */
bool worker_issue(Worker *worker);
/* Waits for them. */
void worker_finish(Worker *worker);
/* For the host: runs one slot's chunks. */
void worker_work(Worker *worker, size_t slot);

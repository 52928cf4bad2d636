/* One problem's end-to-end run, from host memory to host memory, in chunks, through one or several devices.
 */
#pragma once

#include "bench/workload.h"
#include "src/schedule/timeline.h"

enum { MOST_GROUP_DEVICES = 32, MOST_STREAMS = DEVICE_QUEUES - 2, MOST_CHUNKS = 1 << 20 };

typedef enum PipelineMode {
    PIPELINE_NONE, /* the data stays on the device, and is never sent */
    PIPELINE_OFF,
    PIPELINE_ON,
} PipelineMode;

/* What the user chose; zeroes are the defaults. */
typedef struct PipelineOptions {
    PipelineMode mode;
    uint64_t chunk; /* bytes of a task's own input */
    int streams;
    bool is_pageable, is_breadth_first, has_one_driver, has_equal_shares;
} PipelineOptions;

/* A device, with what it runs. */
typedef struct WorkerSpec {
    Device *device;
    const Variant *variant;
    int threads, block;
    Isa isa;
    const char *config; /* as --config forces it, or NULL */
} WorkerSpec;

typedef struct PipelinePlan {
    const Problem *problem; /* filled */
    Division division;      /* one unit if the problem does not divide */
    PipelineOptions options;
    WorkerSpec specs[MOST_GROUP_DEVICES];
    int device_count;
    const void *inputs[PROBLEM_PORTS];
    void *outputs[PROBLEM_PORTS];
    Device *pinner;  /* the device that pinned those, or NULL */
    bool is_untimed; /* it is only checked, so chunks are chosen to be awkward */
} PipelinePlan;

typedef enum Stage { STAGE_UPLOAD, STAGE_COMPUTE, STAGE_DOWNLOAD, STAGE_MERGE, STAGE_COUNT } Stage;
enum { ALL_STAGES = (1 << STAGE_COUNT) - 1 };

/* What one run moves, and in how many chunks. */
typedef struct Traffic {
    uint64_t up_bytes, down_bytes, chunks;
    unsigned stages; /* a bit for each that has any work */
} Traffic;

typedef struct Pipeline Pipeline;

/* Gives each device its share of the units, in order, and prepares its jobs and buffers. Shares that add up
 * to less than the whole make a trial, whose outputs mean nothing. On success the devices are entered. */
Pipeline *pipeline_open(const PipelinePlan *plan, const uint64_t shares[], Error *error);
void pipeline_close(Pipeline *pipeline);
/* For work between runs that should have every core. */
void pipeline_leave(Pipeline *pipeline);
void pipeline_enter(Pipeline *pipeline);

/* Runs the `stages` whose bits are set, waits, and gives nanoseconds by the host's clock. `device_ns` gets
 * when each device was done. It and `timeline` may be NULL. A device's error ends the run early. */
double pipeline_run(Pipeline *pipeline, unsigned stages, double device_ns[], Timeline *timeline);
/* Moves any device's error to `error`, and returns true if there was none. */
bool pipeline_settle(Pipeline *pipeline, Error *error);

/* Fills the outputs, and every buffer that they pass through, with `byte`. */
void pipeline_poison(Pipeline *pipeline, uint8_t byte);
bool pipeline_guards_intact(const Pipeline *pipeline);
Traffic pipeline_traffic(const Pipeline *pipeline);
/* One of the prepared jobs. */
const Job *pipeline_job(const Pipeline *pipeline);

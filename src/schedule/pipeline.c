/* Runs the workers side by side, on one team of OpenMP threads: some drive devices, some are the host's
 * slots, and any that have nothing else to do help with staging. */
#include "src/schedule/pipeline.h"

#include "backends/threads.h"
#include "base/memory.h"
#include "base/system.h"
#include "src/schedule/worker.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

/* A few cores copy as fast as any link. */
enum { DEFAULT_STREAMS = 4, MOST_STAGERS = 16, POLL_NS = 20 * 1000 };

/* What one thread does. */
typedef struct Role {
    Worker *worker; /* NULL to drive every device */
    size_t slot;
    double done_ns;
} Role;

struct Pipeline {
    PipelinePlan plan;
    Worker workers[MOST_GROUP_DEVICES]; /* of the devices that have a share */
    int worker_count, device_workers;
    Role *roles;
    size_t role_count;
    int host_threads; /* what the host backends were given; 0 if there are none */
    int thread_count;
    ChunkResult *results; /* NULL if there is nothing to merge */
    size_t result_count;
};

void pipeline_enter(Pipeline *pipeline) {
    /* The host goes last, since entering another device may end idle threads. */
    for (int pass = 0; pass < 2; pass++)
        for (int i = 0; i < pipeline->worker_count; i++)
            if (pipeline->workers[i].is_host == pass)
                device_enter(pipeline->workers[i].spec.device, pipeline->thread_count);
}

void pipeline_leave(Pipeline *pipeline) {
    for (int i = 0; i < pipeline->worker_count; i++)
        device_leave(pipeline->workers[i].spec.device);
}

static int driver_count(const Pipeline *pipeline) {
    return pipeline->plan.options.has_one_driver && pipeline->device_workers ? 1 : pipeline->device_workers;
}

/* The host backends share what the drivers leave of the cores. */
static size_t slots_for(const Pipeline *pipeline, const Worker *worker) {
    const PipelineOptions *options = &pipeline->plan.options;
    if (!worker->is_host)
        return options->mode == PIPELINE_OFF ? 1
               : options->streams            ? (size_t)options->streams
                                             : DEFAULT_STREAMS;
    int threads = worker->spec.threads;
    int spare = (threads_available() - driver_count(pipeline)) * threads / pipeline->host_threads;
    return worker->uses_all_threads                         ? 1
           : pipeline->worker_count == 1 || spare > threads ? (size_t)threads
           : spare > 1                                      ? (size_t)spare
                                                            : 1;
}

static void add_workers(Pipeline *pipeline, const uint64_t shares[]) {
    const PipelinePlan *plan = &pipeline->plan;
    for (int i = 0; i < plan->device_count; i++) {
        if (!shares[i] && (i || plan->division.units))
            continue;
        WorkerSpec spec = plan->specs[i];
        bool is_host = (1 << spec.device->info.backend) & ON_HOST;
        pipeline->workers[pipeline->worker_count++] = (Worker){plan, spec, i, is_host};
        pipeline->device_workers += !is_host;
        pipeline->host_threads += is_host ? spec.threads : 0;
    }
    Worker *only = pipeline->workers;
    if (pipeline->worker_count == 1 && only->is_host) {
        uint64_t units = shares[only->number];
        only->uses_all_threads =
            plan->options.mode == PIPELINE_OFF ||
            chunking_choose(only, units, (size_t)only->spec.threads, &(Error){0}) >= units;
    }
    pipeline->thread_count = only->uses_all_threads ? only->spec.threads : driver_count(pipeline);
    for (int i = 0; i < pipeline->worker_count && !only->uses_all_threads; i++)
        pipeline->thread_count +=
            pipeline->workers[i].is_host ? (int)slots_for(pipeline, &pipeline->workers[i]) : 0;
}

static void assign_roles(Pipeline *pipeline) {
    if (pipeline->plan.options.has_one_driver && pipeline->device_workers)
        *MEMORY_APPEND(pipeline->roles, pipeline->role_count) = (Role){0};
    for (Worker *worker = pipeline->workers; worker < pipeline->workers + pipeline->worker_count; worker++) {
        size_t roles = worker->is_host ? worker->slot_count : !pipeline->plan.options.has_one_driver;
        for (size_t slot = 0; slot < roles; slot++)
            *MEMORY_APPEND(pipeline->roles, pipeline->role_count) = (Role){worker, slot};
        bool stages = worker->stages_inputs || worker->slots[0].received.data;
        if (stages && !pipeline->host_threads)
            pipeline->thread_count = (int)size_max((uint64_t)pipeline->thread_count,
                                                   size_min((uint64_t)threads_available(), MOST_STAGERS));
    }
}

static void list_results(Pipeline *pipeline) {
    for (const Worker *worker = pipeline->workers; worker < pipeline->workers + pipeline->worker_count;
         worker++) {
        for (const WorkerChunk *chunk = worker->chunks; chunk < worker->chunks + worker->chunk_count;
             chunk++) {
            ChunkResult *result = MEMORY_APPEND(pipeline->results, pipeline->result_count);
            *result = (ChunkResult){chunk->first, chunk->count, &chunk->prepared->problem};
            for (int port = 0; port < PROBLEM_PORTS; port++)
                if (worker->store_bytes[port])
                    result->outputs[port] = worker->destinations[port] + chunk->output_offsets[port];
        }
    }
}

Pipeline *pipeline_open(const PipelinePlan *plan, const uint64_t shares[], Error *error) {
    Pipeline *pipeline = memory_new(1, sizeof *pipeline);
    pipeline->plan = *plan;
    add_workers(pipeline, shares);
    pipeline_enter(pipeline);
    uint64_t first = 0;
    for (Worker *worker = pipeline->workers; worker < pipeline->workers + pipeline->worker_count; worker++) {
        if (!worker_open(worker, first, shares[worker->number], slots_for(pipeline, worker), error)) {
            pipeline_close(pipeline);
            return NULL;
        }
        first += shares[worker->number];
    }
    assign_roles(pipeline);
    if (first == plan->division.units &&
        (pipeline->workers[0].store_bytes[0] || pipeline->workers[0].store_bytes[1]))
        list_results(pipeline);
    return pipeline;
}

void pipeline_close(Pipeline *pipeline) {
    for (int i = 0; i < pipeline->worker_count; i++)
        worker_close(&pipeline->workers[i]);
    pipeline_leave(pipeline);
    free(pipeline->roles);
    free(pipeline->results);
    free(pipeline);
}

static double progress_of(const Worker *worker) {
    return (double)worker->issued / (double)worker->chunk_count;
}

/* Turns to whichever device is furthest behind, and then watches for each to finish. */
static void drive_all(Pipeline *pipeline) {
    Worker *end = pipeline->workers + pipeline->worker_count;
    for (int busy = pipeline->device_workers; busy;) {
        Worker *behind = NULL;
        for (Worker *worker = pipeline->workers; worker < end; worker++)
            if (!worker->is_host && (!behind || progress_of(worker) < progress_of(behind)))
                behind = worker;
        busy -= !behind || !worker_issue(behind);
    }
    for (int busy = pipeline->device_workers; busy;) {
        for (Worker *worker = pipeline->workers; worker < end; worker++) {
            if (!worker->is_host && worker->done_ns == 0 && (busy == 1 || graph_is_done(&worker->graph))) {
                worker_finish(worker);
                busy--;
            }
        }
        if (busy > 1)
            nanosleep(&(struct timespec){0, POLL_NS}, NULL);
    }
}

static void play_role(void *context, Range range, int part) {
    (void)range;
    Pipeline *pipeline = context;
    if ((size_t)part >= pipeline->role_count)
        return;
    Role *role = &pipeline->roles[part];
    if (!role->worker) {
        drive_all(pipeline);
    } else if (role->worker->is_host) {
        worker_work(role->worker, role->slot);
        role->done_ns = system_now_ns();
    } else {
        while (worker_issue(role->worker))
            continue;
        worker_finish(role->worker);
    }
}

static void merge(Pipeline *pipeline) {
    const PipelinePlan *plan = &pipeline->plan;
    ChunkResult *result = pipeline->results;
    for (const Worker *worker = pipeline->workers; worker < pipeline->workers + pipeline->worker_count;
         worker++) {
        if (!device_ok(worker->spec.device))
            return;
        for (size_t i = 0; i < worker->chunk_count; i++)
            result++->note = worker->chunks[i].note;
    }
    plan->problem->workload->splitting->merge(plan->problem, pipeline->results, pipeline->result_count,
                                              plan->outputs);
}

static void collect_trace(Worker *worker, Timeline *timeline) {
    graph_read_trace(&worker->graph, timeline);
    for (StreamSlot *slot = worker->slots; slot < worker->slots + worker->slot_count; slot++) {
        for (size_t i = 0; i < slot->timeline.count; i++)
            *MEMORY_APPEND(timeline->events, timeline->count) = slot->timeline.events[i];
        free(slot->timeline.events);
        slot->timeline = (Timeline){0};
    }
}

double pipeline_run(Pipeline *pipeline, unsigned stages, double device_ns[], Timeline *timeline) {
    Worker *end = pipeline->workers + pipeline->worker_count;
    for (Worker *worker = pipeline->workers; worker < end; worker++) {
        worker->graph = (Graph){timeline, worker->number};
        worker->stages = stages;
        worker->issued = 0;
        worker->done_ns = 0;
    }
    int thread_count = pipeline->workers[0].uses_all_threads ? 1 : pipeline->thread_count;
    bool merges = pipeline->results && (stages & 1U << STAGE_MERGE);
    double start = system_now_ns();
    if (stages != 1U << STAGE_MERGE)
        threads_share(thread_count, (uint64_t)thread_count, 1, play_role, pipeline);
    double gathered = system_now_ns();
    if (merges)
        merge(pipeline);
    double stop = system_now_ns();

    for (const Role *role = pipeline->roles; role < pipeline->roles + pipeline->role_count; role++)
        if (role->worker && role->worker->is_host)
            role->worker->done_ns = fmax(role->worker->done_ns, role->done_ns);
    for (Worker *worker = pipeline->workers; worker < end; worker++) {
        if (device_ns)
            device_ns[worker->number] = worker->done_ns - start;
        if (timeline)
            collect_trace(worker, timeline);
    }
    if (timeline && merges)
        *MEMORY_APPEND(timeline->events, timeline->count) =
            (TraceEvent){"merge", 0, pipeline->workers[0].number, -1, gathered, stop};
    return stop - start;
}

bool pipeline_settle(Pipeline *pipeline, Error *error) {
    bool settled = true;
    for (int i = 0; i < pipeline->worker_count; i++)
        settled &= device_settle(pipeline->workers[i].spec.device, error);
    return settled;
}

void pipeline_poison(Pipeline *pipeline, uint8_t byte) {
    for (int port = 0; port < PROBLEM_PORTS; port++) {
        if (pipeline->plan.outputs[port])
            memset(pipeline->plan.outputs[port], byte, pipeline->plan.problem->outputs[port].bytes);
        for (Worker *worker = pipeline->workers; worker < pipeline->workers + pipeline->worker_count;
             worker++) {
            Queue *queue = device_queue(worker->spec.device, 0);
            if (worker->store_bytes[port])
                memset(worker->destinations[port], byte, worker->store_bytes[port]);
            for (size_t i = 0; i < worker->slot_count; i++)
                queue_fill(queue, worker->slots[i].outputs[port], byte);
            queue_finish(queue);
        }
    }
}

bool pipeline_guards_intact(const Pipeline *pipeline) {
    bool intact = true;
    for (const Worker *worker = pipeline->workers; worker < pipeline->workers + pipeline->worker_count;
         worker++)
        for (const StreamSlot *slot = worker->slots; slot < worker->slots + worker->slot_count; slot++)
            for (size_t i = 0; i < slot->job_count; i++)
                intact &= job_guards_intact(&slot->jobs[i]->job);
    return intact;
}

Traffic pipeline_traffic(const Pipeline *pipeline) {
    Traffic traffic = {.stages = 1U << STAGE_COMPUTE | (pipeline->results ? 1U << STAGE_MERGE : 0)};
    for (const Worker *worker = pipeline->workers; worker < pipeline->workers + pipeline->worker_count;
         worker++) {
        traffic.chunks += worker->chunk_count;
        traffic.stages |= worker->is_host ? 0 : 1U << STAGE_UPLOAD | 1U << STAGE_DOWNLOAD;
        for (int port = 0; port < PROBLEM_PORTS && !worker->is_host; port++) {
            traffic.up_bytes += worker->shared[port].bytes;
            for (size_t i = 0; i < worker->chunk_count; i++) {
                const Problem *problem = &worker->chunks[i].prepared->problem;
                traffic.up_bytes += pipeline->plan.division.shared[port] ? 0 : problem->inputs[port].bytes;
                traffic.down_bytes += problem->outputs[port].bytes;
            }
        }
    }
    return traffic;
}

const Job *pipeline_job(const Pipeline *pipeline) {
    return &pipeline->workers[0].chunks[0].prepared->job;
}

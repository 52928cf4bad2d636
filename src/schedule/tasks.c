/* A worker's tasks. On a device each chunk is staged, uploaded, computed, downloaded and copied out, and the
 * graph works out from the buffers that they name what may overlap. On the host a chunk is one task. */
#include "src/schedule/worker.h"

#include "backends/threads.h"
#include "base/memory.h"
#include "base/system.h"

static bool has_stage(const Worker *worker, Stage stage) {
    return worker->stages & 1U << stage;
}

static uint64_t number_of(const Worker *worker, const WorkerChunk *chunk) {
    return (uint64_t)(chunk - worker->chunks);
}

/* A device has one copy engine for each direction, so each direction has one queue, after the stream slots'
 * own. A single slot does everything in order on its one queue. */
static int queue_for(const Worker *worker, const StreamSlot *slot, Stage stage) {
    if (stage == STAGE_COMPUTE || worker->slot_count == 1)
        return (int)(slot - worker->slots);
    return (int)worker->slot_count + (stage == STAGE_DOWNLOAD);
}

/* Copies to the device, all within one task. */
typedef struct Upload {
    const void *from[PROBLEM_PORTS];
    Span to[PROBLEM_PORTS];
} Upload;

static void send(Worker *worker, StreamSlot *slot, Upload copies, Datum *target, uint64_t number) {
    if (worker->stages_inputs) {
        Task task = {.writes = {&slot->sent_data}, .name = "stage", number};
        graph_begin(&worker->graph, &task);
        char *place = slot->sent.data;
        for (int port = 0; port < PROBLEM_PORTS; place += copies.to[port++].bytes) {
            threads_copy(place, copies.from[port], copies.to[port].bytes);
            copies.from[port] = place;
        }
        graph_end(&worker->graph, &task);
    }
    Task task = {worker->spec.device,
                 queue_for(worker, slot, STAGE_UPLOAD),
                 {&slot->sent_data},
                 {target},
                 "upload",
                 number};
    Queue *queue = graph_begin(&worker->graph, &task);
    for (int port = 0; port < PROBLEM_PORTS; port++)
        queue_upload(queue, copies.to[port], copies.from[port]);
    graph_end(&worker->graph, &task);
}

static void upload_shared(Worker *worker) {
    size_t turn = 0;
    for (int port = 0; port < PROBLEM_PORTS; port++) {
        Span whole = worker->shared[port];
        uint64_t window = worker->stages_inputs ? worker->sent_bytes : whole.bytes;
        for (uint64_t done = 0; done < whole.bytes; done += window) {
            Upload copies = {{(const char *)worker->plan->inputs[port] + done},
                             {span_part(whole, done, size_min(window, whole.bytes - done))}};
            send(worker, &worker->slots[turn++ % worker->slot_count], copies, &worker->shared_data, 0);
        }
    }
}

static void upload(Worker *worker, WorkerChunk *chunk) {
    StreamSlot *slot = worker_slot(worker, chunk);
    Upload copies = {0};
    worker_find_inputs(worker, chunk, copies.from);
    for (int port = 0; port < PROBLEM_PORTS; port++)
        copies.to[port] = worker->plan->division.shared[port] ? (Span){0} : chunk->prepared->job.inputs[port];
    send(worker, slot, copies, &slot->input_data, number_of(worker, chunk));
    worker_leave_inputs(worker, chunk);
}

/* Code that works in place pays for its copy here, since the run is timed end to end. */
static void run_variant(const Variant *variant, Job *job) {
    if (variant->restore && job_ok(job))
        variant->restore(job);
    if (job_ok(job))
        variant->run(job);
}

static void compute(Worker *worker, WorkerChunk *chunk) {
    StreamSlot *slot = worker_slot(worker, chunk);
    Task task = {worker->spec.device,
                 queue_for(worker, slot, STAGE_COMPUTE),
                 {&slot->input_data, &worker->shared_data},
                 {&slot->output_data},
                 "compute",
                 number_of(worker, chunk)};
    graph_begin(&worker->graph, &task);
    run_variant(worker->spec.variant, &chunk->prepared->job);
    graph_end(&worker->graph, &task);
}

/* Put off until the buffer is needed again, since the host must wait for the download. */
static void copy_out(Worker *worker, StreamSlot *slot) {
    const WorkerChunk *chunk = slot->arriving;
    if (!chunk)
        return;
    Task task = {.reads = {&slot->received_data}, .name = "copy out", number_of(worker, chunk)};
    graph_begin(&worker->graph, &task);
    const char *place = slot->received.data;
    for (int port = 0; port < PROBLEM_PORTS; port++) {
        uint64_t bytes = worker->stages_outputs[port] ? chunk->prepared->job.outputs[port].bytes : 0;
        if (bytes)
            threads_copy(worker->destinations[port] + chunk->output_offsets[port], place, bytes);
        place += bytes;
    }
    graph_end(&worker->graph, &task);
    slot->arriving = NULL;
}

static void download(Worker *worker, WorkerChunk *chunk) {
    StreamSlot *slot = worker_slot(worker, chunk);
    copy_out(worker, slot);
    Task task = {worker->spec.device,  queue_for(worker, slot, STAGE_DOWNLOAD),
                 {&slot->output_data}, {&slot->received_data},
                 "download",           number_of(worker, chunk)};
    Queue *queue = graph_begin(&worker->graph, &task);
    char *place = slot->received.data;
    for (int port = 0; port < PROBLEM_PORTS; port++) {
        Span from = chunk->prepared->job.outputs[port];
        if (from.bytes && worker->stages_outputs[port]) {
            queue_download(queue, place, from);
            place += from.bytes;
            slot->arriving = chunk;
        } else if (from.bytes) {
            queue_download(queue, worker->destinations[port] + chunk->output_offsets[port], from);
        }
    }
    graph_end(&worker->graph, &task);
}

bool worker_issue(Worker *worker) {
    static void (*const steps[])(Worker *, WorkerChunk *) = {upload, compute, download};
    const PipelineOptions *options = &worker->plan->options;
    if (worker->issued == 0 && has_stage(worker, STAGE_UPLOAD))
        upload_shared(worker);
    size_t end =
        size_min(worker->issued + (options->is_breadth_first ? worker->slot_count : 1), worker->chunk_count);
    for (Stage stage = STAGE_UPLOAD; stage <= STAGE_DOWNLOAD; stage++)
        for (size_t i = worker->issued; i < end && has_stage(worker, stage); i++)
            steps[stage](worker, &worker->chunks[i]);
    /* Or reading the file's next chunk would overlap with this one's kernel. */
    if (options->mode == PIPELINE_OFF && worker->stages_inputs)
        queue_finish(device_queue(worker->spec.device, 0));
    worker->issued = device_ok(worker->spec.device) ? end : worker->chunk_count;
    if (worker->issued < worker->chunk_count)
        return true;
    for (size_t i = 0; i < worker->slot_count; i++)
        copy_out(worker, &worker->slots[(end + i) % worker->slot_count]);
    return false;
}

void worker_finish(Worker *worker) {
    graph_finish(&worker->graph);
    worker->done_ns = system_now_ns();
    datum_clear(&worker->shared_data);
    for (StreamSlot *slot = worker->slots; slot < worker->slots + worker->slot_count; slot++) {
        datum_clear(&slot->input_data);
        datum_clear(&slot->output_data);
        datum_clear(&slot->sent_data);
        datum_clear(&slot->received_data);
    }
}

void worker_work(Worker *worker, size_t slot) {
    Timeline *timeline = &worker->slots[slot].timeline;
    for (size_t i = slot; i < worker->chunk_count && has_stage(worker, STAGE_COMPUTE);
         i += worker->slot_count) {
        WorkerChunk *chunk = &worker->chunks[i];
        bool is_traced = worker->graph.is_traced && i < TIMELINE_LIMIT;
        double start = is_traced ? system_now_ns() : 0;
        worker_point_job(worker, chunk);
        run_variant(worker->spec.variant, &chunk->prepared->job);
        worker_leave_inputs(worker, chunk);
        if (is_traced)
            *MEMORY_APPEND(timeline->events, timeline->count) =
                (TraceEvent){"compute", i, worker->number, -1 - (int)slot, start, system_now_ns()};
    }
}

/* Sets a worker up: its chunks, their buffers and their jobs. */
#include "src/schedule/worker.h"

#include "backends/peer.h"
#include "base/memory.h"

#include <stdlib.h>

enum {
    STORE_ALIGNMENT = 64,
    SMALL_STORE = 16 << 20,  /* is pinned even where the user's memory is not */
    SHARED_WINDOW = 8 << 20, /* how much of a shared input is staged at once */
    MOST_HALVINGS = 6,
};

static bool is_shared(const Worker *worker, int port) {
    return worker->plan->division.shared[port];
}

static bool is_merged(const Worker *worker, int port) {
    return worker->plan->division.merged[port] && worker->chunks[0].count < worker->plan->division.units;
}

static ChunkJob *job_for(StreamSlot *slot, const Problem *problem) {
    for (size_t i = 0; i < slot->job_count; i++)
        if (problems_equal(&slot->jobs[i]->problem, problem))
            return slot->jobs[i];
    ChunkJob *prepared = *MEMORY_APPEND(slot->jobs, slot->job_count) = memory_new(1, sizeof *prepared);
    prepared->problem = *problem;
    return prepared;
}

static bool cut_chunks(Worker *worker, uint64_t first, uint64_t units, uint64_t each, Error *error) {
    for (size_t i = 0; i < worker->chunk_count; i++) {
        WorkerChunk *chunk = &worker->chunks[i];
        Chunk cut;
        *chunk = (WorkerChunk){first + i * each, size_min(each, units - i * each)};
        if (!split_chunk(worker->plan->problem, &worker->plan->division, chunk->first, chunk->count, &cut,
                         error))
            return false;
        chunk->prepared = job_for(worker_slot(worker, chunk), &cut.problem);
        for (int port = 0; port < PROBLEM_PORTS; port++) {
            chunk->input_offsets[port] = cut.input_offsets[port];
            chunk->output_offsets[port] =
                is_merged(worker, port) ? worker->store_bytes[port] : cut.output_offsets[port];
            if (is_merged(worker, port))
                worker->store_bytes[port] += size_round_up(cut.problem.outputs[port].bytes, STORE_ALIGNMENT);
        }
    }
    return true;
}

/* CUDA pins memory for all of its devices, and OpenCL for one. */
static bool is_pinned_for(const Device *pinner, const Device *device) {
    return pinner == device ||
           (pinner && pinner->info.backend == BACKEND_CUDA && device->info.backend == BACKEND_CUDA);
}

static void place_outputs(Worker *worker) {
    const PipelinePlan *plan = worker->plan;
    Device *device = worker->spec.device;
    bool may_stage = !worker->is_host && plan->options.mode == PIPELINE_ON;
    bool is_pinned = is_pinned_for(plan->pinner, device);
    worker->stages_inputs =
        !worker->is_host && ((may_stage && !is_pinned) || problem_is_streamed(plan->problem));
    worker->has_pinned_store =
        worker->is_host || plan->pinner || worker->store_bytes[0] + worker->store_bytes[1] <= SMALL_STORE;
    for (int port = 0; port < PROBLEM_PORTS; port++) {
        uint64_t bytes = worker->store_bytes[port];
        if (bytes)
            worker->stores[port] =
                worker->has_pinned_store ? device_pin(device, bytes) : (Pinned){memory_bulk(bytes)};
        if (bytes && !worker->stores[port].data)
            error_set(&device->error, ERROR_LIMIT, "needs %s more host memory",
                      label_bytes((double)bytes).text);
        worker->destinations[port] = bytes ? worker->stores[port].data : plan->outputs[port];
        worker->stages_outputs[port] = may_stage && !(bytes ? worker->has_pinned_store : is_pinned);
    }
}

/* Port 0 always has a buffer, as it does for a problem that stays on the device. */
static bool is_used(const Port ports[], int port) {
    return port == 0 || ports[port].bytes;
}

static void allocate_slot(Worker *worker, StreamSlot *slot) {
    Device *device = worker->spec.device;
    uint64_t sent = 0, received = 0;
    for (int port = 0; port < PROBLEM_PORTS; port++) {
        uint64_t in = 0, out = 0;
        for (size_t i = 0; i < slot->job_count; i++) {
            in = size_max(in, slot->jobs[i]->problem.inputs[port].bytes);
            out = size_max(out, slot->jobs[i]->problem.outputs[port].bytes);
        }
        if (!is_shared(worker, port) && (in || port == 0))
            slot->inputs[port] = device_allocate(device, in);
        if (out || port == 0)
            slot->outputs[port] = device_allocate(device, out);
        sent += is_shared(worker, port) ? 0 : in;
        worker->sent_bytes =
            size_max(worker->sent_bytes, is_shared(worker, port) ? size_min(in, SHARED_WINDOW) : 0);
        received += worker->stages_outputs[port] ? out : 0;
    }
    if (worker->stages_inputs)
        slot->sent = device_pin(device, size_max(sent, worker->sent_bytes));
    if (received)
        slot->received = device_pin(device, received);
}

void worker_find_inputs(const Worker *worker, const WorkerChunk *chunk, const void *inputs[PROBLEM_PORTS]) {
    for (int port = 0; port < PROBLEM_PORTS; port++)
        inputs[port] = worker->plan->inputs[port]
                           ? (const char *)worker->plan->inputs[port] + chunk->input_offsets[port]
                           : NULL;
}

void worker_leave_inputs(const Worker *worker, WorkerChunk *chunk) {
    const Problem *whole = worker->plan->problem, *own = &chunk->prepared->problem;
    const void *inputs[PROBLEM_PORTS];
    worker_find_inputs(worker, chunk, inputs);
    if (chunk->count < worker->plan->division.units && whole->workload->splitting->note)
        chunk->note = whole->workload->splitting->note(own, inputs);
    problem_forget(whole, inputs[0], own->inputs[0].bytes);
}

static void connect_ports(const Worker *worker, const WorkerChunk *chunk, Job *job) {
    const StreamSlot *slot = worker_slot(worker, chunk);
    const Port *inputs = job->problem->inputs, *outputs = job->problem->outputs;
    for (int port = 0; port < PROBLEM_PORTS; port++) {
        Span input = is_shared(worker, port) ? worker->shared[port] : slot->inputs[port];
        if (is_used(inputs, port))
            job->inputs[port] = worker->is_host ? view_of_host(job->device, inputs[port].bytes)
                                                : span_part(input, 0, inputs[port].bytes);
        if (is_used(outputs, port))
            job->outputs[port] = worker->is_host ? view_of_host(job->device, outputs[port].bytes)
                                                 : span_part(slot->outputs[port], 0, outputs[port].bytes);
    }
    if (worker->is_host)
        worker_point_job(worker, chunk);
}

void worker_point_job(const Worker *worker, const WorkerChunk *chunk) {
    const Job *job = &chunk->prepared->job;
    const void *inputs[PROBLEM_PORTS];
    worker_find_inputs(worker, chunk, inputs);
    for (int port = 0; port < PROBLEM_PORTS; port++) {
        view_point(job->inputs[port], inputs[port]);
        if (job->outputs[port].buffer)
            view_point(job->outputs[port], worker->destinations[port] + chunk->output_offsets[port]);
    }
}

static void prepare_job(const Worker *worker, const WorkerChunk *chunk) {
    WorkerSpec spec = worker->spec;
    Job *job = &chunk->prepared->job;
    int queue = worker->is_host ? 0 : (int)(worker_slot(worker, chunk) - worker->slots);
    *job = (Job){&chunk->prepared->problem,
                 spec.device,
                 device_queue(spec.device, queue),
                 .threads = worker->uses_all_threads ? spec.threads : 1,
                 .block = spec.block,
                 .isa = spec.isa,
                 .is_untimed = worker->plan->is_untimed};
    connect_ports(worker, chunk, job);
    job_prepare(job, spec.variant, spec.config);
}

static bool build(Worker *worker, uint64_t first, uint64_t units, uint64_t each, size_t slots, Error *error) {
    Device *device = worker->spec.device;
    worker->chunk_count = size_max(size_divide_up(units, each), 1);
    worker->chunks = memory_new(worker->chunk_count, sizeof *worker->chunks);
    worker->slot_count = size_max(size_min(slots, worker->chunk_count), 1);
    worker->slots = memory_new(worker->slot_count, sizeof *worker->slots);
    if (!cut_chunks(worker, first, units, each, error))
        return false;
    place_outputs(worker);
    for (int port = 0; port < PROBLEM_PORTS && !worker->is_host; port++)
        if (is_shared(worker, port))
            worker->shared[port] = device_allocate(device, worker->plan->problem->inputs[port].bytes);
    for (size_t i = 0; i < worker->slot_count && !worker->is_host; i++)
        allocate_slot(worker, &worker->slots[i]);
    for (size_t i = 0; i < worker->chunk_count && device_ok(device); i++)
        if (!worker->chunks[i].prepared->job.device)
            prepare_job(worker, &worker->chunks[i]);
    return device_settle(device, error);
}

bool worker_open(Worker *worker, uint64_t first, uint64_t units, size_t slots, Error *error) {
    uint64_t each = chunking_choose(worker, units, slots, error);
    if (!error_ok(error))
        return false;
    /* Only preparing a job shows how much scratch it takes. */
    bool may_shrink =
        !worker->plan->options.chunk && worker->plan->options.mode == PIPELINE_ON && !worker->is_host;
    Error first_failure = {0};
    for (int halvings = 0;; halvings++, each /= 2) {
        Error failure = {0};
        if (build(worker, first, units, each, slots, &failure))
            return true;
        error_set(&first_failure, failure.kind, "%s", failure.text);
        if (!may_shrink || failure.kind != ERROR_LIMIT || halvings == MOST_HALVINGS || each == 1 ||
            2 * worker->chunk_count > MOST_CHUNKS)
            return error_set(error, first_failure.kind, "%s", first_failure.text);
        worker_close(worker);
    }
}

static void close_slot(const Worker *worker, StreamSlot *slot) {
    for (size_t i = 0; i < slot->job_count; i++) {
        Job job = slot->jobs[i]->job;
        job_release(&slot->jobs[i]->job);
        for (int port = 0; port < PROBLEM_PORTS && worker->is_host; port++) {
            view_free(job.inputs[port]);
            view_free(job.outputs[port]);
        }
        free(slot->jobs[i]);
    }
    for (int port = 0; port < PROBLEM_PORTS; port++) {
        device_free(slot->inputs[port]);
        device_free(slot->outputs[port]);
    }
    device_unpin(worker->spec.device, slot->sent);
    device_unpin(worker->spec.device, slot->received);
    free(slot->jobs);
}

void worker_close(Worker *worker) {
    for (size_t i = 0; i < worker->slot_count; i++)
        close_slot(worker, &worker->slots[i]);
    for (int port = 0; port < PROBLEM_PORTS; port++) {
        device_free(worker->shared[port]);
        if (worker->has_pinned_store)
            device_unpin(worker->spec.device, worker->stores[port]);
        else
            free(worker->stores[port].data);
    }
    free(worker->slots);
    free(worker->chunks);
    *worker = (Worker){worker->plan, worker->spec, worker->number, worker->is_host, worker->uses_all_threads};
}

/* Sets a lane up: its chunks, their buffers and their jobs. */
#include "src/schedule/lane.h"

#include "backends/peer.h"
#include "base/memory.h"

#include <stdlib.h>

enum {
    STORE_ALIGNMENT = 64,
    SMALL_STORE = 16 << 20, /* is pinned even where the user's memory is not */
    SHARED_PIECE = 8 << 20, /* how much of a shared input is staged at once */
    MOST_HALVINGS = 6,
};

static bool is_shared(const Lane *lane, int port) {
    return lane->route->division.shared[port];
}

static bool is_merged(const Lane *lane, int port) {
    return lane->route->division.merged[port] && lane->chunks[0].count < lane->route->division.units;
}

static Fitting *fitting_for(Station *station, const Problem *problem) {
    for (size_t i = 0; i < station->fitting_count; i++)
        if (problems_equal(&station->fittings[i]->problem, problem))
            return station->fittings[i];
    Fitting *fitting = *MEMORY_APPEND(station->fittings, station->fitting_count) =
        memory_new(1, sizeof *fitting);
    fitting->problem = *problem;
    return fitting;
}

static bool cut_chunks(Lane *lane, uint64_t first, uint64_t units, uint64_t each, Error *error) {
    for (size_t i = 0; i < lane->chunk_count; i++) {
        Chunk *chunk = &lane->chunks[i];
        Part part;
        *chunk = (Chunk){first + i * each, size_min(each, units - i * each)};
        if (!split_part(lane->route->problem, &lane->route->division, chunk->first, chunk->count, &part,
                        error))
            return false;
        chunk->fitting = fitting_for(lane_station(lane, chunk), &part.problem);
        for (int port = 0; port < PROBLEM_PORTS; port++) {
            chunk->input_offsets[port] = part.input_offsets[port];
            chunk->output_offsets[port] =
                is_merged(lane, port) ? lane->store_bytes[port] : part.output_offsets[port];
            if (is_merged(lane, port))
                lane->store_bytes[port] += size_round_up(part.problem.outputs[port].bytes, STORE_ALIGNMENT);
        }
    }
    return true;
}

/* CUDA pins memory for all of its devices, and OpenCL for one. */
static bool is_pinned_for(const Device *pinner, const Device *device) {
    return pinner == device ||
           (pinner && pinner->info.backend == BACKEND_CUDA && device->info.backend == BACKEND_CUDA);
}

static void place_outputs(Lane *lane) {
    const Route *route = lane->route;
    Device *device = lane->member.device;
    bool may_stage = !lane->is_host && route->trip.mode == TRIP_PIPELINED;
    bool is_pinned = is_pinned_for(route->pinner, device);
    lane->stages_inputs =
        !lane->is_host && ((may_stage && !is_pinned) || problem_is_streamed(route->problem));
    lane->has_pinned_store =
        lane->is_host || route->pinner || lane->store_bytes[0] + lane->store_bytes[1] <= SMALL_STORE;
    for (int port = 0; port < PROBLEM_PORTS; port++) {
        uint64_t bytes = lane->store_bytes[port];
        if (bytes)
            lane->stores[port] =
                lane->has_pinned_store ? device_pin(device, bytes) : (Pinned){memory_bulk(bytes)};
        if (bytes && !lane->stores[port].data)
            error_set(&device->error, ERROR_LIMIT, "needs %s more host memory",
                      label_bytes((double)bytes).text);
        lane->destinations[port] = bytes ? lane->stores[port].data : route->outputs[port];
        lane->stages_outputs[port] = may_stage && !(bytes ? lane->has_pinned_store : is_pinned);
    }
}

/* Port 0 always has a buffer, as it does for a problem that stays on the device. */
static bool is_used(const Port ports[], int port) {
    return port == 0 || ports[port].bytes;
}

static void allocate_station(Lane *lane, Station *station) {
    Device *device = lane->member.device;
    uint64_t sent = 0, received = 0;
    for (int port = 0; port < PROBLEM_PORTS; port++) {
        uint64_t in = 0, out = 0;
        for (size_t i = 0; i < station->fitting_count; i++) {
            in = size_max(in, station->fittings[i]->problem.inputs[port].bytes);
            out = size_max(out, station->fittings[i]->problem.outputs[port].bytes);
        }
        if (!is_shared(lane, port) && (in || port == 0))
            station->inputs[port] = device_allocate(device, in);
        if (out || port == 0)
            station->outputs[port] = device_allocate(device, out);
        sent += is_shared(lane, port) ? 0 : in;
        lane->sent_bytes = size_max(lane->sent_bytes, is_shared(lane, port) ? size_min(in, SHARED_PIECE) : 0);
        received += lane->stages_outputs[port] ? out : 0;
    }
    if (lane->stages_inputs)
        station->sent = device_pin(device, size_max(sent, lane->sent_bytes));
    if (received)
        station->received = device_pin(device, received);
}

void lane_find_inputs(const Lane *lane, const Chunk *chunk, const void *inputs[PROBLEM_PORTS]) {
    for (int port = 0; port < PROBLEM_PORTS; port++)
        inputs[port] = lane->route->inputs[port]
                           ? (const char *)lane->route->inputs[port] + chunk->input_offsets[port]
                           : NULL;
}

void lane_leave_inputs(const Lane *lane, Chunk *chunk) {
    const Problem *whole = lane->route->problem, *part = &chunk->fitting->problem;
    const void *inputs[PROBLEM_PORTS];
    lane_find_inputs(lane, chunk, inputs);
    if (chunk->count < lane->route->division.units && whole->workload->splitting->note)
        chunk->note = whole->workload->splitting->note(part, inputs);
    problem_forget(whole, inputs[0], part->inputs[0].bytes);
}

static void connect_ports(const Lane *lane, const Chunk *chunk, Job *job) {
    const Station *station = lane_station(lane, chunk);
    const Port *inputs = job->problem->inputs, *outputs = job->problem->outputs;
    for (int port = 0; port < PROBLEM_PORTS; port++) {
        Span input = is_shared(lane, port) ? lane->shared[port] : station->inputs[port];
        if (is_used(inputs, port))
            job->inputs[port] = lane->is_host ? view_of_host(job->device, inputs[port].bytes)
                                              : span_part(input, 0, inputs[port].bytes);
        if (is_used(outputs, port))
            job->outputs[port] = lane->is_host ? view_of_host(job->device, outputs[port].bytes)
                                               : span_part(station->outputs[port], 0, outputs[port].bytes);
    }
    if (lane->is_host)
        lane_point_job(lane, chunk);
}

void lane_point_job(const Lane *lane, const Chunk *chunk) {
    const Job *job = &chunk->fitting->job;
    const void *inputs[PROBLEM_PORTS];
    lane_find_inputs(lane, chunk, inputs);
    for (int port = 0; port < PROBLEM_PORTS; port++) {
        view_point(job->inputs[port], inputs[port]);
        if (job->outputs[port].buffer)
            view_point(job->outputs[port], lane->destinations[port] + chunk->output_offsets[port]);
    }
}

static void prepare_job(const Lane *lane, const Chunk *chunk) {
    Member member = lane->member;
    Job *job = &chunk->fitting->job;
    int queue = lane->is_host ? 0 : (int)(lane_station(lane, chunk) - lane->stations);
    *job = (Job){&chunk->fitting->problem,
                 member.device,
                 device_queue(member.device, queue),
                 .threads = lane->uses_team ? member.threads : 1,
                 .block = member.block,
                 .isa = member.isa,
                 .is_untimed = lane->route->is_untimed};
    connect_ports(lane, chunk, job);
    job_prepare(job, member.variant, member.config);
}

static bool build(Lane *lane, uint64_t first, uint64_t units, uint64_t each, size_t stations, Error *error) {
    Device *device = lane->member.device;
    lane->chunk_count = size_max(size_divide_up(units, each), 1);
    lane->chunks = memory_new(lane->chunk_count, sizeof *lane->chunks);
    lane->station_count = size_max(size_min(stations, lane->chunk_count), 1);
    lane->stations = memory_new(lane->station_count, sizeof *lane->stations);
    if (!cut_chunks(lane, first, units, each, error))
        return false;
    place_outputs(lane);
    for (int port = 0; port < PROBLEM_PORTS && !lane->is_host; port++)
        if (is_shared(lane, port))
            lane->shared[port] = device_allocate(device, lane->route->problem->inputs[port].bytes);
    for (size_t i = 0; i < lane->station_count && !lane->is_host; i++)
        allocate_station(lane, &lane->stations[i]);
    for (size_t i = 0; i < lane->chunk_count && device_ok(device); i++)
        if (!lane->chunks[i].fitting->job.device)
            prepare_job(lane, &lane->chunks[i]);
    return device_settle(device, error);
}

bool lane_open(Lane *lane, uint64_t first, uint64_t units, size_t stations, Error *error) {
    uint64_t each = chunking_choose(lane, units, stations, error);
    if (!error_ok(error))
        return false;
    /* Only preparing a job shows how much scratch it takes. */
    bool may_shrink = !lane->route->trip.chunk && lane->route->trip.mode == TRIP_PIPELINED && !lane->is_host;
    Error first_failure = {0};
    for (int halvings = 0;; halvings++, each /= 2) {
        Error failure = {0};
        if (build(lane, first, units, each, stations, &failure))
            return true;
        error_set(&first_failure, failure.kind, "%s", failure.text);
        if (!may_shrink || failure.kind != ERROR_LIMIT || halvings == MOST_HALVINGS || each == 1 ||
            2 * lane->chunk_count > MOST_CHUNKS)
            return error_set(error, first_failure.kind, "%s", first_failure.text);
        lane_close(lane);
    }
}

static void close_station(const Lane *lane, Station *station) {
    for (size_t i = 0; i < station->fitting_count; i++) {
        Job job = station->fittings[i]->job;
        job_release(&station->fittings[i]->job);
        for (int port = 0; port < PROBLEM_PORTS && lane->is_host; port++) {
            view_free(job.inputs[port]);
            view_free(job.outputs[port]);
        }
        free(station->fittings[i]);
    }
    for (int port = 0; port < PROBLEM_PORTS; port++) {
        device_free(station->inputs[port]);
        device_free(station->outputs[port]);
    }
    device_unpin(lane->member.device, station->sent);
    device_unpin(lane->member.device, station->received);
    free(station->fittings);
}

void lane_close(Lane *lane) {
    for (size_t i = 0; i < lane->station_count; i++)
        close_station(lane, &lane->stations[i]);
    for (int port = 0; port < PROBLEM_PORTS; port++) {
        device_free(lane->shared[port]);
        if (lane->has_pinned_store)
            device_unpin(lane->member.device, lane->stores[port]);
        else
            free(lane->stores[port].data);
    }
    free(lane->stations);
    free(lane->chunks);
    *lane = (Lane){lane->route, lane->member, lane->number, lane->is_host, lane->uses_team};
}

/* The rig for a problem that travels from host memory to host memory, through one device or several. */
#include "src/measure/rig_kind.h"

#include "backends/checksum.h"
#include "base/memory.h"
#include "base/statistics.h"
#include "base/system.h"
#include "src/measure/teams.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_REPEATS = 5 };

/* How long a stage, or a trial of shares, is repeated for. */
static const double REPEAT_NS = 100e6;

typedef struct Journey {
    void *outputs[PROBLEM_PORTS]; /* pageable */
    /* Made for the first case that needs them. */
    void *inputs[PROBLEM_PORTS]; /* pageable copies, which a faulty variant may spoil */
    Device *pinner;
    Pinned pinned_inputs[PROBLEM_PORTS], pinned_outputs[PROBLEM_PORTS];
    /* For each case, since its rounds should all run the same shares. */
    Balance *balances;
    double *balancing_ns; /* 0 until it is measured */

    Route route;
    Pipeline *pipeline;
} Journey;

/* A streamed file is mapped read-only, so it can be neither altered nor spoiled. */
static uint64_t writable_bytes(const Problem *problem, Side side, int port) {
    return side == SIDE_OUTPUTS           ? problem->outputs[port].bytes
           : problem_is_streamed(problem) ? 0
                                          : problem->inputs[port].bytes;
}

static void open_journey(Rig *rig) {
    Journey *journey = rig->state = memory_new(1, sizeof *journey);
    Problem *problem = &rig->problem;
    journey->balances = memory_new(rig->group->case_count, sizeof(Balance));
    journey->balancing_ns = memory_new(rig->group->case_count, sizeof(double));
    uint64_t bytes = 0;
    for (int i = 0; i < PROBLEM_PORTS; i++)
        bytes +=
            problem->outputs[i].bytes + (problem->source || rig->is_borrowed ? 0 : problem->inputs[i].bytes);
    if (!problem->workload->splitting)
        error_set(&rig->failure, ERROR_LIMIT, "%s has no trip to time; drop --pipeline and --split",
                  problem->workload->name);
    if (!error_ok(&rig->failure) || !memory_check(bytes, &rig->failure) || !rig_fill(rig))
        return;
    for (int i = 0; i < PROBLEM_PORTS; i++) {
        journey->outputs[i] = problem_allocate(problem, problem->outputs[i].bytes, &rig->failure);
        rig->input_checksum =
            checksum_join(rig->input_checksum,
                          host_checksum(problem->inputs[i].data, writable_bytes(problem, SIDE_INPUTS, i)));
    }
}

static void unpin(Journey *journey) {
    for (int i = 0; i < PROBLEM_PORTS; i++) {
        device_unpin(journey->pinner, journey->pinned_inputs[i]);
        device_unpin(journey->pinner, journey->pinned_outputs[i]);
        journey->pinned_inputs[i] = journey->pinned_outputs[i] = (Pinned){0};
    }
    journey->pinner = NULL;
}

static void close_journey(Rig *rig) {
    Journey *journey = rig->state;
    if (!journey)
        return;
    unpin(journey);
    free(journey->balances);
    free(journey->balancing_ns);
    free(journey);
}

static void copy_input(const Problem *problem, int port, void *to) {
    if (to && problem->inputs[port].bytes)
        memcpy(to, problem->inputs[port].data, problem->inputs[port].bytes);
}

/* As if the user's own arrays were pinned, so this is no part of the set-up that is reported. */
static void pin(Rig *rig, Device *device) {
    Journey *journey = rig->state;
    const Problem *problem = &rig->problem;
    journey->pinner = device;
    for (int i = 0; i < PROBLEM_PORTS; i++) {
        journey->pinned_inputs[i] = device_pin(device, problem->inputs[i].bytes);
        journey->pinned_outputs[i] = device_pin(device, problem->outputs[i].bytes);
        copy_input(problem, i, journey->pinned_inputs[i].data);
    }
    Error cause = {0};
    if (!device_settle(device, &cause)) {
        unpin(journey);
        error_set(&rig->fault, cause.kind, "%s%s", cause.text,
                  cause.kind == ERROR_LIMIT ? "; try --host-memory=pageable" : "");
    }
}

static const void *pageable_input(Rig *rig, int port) {
    Journey *journey = rig->state;
    Problem *problem = &rig->problem;
    if (!writable_bytes(problem, SIDE_INPUTS, port))
        return problem->inputs[port].data;
    if (!journey->inputs[port]) {
        journey->inputs[port] = problem_allocate(problem, problem->inputs[port].bytes, &rig->fault);
        copy_input(problem, port, journey->inputs[port]);
    }
    return journey->inputs[port];
}

static void place_memory(Rig *rig, Route *route) {
    Journey *journey = rig->state;
    Device *pinner = NULL;
    for (int i = route->member_count; i-- > 0;)
        if (ON_KERNELS & 1 << route->members[i].device->info.backend)
            pinner = route->members[i].device;
    route->pinner = route->trip.is_pageable || problem_is_streamed(&rig->problem) ? NULL : pinner;
    if (route->pinner && !journey->pinner)
        pin(rig, pinner);
    for (int i = 0; i < PROBLEM_PORTS; i++) {
        route->inputs[i] = route->pinner ? journey->pinned_inputs[i].data : pageable_input(rig, i);
        route->outputs[i] = route->pinner ? journey->pinned_outputs[i].data : journey->outputs[i];
    }
}

static bool plan_route(Rig *rig, Route *route) {
    const Case *one = rig->current;
    *route = (Route){&rig->problem, .trip = one->trip, .member_count = rig->opened_count,
                     .is_untimed = rig->is_untimed};
    for (int i = 0; i < rig->opened_count; i++) {
        Device *device = rig->opened[i]->device;
        const Variant *variant = teams_find_variant(&rig->problem, &device->info, one->variant->name);
        route->members[i] = (Member){device,
                                     variant,
                                     device->info.backend == BACKEND_OPENMP ? one->threads : 1,
                                     variant->flags & VARIANT_BLOCK ? one->block : 0,
                                     rig->group->team ? device->info.isa : one->isa,
                                     one->config};
    }
    Error why = {0};
    if (!split_divide(&rig->problem, &route->division, &why)) {
        route->division = (Division){1};
        if (one->trip.mode == TRIP_PIPELINED || rig->opened_count > 1)
            return error_set(&rig->fault, why.kind, "%s", why.text);
    }
    place_memory(rig, route);
    return error_ok(&rig->fault);
}

/* The median of a few runs; `member_ns` gets the last one's. */
static double time_stages(Pipeline *pipeline, unsigned stages, double member_ns[]) {
    double times[MOST_REPEATS], spent = 0;
    size_t count = 0;
    while (count < MOST_REPEATS && spent < REPEAT_NS)
        spent += times[count++] = pipeline_run(pipeline, stages, member_ns, NULL);
    return statistics_summarise(times, count).median;
}

static double try_shares(void *context, const uint64_t shares[], double member_ns[]) {
    Rig *rig = context;
    Error error = {0};
    Pipeline *pipeline =
        error_ok(&rig->fault) ? pipeline_open(&((Journey *)rig->state)->route, shares, &error) : NULL;
    double nanoseconds = INFINITY;
    if (pipeline) {
        pipeline_run(pipeline, ALL_STAGES, NULL, NULL);
        nanoseconds = time_stages(pipeline, ALL_STAGES, member_ns);
        pipeline_settle(pipeline, &error);
        pipeline_close(pipeline);
    }
    if (!error_ok(&error) && error.kind != ERROR_LIMIT)
        error_set(&rig->fault, error.kind, "%s", error.text);
    return pipeline && error_ok(&error) ? nanoseconds : INFINITY;
}

static void begin(Rig *rig) {
    Journey *journey = rig->state;
    Route *route = &journey->route;
    size_t number = (size_t)(rig->current - rig->group->cases);
    Balance *balance = &journey->balances[number];
    if (!plan_route(rig, route))
        return;
    rig_place_altered(rig);
    double start = system_now_ns();
    if (journey->balancing_ns[number] == 0) {
        if (route->member_count == 1 || route->is_untimed || route->trip.has_equal_shares)
            balance_equally(balance, route->member_count, &route->division);
        else
            balance_measure(balance, route->member_count, &route->division, try_shares, rig);
        journey->balancing_ns[number] = fmax(system_now_ns() - start, 1);
    }
    start = system_now_ns();
    journey->pipeline = error_ok(&rig->fault) ? pipeline_open(route, balance->shares, &rig->fault) : NULL;
    if (!journey->pipeline)
        return;
    const Job *job = pipeline_job(journey->pipeline);
    rig->setup_ns = system_now_ns() - start + job->cached_build_ns + journey->balancing_ns[number];
    rig->notes = job->notes;
}

static Pipeline *pipeline_of(const Rig *rig) {
    return ((const Journey *)rig->state)->pipeline;
}

static void poison(Rig *rig, uint8_t byte) {
    pipeline_poison(pipeline_of(rig), byte);
}

static void *port_memory(const Rig *rig, Side side, int port) {
    const Route *route = &((const Journey *)rig->state)->route;
    return side == SIDE_INPUTS ? (void *)route->inputs[port] : route->outputs[port];
}

static void flip_bits(Rig *rig, Side side, uint32_t mask) {
    for (int i = 0; i < PROBLEM_PORTS; i++)
        if (side == SIDE_OUTPUTS || !rig->problem.inputs[i].is_control)
            host_flip_bits(port_memory(rig, side, i), writable_bytes(&rig->problem, side, i), mask);
}

static uint64_t checksum(Rig *rig, Side side) {
    uint64_t sum = 0;
    for (int i = 0; i < PROBLEM_PORTS; i++)
        sum = checksum_join(sum,
                            host_checksum(port_memory(rig, side, i), writable_bytes(&rig->problem, side, i)));
    return sum;
}

/* The data starts in host memory, so the host's cache is emptied whichever device works on it. */
static void evict(Rig *rig) {
    bool has_host = false;
    for (int i = 0; i < rig->opened_count; i++) {
        Queue *queue = device_queue(rig->opened[i]->device, 0);
        queue_evict_cache(queue);
        queue_finish(queue);
        has_host |= !rig->opened[i]->device->info.is_gpu;
    }
    if (!has_host) {
        Device *host = machine_open(rig->machine, BACKEND_CPU, 0)->device;
        queue_evict_cache(device_queue(host, 0));
        device_settle(host, &rig->fault);
    }
}

static double run(Rig *rig) {
    return pipeline_run(pipeline_of(rig), ALL_STAGES, NULL, NULL);
}

static void fetch(Rig *rig) {
    const Journey *journey = rig->state;
    for (int i = 0; i < PROBLEM_PORTS; i++)
        rig->results[i] = journey->route.outputs[i];
}

static void test_guards(Rig *rig) {
    if (!pipeline_guards_intact(pipeline_of(rig)) && rig_ok(rig))
        error_set(&rig->fault, ERROR_WRONG, "wrote outside a buffer");
}

static void judge(Rig *rig, Verdict *verdict) {
    pipeline_leave(pipeline_of(rig));
    rig->problem.workload->check(&rig->problem, rig->results, verdict);
    pipeline_enter(pipeline_of(rig));
}

static void profile(Rig *rig, Profile *found, Timeline *timeline) {
    const Journey *journey = rig->state;
    if (timeline)
        pipeline_run(journey->pipeline, ALL_STAGES, NULL, timeline);
    found->traffic = pipeline_traffic(journey->pipeline);
    found->balance = journey->balances[rig->current - rig->group->cases];
    for (Stage stage = 0; stage < STAGE_COUNT; stage++) {
        /* The merge needs the results of a whole run. */
        if (stage == STAGE_MERGE && (found->traffic.stages & 1U << stage))
            run(rig);
        if (found->traffic.stages & 1U << stage)
            found->stage_ns[stage] = time_stages(journey->pipeline, 1U << stage, NULL);
    }
}

static void end(Rig *rig, bool is_spoiled) {
    Journey *journey = rig->state;
    if (journey->pipeline)
        pipeline_close(journey->pipeline);
    journey->pipeline = NULL;
    for (int i = 0; i < PROBLEM_PORTS && is_spoiled; i++) {
        copy_input(&rig->problem, i, journey->inputs[i]);
        copy_input(&rig->problem, i, journey->pinned_inputs[i].data);
    }
}

const RigKind trip_rig = {open_journey, close_journey, begin, poison,      flip_bits, run,     evict,
                          NULL,         checksum,      fetch, test_guards, judge,     profile, end};

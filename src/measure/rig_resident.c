/* The rig for a problem whose data stays on one device. */
#include "src/measure/rig_kind.h"

#include "backends/checksum.h"
#include "base/memory.h"
#include "base/system.h"

static bool is_host(const Rig *rig) {
    return (1 << rig->device->info.backend) & ON_HOST;
}

static void upload_inputs(Rig *rig) {
    Queue *queue = device_queue(rig->device, 0);
    for (int i = 0; i < PROBLEM_PORTS; i++) {
        const Port *port = &rig->problem.inputs[i];
        Span span = rig->inputs[i];
        uint64_t done = port_host_bytes(port);
        queue_upload(queue, span_part(span, 0, done), port->data);
        for (; done < port->bytes; done *= 2) {
            uint64_t more = size_min(done, port->bytes - done);
            queue_copy(queue, span_part(span, done, more), span_part(span, 0, more));
        }
    }
    queue_finish(queue);
}

static int most_threads(const Group *group) {
    int most = 1;
    for (size_t i = 0; i < group->case_count; i++)
        most = group->cases[i].threads > most ? group->cases[i].threads : most;
    return most;
}

/* Buffers come first: a problem that is too large is refused before any of it is generated. */
static bool allocate_ports(Rig *rig) {
    Problem *problem = &rig->problem;
    uint64_t host_bytes = rig->device->info.uses_host_memory ? problem_bytes(problem) : 0;
    for (int i = 0; i < PROBLEM_PORTS; i++) {
        if (i == 0 || problem->inputs[i].bytes)
            rig->inputs[i] = device_allocate(rig->device, problem->inputs[i].bytes);
        if (i == 0 || problem->outputs[i].bytes)
            rig->outputs[i] = device_allocate(rig->device, problem->outputs[i].bytes);
        host_bytes += problem->source || rig->is_borrowed ? 0 : port_host_bytes(&problem->inputs[i]);
        host_bytes += is_host(rig) ? 0 : port_host_bytes(&problem->outputs[i]);
    }
    if (!device_settle(rig->device, &rig->failure) || !memory_check(host_bytes, &rig->failure))
        return false;
    for (int i = 0; i < PROBLEM_PORTS && !is_host(rig); i++)
        rig->results[i] = problem_allocate(problem, port_host_bytes(&problem->outputs[i]), &rig->failure);
    return error_ok(&rig->failure);
}

static void poison(Rig *rig, uint8_t byte) {
    for (int i = 0; i < PROBLEM_PORTS; i++)
        queue_fill(device_queue(rig->device, 0), rig->outputs[i], byte);
}

static void flip_bits(Rig *rig, Side side, uint32_t mask) {
    Queue *queue = device_queue(rig->device, 0);
    for (int i = 0; i < PROBLEM_PORTS; i++)
        if (side == SIDE_OUTPUTS || !rig->problem.inputs[i].is_control)
            queue_flip_bits(queue, side == SIDE_INPUTS ? rig->inputs[i] : rig->outputs[i], mask);
    queue_finish(queue);
}

static void collect(Rig *rig) {
    if (rig->current->variant->collect && job_ok(&rig->job))
        rig->current->variant->collect(&rig->job);
}

static uint64_t checksum(Rig *rig, Side side) {
    uint64_t sum = 0;
    if (side == SIDE_OUTPUTS)
        collect(rig);
    for (int i = 0; i < PROBLEM_PORTS; i++)
        sum = checksum_join(sum, queue_checksum(device_queue(rig->device, 0),
                                                side == SIDE_INPUTS ? rig->inputs[i] : rig->outputs[i]));
    return sum;
}

static void open_ports(Rig *rig) {
    if (!allocate_ports(rig) || !rig_fill(rig))
        return;
    device_enter(rig->device, most_threads(rig->group));
    upload_inputs(rig);
    if (!rig->problem.workload->is_probe)
        rig->input_checksum = checksum(rig, SIDE_INPUTS);
    poison(rig, 0xff);
    device_leave(rig->device);
}

static void close_ports(Rig *rig) {
    for (int i = 0; i < PROBLEM_PORTS; i++) {
        device_free(rig->inputs[i]);
        device_free(rig->outputs[i]);
    }
}

static void begin(Rig *rig) {
    const Case *one = rig->current;
    rig->job = (Job){&rig->problem,
                     rig->device,
                     device_queue(rig->device, 0),
                     .threads = one->threads ? one->threads : 1,
                     .block = one->block,
                     .isa = one->isa,
                     .is_untimed = rig->is_untimed};
    for (int i = 0; i < PROBLEM_PORTS; i++) {
        rig->job.inputs[i] = rig->inputs[i];
        rig->job.outputs[i] = rig->outputs[i];
    }
    device_enter(rig->device, rig->job.threads);
    rig_place_altered(rig);
    double start = system_now_ns();
    job_prepare(&rig->job, one->variant, one->config);
    queue_finish(rig->job.queue);
    rig->setup_ns = system_now_ns() - start + rig->job.cached_build_ns;
    rig->notes = rig->job.notes;
}

static void restore(Rig *rig) {
    if (rig->current->variant->restore && job_ok(&rig->job))
        rig->current->variant->restore(&rig->job);
}

static double time_by_host(Rig *rig) {
    queue_finish(rig->job.queue);
    double start = system_now_ns();
    if (job_ok(&rig->job))
        rig->current->variant->run(&rig->job);
    queue_finish(rig->job.queue);
    return system_now_ns() - start;
}

static double run(Rig *rig) {
    restore(rig);
    return time_by_host(rig);
}

static void evict(Rig *rig) {
    queue_evict_cache(rig->job.queue);
}

static double sample(Rig *rig, int batch, bool *hold_failed) {
    const Variant *variant = rig->current->variant;
    Job *job = &rig->job;
    restore(rig);
    if (rig->current->cold)
        evict(rig);
    if (variant->flags & VARIANT_HOST_TIMED)
        return time_by_host(rig);
    queue_start_timer(job->queue, !rig->is_unheld);
    for (int i = 0; i < batch && job_ok(job); i++)
        variant->run(job);
    return queue_stop_timer(job->queue, hold_failed) / batch;
}

static void fetch(Rig *rig) {
    collect(rig);
    for (int i = 0; i < PROBLEM_PORTS; i++) {
        const Port *port = &rig->problem.outputs[i];
        Span end = span_part(rig->outputs[i], port->bytes - port_host_bytes(port), port_host_bytes(port));
        if (is_host(rig))
            rig->results[i] = span_native(end);
        else
            queue_download(rig->job.queue, (void *)rig->results[i], end);
    }
    queue_finish(rig->job.queue);
}

static void test_guards(Rig *rig) {
    if (!job_guards_intact(&rig->job))
        error_set(&rig->device->error, ERROR_WRONG, "wrote outside a buffer");
}

static void judge(Rig *rig, Verdict *verdict) {
    device_leave(rig->device);
    rig->problem.workload->check(&rig->problem, rig->results, verdict);
    device_enter(rig->device, rig->job.threads);
}

static void end(Rig *rig, bool is_spoiled) {
    job_release(&rig->job);
    /* A faulty case may have spoiled the input or the guards, for which the next must not be blamed. */
    if (is_spoiled) {
        upload_inputs(rig);
        for (int i = 0; i < PROBLEM_PORTS; i++) {
            span_reset_guards(rig->inputs[i]);
            span_reset_guards(rig->outputs[i]);
        }
    }
    device_leave(rig->device);
}

const RigKind resident_rig = {open_ports, close_ports, begin, poison,      flip_bits, run,       evict,
                              sample,     checksum,    fetch, test_guards, judge,     .end = end};

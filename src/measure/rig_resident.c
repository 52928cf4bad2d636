/* The rig for a problem whose data stays on one device. */
#include "src/measure/rig_kind.h"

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

static void open_ports(Rig *rig) {
    if (!allocate_ports(rig) || !rig_fill(rig))
        return;
    device_enter(rig->device, most_threads(rig->group));
    upload_inputs(rig);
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
                     .is_untimed = rig->is_verifying};
    for (int i = 0; i < PROBLEM_PORTS; i++) {
        rig->job.inputs[i] = rig->inputs[i];
        rig->job.outputs[i] = rig->outputs[i];
    }
    device_enter(rig->device, rig->job.threads);
    double start = system_now_ns();
    if (one->variant->prepare)
        one->variant->prepare(&rig->job);
    queue_finish(rig->job.queue);
    rig->setup_ns = system_now_ns() - start + rig->job.cached_build_ns;
    rig->library = rig->job.library;
}

static double run(Rig *rig) {
    const Variant *variant = rig->current->variant;
    if (variant->restore && job_ok(&rig->job))
        variant->restore(&rig->job);
    queue_finish(rig->job.queue);
    double start = system_now_ns();
    if (job_ok(&rig->job))
        variant->run(&rig->job);
    queue_finish(rig->job.queue);
    return system_now_ns() - start;
}

static void download_outputs(Rig *rig) {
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

static void fetch(Rig *rig, bool tests_guards) {
    if (rig->current->variant->collect && job_ok(&rig->job))
        rig->current->variant->collect(&rig->job);
    download_outputs(rig);
    if (tests_guards && !job_guards_intact(&rig->job))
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

const RigKind resident_rig = {open_ports, close_ports, begin, poison, run, fetch, judge, .end = end};

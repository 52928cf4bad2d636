#include "src/measure/rehearsal.h"

#include "backends/nvrtc.h"
#include "base/memory.h"
#include "bench/ceiling/ceiling.h"
#include "src/measure/forecast.h"

#include <stdlib.h>

/* Any size asks for the same kernels. */
enum { PROBE_SIZE = 1 << 30 };

static void note_misfit(Rehearsal *rehearsal, const Job *job, const Case *one) {
    const DeviceInfo *card = &job->device->info;
    const Problem *problem = job->problem;
    if (job->device->most_shared_bytes > card->shared_bytes && !one->block)
        error_set(&rehearsal->misfit, ERROR_SYSTEM,
                  "%s %s (%s, size %s, configuration %s) needs %s of shared memory, and %s has %s",
                  problem->workload->name, one->variant->name, type_name(problem->type),
                  label_shape(problem->shape).text, job->notes.config[0] ? job->notes.config : "none",
                  label_bytes((double)job->device->most_shared_bytes).text, card->name,
                  label_bytes((double)card->shared_bytes).text);
}

static void rehearse(Rehearsal *rehearsal, Device *device, const Problem *problem, const Case *one) {
    const Variant *variant = one->variant;
    /* A library, a user's code or a variant that uses the host's memory, would reach past the stand-in. */
    if (!(variant->backends & ON_CUDA) ||
        (variant->flags & (VARIANT_LIBRARY | VARIANT_USER | VARIANT_HOST_TIMED)))
        return;
    Job job = {problem,
               device,
               device_queue(device, 0),
               .threads = 1,
               .block = one->block,
               .isa = one->isa,
               .config = CONFIG_AUTO,
               .is_untimed = !rehearsal->is_timed};
    for (int i = 0; i < PROBLEM_PORTS; i++) {
        job.inputs[i] = device_allocate(device, problem->inputs[i].bytes);
        job.outputs[i] = device_allocate(device, problem->outputs[i].bytes);
    }
    device->most_shared_bytes = 0;
    job_prepare(&job, variant, one->config);
    if (rehearsal->launches && job_ok(&job))
        variant->run(&job);
    note_misfit(rehearsal, &job, one);
    for (int i = 0; i < PROBLEM_PORTS; i++) {
        device_free(job.inputs[i]);
        device_free(job.outputs[i]);
    }
    job_release(&job);
    device_settle(device, &(Error){0});
}

static void rehearse_probes(Rehearsal *rehearsal, Device *device, Ceiling ceiling) {
    Problem problem = ceiling_problem(ceiling, PROBE_SIZE);
    ceiling_workload.plan(&problem, &(Error){0});
    for (const Variant *variant = ceiling_workload.variants; variant->name; variant++)
        if (variant->applies(&problem))
            rehearse(rehearsal, device, &problem, &(Case){variant, .isa = device->info.isa});
}

static void rehearse_group(Rehearsal *rehearsal, Device *device, const Group *group) {
    Problem trial;
    bool has_trial = rehearsal->is_timed && forecast_first_trial(group, &trial);
    for (const Case *one = group->cases; one < group->cases + group->case_count; one++) {
        rehearse(rehearsal, device, &group->problem, one);
        if (has_trial)
            rehearse(rehearsal, device, &trial, one);
        Work work = group->problem.work;
        if (one->variant->adjust_work)
            one->variant->adjust_work(&group->problem, group->device, &work);
        if (rehearsal->has_ceilings) {
            rehearse_probes(rehearsal, device, work.memory.ceiling);
            rehearse_probes(rehearsal, device, work.arithmetic.ceiling);
        }
    }
}

static void finish(Rehearsal *rehearsal, Device *device) {
    if (!device)
        return;
    device_ask_for_own_kernels(device);
    stand_in_add_binaries(device, &rehearsal->binaries);
    device_close(device);
}

void rehearsal_add_cases(Rehearsal *rehearsal, const CaseList *list) {
    Device *device = NULL;
    const DeviceInfo *card = NULL;
    for (const Group *group = list->groups; group < list->groups + list->group_count; group++) {
        /* Without the compiler, each case reports that it is missing. */
        if (!group->device->capability || group->unfit || !nvrtc_load(&(Error){0}))
            continue;
        if (group->device != card) {
            finish(rehearsal, device);
            device = stand_in_open(card = group->device);
        }
        rehearse_group(rehearsal, device, group);
    }
    finish(rehearsal, device);
}

void rehearsal_add_probes(Rehearsal *rehearsal, const DeviceInfo *card) {
    if (!card->capability || !nvrtc_load(&(Error){0}))
        return;
    Device *device = stand_in_open(card);
    for (Ceiling ceiling = CEILING_READ; ceiling < CEILING_COUNT; ceiling++)
        rehearse_probes(rehearsal, device, ceiling);
    finish(rehearsal, device);
}

void rehearsal_compile(const Rehearsal *rehearsal, BinaryProgress *progress, void *context) {
    Binaries pending = {0};
    for (size_t i = 0; i < rehearsal->binaries.count; i++)
        if (binary_is_pending(rehearsal->binaries.items[i]))
            *MEMORY_APPEND(pending.items, pending.count) = rehearsal->binaries.items[i];
    binaries_compile(pending.items, pending.count, progress, context);
    free(pending.items);
}

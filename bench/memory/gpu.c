/* Launches the memory workload's kernels, on CUDA and OpenCL alike. */
#include "bench/memory/memory.h"

#include "bench/ceiling/ceiling.h"

extern const Module memory_chase_module, memory_clock_module, memory_patterns_module;

enum { STRIDED_LOADS = 8, CLOCK_NS = 500 * 1000 };

/* A run must dwarf its launch. A GPU also empties its first cache between launches, so a footprint that may
 * fit there is gone round many times. The counts are odd, so that a run that did nothing has a wrong answer.
 */
static uint64_t chase_loads(const Job *job) {
    uint64_t bytes = job->problem->elements;
    if (job->is_untimed)
        return 1031;
    if (!job->device->info.is_gpu)
        return bytes <= 128 << 10 ? 131071 : 32749;
    return bytes < 256 << 10 ? size_max(128 * (uint64_t)chain_lines(job->problem), 1 << 16) + 1 : 16381;
}

static double find_gigahertz(Job *job) {
    const DeviceInfo *info = &job->device->info;
    if (info->backend != BACKEND_CUDA)
        return info->is_gpu ? info->clock_mhz / 1e3 : memory_host_gigahertz();
    double gigahertz = 0;
    Span result = job_scratch(job, sizeof gigahertz);
    JOB_LAUNCH(job, job_plain_kernel(job, &memory_clock_module, "measure_clock"), ((Grid){{1}, {1}}),
               ARG_SPAN(result), ARG_U64(CLOCK_NS));
    queue_download(job->queue, &gigahertz, result);
    queue_finish(job->queue);
    return gigahertz;
}

void memory_chase_prepare(Job *job) {
    Probe *probe = memory_start_probe(job, chase_loads(job), HIERARCHY_LATENCY);
    probe->chase = job_plain_kernel(job, &memory_chase_module, "chase");
    probe->warm = job_plain_kernel(job, &memory_chase_module, "chase_warm");
    job->notes.gigahertz = find_gigahertz(job);
}

/* One block, so that the lines land in the caches nearest to one multiprocessor. A CPU runs a block's threads
 * one after another, so there only a block of one keeps the order. */
void memory_chase_warm(Job *job) {
    Probe *probe = job->state;
    Grid block = {{1}, {job_block(job, probe->warm, job->device->info.is_gpu ? 256 : 1)}};
    if (probe->is_warm)
        memory_advance(job);
    else
        JOB_LAUNCH(job, probe->warm, block, ARG_SPAN(job->inputs[0]), ARG_SPAN(job->outputs[0]),
                   ARG_U32(memory_warm_position(job)), ARG_U32(chain_lines(job->problem)),
                   ARG_U32(job->problem->seed));
    probe->is_warm = true;
}

void memory_chase_run(Job *job) {
    const Probe *probe = job->state;
    JOB_LAUNCH(job, probe->chase, ((Grid){{1}, {1}}), ARG_SPAN(job->inputs[0]), ARG_SPAN(job->outputs[0]),
               ARG_U32(chain_word(job->problem, probe->claim.position)), ARG_U32(probe->claim.repeats));
}

/* The passes of one launch run side by side, so one would find another's lines in the cache. A footprint that
 * does not fit there therefore gets a launch for each pass. */
void memory_read_prepare(Job *job) {
    const DeviceInfo *info = &job->device->info;
    uint64_t bytes = job->problem->elements;
    uint64_t passes = job->is_untimed ? 3 : ((uint64_t)info->units * (32 << 20) / bytes) | 1;
    Probe *probe = memory_start_probe(job, passes, HIERARCHY_BANDWIDTH);
    if (bytes > device_last_cache_bytes(info))
        probe->claim.repeats = 1;
    ceiling_prepare_passes(job, probe->claim.repeats);
}

void memory_read_run(Job *job) {
    const Probe *probe = job->state;
    for (uint64_t done = 0; done < job->notes.repeats; done += probe->claim.repeats)
        ceiling_launch_passes(job, probe->claim.repeats);
}

static void prepare_pattern(Job *job, const char *name, uint64_t passes, uint64_t items, uint32_t per_thread,
                            uint64_t stride) {
    Probe *probe = memory_start_probe(job, passes, HIERARCHY_NONE);
    fold_prepare(&probe->fold, job, &memory_patterns_module, name, "", items, per_thread);
    probe->count = items | stride << 40;
}

void memory_stride_prepare(Job *job, unsigned stride) {
    prepare_pattern(job, "read_strided", 1, job->problem->elements / 4, STRIDED_LOADS, stride);
}

/* The passes fill whole blocks of up to 256 threads, and on a GPU several waves of them. */
void memory_banks_prepare(Job *job, unsigned stride) {
    const DeviceInfo *info = &job->device->info;
    uint64_t passes = job->is_untimed ? 512 : (uint64_t)info->units * (info->is_gpu ? 12288 : 256);
    prepare_pattern(job, "read_banks", passes, passes, 1, stride);
    ((Probe *)job->state)->count |= (uint64_t)size_log2(job->problem->elements / 4) << 48;
}

void memory_pattern_run(Job *job) {
    Probe *probe = job->state;
    fold_run(&probe->fold, job, probe->count);
}

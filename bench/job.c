#include "bench/job.h"

#include "base/memory.h"
#include "base/system.h"
#include "bench/tuning/tuning.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void job_skip(Job *job, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    error_set_list(&job->device->error, ERROR_LIMIT, format, arguments);
    va_end(arguments);
}

void job_fail(Job *job, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    error_set_list(&job->device->error, ERROR_SYSTEM, format, arguments);
    va_end(arguments);
}

void job_defer(Job *job, void (*release)(void *resource), void *resource) {
    *MEMORY_APPEND(job->cleanups, job->cleanup_count) = (Cleanup){release, resource};
}

void *job_state(Job *job, size_t size) {
    job->state = memory_new(1, size);
    job_defer(job, free, job->state);
    return job->state;
}

static Span new_buffer(Job *job, uint64_t bytes) {
    return *MEMORY_APPEND(job->buffers, job->buffer_count) = device_allocate(job->device, bytes);
}

Span job_scratch(Job *job, uint64_t bytes) {
    Span span = new_buffer(job, bytes);
    queue_fill(job->queue, span, 0xff);
    return span;
}

Span job_constant(Job *job, const void *data, uint64_t bytes) {
    Span span = new_buffer(job, bytes);
    queue_upload(job->queue, span, data);
    queue_finish(job->queue);
    return span;
}

void *job_pinned(Job *job, uint64_t bytes) {
    Pinned pinned = device_pin(job->device, bytes);
    *MEMORY_APPEND(job->pins, job->pin_count) = pinned;
    return pinned.data;
}

static Kernel *find_kernel(Job *job, const Module *module, const char *name, const char *defines) {
    double start = system_now_ns();
    Kernel *kernel = device_kernel(job->device, module, name, defines);
    if (kernel && kernel->program != job->last_program) {
        double unpaid = kernel_build_ns(kernel) - (system_now_ns() - start);
        job->cached_build_ns += unpaid > 0 ? unpaid : 0;
        job->last_program = kernel->program;
    }
    return kernel;
}

Kernel *job_kernel(Job *job, const Module *module, const char *name, const char *defines, ...) {
    char text[1024];
    va_list arguments;
    va_start(arguments, defines);
    vsnprintf(text, sizeof text, defines, arguments);
    va_end(arguments);
    return find_kernel(job, module, name, text);
}

Kernel *job_plain_kernel(Job *job, const Module *module, const char *name) {
    return find_kernel(job, module, name, "");
}

void job_use_config(Job *job, int index) {
    job->has_used_config |= index == job->config;
    if (!job->variant || !job->variant->configs)
        return;
    char *names = job->notes.config;
    Words used = {0};
    words_split(&used, names, '+');
    Label name = job->variant->configs->name(index);
    size_t length = strlen(names);
    if (!words_contain(&used, name.text))
        snprintf(names + length, sizeof job->notes.config - length, "%s%s", length ? "+" : "", name.text);
    words_free(&used);
}

uint32_t job_block(const Job *job, const Kernel *kernel, uint32_t wanted) {
    if (job->block)
        return (uint32_t)job->block;
    uint64_t limit = (uint64_t)(kernel ? kernel->max_block : job->device->info.max_block);
    return 1U << size_log2(size_max(size_min(wanted, limit), 1));
}

int job_threads_for(const Job *job, uint64_t bytes) {
    /* Waking a team costs a few microseconds, in which one core gets through about this much. */
    return bytes < (256 << 10) ? 1 : job->threads;
}

void job_run_chosen(Job *job) {
    job->chosen_run(job);
}

void job_prepare(Job *job, const Variant *variant, const char *config) {
    job->variant = variant;
    job->config = config ? config_find(variant->configs, config, job->problem, &job->device->info, job->isa)
                         : tuning_choose(job->problem, &job->device->info, variant, job->isa);
    /* The whole problem allowed it, but this may be a chunk. */
    if (config && job->config == CONFIG_AUTO)
        job_skip(job, "the configuration %s does not serve a size of %s", config,
                 label_shape(job->problem->shape).text);
    if (variant->prepare && job_ok(job))
        variant->prepare(job);
    if (config && job_ok(job) && !job->has_used_config)
        job_fail(job, "internal error: the configuration %s was not used", config);
}

bool job_guards_intact(const Job *job) {
    bool intact = true;
    for (size_t i = 0; i < job->buffer_count; i++)
        intact &= span_guards_intact(job->buffers[i]);
    for (int i = 0; i < PROBLEM_PORTS; i++)
        intact &= span_guards_intact(job->inputs[i]) && span_guards_intact(job->outputs[i]);
    return intact;
}

void job_release(Job *job) {
    while (job->cleanup_count) {
        Cleanup cleanup = job->cleanups[--job->cleanup_count];
        cleanup.release(cleanup.resource);
    }
    for (size_t i = 0; i < job->buffer_count; i++)
        device_free(job->buffers[i]);
    for (size_t i = 0; i < job->pin_count; i++)
        device_unpin(job->device, job->pins[i]);
    free(job->cleanups);
    free(job->buffers);
    free(job->pins);
    *job = (Job){0};
}

/* Calls a user's functions, and serves the calls that they make in return. */
#include "bench/user/user.h"

#include "base/memory.h"

#define GPUBENCH_ITSELF
#include "include/gpubench.h"

#include <setjmp.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* An OpenCL buffer has no address. So a .cl file's pointers are made up: the buffer's number, from 1, above
 * this many bits of offset. */
enum { OFFSET_BITS = 48 };
enum { FIRST_SCRATCH = 2 * PROBLEM_PORTS };

typedef struct Rung {
    gpubench_context context; /* first, so that a call finds the rest from it */
    Job *job;
    const UserCode *code;
    UserFunctions functions;
    const char *(*cuda_error)(void);
    uint64_t sizes[ENTRY_SIZES];
    Text defines;  /* of a .cl file's kernels */
    Span *buffers; /* the inputs, the outputs, and then scratch */
    size_t buffer_count;
    size_t prepared, next; /* the buffer of `solve`'s first request, and of its next one */
    jmp_buf escape;
} Rung;

static bool runs_on(const Rung *rung, unsigned backends) {
    return backends & 1U << rung->job->device->info.backend;
}

/* A .cl file's CPU rungs have none. */
static bool has_kernels(const Rung *rung) {
    return rung->code->kernels && runs_on(rung, ON_KERNELS);
}

static uintptr_t address_of(const Rung *rung, size_t buffer) {
    return has_kernels(rung) ? (uintptr_t)(buffer + 1) << OFFSET_BITS
                             : (uintptr_t)span_native(rung->buffers[buffer]);
}

static void *give_scratch(gpubench_context *context, size_t bytes) {
    Rung *rung = (Rung *)context;
    if (rung->next == rung->buffer_count)
        *MEMORY_APPEND(rung->buffers, rung->buffer_count) = (Span){0};
    Span *buffer = &rung->buffers[rung->next];
    if (!buffer->buffer || buffer->bytes < bytes)
        *buffer = job_scratch(rung->job, bytes);
    if (!job_ok(rung->job))
        longjmp(rung->escape, 1);
    return (void *)address_of(rung, rung->next++); // NOLINT(performance-no-int-to-ptr)
}

static void skip(gpubench_context *context, const char *reason) {
    job_skip(((Rung *)context)->job, "%s", reason);
}

static void defer(gpubench_context *context, void (*release)(void *resource), void *resource) {
    job_defer(((Rung *)context)->job, release, resource);
}

static Span span_at(const Rung *rung, const void *pointer, const char *kernel, size_t position) {
    uint64_t number = (uintptr_t)pointer >> OFFSET_BITS,
             offset = (uintptr_t)pointer - (number << OFFSET_BITS);
    uint64_t alignment = rung->job->device->info.alignment;
    if (number < 1 || number > rung->buffer_count || offset > rung->buffers[number - 1].bytes)
        job_fail(rung->job, "argument %zu of %s points into none of the buffers that gpubench gave", position,
                 kernel);
    else if (offset % alignment)
        job_fail(rung->job,
                 "argument %zu of %s must be a multiple of %d bytes into its buffer; pass an index instead",
                 position, kernel, (int)alignment);
    else
        return span_part(rung->buffers[number - 1], offset, rung->buffers[number - 1].bytes - offset);
    return (Span){0};
}

/* Defines may follow the name. NULL after a failure. */
static Kernel *find_kernel(const Rung *rung, const char *given) {
    Device *device = rung->job->device;
    if (!has_kernels(rung)) {
        job_fail(rung->job, "gpubench_launch, gpubench_block and gpubench_wave are for a .cl file's kernels");
        return NULL;
    }
    const char *more = strchr(given, ' ');
    if (!more)
        return device_kernel(device, rung->code->kernels, given, rung->defines.data);
    Text name = {0}, defines = {0};
    text_append_bytes(&name, given, (size_t)(more - given));
    text_append(&defines, "%s%s", rung->defines.data, more);
    Kernel *kernel = device_kernel(device, rung->code->kernels, text_string(&name), defines.data);
    text_free(&name);
    text_free(&defines);
    return kernel;
}

static unsigned choose_block(gpubench_context *context, const char *name, unsigned wanted) {
    const Rung *rung = (Rung *)context;
    return job_block(rung->job, find_kernel(rung, name), wanted);
}

static size_t count_wave(gpubench_context *context, const char *name, unsigned threads, size_t shared_bytes) {
    const Rung *rung = (Rung *)context;
    int occupancy = kernel_occupancy(find_kernel(rung, name), (int)size_max(threads, 1), shared_bytes);
    return (size_t)rung->job->device->info.units * (size_t)occupancy;
}

static void launch(gpubench_context *context, const char *name, gpubench_grid grid,
                   const gpubench_argument *given, size_t count) {
    Rung *rung = (Rung *)context;
    Job *job = rung->job;
    Kernel *kernel = find_kernel(rung, name);
    if (count > KERNEL_ARGUMENTS) {
        job_fail(job, "gpubench_launch takes at most 12 arguments");
        return;
    }
    Argument arguments[KERNEL_ARGUMENTS];
    for (size_t i = 0; i < count; i++)
        arguments[i] = given[i].size ? (Argument){.value = &given[i].as, .size = given[i].size}
                                     : ARG_SPAN(span_at(rung, given[i].as.buffer, name, i + 1));
    Grid shape = {{grid.blocks[0], grid.blocks[1], grid.blocks[2]},
                  {grid.threads[0], grid.threads[1], grid.threads[2]},
                  grid.shared_bytes};
    queue_launch(job->queue, kernel, shape, arguments, count);
}

static atomic_bool was_called;

bool user_was_called(void) {
    return was_called;
}

/* Every parameter is a pointer or a size_t. The 64-bit calling conventions pass those alike, and a function
 * ignores any that follow its own. */
void user_call(UserFunction *function, const uintptr_t w[USER_WORDS]) {
    typedef uintptr_t W;
    typedef void Callee(W, W, W, W, W, W, W, W, W, W, W, W, W, W, W, W, W);
    _Static_assert(USER_WORDS == 17, "Callee takes every word");
    atomic_store_explicit(&was_called, true, memory_order_relaxed);
    ((Callee *)function)(w[0], w[1], w[2], w[3], w[4], w[5], w[6], w[7], w[8], w[9], w[10], w[11], w[12],
                         w[13], w[14], w[15], w[16]);
}

static void call(Rung *rung, UserFunction *function, uintptr_t words[USER_WORDS]) {
    words[0] = (uintptr_t)&rung->context;
    if (!setjmp(rung->escape))
        user_call(function, words);
    const char *refusal = rung->cuda_error ? rung->cuda_error() : NULL;
    if (refusal)
        job_fail(rung->job, "a CUDA call or launch failed: %s", refusal);
}

static void release_rung(void *resource) {
    Rung *rung = resource;
    free(rung->buffers);
    text_free(&rung->defines);
}

static void prepare(Job *job) {
    static const struct gpubench_calls calls = {give_scratch, skip, defer, launch, choose_block, count_wave};
    const UserCode *code = job->variant->user;
    const UserInterface *interface = code->workload->user;
    Rung *rung = job_state(job, sizeof *rung);
    job_defer(job, release_rung, rung);
    rung->context = (gpubench_context){.threads = job->threads, .block = job->block, .calls = &calls};
    rung->context.is_gpu = job->device->info.is_gpu;
    if (job->device->info.backend == BACKEND_CUDA)
        rung->context.stream = queue_native(job->queue);
    rung->job = job;
    rung->code = code;
    rung->functions = user_find_functions(code, job->problem);
    if (runs_on(rung, ON_CUDA))
        rung->cuda_error = (const char *(*)(void))user_find_function(code, "gpubench_cuda_error");
    if (job->variant->flags & VARIANT_LIBRARY)
        snprintf(job->notes.library, sizeof job->notes.library, "%s",
                 *job->variant->idea ? job->variant->idea : job->variant->name);
    if (code->absence)
        job_skip(job, "%s", code->absence);
    user_kernel_defines(code, job->problem->type, &rung->defines);
    rung->sizes[0] = job->problem->elements;
    if (interface->sizes)
        interface->sizes(job->problem, rung->sizes);
    for (int port = 0; port < FIRST_SCRATCH; port++)
        *MEMORY_APPEND(rung->buffers, rung->buffer_count) =
            port < PROBLEM_PORTS ? job->inputs[port] : job->outputs[port - PROBLEM_PORTS];
    if (interface->second_input)
        rung->buffers[1] = interface->second_input(job);
    rung->next = FIRST_SCRATCH;
    uintptr_t words[USER_WORDS] = {0};
    for (int i = 0; i < ENTRY_SIZES; i++)
        words[1 + i] = rung->sizes[i];
    if (rung->functions.prepare && job_ok(job))
        call(rung, rung->functions.prepare, words);
    rung->prepared = rung->next;
}

static void run(Job *job) {
    Rung *rung = job->state;
    const UserEntry *entry = rung->functions.entry;
    uintptr_t words[USER_WORDS] = {0}, *word = words + 1;
    for (int port = 0; port < entry->inputs; port++)
        *word++ = address_of(rung, (size_t)port);
    for (int port = 0; port < entry->outputs; port++)
        *word++ = address_of(rung, (size_t)port + PROBLEM_PORTS);
    for (int i = 0; i < ENTRY_SIZES; i++)
        *word++ = rung->sizes[i];
    rung->next = rung->prepared;
    call(rung, rung->functions.solve, words);
}

bool user_applies(const UserCode *code, const Problem *problem) {
    const UserInterface *interface = code->workload->user;
    return (!interface->applies || interface->applies(problem)) &&
           (code->absence || user_find_functions(code, problem).solve);
}

Variant user_variant(const UserCode *code, const char *name, const char *idea, unsigned flags) {
    flags |= VARIANT_USER | (code->backends & ON_KERNELS && !(flags & VARIANT_LIBRARY) ? VARIANT_BLOCK : 0);
    return (Variant){name, idea, code->backends, flags, prepare, run, .user = code};
}

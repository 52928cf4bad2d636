/* What the sort's launch code shares. */
#pragma once

#include "bench/sort/sort.h"

/* Keys and their values on a device. Without values, the keys stand in for them as a kernel's argument. */
typedef struct Spans {
    Span keys, values;
} Spans;

static inline Spans spans_of(const Span ports[]) {
    return (Spans){ports[0], ports[ports[1].buffer != NULL]};
}

static inline Spans spans_scratch(Job *job, uint64_t count) {
    Span ports[PROBLEM_PORTS] = {job_scratch(job, count * type_size(job->problem->type))};
    if (job->inputs[1].buffer)
        ports[1] = job_scratch(job, count * sizeof(uint32_t));
    return spans_of(ports);
}

static inline uint32_t sort_key_bits(const Problem *problem) {
    return 8 * (uint32_t)type_size(problem->type);
}

static inline uint32_t sort_item_bytes(const Problem *problem) {
    return sort_key_bits(problem) / 8 + (sort_has_values(problem) ? sizeof(uint32_t) : 0);
}

static inline Kernel *sort_kernel(Job *job, const Module *module, const char *name) {
    return job_kernel(job, module, name, "KEY_BITS=%u PAIRS=%d", sort_key_bits(job->problem),
                      sort_has_values(job->problem));
}

/* The user's --block, or else a size that both kernels allow. `other` may be NULL. A CPU gains nothing from a
 * large block, and would spend small inputs on its padding. */
static inline uint32_t sort_block(const Job *job, const Kernel *one, const Kernel *other) {
    return job_block(job, one, job_block(job, other, job->device->info.is_gpu ? 256 : 32));
}

/* For MOVE_PARAMETERS; `order` is a variable. */
#define MOVE_ARGUMENTS(job, from, to, order)                                                                 \
    ARG_SPAN((from).keys), ARG_SPAN((from).values), ARG_SPAN((to).keys), ARG_SPAN((to).values),              \
        ARG_U32((job)->problem->elements), ARG_STRUCT(order)

/* Builds a list of launches, finds each its buffers, and runs them. */
#include "bench/fft/gpu/plan.h"

#include "base/memory.h"

#include <stdlib.h>

extern const Module fft_gpu_pass_module, fft_gpu_pointwise_module;

static void plan_free(void *plan) {
    free(((Plan *)plan)->steps);
    free(plan);
}

Plan *plan_new(Job *job) {
    Plan *plan = memory_new(1, sizeof *plan);
    *plan = (Plan){job->problem, &job->device->info, &job->device->error, job};
    job_defer(job, plan_free, plan);
    fft_kernels_serve(plan->problem, plan->device, plan->error);
    return plan;
}

uint64_t plan_point_bytes(const Plan *plan) {
    return 2 * type_size(plan->problem->type);
}

uint64_t plan_table_entries(const Plan *plan, Span table) {
    return table.bytes / plan_point_bytes(plan);
}

bool plan_can_index(const Plan *plan, uint64_t points) {
    return fft_kernels_can_index(points, plan->error);
}

Step *plan_add(Plan *plan, Step step) {
    Step *added = MEMORY_APPEND(plan->steps, plan->step_count);
    *added = step;
    added->pass.backwards = plan->step_count % 2 == 0;
    return added;
}

Step *plan_add_pointwise(Plan *plan, const char *name, uint64_t count, Pass pass) {
    Job *job = plan->job;
    const char *type = type_macro(plan->problem->type);
    Kernel *kernel = job ? job_kernel(job, &fft_gpu_pointwise_module, name, "TYPE=%s", type) : NULL;
    uint32_t threads = job ? job_block(job, kernel, 256) : 1;
    plan_can_index(plan, count);
    pass.count = count;
    return plan_add(plan, (Step){kernel, .grid = {{size_divide_up(count, threads)}, {threads}}, .pass = pass,
                                 .bytes = count * plan_point_bytes(plan)});
}

Span plan_table(const Plan *plan, uint64_t count, Complex (*entry)(uint64_t, const void *),
                const void *context) {
    Job *job = plan->job;
    uint64_t bytes = count * plan_point_bytes(plan);
    if (!job)
        return (Span){.bytes = bytes};
    if (job->device->is_stand_in)
        return job_scratch(job, bytes);
    void *values = job_ok(job) ? memory_bulk(bytes) : NULL;
    if (!values) {
        job_skip(job, "too little host memory for a table of %s", label_bytes((double)bytes).text);
        return (Span){0};
    }
    for (uint64_t i = 0; i < count; i++)
        fft_set_complex(job->problem->type, values, i, entry(i, context));
    Span table = job_constant(job, values, bytes);
    free(values);
    return table;
}

enum { OUTPUT, FIRST_SCRATCH, SECOND_SCRATCH, BUFFERS };

/* Works back from the output, which also serves as scratch wherever it is large enough. */
void plan_connect(Plan *plan, Span input, Span output) {
    int *targets = memory_new(plan->step_count + 1, sizeof *targets), target = OUTPUT;
    uint64_t needed[BUFFERS] = {0};
    for (size_t i = plan->step_count; i-- > 0;) {
        const Step *step = &plan->steps[i];
        if (i + 1 < plan->step_count && !step[1].in_place)
            target = target != OUTPUT && step->bytes <= output.bytes ? OUTPUT
                     : target == FIRST_SCRATCH                       ? SECOND_SCRATCH
                                                                     : FIRST_SCRATCH;
        targets[i] = target;
        needed[target] = size_max(needed[target], step->bytes);
    }
    Span buffers[BUFFERS] = {output};
    for (int i = FIRST_SCRATCH; i < BUFFERS; i++)
        if (needed[i])
            buffers[i] = job_scratch(plan->job, needed[i]);
    for (size_t i = 0; i < plan->step_count; i++) {
        plan->steps[i].from = i ? buffers[targets[i - 1]] : input;
        plan->steps[i].to = buffers[targets[i]];
    }
    plan->input = input;
    plan->output = output;
    free(targets);
}

void plan_compile(Plan *plan) {
    for (Step *step = plan->steps; step < plan->steps + plan->step_count; step++) {
        if (step->tile.length)
            step->kernel = pass_kernel(plan, &fft_gpu_pass_module, "fft_pass", step, NULL, step->tile.blocks);
        step->grid.starts_early = step->tile.length && step > plan->steps;
    }
}

#define STEP_ARGUMENTS(step)                                                                                 \
    ARG_SPAN((step)->from), ARG_SPAN((step)->to), ARG_SPAN((step)->roots), ARG_SPAN((step)->twiddles),       \
        ARG_SPAN((step)->chirp), ARG_SPAN((step)->given_factors), ARG_SPAN((step)->kept_factors),            \
        ARG_SPAN((step)->pair_roots), ARG_SPAN((step)->image), ARG_STRUCT((step)->pass),                     \
        plan->problem->type == TYPE_F32 ? ARG_OF(float, (step)->scale) : ARG_OF(double, (step)->scale)

void plan_run(const Plan *plan) {
    Job *job = plan->job;
    if (plan->step_count == 0)
        queue_copy(job->queue, plan->output, plan->input);
    else if (plan->fused)
        JOB_LAUNCH(job, plan->fused, plan->grid, STEP_ARGUMENTS(plan->steps), STEP_ARGUMENTS(plan->steps + 1),
                   ARG_SPAN(plan->counters), ARG_STRUCT(plan->rounds));
    else
        for (const Step *step = plan->steps; step < plan->steps + plan->step_count; step++)
            JOB_LAUNCH(job, step->kernel, step->grid, STEP_ARGUMENTS(step));
}

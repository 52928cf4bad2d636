/* Launches the vector workload's kernels, on CUDA and OpenCL alike. */
#include "bench/vector/vector.h"

#include "bench/remote.h"

extern const Module vector_kernels_module;

typedef struct Launch {
    Kernel *kernel;
    Grid grid;
    size_t argument_count;
    Span distant[2]; /* the inputs, unless --access is local */
} Launch;

static void prepare(Job *job, const char *name, uint64_t per_thread, size_t argument_count) {
    const Problem *problem = job->problem;
    Launch *launch = job_state(job, sizeof *launch);
    uint64_t access = problem->settings[SETTING_ACCESS].number;
    for (size_t port = 0; access != ACCESS_LOCAL && port < COUNT_OF(launch->distant); port++) {
        const Port *input = &problem->inputs[port];
        launch->distant[port] =
            access == ACCESS_HOST
                ? remote_host_constant(job, input->data, input->bytes)
                : remote_peer_constant(job, problem->settings[SETTING_PEER], input->data, input->bytes);
    }
    launch->kernel = job_kernel(job, &vector_kernels_module, name, "TYPE=%s", type_macro(problem->type));
    uint32_t threads = job_block(job, launch->kernel, 256);
    launch->grid = (Grid){{size_divide_up(problem->elements, per_thread * threads)}, {threads}};
    launch->argument_count = argument_count;
}

void vector_plain_prepare(Job *job) {
    prepare(job, "vector_plain", 1, 8);
}

void vector_tuned_prepare(Job *job) {
    prepare(job, "vector_tuned", 16 / type_size(job->problem->type), 5);
}

void vector_kernel_run(Job *job) {
    const Launch *launch = job->state;
    Formula formula = vector_formula(job->problem);
    const Span *inputs = launch->distant[0].buffer ? launch->distant : job->inputs;
    Argument arguments[] = {
        ARG_SPAN(job->outputs[0]),       ARG_SPAN(inputs[0]),         ARG_SPAN(inputs[formula.stride == 1]),
        ARG_U64(job->problem->elements), ARG_U32(formula.multiplies), ARG_U32(formula.stride),
        ARG_U32(formula.branch),         ARG_U32(formula.repeats),
    };
    queue_launch(job->queue, launch->kernel, launch->grid, arguments, launch->argument_count);
}

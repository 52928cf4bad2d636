/* Launches the kernel of short.cl. */
#include "bench/fft/gpu.h"

extern const Module fft_short_module;

static Complex root_entry(uint64_t index, const void *context) {
    (void)context;
    return mixed_root(index, 1, 0);
}

bool short_add(Plan *plan, Axis axis) {
    Job *job = plan->job;
    uint64_t length = axis.length, bytes = SHORT_ROWS * (length | 1) * plan_point_bytes(plan);
    if (plan->method < METHOD_REGISTERS || axis.inner > 1 || !in_place_has_radix(length) ||
        size_is_power_of_two(length) || job->device->info.max_block < SHORT_ROWS ||
        bytes >= job->device->info.shared_bytes)
        return false;
    Step step = axis_step(plan, axis, 1, length);
    step.kernel = job_kernel(job, &fft_short_module, "fft_short", "TYPE=%s LENGTH=%u",
                             type_macro(job->problem->type), step.pass.length);
    step.grid = (Grid){{size_divide_up(step.pass.count, SHORT_ROWS)}, {SHORT_ROWS}, bytes};
    step.roots = plan_table(plan, ODD_ROOTS, root_entry, NULL);
    plan_add(plan, step);
    return true;
}

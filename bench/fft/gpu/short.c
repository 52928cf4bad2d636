/* Launches the kernel of short.cl. */
#include "bench/fft/gpu/plan.h"

extern const Module fft_gpu_short_module;

static Complex root_entry(uint64_t index, const void *context) {
    (void)context;
    return mixed_root(index, 1, 0);
}

static bool is_left_to_forced(const Plan *plan, uint64_t length) {
    return (plan_forces(plan, FAMILY_IN_PLACE) && length <= plan->forced->points) ||
           (plan_forces(plan, FAMILY_MIXED) && mixed_leftover(length) == 1);
}

bool short_add(Plan *plan, Axis axis) {
    uint64_t length = axis.length, bytes = SHORT_ROWS * (length | 1) * plan_point_bytes(plan);
    if (axis.inner > 1 || !in_place_has_radix(length) || size_is_power_of_two(length) ||
        plan->device->max_block < SHORT_ROWS || bytes >= plan->device->shared_bytes ||
        is_left_to_forced(plan, length))
        return false;
    Step step = axis_step(plan, axis, 1, length);
    step.config = fft_config_find(FAMILY_SHORT, 0, SHORT_ROWS);
    step.kernel = plan_kernel(plan, &fft_gpu_short_module, "fft_short",
                              label_printf(" LENGTH=%u", step.pass.length).text);
    step.grid = (Grid){{size_divide_up(step.pass.count, SHORT_ROWS)}, {SHORT_ROWS}, bytes};
    step.roots = plan_table(plan, ODD_ROOTS, root_entry, NULL);
    plan_add(plan, step);
    return true;
}

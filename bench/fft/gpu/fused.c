/* Decides whether a plan's two passes run as one launch of fused.cu, and plans its rounds. */
#include "bench/fft/gpu/plan.h"

extern const Module fft_gpu_fused_module;

enum { LEAST_GROUP_BYTES = 1 << 20 };

/* What lies between the passes must stay in the cache. A large card's L2 has two halves, which may both hold
 * a line, and the input passes through it too. `verify` has only small batches, so there any will do. */
static bool gains(const Plan *plan, uint64_t batch) {
    const Step *first = plan->steps;
    uint64_t cache = device_last_cache_bytes(plan->device);
    return plan->device->backend == BACKEND_CUDA && plan->step_count == 2 && first[1].tile.length &&
           !first->factor.axis.fold && first->grid.threads[0] == first[1].grid.threads[0] &&
           (plan->job->is_untimed ? batch > 1 : first->bytes > cache / 2) &&
           first->bytes / batch <= cache / 6;
}

bool plan_fuse(Plan *plan) {
    uint64_t batch = fft_transform(plan->problem).batch;
    if (!gains(plan, batch))
        return false;
    const Step *steps = plan->steps;
    uint64_t members = size_min(size_divide_up(LEAST_GROUP_BYTES, steps->bytes / batch), batch);
    Rounds *rounds = &plan->rounds;
    for (int i = 0; i < 2; i++) {
        rounds->lines[i] = steps[i].pass.count / batch * members;
        rounds->blocks[i] = size_divide_up(rounds->lines[i], steps[i].tile.lines);
    }
    uint64_t round = rounds->blocks[0] + rounds->blocks[1],
             each = size_min(steps[0].tile.blocks, steps[1].tile.blocks);
    rounds->groups = size_divide_up(batch, members);
    /* Far enough behind that the first pass has usually ended. */
    rounds->lag = size_divide_up((uint64_t)plan->device->units * each * 3 / 2, round);
    plan->fused = pass_kernel(plan, &fft_gpu_fused_module, "fft_fused", steps, steps + 1, each);
    plan->grid = (Grid){{(rounds->groups + rounds->lag) * round},
                        {steps->grid.threads[0]},
                        size_max(steps[0].grid.shared_bytes, steps[1].grid.shared_bytes)};
    plan->counters = job_scratch(plan->job, rounds->groups * sizeof(uint32_t));
    queue_fill(plan->job->queue, plan->counters, 0);
    return true;
}

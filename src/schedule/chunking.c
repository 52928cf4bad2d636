/* How large a chunk is. */
#include "src/schedule/worker.h"

#include <inttypes.h>
#include <math.h>

/* Each chunk costs about as much as this many bytes on the link, and the first and last overlap with nothing.
 * The two losses are least at the geometric mean of this and the total. NVIDIA's OpenCL driver takes some 40
 * us to pass a chunk from queue to queue, and CUDA 5. */
static const double CUDA_OVERHEAD_BYTES = 256 << 10, OPENCL_OVERHEAD_BYTES = 2 << 20;

/* A streamed file's chunks are in memory two or three times over. */
enum { LARGEST_STREAMED = 16 << 20 };

/* In the ports that chunks do not share. */
static double bytes_per_unit(const PipelinePlan *plan, bool with_outputs) {
    const Problem *problem = plan->problem;
    uint64_t bytes = 0;
    for (int i = 0; i < PROBLEM_PORTS; i++)
        bytes += (plan->division.shared[i] ? 0 : problem->inputs[i].bytes) +
                 (with_outputs ? problem->outputs[i].bytes : 0);
    return (double)size_max(bytes, 1) / (double)plan->division.units;
}

static uint64_t shared_bytes(const PipelinePlan *plan) {
    uint64_t bytes = 0;
    for (int i = 0; i < PROBLEM_PORTS; i++)
        bytes += plan->division.shared[i] ? plan->problem->inputs[i].bytes : 0;
    return bytes;
}

static uint64_t best_for_speed(const Worker *worker, uint64_t units, size_t slots) {
    const Division *division = &worker->plan->division;
    if (worker->is_host)
        return size_divide_up(units, slots);
    double unit_bytes = bytes_per_unit(worker->plan, false);
    double overhead =
        worker->spec.device->info.backend == BACKEND_CUDA ? CUDA_OVERHEAD_BYTES : OPENCL_OVERHEAD_BYTES;
    uint64_t chunk = (uint64_t)ceil(sqrt((double)units * unit_bytes * overhead) / unit_bytes);
    if (division->most_chunks)
        chunk = size_max(chunk, size_divide_up(units, division->most_chunks));
    return size_round_up(chunk, size_max(division->grain, 1));
}

/* Half of the memory is left for scratch. The host's own data is not the worker's, unless it is streamed. */
static uint64_t most_that_fits(const Worker *worker, size_t slots) {
    const Device *device = worker->spec.device;
    if (worker->is_host && !problem_is_streamed(worker->plan->problem))
        return UINT64_MAX;
    uint64_t room = device->budget - size_min(device->used + shared_bytes(worker->plan), device->budget);
    room = size_min(room / 2 / slots, size_min(device->info.max_buffer_bytes, UINT64_C(1) << 32));
    if (problem_is_streamed(worker->plan->problem))
        room = size_min(room, LARGEST_STREAMED);
    uint64_t units = size_max((uint64_t)((double)room / bytes_per_unit(worker->plan, true)), 1);
    uint64_t grain = size_max(worker->plan->division.grain, 1);
    return units > grain ? units / grain * grain : units;
}

static uint64_t choose(const Worker *worker, uint64_t units, size_t slots) {
    const PipelinePlan *plan = worker->plan;
    if (plan->options.chunk)
        return size_max((uint64_t)((double)plan->options.chunk / bytes_per_unit(plan, false)), 1);
    if (plan->options.mode == PIPELINE_OFF && slots == 1)
        return units;
    /* Five chunks or so, of which the last is often a single unit. */
    uint64_t wanted = plan->is_untimed ? size_max((units - 1) / 4, 1) : best_for_speed(worker, units, slots);
    return size_min(wanted, most_that_fits(worker, slots));
}

uint64_t chunking_choose(const Worker *worker, uint64_t units, size_t slots, Error *error) {
    if (!units)
        return 1;
    uint64_t chunk = size_max(size_min(choose(worker, units, slots), units), 1);
    double held = (double)chunk * (double)size_min(slots, size_divide_up(units, chunk)) *
                  bytes_per_unit(worker->plan, false);
    if (size_divide_up(units, chunk) > MOST_CHUNKS)
        error_set(error, ERROR_LIMIT,
                  "%" PRIu64 " chunks are past the limit of %d; try a larger --chunk or --max-memory",
                  size_divide_up(units, chunk), MOST_CHUNKS);
    if (worker->is_host && problem_is_streamed(worker->plan->problem) &&
        held > (double)worker->spec.device->budget)
        error_set(error, ERROR_LIMIT,
                  "needs %s of the file in memory at once, past --max-memory; try a smaller --chunk",
                  label_bytes(held).text);
    return chunk;
}

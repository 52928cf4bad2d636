/* Makes the 2D transform, the inverse and the filter from a rung's forward transform of rows. */
#include "bench/fft/ladder/ladder.h"

#include "base/memory.h"

#include <stdlib.h>

extern const Module fft_ladder_ladder_module;

void ladder_add(Ladder *ladder, Launch launch) {
    *MEMORY_APPEND(ladder->launches, ladder->launch_count) = launch;
}

Grid ladder_grid(const Ladder *ladder, const Kernel *kernel, uint32_t threads) {
    uint32_t block = job_block(ladder->job, kernel, 256);
    return (Grid){{size_divide_up(threads, block)}, {block}};
}

static Kernel *kernel_named(const Ladder *ladder, const char *name) {
    return job_kernel(ladder->job, &fft_ladder_ladder_module, name, "TYPE=%s", ladder->type);
}

static void add_transpose(Ladder *ladder, uint64_t batch, uint32_t width, uint32_t height) {
    Kernel *kernel = kernel_named(ladder, "fft_transpose");
    Grid grid = {{batch * size_divide_up(width, 32) * size_divide_up(height, 32)},
                 {job_block(ladder->job, kernel, 256)}};
    ladder_add(ladder, (Launch){kernel, grid, NUMBERS(width, height)});
}

/* The row-column method: a transpose makes the columns rows, and another puts them back. */
static void add_forward(Ladder *ladder, AddRows *add_rows, Transform shape) {
    add_rows(ladder, shape.width);
    if (shape.height > 1) {
        add_transpose(ladder, shape.batch, shape.width, shape.height);
        add_rows(ladder, shape.height);
        add_transpose(ladder, shape.batch, shape.height, shape.width);
    }
}

/* Gives the launch a thread for each point. */
static void add_pointwise(Ladder *ladder, const char *name, Launch launch) {
    launch.kernel = kernel_named(ladder, name);
    launch.grid = ladder_grid(ladder, launch.kernel, ladder->points);
    ladder_add(ladder, launch);
}

static void end_stage(Ladder *ladder) {
    ladder->launches[ladder->launch_count - 1].ends_stage = true;
}

static void add_filter(Ladder *ladder, AddRows *add_rows, Transform shape) {
    add_pointwise(ladder, "fft_widen", (Launch){.numbers = NUMBERS(ladder->points)});
    add_forward(ladder, add_rows, shape);
    end_stage(ladder);
    add_pointwise(ladder, "fft_mask",
                  (Launch){.numbers = NUMBERS(ladder->points, shape.width, shape.height, shape.radius),
                           .in_place = true});
    end_stage(ladder);
    add_forward(ladder, add_rows, shape);
    end_stage(ladder);
    add_pointwise(ladder, "fft_narrow", (Launch){.numbers = NUMBERS(ladder->points)});
}

/* Works back from the output, changing between two buffers. A transform's output is large enough to be one.
 */
static void connect_launches(Ladder *ladder) {
    Job *job = ladder->job;
    Span buffers[2] = {fft_is_filter(job->problem) ? (Span){0} : job->outputs[0]}, to = job->outputs[0];
    for (size_t i = ladder->launch_count, side = 0; i-- > 0;) {
        Launch *launch = &ladder->launches[i];
        side ^= !launch->in_place;
        if (i > 0 && !buffers[side].bytes)
            buffers[side] = job_scratch(job, ladder->bytes);
        launch->to = to;
        launch->from = to = i > 0 ? buffers[side] : job->inputs[0];
    }
}

static void free_launches(void *ladder) {
    free(((Ladder *)ladder)->launches);
}

void ladder_prepare(Job *job, AddRows *add_rows) {
    const Problem *problem = job->problem;
    Transform shape = fft_transform(problem);
    Ladder *ladder = job_state(job, sizeof *ladder);
    job_defer(job, free_launches, ladder);
    if (fft_has_half_spectrum(problem))
        job_skip(job, "this rung has no rfft or irfft");
    else if (!size_is_power_of_two(shape.width * shape.height))
        job_skip(job, "this rung needs sides that are powers of two");
    if (!fft_kernels_serve(problem, &job->device->info, &job->device->error))
        return;
    *ladder = (Ladder){job, type_macro(problem->type), problem->elements,
                       problem->elements * 2 * type_size(problem->type)};
    if (shape.op == FFT_HIGHPASS)
        add_filter(ladder, add_rows, shape);
    else
        add_forward(ladder, add_rows, shape);
    if (shape.op == FFT_INVERSE)
        add_pointwise(ladder, "fft_reflect",
                      (Launch){.numbers = NUMBERS(ladder->points, shape.width, shape.height)});
    connect_launches(ladder);
}

void ladder_launch(Job *job, const Launch *launch) {
    Argument arguments[2 + LAUNCH_NUMBERS] = {ARG_SPAN(launch->from), ARG_SPAN(launch->to)};
    for (size_t i = 0; i < launch->number_count; i++)
        arguments[2 + i] = ARG_STRUCT(launch->numbers[i]);
    queue_launch(job->queue, launch->kernel, launch->grid, arguments, 2 + launch->number_count);
}

void fft_ladder_run(Job *job) {
    const Ladder *ladder = job->state;
    if (ladder->launch_count == 0) /* one point is its own transform */
        queue_copy(job->queue, job->outputs[0], job->inputs[0]);
    for (size_t i = 0; i < ladder->launch_count; i++)
        ladder_launch(job, &ladder->launches[i]);
}

/* Launches heat's kernels, on CUDA and OpenCL alike. */
#include "bench/heat/heat.h"

extern const Module heat_ladder_module, heat_swarm_module, heat_tuned_module;

typedef enum Rung { RUNG_GLOBAL, RUNG_SHARED, RUNG_GROUPED, RUNG_TUNED } Rung;

/* Iterations that may be queued at once; a driver need not hold thousands. */
enum { WARP = 32, THREADS = 256, QUEUED_ITERATIONS = 64 };

typedef struct Gpu {
    Rung rung;
    Setup setup;
    uint32_t count;
    Kernel *cool, *start, *read, *move, *remember, *elect;
    Grid grid;
    Span model, probes, tables, measured, results, grids; /* as in COOLING_PARAMETERS */
    Span spare_grids, state;
    HostSwarm host;
} Gpu;

static Grid covering(const Job *job, const Kernel *kernel, uint64_t items) {
    uint32_t threads = job_block(job, kernel, THREADS);
    return (Grid){{size_divide_up(items, threads)}, {threads}};
}

static void prepare_swarm(Job *job, Gpu *gpu) {
    Swarm swarm = gpu->setup.swarm;
    gpu->measured = job->inputs[0];
    gpu->tables = job_scratch(job, swarm_at(swarm, 1) * sizeof(float));
    gpu->results = job_scratch(job, gpu->count * sizeof(float));
    gpu->grids = job_scratch(job, (gpu->rung == RUNG_GLOBAL ? gpu->count : 0) * sizeof(float[CELLS]));
    if (gpu->rung != RUNG_TUNED) {
        gpu->host = heat_new_swarm(job, &gpu->setup);
        return;
    }
    gpu->state = job_scratch(job, (swarm_leader_at(swarm) + swarm.dimensions) * sizeof(float));
    gpu->move = job_plain_kernel(job, &heat_swarm_module, "move_swarm");
    gpu->remember = job_plain_kernel(job, &heat_swarm_module, "remember_bests");
    gpu->elect = job_plain_kernel(job, &heat_swarm_module, "elect_leader");
}

static Gpu *prepare(Job *job, Rung rung) {
    Gpu *gpu = job_state(job, sizeof *gpu);
    *gpu = (Gpu){rung, heat_setup(job->problem), (uint32_t)job->problem->elements};
    gpu->model = job_constant(job, &gpu->setup.model, sizeof(Model));
    gpu->probes = job_constant(job, gpu->setup.probes, sizeof gpu->setup.probes);
    gpu->tables = gpu->measured = job->inputs[0];
    gpu->results = job->outputs[0];
    gpu->grids = job->outputs[1];
    if (heat_inverts(job->problem))
        prepare_swarm(job, gpu);
    return gpu;
}

void heat_global_prepare(Job *job) {
    Gpu *gpu = prepare(job, RUNG_GLOBAL);
    gpu->spare_grids = job_scratch(job, gpu->grids.bytes);
    gpu->start = job_plain_kernel(job, &heat_ladder_module, "start_global");
    gpu->cool = job_plain_kernel(job, &heat_ladder_module, "step_global");
    gpu->read = job_plain_kernel(job, &heat_ladder_module, "read_global");
}

static void prepare_blocks(Job *job, Rung rung) {
    Gpu *gpu = prepare(job, rung);
    gpu->cool = job_plain_kernel(job, &heat_ladder_module, "cool_shared");
    gpu->grid = (Grid){{gpu->count}, {CELLS}};
    /* AMD's OpenCL allows 256 threads. */
    if (gpu->cool && gpu->cool->max_block < CELLS) {
        gpu->cool = job_kernel(job, &heat_ladder_module, "cool_shared", "EACH=2");
        gpu->grid.threads[0] = CELLS / 2;
    }
}

void heat_shared_prepare(Job *job) {
    prepare_blocks(job, RUNG_SHARED);
}

void heat_grouped_prepare(Job *job) {
    prepare_blocks(job, RUNG_GROUPED);
}

/* The configurations of `tuned`: how many levels a thread keeps in registers. */
static const uint32_t slices[] = {9, 7, 3};

static uint64_t warps_for(const Gpu *gpu, uint64_t slice) {
    return size_divide_up(gpu->count, WARP / size_divide_up(LEVELS, slice));
}

static Label config_name(int index) {
    return index < (int)COUNT_OF(slices) ? label_printf("levels%u", slices[index]) : (Label){0};
}

static bool config_allows(int index, const Problem *problem, const DeviceInfo *device, Isa isa) {
    (void)problem, (void)isa;
    /* tuned.cl keeps 12 floats for each of a thread's levels, and one for its misfit. */
    return device->max_block >= WARP &&
           WARP * (12 * slices[index] + 1) * sizeof(float) <= device->shared_bytes;
}

const ConfigList heat_configs = {config_name, config_allows};

/* A multiprocessor runs four warps at once. A warp's step costs its slice, and about one more for the
 * exchange. */
static int choose_config(const Gpu *gpu, const DeviceInfo *device) {
    int best = 0;
    uint64_t least = UINT64_MAX;
    for (int i = 0; i < (int)COUNT_OF(slices); i++) {
        uint64_t cost =
            size_divide_up(warps_for(gpu, slices[i]), 4 * (uint64_t)device->units) * (slices[i] + 1);
        best = cost < least ? i : best;
        least = size_min(cost, least);
    }
    return best;
}

void heat_tuned_prepare(Job *job) {
    Gpu *gpu = prepare(job, RUNG_TUNED);
    int index = job->config == CONFIG_AUTO ? choose_config(gpu, &job->device->info) : job->config;
    job_use_config(job, index);
    gpu->cool = job_kernel(job, &heat_tuned_module, "cool_tuned", "SLICE=%u", slices[index]);
    gpu->grid = (Grid){{warps_for(gpu, slices[index])}, {WARP}};
}

static void launch_cooling(Job *job, Kernel *kernel, Grid grid, Span grids, Argument last) {
    Gpu *gpu = job->state;
    Argument arguments[] = {ARG_STRUCT(gpu->setup.model),
                            ARG_SPAN(gpu->model),
                            ARG_SPAN(gpu->probes),
                            ARG_SPAN(gpu->tables),
                            ARG_SPAN(gpu->measured),
                            ARG_SPAN(gpu->results),
                            ARG_SPAN(grids),
                            ARG_U32(gpu->count),
                            last};
    queue_launch(job->queue, kernel, grid, arguments, COUNT_OF(arguments) - !last.value);
}

static void cool_by_launches(Job *job, Gpu *gpu) {
    const Model *model = &gpu->setup.model;
    uint64_t cells = (uint64_t)gpu->count * CELLS;
    /* The last step writes the output. */
    Span grids[] = {gpu->grids, gpu->spare_grids};
    u32 now = model->steps % 2;
    JOB_LAUNCH(job, gpu->start, covering(job, gpu->start, cells), ARG_SPAN(grids[now]), ARG_U64(cells),
               ARG_OF(float, model->excess));
    for (u32 sample = 0, step = 0; sample < model->samples; sample++) {
        u32 interval = sample / samples_per_interval(model);
        for (; step < steps_by_sample(model, sample + 1); step++, now = !now)
            JOB_LAUNCH(job, gpu->cool, covering(job, gpu->cool, cells), ARG_STRUCT(*model),
                       ARG_SPAN(gpu->model), ARG_SPAN(gpu->tables), ARG_SPAN(grids[now]),
                       ARG_SPAN(grids[!now]), ARG_U32(gpu->count), ARG_U32(interval),
                       ARG_U32(step - steps_by_interval(model, interval)));
        launch_cooling(job, gpu->read, covering(job, gpu->read, gpu->count), grids[now], ARG_U32(sample));
    }
}

static void cool(Job *job) {
    Gpu *gpu = job->state;
    Argument is_grouped = ARG_U32(gpu->rung == RUNG_GROUPED);
    if (gpu->rung == RUNG_GLOBAL)
        cool_by_launches(job, gpu);
    else
        launch_cooling(job, gpu->cool, gpu->grid, gpu->grids,
                       gpu->rung == RUNG_TUNED ? (Argument){0} : is_grouped);
}

static void rate_for_host(Job *job, const HostSwarm *swarm) {
    const Gpu *gpu = job->state;
    queue_upload(job->queue, gpu->tables, swarm->tables);
    cool(job);
    queue_download(job->queue, swarm->misfits, gpu->results);
    queue_finish(job->queue);
}

static void fly_on_device(Job *job, const Gpu *gpu) {
    Swarm swarm = gpu->setup.swarm;
    for (uint32_t iteration = 0; iteration < gpu->setup.iterations && job_ok(job); iteration++) {
        JOB_LAUNCH(job, gpu->move, covering(job, gpu->move, swarm_at(swarm, 1)), ARG_STRUCT(swarm),
                   ARG_SPAN(gpu->state), ARG_SPAN(gpu->tables), ARG_U32(iteration));
        cool(job);
        JOB_LAUNCH(job, gpu->remember, covering(job, gpu->remember, gpu->count), ARG_STRUCT(swarm),
                   ARG_SPAN(gpu->state), ARG_SPAN(gpu->results), ARG_U32(iteration));
        JOB_LAUNCH(job, gpu->elect, covering(job, gpu->elect, 1), ARG_STRUCT(swarm), ARG_SPAN(gpu->state),
                   ARG_SPAN(job->outputs[0]));
        if (iteration % QUEUED_ITERATIONS == QUEUED_ITERATIONS - 1)
            queue_finish(job->queue);
    }
}

void heat_gpu_run(Job *job) {
    const Gpu *gpu = job->state;
    if (!heat_inverts(job->problem))
        cool(job);
    else if (gpu->rung == RUNG_TUNED)
        fly_on_device(job, gpu);
    else
        heat_fly_swarm(job, &gpu->setup, &gpu->host, rate_for_host);
}

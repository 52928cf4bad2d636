/* Cuts K into slices, and launches the kernels of slices.cl. */
#include "bench/matmul/gpu.h"

extern const Module matmul_slices_module;

enum { THREADS = 128, THIN_ROWS = 4, THIN_COLUMNS = 4, THIN_LOADS = 4 }; /* as in the kernels */

enum {
    BLOCKS_PER_UNIT = 3,
    SLICES_PER_THREAD = 8, /* in adding them up */
};

/* tf32 is stored as f32, and may be multiplied more exactly. */
static Kernel *kernel_named(Job *job, const char *name) {
    Type type = job->problem->type == TYPE_TF32 ? TYPE_F32 : job->problem->type;
    return job_kernel(job, &matmul_slices_module, name, "TYPE=%s", type_macro(type));
}

Slices matmul_slices(const Job *job, uint64_t tiles, uint64_t turn, uint64_t least_turns) {
    uint64_t k = matmul_product(job->problem).k, turns = size_divide_up(k, turn);
    uint64_t wanted =
        size_min(BLOCKS_PER_UNIT * (uint64_t)job->device->info.units / tiles, turns / least_turns);
    uint64_t depth = size_divide_up(turns, size_max(wanted, 1)) * turn;
    return (Slices){size_divide_up(k, depth), depth};
}

Slices matmul_slices_prepare(Job *job, Slices slices) {
    if (slices.count > 1) {
        slices.parts = job_scratch(job, slices.count * job->outputs[0].bytes);
        slices.add = kernel_named(job, "matmul_add_slices");
    }
    return slices;
}

Span matmul_slices_target(const Job *job, const Slices *slices) {
    return slices->count > 1 ? slices->parts : job->outputs[0];
}

void matmul_slices_add(Job *job, const Slices *slices) {
    if (slices->count == 1)
        return;
    Product product = matmul_product(job->problem);
    uint64_t entries = product.m * product.n, width = THREADS;
    while (width > 8 && THREADS / width * SLICES_PER_THREAD < slices->count)
        width /= 2;
    Grid grid = {{size_divide_up(entries, width)}, {THREADS}};
    JOB_LAUNCH(job, slices->add, grid, ARG_SPAN(slices->parts), ARG_SPAN(job->outputs[0]), ARG_U64(entries),
               ARG_U32(slices->count), ARG_U32(width));
}

typedef struct Thin {
    Kernel *kernel;
    Grid grid;
    Slices slices;
} Thin;

bool matmul_is_thin(const Job *job) {
    Product product = matmul_product(job->problem);
    return product.n <= THIN_COLUMNS && product.k >= THREADS && job->device->info.max_block >= THREADS;
}

static void run_thin(Job *job) {
    const Thin *thin = job->state;
    Product product = matmul_product(job->problem);
    JOB_LAUNCH(job, thin->kernel, thin->grid, ARG_SPAN(job->inputs[0]), ARG_SPAN(job->inputs[1]),
               ARG_SPAN(matmul_slices_target(job, &thin->slices)), ARG_U64(product.m), ARG_U64(product.n),
               ARG_U64(product.k), ARG_U64(thin->slices.depth));
    matmul_slices_add(job, &thin->slices);
}

void matmul_thin_prepare(Job *job) {
    job->chosen_run = run_thin;
    Thin *thin = job_state(job, sizeof *thin);
    uint64_t blocks = size_divide_up(matmul_product(job->problem).m, THIN_ROWS);
    thin->kernel = kernel_named(job, "matmul_thin");
    thin->slices = matmul_slices_prepare(job, matmul_slices(job, blocks, (uint64_t)THIN_LOADS * THREADS, 4));
    thin->grid = (Grid){{blocks, thin->slices.count}, {THREADS}};
}

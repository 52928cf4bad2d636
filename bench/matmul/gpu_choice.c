/* Chooses among the kernels of `tuned` and `emulated`, by an estimate of each one's time. A trial would
 * follow the machine's noise, and then neither the answer nor the time would repeat. */
#include "bench/matmul/gpu.h"

#include <math.h>

/* In nanoseconds, like the kernels' Costs, and from the same fit: least squares on the logarithms of every
 * way's time, over squares and thin shapes. */
static const double LAUNCH_NS = 3900, BLOCK_NS = 130, FIRST_LOAD_NS = 350, READ_BYTE_NS = 2e-4,
                    COPIED_BYTE_NS = 4e-4;

Slices matmul_slices(const Job *job, uint64_t wanted, uint64_t turn) {
    uint64_t k = matmul_product(job->problem).k;
    uint64_t depth = size_divide_up(size_divide_up(k, turn), size_max(wanted, 1)) * turn;
    return (Slices){size_divide_up(k, depth), depth};
}

/* The busiest multiprocessor's work, its waits and the device's memory overlap, though not wholly. Copies and
 * the sum of the slices come on top. */
static double estimate_ns(const Job *job, const Way *way) {
    uint64_t blocks = size_divide_up(way->tiles * way->slices.count, size_max(job->device->info.units, 1));
    double entries = (double)way->height * way->width, depth = (double)way->slices.depth;
    double loads = way->height + (double)way->width / way->cluster;
    double work = (double)blocks * ((way->costs.multiply * entries + way->costs.load * loads) * depth +
                                    way->costs.store * entries + BLOCK_NS);
    double rounds = (double)size_divide_up(blocks, way->resident);
    double waits =
        rounds * way->costs.turn * depth / way->depth + (way->is_persistent ? 1 : rounds) * FIRST_LOAD_NS;
    double ns = hypot(hypot(work, waits), READ_BYTE_NS * (double)problem_bytes(job->problem));
    for (int port = 0; port < 2; port++)
        if (matmul_needs_copy(job, port, way->layouts[port]))
            ns += LAUNCH_NS + COPIED_BYTE_NS * (double)job->problem->inputs[port].bytes;
    if (way->slices.count > 1)
        ns += LAUNCH_NS + COPIED_BYTE_NS * (double)(way->slices.count * job->problem->outputs[0].bytes);
    return ns;
}

void matmul_consider(const Job *job, Way way, Way *best) {
    Product product = matmul_product(job->problem);
    way.tiles = size_round_up(size_divide_up(product.m, way.height), way.cluster) *
                size_divide_up(product.n, way.width);
    /* No more slices than can run at once, which also bounds their scratch memory. */
    uint64_t most = (uint64_t)way.resident * job->device->info.units / way.tiles;
    for (uint64_t wanted = size_max(most, 1); wanted > 0; wanted /= 2) {
        way.slices = matmul_slices(job, wanted, way.depth);
        way.ns = estimate_ns(job, &way);
        if (!best->prepare || way.ns < best->ns)
            *best = way;
    }
}

static bool has_tensor_cores(const Job *job) {
    return job->isa >= ISA_SM80;
}

Way matmul_tensor_way(const Job *job) {
    Way best = {0};
    if (has_tensor_cores(job))
        matmul_consider_mma(job, &best);
    if (job->isa >= ISA_SM90)
        matmul_consider_wgmma(job, &best);
    return best;
}

/* The cards with too little shared memory for the f64 kernel are those whose tensor cores are no faster at
 * f64 than plain multiply-adds. */
static bool tuned_is_plain(const Job *job) {
    Type type = job->problem->type;
    return type == TYPE_F32 || (type == TYPE_F64 && !(has_tensor_cores(job) && matmul_mma_fits(job)));
}

Way matmul_tuned_way(const Job *job) {
    enum { TENSOR_SIDE = 32 }; /* up to which an extent leaves the tensor cores little to do */
    Product product = matmul_product(job->problem);
    Way best = {0};
    if (tuned_is_plain(job))
        matmul_consider_tuned(job, &best);
    else
        best = matmul_tensor_way(job);
    bool is_flat = size_min(size_min(product.m, product.n), product.k) <= TENSOR_SIDE;
    if (best.prepare && (tuned_is_plain(job) || is_flat))
        matmul_consider_narrow(job, &best);
    return best;
}

static void prepare_way(Job *job, Way way) {
    if (way.prepare)
        way.prepare(job, &way);
    else
        job_skip(job, "needs %s", isa_name(ISA_SM80));
}

void matmul_gpu_tuned_prepare(Job *job) {
    Way way = matmul_tuned_way(job);
    if (way.prepare && matmul_is_thin(job))
        matmul_thin_prepare(job);
    else
        prepare_way(job, way);
}

void matmul_emulated_prepare(Job *job) {
    prepare_way(job, matmul_tensor_way(job));
}

bool matmul_can_emulate(const Problem *problem) {
    return problem->type == TYPE_F32;
}

void matmul_use_emulation(const Problem *problem, const DeviceInfo *device, Work *work) {
    (void)problem;
    (void)device;
    enum { PRODUCTS = 6 }; /* of bf16 pieces, for one of f32 values */
    work->arithmetic = (Demand){CEILING_TENSOR_BF16, PRODUCTS * work->amount};
}

/* Launches the reduction's kernels, on CUDA and OpenCL alike. */
#include "bench/reduction/partial.h"

#include "bench/fold.h"

extern const Module reduction_ladder_module, reduction_tuned_module;

enum {
    LAUNCH_THREADS = 1 << 30, /* some OpenCL drivers count a launch's threads in 32 bits */
    MOST_PAIRS = 128,         /* bounds k6's chain of f32 additions, and with it the error */
};

typedef struct Ladder {
    int rung;
    Kernel *first_pass, *later_pass;
    uint32_t threads;
    uint64_t wave_threads; /* those that the device holds at once */
    uint64_t sum_size;
    Span partials[2]; /* passes alternate between them */
} Ladder;

/* How many pairs k6 gives each thread: few enough to fill the device, or so many that one block finishes. */
static uint64_t pairs_per_thread(const Ladder *ladder, uint64_t count) {
    uint64_t sharers = count <= UINT64_C(32) * ladder->threads ? ladder->threads : ladder->wave_threads;
    return size_min(size_max(size_divide_up(count, 2 * size_max(sharers, 1)), 1), MOST_PAIRS);
}

static uint64_t blocks_for(const Ladder *ladder, uint64_t count) {
    uint64_t per_thread = ladder->rung == 6 ? 2 * pairs_per_thread(ladder, count) : ladder->rung >= 3 ? 2 : 1;
    return size_max(size_divide_up(count, size_max(per_thread * ladder->threads, 1)), 1);
}

static Kernel *ladder_kernel(Job *job, const Ladder *ladder, Type type) {
    Label name = label_printf("reduce_k%d", ladder->rung);
    if (ladder->rung < 5)
        return job_kernel(job, &reduction_ladder_module, name.text, "TYPE=%s", type_macro(type));
    return job_kernel(job, &reduction_ladder_module, name.text, "TYPE=%s BLOCK=%u", type_macro(type),
                      ladder->threads);
}

static void ladder_prepare(Job *job, int rung) {
    Ladder *ladder = job_state(job, sizeof *ladder);
    Type sum_type = reduction_result_type(job->problem);
    *ladder = (Ladder){.rung = rung, .threads = job_block(job, NULL, 256), .sum_size = type_size(sum_type)};
    /* A kernel's limit may be under the device's, and k5 and k6 are built for their block size. */
    for (uint32_t tried = 0; tried != ladder->threads;) {
        tried = ladder->threads;
        ladder->first_pass = ladder_kernel(job, ladder, job->problem->type);
        ladder->later_pass = ladder_kernel(job, ladder, sum_type);
        ladder->threads = job_block(job, ladder->later_pass, job_block(job, ladder->first_pass, tried));
    }
    if (rung < 3 && ladder->threads == 1)
        job_skip(job, "a block of one thread with one element adds nothing; this rung needs two");
    int occupancy =
        kernel_occupancy(ladder->first_pass, (int)ladder->threads, ladder->threads * ladder->sum_size);
    ladder->wave_threads = (uint64_t)job->device->info.units * (uint64_t)occupancy * ladder->threads;
    uint64_t count = job->problem->elements;
    for (int i = 0; i < 2; i++) {
        count = blocks_for(ladder, count);
        ladder->partials[i] = job_scratch(job, count * ladder->sum_size);
    }
}

#define DEFINE_PREPARE(rung)                                                                                 \
    void reduction_k##rung##_prepare(Job *job) {                                                             \
        ladder_prepare(job, rung);                                                                           \
    }
DEFINE_PREPARE(0)
DEFINE_PREPARE(1)
DEFINE_PREPARE(2)
DEFINE_PREPARE(3)
DEFINE_PREPARE(4)
DEFINE_PREPARE(5)
DEFINE_PREPARE(6)

void reduction_ladder_run(Job *job) {
    const Ladder *ladder = job->state;
    uint64_t count = job->problem->elements, most_blocks = LAUNCH_THREADS / ladder->threads;
    Span from = job->inputs[0];
    for (int pass = 0; pass == 0 || count > 1; pass++) {
        uint64_t blocks = blocks_for(ladder, count);
        Span to = blocks == 1 ? job->outputs[0] : ladder->partials[pass % 2];
        for (uint64_t first = 0; first < blocks; first += most_blocks) {
            Grid grid = {{size_min(blocks - first, most_blocks)},
                         {ladder->threads},
                         ladder->threads * ladder->sum_size};
            Argument arguments[] = {ARG_SPAN(from), ARG_SPAN(to), ARG_U64(count), ARG_U64(first),
                                    ARG_U32(pairs_per_thread(ladder, count))};
            queue_launch(job->queue, pass ? ladder->later_pass : ladder->first_pass, grid, arguments,
                         ladder->rung == 6 ? 5 : 4);
        }
        from = to;
        count = blocks;
    }
}

void reduction_tuned_prepare(Job *job) {
    static const char *const ops[] = {"SUM", "MIN", "MAX", "MEAN", "VARIANCE", "DOT"};
    const Problem *problem = job->problem;
    Op op = reduction_op(problem);
    bool is_unfinished = reduction_is_unfinished(problem);
    if ((is_unfinished || reduction_result_type(problem) == TYPE_F64) && !job->device->info.has_fp64)
        job_skip(job, "the answer is an f64, and the device has no fp64");
    const char *name = !is_unfinished ? ops[op] : op == OP_VARIANCE ? "MOMENTS" : "WIDE_SUM";
    Fold *fold = job_state(job, sizeof *fold);
    fold->partial_bytes = op == OP_VARIANCE ? sizeof(Moments) : 0;
    fold_prepare_tuned(fold, job, &reduction_tuned_module, "reduce_tuned",
                       label_printf("TYPE=%s OP=%s", type_macro(problem->type), name).text,
                       job->inputs[0].bytes / 16);
}

void reduction_tuned_run(Job *job) {
    fold_run(job->state, job, job->problem->elements);
}

/* The CPU's rung 1, `bitonic`: the sorting network of 1_bitonic.cl, with a pass over memory for each step.
 *
 * This is the starting point. A step's comparisons touch different items, so the threads share them out and
 * need no locks. But every step reads the whole array. */
#include "bench/sort/items.h"

#include "backends/threads.h"

typedef struct Step {
    Format format;
    KeyOrder order;
    Items items;
    uint64_t count, stride;
    uint64_t flip; /* the bits in which the two positions of a comparison differ */
} Step;

SIMD_INLINE void compare_range(Format format, Step step, Range range) {
    for (uint64_t pair = range.begin; pair < range.end; pair++) {
        uint64_t low = pair + (pair & -step.stride), high = low ^ step.flip;
        if (high >= step.count)
            continue;
        Item a = items_get(format, step.items, low), b = items_get(format, step.items, high);
        bool swap = (sort_encode(format, b.key, step.order) < sort_encode(format, a.key, step.order)) |
                    ((a.key == b.key) & (b.value < a.value));
        uint64_t change = (low ^ high) & -(uint64_t)swap; /* no branch, which would be a coin toss */
        items_put(format, step.items, low ^ change, a);
        items_put(format, step.items, high ^ change, b);
    }
}

static void compare_share(void *context, Range range, int part) {
    (void)part;
    const Step *step = context;
    FOR_FORMAT(step->format, compare_range, *step, range);
}

void sort_cpu_bitonic_run(Job *job) {
    const Problem *problem = job->problem;
    Step step = {format_of(problem), sort_order(problem->type), items_of(job->outputs), problem->elements};
    int threads = job_threads_for(job, problem_bytes(problem));
    sort_copy_input(job);
    for (uint64_t run = 1; run < step.count; run *= 2) {
        for (step.stride = run; step.stride > 0; step.stride /= 2) {
            step.flip = step.stride == run ? 2 * run - 1 : step.stride;
            threads_share(threads, size_round_up(step.count, 2 * step.stride) / 2, 64, compare_share, &step);
        }
    }
}

/* The sort's lower rungs on the serial and OpenMP backends.
 *
 *     bitonic   the network of bitonic.cl, with a pass over memory for each step
 *     radix     a pass for each byte: every thread counts its range, then scatters it
 *     tuned     see tuned.c */
#include "bench/sort/items.h"

#include "backends/threads.h"
#include "bench/sort/shapes.h"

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

typedef struct Pass {
    Format format;
    KeyOrder order;
    Items from, to, spare;
    int shift;
    uint32_t (*bins)[BYTE_VALUES]; /* for each thread: counts, and then places */
} Pass;

SIMD_INLINE void pass_range(Format format, Pass pass, Range range, uint32_t *bins, bool scatters) {
    for (uint64_t i = range.begin; i < range.end; i++) {
        Item item = items_get(format, pass.from, i);
        uint32_t place = bins[(sort_encode(format, item.key, pass.order) >> pass.shift) % BYTE_VALUES]++;
        if (scatters)
            items_put(format, pass.to, place, item);
    }
}

static void count_share(void *context, Range range, int part) {
    const Pass *pass = context;
    memset(pass->bins[part], 0, sizeof *pass->bins);
    FOR_FORMAT(pass->format, pass_range, *pass, range, pass->bins[part], false);
}

static void scatter_share(void *context, Range range, int part) {
    const Pass *pass = context;
    FOR_FORMAT(pass->format, pass_range, *pass, range, pass->bins[part], true);
}

void sort_cpu_radix_prepare(Job *job) {
    Pass *pass = job_state(job, sizeof *pass);
    *pass = (Pass){format_of(job->problem), sort_order(job->problem->type),
                   .spare = items_scratch(job, job->problem->elements)};
    pass->bins = span_native(job_scratch(job, job->threads * sizeof *pass->bins));
}

void sort_cpu_radix_run(Job *job) {
    Pass *pass = job->state;
    int threads = job_threads_for(job, problem_bytes(job->problem));
    for (int byte = 0; byte < pass->format.key_size; byte++) {
        pass->from = byte ? pass->to : items_of(job->inputs);
        pass->to = byte % 2 ? items_of(job->outputs) : pass->spare;
        pass->shift = byte * BYTE_BITS;
        threads_share(threads, job->problem->elements, 64, count_share, pass);
        uint32_t place = 0;
        for (int digit = 0; digit < BYTE_VALUES; digit++) {
            for (int part = 0; part < threads; part++) {
                uint32_t found = pass->bins[part][digit];
                pass->bins[part][digit] = place;
                place += found;
            }
        }
        threads_share(threads, job->problem->elements, 64, scatter_share, pass);
    }
}

/* The CPU's rung 2, `radix`: a least-significant-digit radix sort, with a pass for each byte.
 *
 * It compares nothing, so 32-bit keys take 4 passes, where `bitonic` takes 210 for 2^20 of them. In a pass,
 * each thread counts how often each value of the byte occurs in its range. A running sum of the counts, by
 * value and then by thread, tells each thread where its items go, and keeps those with equal bytes in
 * order. */
#include "bench/sort/items.h"

#include "backends/threads.h"

enum { BYTE_BITS = 8, BYTE_VALUES = 1 << BYTE_BITS };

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

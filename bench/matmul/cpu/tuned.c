/* `tuned` on the serial and OpenMP backends: sizes the blocks for simd.c, and shares C among the threads. */
#include "bench/matmul/cpu/cpu.h"

#include <unistd.h>

enum { PAGE_BYTES = 4096 };

/* C is cut into `down` x `across` rectangles, one for each thread, so no thread waits for another. */
typedef struct Tuned {
    const Packed *method;
    int down, across;
    Share whole;
    uint64_t packed_bytes; /* for each thread */
} Tuned;

/* The extent of the largest of `parts` parts that are cut at multiples of `grain`. */
static uint64_t largest_part(uint64_t extent, uint64_t grain, uint64_t parts) {
    return size_divide_up(size_divide_up(extent, grain), parts) * grain;
}

/* Each thread packs the A and B of its own rectangle. These are the costs of packing an element of each, in
 * multiply-adds: A is fetched behind the arithmetic, and B is waited for. */
enum { COST_OF_A = 8, COST_OF_B = 24 };

static void choose_grid(Tuned *tuned, int threads) {
    Product product = tuned->whole.product;
    uint64_t least = UINT64_MAX;
    for (int down = 1; down <= threads; down++) {
        uint64_t rows = largest_part(product.m, tuned->method->tile_rows, (uint64_t)down);
        uint64_t columns = largest_part(product.n, tuned->method->tile_columns, (uint64_t)(threads / down));
        uint64_t cost = rows * columns + COST_OF_A * rows + COST_OF_B * columns;
        if (threads % down == 0 && cost < least) {
            least = cost;
            tuned->down = down;
            tuned->across = threads / down;
        }
    }
}

static uint64_t level2_bytes(void) {
#ifdef _SC_LEVEL2_CACHE_SIZE
    long bytes = sysconf(_SC_LEVEL2_CACHE_SIZE);
    if (bytes >= 256 << 10)
        return size_min((uint64_t)bytes, 2 << 20);
#endif
    return 512 << 10;
}

/* The fewest equal blocks of B that leave half of the second-level cache to A and C. */
static void choose_block(Tuned *tuned, uint64_t element_bytes) {
    Share *whole = &tuned->whole;
    uint64_t k = whole->product.k, grain = tuned->method->tile_columns;
    whole->depth = largest_part(k, SIMD_LINE / element_bytes, size_divide_up(k, tuned->method->most_depth));
    uint64_t columns = largest_part(whole->product.n, grain, (uint64_t)tuned->across);
    uint64_t most = size_max(level2_bytes() / 2 / (whole->depth * element_bytes) / grain, 1) * grain;
    whole->width = largest_part(columns, grain, size_divide_up(columns, most));
    tuned->packed_bytes = size_round_up(whole->depth * whole->width * element_bytes, PAGE_BYTES);
}

/* A C that is narrower than a vector leaves lanes idle, so it takes shorter vectors, unless a method fills
 * them. A tile is two wide. */
static const Packed *choose_method(const Job *job) {
    Product product = matmul_product(job->problem);
    for (Isa isa = job->isa;; isa--) {
        const Packed *method = job->problem->type == TYPE_F64 ? SIMD_SELECT(matmul_packed_f64, isa)
                                                              : SIMD_SELECT(matmul_packed_f32, isa);
        uint64_t lanes = method->tile_columns / 2;
        if (isa <= ISA_AVX2 || product.n >= lanes || matmul_suits_dots(product, lanes) ||
            matmul_suits_points(product, lanes))
            return method;
    }
}

void matmul_cpu_tuned_prepare(Job *job) {
    Tuned *tuned = job_state(job, sizeof *tuned);
    tuned->method = choose_method(job);
    Product product = matmul_product(job->problem);
    tuned->whole =
        (Share){product, .b = span_native(job->inputs[1]), .rows = {0, product.m}, .columns = {0, product.n}};
    /* A core does about two multiply-adds in the time that it streams a byte. */
    int threads = job_threads_for(job, job->problem->elements / 2);
    choose_grid(tuned, threads);
    choose_block(tuned, type_size(job->problem->type));
    Span packed = job_scratch(job, tuned->packed_bytes * (uint64_t)threads);
    if (job_ok(job))
        tuned->whole.packed = span_native(packed);
}

static void tuned_rectangle(void *context, Range range, int part) {
    (void)range;
    const Tuned *tuned = context;
    Share share = tuned->whole;
    share.rows = range_part(share.product.m, tuned->method->tile_rows, part / tuned->across, tuned->down);
    share.columns =
        range_part(share.product.n, tuned->method->tile_columns, part % tuned->across, tuned->across);
    share.packed = (char *)share.packed + tuned->packed_bytes * (uint64_t)part;
    if (share.rows.begin < share.rows.end && share.columns.begin < share.columns.end)
        tuned->method->multiply(&share);
}

void matmul_cpu_tuned_run(Job *job) {
    Tuned *tuned = job->state;
    int threads = tuned->down * tuned->across;
    tuned->whole.a = span_native(job->inputs[0]);
    tuned->whole.c = span_native(job->outputs[0]);
    /* Cutting out a rectangle takes divisions, which would be a third of a tiny product's time. */
    if (threads == 1)
        tuned->method->multiply(&tuned->whole);
    else
        threads_share(threads, (uint64_t)threads, 1, tuned_rectangle, tuned);
}

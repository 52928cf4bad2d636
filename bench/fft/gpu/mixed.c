/* Sizes and launches the kernels of mixed.cl. */
#include "bench/fft/gpu/plan.h"

extern const Module fft_gpu_mixed_module;

enum {
    MIXED_SHARED_BYTES = 96 << 10, /* so that a large multiprocessor holds two blocks */
    MIXED_POINTS = 2048,           /* a block takes this many, if its lines are short */
};

_Static_assert(MIXED_SHARED_BYTES / (4 * sizeof(float)) < 2 << 64 / RADIX_BITS,
               "a Pass holds too few radices");

/* Odd radices go first: the early stages write at a stride of the radix, which then meets every bank. */
static uint64_t radices_of(uint64_t length) {
    static const unsigned order[] = {15, 13, 11, 9, 7, 5, 3, 16, 8, 4, 2};
    uint64_t radices = 0;
    for (size_t i = 0, shift = 0; i < COUNT_OF(order); i++)
        for (; length % order[i] == 0; length /= order[i], shift += RADIX_BITS)
            radices |= (uint64_t)order[i] << shift;
    return radices;
}

Complex mixed_root(uint64_t index, uint64_t before, uint64_t radices) {
    if (index < ODD_ROOTS)
        return fft_root(index % ODD_ROOTS_PER_RADIX, size_max(index / ODD_ROOTS_PER_RADIX, 1));
    index -= ODD_ROOTS;
    for (; index >= before * FIRST_RADIX(radices); radices >>= RADIX_BITS)
        before *= FIRST_RADIX(radices);
    return fft_root(index / before * (index % before), before * FIRST_RADIX(radices));
}

typedef struct Table {
    uint64_t radices, length, leftover;
} Table;

static Complex table_entry(uint64_t index, const void *context) {
    const Table *table = context;
    if (index >= ODD_ROOTS + table->length)
        return fft_root(index - ODD_ROOTS - table->length, table->length);
    bool is_used = index < ODD_ROOTS + table->length / table->leftover && table->radices;
    return is_used ? mixed_root(index, 1, table->radices) : (Complex){0, 0};
}

/* The points that a block can hold twice over. Drivers keep a little of the shared memory. */
static uint64_t mixed_capacity(const Plan *plan) {
    uint64_t bytes = size_min(plan->device->shared_bytes, MIXED_SHARED_BYTES);
    return (bytes - bytes / 64) / (2 * plan_point_bytes(plan));
}

bool mixed_fits(const Plan *plan, uint64_t length, uint64_t lines) {
    return lines * (length | 1) <= mixed_capacity(plan);
}

static const unsigned primes[] = {13, 11, 7, 5, 3, 2};

uint64_t mixed_leftover(uint64_t length) {
    for (size_t p = 0; p < COUNT_OF(primes); p++)
        while (length % primes[p] == 0)
            length /= primes[p];
    return length;
}

/* Each prime factor goes to the shortest length so far. */
bool mixed_split(uint64_t length, int passes, uint64_t lengths[]) {
    for (int i = 0; i < passes; i++)
        lengths[i] = 1;
    for (size_t p = 0; p < COUNT_OF(primes); p++)
        for (; length % primes[p] == 0; length /= primes[p]) {
            int shortest = 0;
            for (int i = 1; i < passes; i++)
                shortest = lengths[i] < lengths[shortest] ? i : shortest;
            lengths[shortest] *= primes[p];
        }
    return length == 1;
}

/* About a thread for each butterfly of a stage. */
static const FftConfig *config_for(const Plan *plan, uint64_t points) {
    enum { RADIX = 16 };
    if (plan_forces(plan, FAMILY_MIXED))
        return plan->forced;
    uint64_t butterflies = points / RADIX;
    return fft_config_find(FAMILY_MIXED, RADIX, butterflies <= 128 ? 128 : butterflies <= 256 ? 256 : 512);
}

void mixed_add(Plan *plan, const char *name, uint64_t lines, Step step) {
    uint64_t length = step.pass.length, pitch = length | 1;
    step.kernel = plan_kernel(plan, &fft_gpu_mixed_module, name, "");
    /* A leftover makes each point so much work that a thread should have few. */
    uint64_t leftover = mixed_leftover(length), weight = leftover > 1 ? 16 : 1;
    while (2 * lines * pitch <= size_min(mixed_capacity(plan), MIXED_POINTS / weight) &&
           lines < step.pass.count)
        lines *= 2;
    step.config = config_for(plan, weight * lines * pitch);
    uint32_t threads = plan_block(plan, step.kernel, step.config->threads);
    lines = size_min(lines, threads);
    step.grid = (Grid){
        {size_divide_up(step.pass.count, lines)}, {threads}, 2 * lines * pitch * plan_point_bytes(plan)};
    step.pass.lines_per_block = lines;
    step.pass.radices = radices_of(length);
    Table table = {step.pass.radices, length, leftover};
    step.roots = plan_table(plan, ODD_ROOTS + (leftover > 1 ? 2 : 1) * length, table_entry, &table);
    plan_add(plan, step);
}

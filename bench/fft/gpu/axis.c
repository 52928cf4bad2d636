/* Divides the small prime factors of an axis among passes (see pass.h). */
#include "bench/fft/gpu/plan.h"

#include <math.h>
#include <stdlib.h>

enum {
    MOST_PASSES = 32,
    LONG_LINE_BYTES = 64 << 10,
    /* Longer strided lines lie fewer abreast. At this size, a pass takes as long as two of short lines. */
    SLOW_COLUMN_BYTES = 32 << 10,
};

static const unsigned primes[] = {31, 29, 23, 19, 17, 13, 11, 7, 5, 3, 2};

uint64_t axis_rough_part(uint64_t length) {
    for (size_t p = 0; p < COUNT_OF(primes); p++)
        while (length % primes[p] == 0)
            length /= primes[p];
    return length;
}

bool axis_leaves_idle(const Plan *plan, Factor factor, uint64_t tile_length) {
    return tile_length * plan_point_bytes(plan) > LONG_LINE_BYTES &&
           4 * factor_lines(factor) < (uint64_t)plan->device->units;
}

typedef struct Passes {
    int count;
    uint64_t lengths[MOST_PASSES];
    Tile tiles[MOST_PASSES];
    double cost; /* in passes over dense rows */
} Passes;

static int longer_first(const void *a, const void *b) {
    uint64_t first = *(const uint64_t *)a, second = *(const uint64_t *)b;
    return (first < second) - (first > second);
}

/* Each prime factor goes to the shortest pass so far. */
static Passes divide(const Plan *plan, Axis axis, uint64_t before, int count) {
    Passes passes = {count};
    uint64_t *lengths = passes.lengths, left = axis.length / before;
    for (int i = 0; i < count; i++)
        lengths[i] = 1;
    for (size_t p = 0; p < COUNT_OF(primes); p++)
        for (; left % primes[p] == 0; left /= primes[p]) {
            lengths[count - 1] *= primes[p];
            qsort(lengths, (size_t)count, sizeof *lengths, longer_first);
        }
    for (int i = 0; i < count && isfinite(passes.cost); before *= lengths[i++]) {
        Factor factor = {axis, before, lengths[i]};
        double bytes = factor_read_stride(factor) > 1 ? (double)(lengths[i] * plan_point_bytes(plan)) : 0;
        passes.tiles[i] = tile_choose(plan, factor);
        passes.cost += !passes.tiles[i].length                      ? INFINITY
                       : axis_leaves_idle(plan, factor, lengths[i]) ? MOST_PASSES
                                                                    : 1 + bytes / SLOW_COLUMN_BYTES;
    }
    return passes;
}

void axis_add_smooth(Plan *plan, Axis axis, uint64_t before) {
    Passes best = {.cost = INFINITY};
    int most = size_log2(size_max(axis.length / before, 2));
    for (int count = 1; count <= most && count < best.cost; count++) {
        Passes passes = divide(plan, axis, before, count);
        best = passes.cost < best.cost ? passes : best;
    }
    if (!best.count)
        error_set(plan->error, ERROR_LIMIT, "the device has too little shared memory");
    for (int i = 0; i < best.count; before *= best.lengths[i++])
        pass_add(plan, (Factor){axis, before, best.lengths[i]}, best.tiles[i], (Step){0});
}

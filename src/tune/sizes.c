/* The sizes that the tuner measures. */
#include "src/tune/tune.h"

#include "base/random.h"

#include <stdlib.h>

bool sizes_pose(const Target *target, Shape size, Problem *problem) {
    *problem = target->group->problem;
    problem->shape = size;
    return problem->workload->plan(problem, &(Error){0});
}

/* As the workload completes it. */
static Shape complete(const Target *target, Shape size) {
    Problem problem;
    sizes_pose(target, size, &problem);
    return problem.shape;
}

bool sizes_set_range(Target *target, const char *sweep, Error *error) {
    enum { SMALL_FACTOR = 8 }; /* methods for small inputs start below a workload's own sweep */
    for (size_t i = 0; i < target->given.count; i++)
        target->range = ranges_around(target->range, target->given.items[i], 2);
    if (target->given.count)
        return true;
    const Problem *problem = &target->group->problem;
    const char *text = sweep ? sweep : problem->workload->sizes(problem, target->group->device->is_gpu).shmoo;
    Shapes steps = {0};
    Words ends = {0};
    words_split(&ends, text, ':');
    Shape most;
    if (shapes_add_sweep(&steps, text, error) && shape_parse(ends.items[1], &most, error)) {
        target->range = (SizeRange){complete(target, steps.items[0]), complete(target, most)};
        if (!sweep && target->range.from.rank == 1)
            target->range.from.extent[0] = size_divide_up(target->range.from.extent[0], SMALL_FACTOR);
    }
    words_free(&ends);
    free(steps.items);
    return error_ok(error);
}

bool sizes_is_held_out(Shape size) {
    return random_hash(size.extent, (uint64_t)size.rank * sizeof *size.extent, 0) % 4 == 0;
}

/* A Kronecker sequence: each extent steps round the unit interval by a power of the generalised golden ratio
 * of the rank. */
bool sizes_draw(const Target *target, size_t number, Problem *problem) {
    static const double ratios[SHAPE_MAX_RANK] = {1.618033988749895, 1.324717957244746, 1.220744084605759};
    uint64_t seed = target->group->problem.seed;
    Shape size = target->range.from;
    for (int i = 0; number && i < size.rank; i++) {
        double start = 1 + random_signed(seed, (uint64_t)i), least = (double)size.extent[i];
        double place = fmod(start + (double)number / pow(ratios[size.rank - 1], i + 1), 1);
        size.extent[i] = (uint64_t)round(least * pow((double)target->range.to.extent[i] / least, place));
    }
    const ConfigList *list = target->one.variant->configs;
    if (number && list->adjust_size)
        list->adjust_size(&size, random_bits(seed, SHAPE_MAX_RANK + number));
    return sizes_pose(target, size, problem);
}

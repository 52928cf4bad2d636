#include "bench/split.h"

#include "bench/workload.h"

bool split_divide(const Problem *whole, Division *division, Error *why) {
    const Splitting *splitting = whole->workload->splitting;
    *division = (Division){0};
    if (!splitting)
        return error_set(why, ERROR_LIMIT, "%s does not divide into chunks", whole->workload->name);
    return splitting->divide(whole, division, why);
}

bool split_chunk(const Problem *whole, const Division *division, uint64_t first, uint64_t count, Chunk *chunk,
                 Error *error) {
    *chunk = (Chunk){first, count, *whole};
    Problem *problem = &chunk->problem;
    problem->owned = NULL;
    problem->owned_count = 0;
    if (count == division->units)
        return true;
    problem->source = NULL;
    problem->origin = whole->origin + first;
    for (int i = 0; i < PROBLEM_PORTS; i++) {
        problem->inputs[i] = (Port){.data = division->shared[i] ? whole->inputs[i].data : NULL};
        problem->outputs[i] = (Port){0};
    }
    whole->workload->splitting->split(whole, chunk);
    return whole->workload->plan(problem, error);
}

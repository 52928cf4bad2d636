#include "src/measure/ways.h"

#include "backends/threads.h"
#include "base/memory.h"
#include "src/measure/selection.h"
#include "src/measure/teams.h"
#include "src/measure/trips.h"

#include <stdlib.h>
#include <string.h>

enum { LARGEST_BLOCK = 1024, ODD_THREADS = 3 };

/* The values of one of a case's dimensions. */
typedef struct Axis {
    int values[THREADS_LIMIT];
    int count;
} Axis;

bool ways_check(Selection *selection, Error *error) {
    Selector *blocks = selection_find(selection, "block");
    if (!selector_normalise(selection_find(selection, "threads"), 1, THREADS_LIMIT, error) ||
        !selector_normalise(blocks, 1, LARGEST_BLOCK, error))
        return false;
    for (size_t i = 0; blocks && i < blocks->values.count; i++)
        if (!size_is_power_of_two(strtoull(blocks->values.items[i], NULL, 10)))
            return error_set(error, ERROR_USAGE, "--block takes powers of two, not %s",
                             blocks->values.items[i]);
    return true;
}

static void axis_add(Axis *axis, int value) {
    axis->values[axis->count++] = value;
}

static bool axis_has(const Axis *axis, int value) {
    for (int i = 0; i < axis->count; i++)
        if (axis->values[i] == value)
            return true;
    return false;
}

/* Values above `most` count as that. */
static void axis_add_given(Axis *axis, Selector *selector, int most) {
    for (size_t i = 0; i < selector->values.count; i++) {
        selector_wants(selector, selector->values.items[i]);
        selector_match(selector, selector->values.items[i]);
        int value = (int)size_min(strtoull(selector->values.items[i], NULL, 10), (uint64_t)most);
        if (!axis_has(axis, value))
            axis_add(axis, value);
    }
}

static Axis thread_axis(const Group *group, const Selection *selection, bool sweeps) {
    Axis axis = {0};
    Selector *selector = selection_find(selection, "threads");
    bool is_openmp =
        group->team ? team_has(group->team, ON_OPENMP) : group->device->backend == BACKEND_OPENMP;
    if (is_openmp && selector)
        axis_add_given(&axis, selector, threads_granted(THREADS_LIMIT));
    else
        axis_add(&axis, is_openmp ? threads_available() : 0);
    if (is_openmp && !selector && sweeps && !axis_has(&axis, threads_granted(ODD_THREADS)))
        axis_add(&axis, threads_granted(ODD_THREADS));
    return axis;
}

static Axis block_axis(const Variant *variant, const Selection *selection, bool sweeps) {
    Axis axis = {0};
    Selector *selector = selection_find(selection, "block");
    bool takes_block = variant->flags & VARIANT_BLOCK;
    if (takes_block && selector)
        axis_add_given(&axis, selector, LARGEST_BLOCK);
    else
        axis_add(&axis, 0);
    int largest = selection->purpose == PURPOSE_VERIFY ? LARGEST_BLOCK : 32;
    for (int block = 32; takes_block && !selector && sweeps && block <= largest; block *= 2)
        axis_add(&axis, block);
    return axis;
}

static Axis isa_axis(const Group *group, const Variant *variant, const Selection *selection, bool sweeps) {
    Axis axis = {0};
    Selector *selector = selection_find(selection, "isa");
    const DeviceInfo *device = group->device;
    bool has_paths = (variant->flags & VARIANT_ISA) && device->backend != BACKEND_OPENCL && !group->team;
    for (Isa isa = has_paths ? device->lowest_isa : device->isa; isa <= device->isa; isa++) {
        if (has_paths && selector ? selector_wants(selector, isa_name(isa)) : sweeps || isa == device->isa) {
            selector_match(has_paths ? selector : NULL, isa_name(isa));
            axis_add(&axis, (int)isa);
        }
    }
    return axis;
}

static Axis cache_axis(const Group *group, const Selection *selection) {
    Axis axis = {0};
    Selector *selector = selection_find(selection, "cache");
    for (int cold = 1; cold >= 0; cold--) {
        const char *name = cold ? "cold" : "warm";
        if (selector ? selector_wants(selector, name) : cold == group_is_cold(group)) {
            selector_match(selector, name);
            axis_add(&axis, cold);
        }
    }
    return axis;
}

static void add_variant(Group *group, const Variant *variant, const Selection *selection, Breadth breadth) {
    bool sweeps = selection->purpose != PURPOSE_RUN && breadth != BREADTH_HUGE;
    Axis threads = thread_axis(group, selection, sweeps);
    sweeps &= !group->travels;
    Axis blocks = block_axis(variant, selection, sweeps && breadth == BREADTH_FULL);
    Axis isas = isa_axis(group, variant, selection, sweeps), caches = cache_axis(group, selection);
    Trip *trips;
    size_t trip_count = trips_list(group, selection, &trips);
    for (int t = 0; t < threads.count; t++)
        for (int b = 0; b < blocks.count; b++)
            for (int i = 0; i < isas.count; i++)
                for (int c = 0; c < caches.count; c++)
                    for (size_t p = 0; p < trip_count && group->case_count <= CASES_LIMIT; p++)
                        *MEMORY_APPEND(group->cases, group->case_count) =
                            (Case){variant,          threads.values[t], blocks.values[b], (Isa)isas.values[i],
                                   caches.values[c], trips[p]};
    free(trips);
}

static bool whole_team_has(const Group *group, const Variant *variant) {
    for (int i = 0; group->team && i < group->team->count; i++)
        if (!teams_find_variant(&group->problem, &group->team->members[i], variant->name))
            return false;
    return true;
}

void ways_add(Group *group, Selection *selection, Breadth breadth) {
    Selector *names = selection_find(selection, "variant");
    for (const Variant *variant = group->problem.workload->variants; variant->name; variant++) {
        if (!(variant->backends & 1U << group->device->backend) || !selector_wants(names, variant->name))
            continue;
        if ((variant->applies && !variant->applies(&group->problem)) || !whole_team_has(group, variant))
            continue;
        if (breadth == BREADTH_HUGE && !group->device->is_gpu && strcmp(variant->name, "tuned") != 0)
            continue;
        selector_match(names, variant->name);
        add_variant(group, variant, selection, breadth);
    }
}

#include "src/measure/axes.h"

#include "backends/threads.h"
#include "base/memory.h"
#include "bench/tuning/tuning.h"
#include "bench/user/user.h"
#include "src/measure/fixture/kind.h"
#include "src/measure/pipeline_options.h"
#include "src/measure/selection.h"

#include <stdlib.h>
#include <string.h>

enum { SMALLEST_SWEPT_BLOCK = 32, LARGEST_BLOCK = 1024, ODD_THREADS = 3 };

static const char OWN_CHOICE[] = "auto";

typedef struct Cases {
    Case *items;
    size_t count;
} Cases;

/* One axis at work on one group. */
typedef struct Sweep {
    const Group *group;
    const Selection *selection;
    Breadth breadth;
    Words *texts;
    Selector *given; /* the axis's option, or NULL */
    Cases made;
} Sweep;

typedef struct Axis {
    const char *option;
    /* Adds a copy of the case for each of the axis's values. Earlier axes have set theirs. */
    void (*expand)(Sweep *sweep, Case one);
} Axis;

bool axes_check(Selection *selection, Error *error) {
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

static void add(Sweep *sweep, Case one) {
    if (sweep->made.count <= CASES_LIMIT)
        *MEMORY_APPEND(sweep->made.items, sweep->made.count) = one;
}

static bool is_verifying(const Sweep *sweep) {
    return sweep->selection->purpose != PURPOSE_RUN && sweep->breadth != BREADTH_HUGE;
}

static bool sweeps_kernels(const Sweep *sweep) {
    return is_verifying(sweep) && sweep->group->kind->path->sweeps_kernels;
}

static int take_number(Selector *given, size_t index) {
    selector_wants(given, given->values.items[index]);
    selector_match(given, given->values.items[index]);
    return (int)strtol(given->values.items[index], NULL, 10);
}

/* OpenMP may grant fewer than are asked for, which can make two values one. */
static void add_with_threads(Sweep *sweep, Case one, int threads) {
    one.threads = threads_granted(threads);
    for (size_t i = 0; i < sweep->made.count; i++)
        if (sweep->made.items[i].threads == one.threads)
            return;
    add(sweep, one);
}

static void expand_threads(Sweep *sweep, Case one) {
    if (!group_has_backend(sweep->group, ON_OPENMP)) {
        add(sweep, one);
    } else if (sweep->given) {
        for (size_t i = 0; i < sweep->given->values.count; i++)
            add_with_threads(sweep, one, take_number(sweep->given, i));
    } else {
        add_with_threads(sweep, one, threads_available());
        if (is_verifying(sweep))
            add_with_threads(sweep, one, ODD_THREADS);
    }
}

static void expand_block(Sweep *sweep, Case one) {
    bool takes_block = one.variant->flags & VARIANT_BLOCK;
    if (takes_block && sweep->given) {
        for (size_t i = 0; i < sweep->given->values.count; i++) {
            one.block = take_number(sweep->given, i);
            add(sweep, one);
        }
        return;
    }
    add(sweep, one);
    if (!takes_block || !sweeps_kernels(sweep) || sweep->breadth != BREADTH_FULL || one.variant->user)
        return;
    int largest = sweep->selection->purpose == PURPOSE_VERIFY ? LARGEST_BLOCK : SMALLEST_SWEPT_BLOCK;
    for (one.block = SMALLEST_SWEPT_BLOCK; one.block <= largest; one.block *= 2)
        add(sweep, one);
}

static void expand_isa(Sweep *sweep, Case one) {
    const DeviceInfo *device = sweep->group->device;
    bool has_paths = (one.variant->flags & VARIANT_ISA) && device->backend != BACKEND_OPENCL &&
                     !sweep->group->kind->ignores_kernel_options;
    Selector *given = has_paths ? sweep->given : NULL;
    for (one.isa = has_paths ? device->lowest_isa : device->isa; one.isa <= device->isa; one.isa++) {
        if (given ? selector_wants(given, isa_name(one.isa))
                  : sweeps_kernels(sweep) || one.isa == device->isa) {
            selector_match(given, isa_name(one.isa));
            add(sweep, one);
        }
    }
}

/* A full `verify` runs each configuration once for a problem, not once for each block size and instruction
 * set. */
static bool verifies_configs(const Sweep *sweep, Case one, const ConfigList *list) {
    return sweep->selection->purpose == PURPOSE_VERIFY && sweeps_kernels(sweep) && list &&
           (!list->is_verified || list->is_verified(&sweep->group->problem)) &&
           (!one.block || selection_find(sweep->selection, "block")) &&
           (one.isa == sweep->group->device->isa || selection_find(sweep->selection, "isa"));
}

static void expand_config(Sweep *sweep, Case one) {
    const Group *group = sweep->group;
    const ConfigList *list = group->kind->ignores_kernel_options ? NULL : one.variant->configs;
    Selector *given = sweep->given;
    size_t before = sweep->made.count;
    selector_wants(given, OWN_CHOICE);
    if (!list || !given || words_contain(&given->values, OWN_CHOICE)) {
        add(sweep, one);
        if (given)
            words_intern(&given->matched, OWN_CHOICE);
    }
    Words names = {0};
    if (given || verifies_configs(sweep, one, list))
        config_add_names(list, &names);
    for (size_t i = 0; i < names.count; i++) {
        const char *name = names.items[i];
        if (!selector_wants(given, name) || group->unfit ||
            config_find(list, name, &group->problem, group->device, one.isa) == CONFIG_AUTO)
            continue;
        selector_match(given, name);
        size_t place = words_intern(sweep->texts, name);
        Case forced = one;
        forced.config = sweep->texts->items[place];
        add(sweep, forced);
    }
    words_free(&names);
    /* A problem that needs no configuration, such as an empty one, still runs under `all`. */
    if (given && words_contain(&given->values, "all")) {
        words_intern(&given->matched, "all");
        if (sweep->made.count == before)
            add(sweep, one);
    }
}

static void expand_cache(Sweep *sweep, Case one) {
    for (int cold = 1; cold >= 0; cold--) {
        const char *name = cold ? "cold" : "warm";
        if (sweep->given ? selector_wants(sweep->given, name) : cold == group_is_cold(sweep->group)) {
            selector_match(sweep->given, name);
            one.cold = cold;
            add(sweep, one);
        }
    }
}

static void expand_pipeline(Sweep *sweep, Case one) {
    PipelineOptions *list;
    size_t count = pipeline_options_list(sweep->group, sweep->selection, &list);
    for (size_t i = 0; i < count; i++) {
        one.pipeline = list[i];
        add(sweep, one);
    }
    free(list);
}

/* The last changes fastest from row to row. */
static const Axis axes[] = {
    {"threads", expand_threads}, {"block", expand_block}, {"isa", expand_isa},
    {"config", expand_config},   {"cache", expand_cache}, {"pipeline", expand_pipeline},
};

static void add_variant(Group *group, const Variant *variant, Sweep sweep) {
    Cases cases = {0};
    *MEMORY_APPEND(cases.items, cases.count) = (Case){variant};
    for (const Axis *axis = axes; axis < axes + COUNT_OF(axes); axis++) {
        sweep.given = selection_find(sweep.selection, axis->option);
        sweep.made = (Cases){0};
        for (size_t i = 0; i < cases.count && sweep.made.count <= CASES_LIMIT; i++)
            axis->expand(&sweep, cases.items[i]);
        free(cases.items);
        cases = sweep.made;
    }
    for (size_t i = 0; i < cases.count && group->case_count <= CASES_LIMIT; i++)
        *MEMORY_APPEND(group->cases, group->case_count) = cases.items[i];
    free(cases.items);
}

static bool every_device_has(const Group *group, const Variant *variant) {
    for (int i = 0; i < group_device_count(group); i++)
        if (!variant_on_device(&group->problem, &group_devices(group)[i], variant))
            return false;
    return true;
}

/* Whether the user's tuning table chooses another of the builds that --define made. */
static bool is_passed_over(const Group *group, const Variant *variant) {
    const char *chosen =
        variant->user ? tuning_choose_defines(&group->problem, group->device, variant->name) : NULL;
    for (const Variant *other = group->problem.workload->variants; chosen && other->name; other++)
        if (other->user && strcmp(other->name, variant->name) == 0 &&
            strcmp(other->user->defines, chosen) == 0)
            return strcmp(variant->user->defines, chosen) != 0;
    return false;
}

static bool verifies_own_sizes(Selection *selection, const Group *group) {
    return selection->purpose != PURPOSE_RUN && !selection_find(selection, "size") && !selection->shmoo &&
           !group->problem.source;
}

void axes_add_cases(Group *group, Selection *selection, Breadth breadth, Words *texts) {
    Selector *names = selection_find(selection, "variant");
    for (const Variant *variant = group->problem.workload->variants; variant->name; variant++) {
        if (!(variant->backends & 1U << group->device->backend) || !selector_wants(names, variant->name))
            continue;
        if (!variant_applies(variant, &group->problem) || !every_device_has(group, variant) ||
            is_passed_over(group, variant))
            continue;
        if (variant->is_verified && verifies_own_sizes(selection, group) &&
            !variant->is_verified(&group->problem))
            continue;
        if (breadth == BREADTH_HUGE && !group->device->is_gpu && !(variant->flags & VARIANT_TUNED))
            continue;
        selector_match(names, variant->name);
        add_variant(group, variant, (Sweep){group, selection, breadth, texts});
    }
}

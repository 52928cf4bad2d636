#include "src/measure/hierarchy.h"

#include "base/memory.h"
#include "src/measure/runner.h"
#include "src/measure/selection.h"

#include <stdlib.h>

static const Timing BRIEF_TIMING = {3, 20e6, 240e6};

typedef struct Survey {
    Results *rows;
    Levels levels; /* once the latencies are known */
    Error *fault;
} Survey;

static Levels find_levels(const Results *rows) {
    const Row **all = memory_new(rows->count, sizeof(const Row *));
    for (size_t i = 0; i < rows->count; i++)
        all[i] = &rows->rows[i];
    Levels levels = rows->count ? levels_find(all, rows->count, all[0]) : (Levels){0};
    free(all);
    return levels;
}

/* Latencies up to well past the caches; then a bandwidth for each cache. Memory's is a ceiling already. */
static void choose(void *context, const Group *group, Outcome outcomes[]) {
    const Survey *survey = context;
    double bytes = (double)group->problem.elements;
    bool is_wanted = !survey->levels.count &&
                     bytes <= 4 * (double)size_max(device_last_cache_bytes(group->device), 32 << 20);
    for (const Level *level = survey->levels.items; level < survey->levels.items + survey->levels.count;
         level++)
        is_wanted |= !level->is_memory && bytes <= level->read_bytes && bytes >= level->read_bytes / 2;
    if (!is_wanted)
        error_set(&outcomes[0].failure, ERROR_LIMIT, "not needed");
}

static bool keep(void *context, const Group *group, const Row rows[], const Outcome outcomes[],
                 Error *error) {
    (void)group, (void)error;
    const Survey *survey = context;
    if (rows[0].status == STATUS_OK)
        results_add(survey->rows, &rows[0]);
    else if (rows[0].status != STATUS_SKIPPED)
        error_set(survey->fault, outcomes[0].failure.kind, "the probe '%s' failed: %s", rows[0].variant,
                  rows[0].reason);
    return true;
}

static void sweep(Survey *survey, const DeviceInfo *device, uint64_t max_memory, const char *op) {
    Selection selection = {PURPOSE_RUN, .shmoo = "", .seed = DEFAULT_SEED};
    *MEMORY_APPEND(selection.workloads, selection.workload_count) = workload_find("memory");
    selection_add(&selection, "backend", backend_name(device->backend));
    selection_add(&selection, "device", label_printf("%d", device->index).text);
    selection_add(&selection, "op", op);
    CaseList list = {0};
    RunPlan plan = {&list,        BRIEF_TIMING,     max_memory, .skips_ceilings = true, .starting = choose,
                    .rows = keep, .context = survey};
    if (cases_list(&selection, &list, survey->fault))
        runner_run(&plan, &(Error){0});
    cases_free(&list);
    selection_free(&selection);
}

Levels hierarchy_measure(const DeviceInfo *device, uint64_t max_memory, Results *rows, Error *fault) {
    Survey survey = {rows, .fault = fault};
    sweep(&survey, device, max_memory, "latency");
    survey.levels = find_levels(rows);
    if (survey.levels.count)
        sweep(&survey, device, max_memory, "bandwidth");
    return find_levels(rows);
}

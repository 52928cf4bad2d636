#include "src/records/race.h"

#include "base/memory.h"
#include "src/records/params.h"
#include "src/records/ratio.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char *const TUNING_KEYS[] = {"streams", "order", "chunk", "host-memory", "isa", "config", NULL};

const char *race_memory(const Row *row) {
    return row_has_flag(row, FLAG_STREAMED) ? "a streamed file"
           : row_is_pageable(row)           ? "pageable memory"
                                            : "pinned memory";
}

static bool is_on(const Row *row, const char *first, const char *second) {
    return row->status == STATUS_OK && *row->pipeline &&
           (!strcmp(row->backend, first) || !strcmp(row->backend, second));
}

static const Row *leader_of(const Race *race) {
    return race->heats[0].gpu;
}

static bool same_problem(const Row *a, const Row *b) {
    return rows_share_workload(a, b) && !strcmp(a->cache, b->cache) &&
           params_match(a->params, b->params, TUNING_KEYS);
}

static Heat *find_heat(const Race *race, const Row *row) {
    for (Heat *heat = race->heats; heat < race->heats + race->count; heat++)
        if (strcmp(heat->gpu->size, row->size) == 0)
            return heat;
    return NULL;
}

static void keep_faster(const Row **best, const Row *row) {
    if (!*best || row->median_ns < (*best)->median_ns)
        *best = row;
}

static int by_size(const void *left, const void *right) {
    double a = ((const Heat *)left)->gpu->elements, b = ((const Heat *)right)->gpu->elements;
    return (a > b) - (a < b);
}

Race *races_find(const Row *const rows[], size_t count, size_t *race_count) {
    Race *races = NULL;
    *race_count = 0;
    for (size_t i = 0; i < count; i++) {
        if (!is_on(rows[i], "cuda", "opencl"))
            continue;
        size_t at = 0;
        while (at < *race_count && !(same_problem(leader_of(&races[at]), rows[i]) &&
                                     row_is_pageable(leader_of(&races[at])) == row_is_pageable(rows[i])))
            at++;
        Race *race = at < *race_count ? &races[at] : MEMORY_APPEND(races, *race_count);
        Heat *heat = race->count ? find_heat(race, rows[i]) : NULL;
        keep_faster(&(heat ? heat : MEMORY_APPEND(race->heats, race->count))->gpu, rows[i]);
    }
    for (size_t at = 0; at < *race_count; at++) {
        Race *race = &races[at];
        qsort(race->heats, race->count, sizeof(Heat), by_size);
        for (size_t i = 0; i < count; i++)
            if (is_on(rows[i], "cpu", "openmp") && same_problem(leader_of(race), rows[i]) &&
                find_heat(race, rows[i]))
                keep_faster(&find_heat(race, rows[i])->cpu, rows[i]);
    }
    return races;
}

void races_free(Race *races, size_t count) {
    for (size_t i = 0; i < count; i++)
        free(races[i].heats);
    free(races);
}

static bool gpu_wins(const Heat *heat) {
    Ratio ratio = ratio_of(heat->gpu, heat->cpu);
    return ratio.value > 1 && !ratio.is_tie;
}

const Heat *race_turning_point(const Race *race) {
    const Heat *first = NULL;
    for (const Heat *heat = race->heats; heat < race->heats + race->count; heat++)
        if (heat->cpu)
            first = !gpu_wins(heat) ? NULL : first ? first : heat;
    return first;
}

void race_name(Text *text, const Race *race) {
    const Row *row = leader_of(race);
    bool has_type = strcmp(row->type, "u8") != 0;
    text_append(text, "%s%s%s", row->workload, has_type ? " " : "", has_type ? row->type : "");
    params_describe(text, row->params, TUNING_KEYS);
    if (*row->cache)
        text_append(text, ", %s cache", row->cache);
}

static void name_runner(Text *text, const Row *row) {
    Label threads = row_threads_label(row);
    text_append(text, "%s %s (%s%spipeline %s, %s)", row->backend, row->variant, threads.text,
                *threads.text ? ", " : "", row->pipeline, label_time(row->median_ns).text);
}

void race_verdict(Text *text, const Race *race) {
    const Heat *last = &race->heats[race->count - 1], *turn = race_turning_point(race);
    while (last > race->heats && !last->cpu)
        last--;
    last = last->cpu ? last : &race->heats[race->count - 1];
    const Row *gpu = last->gpu, *cpu = last->cpu;
    text_append(text, "At %s, from %s, ", row_size_label(gpu).text, race_memory(gpu));
    if (!cpu) {
        text_append(text, "the best is ");
        name_runner(text, gpu);
        text_append(text, ". Add --backend=openmp to compare it with the CPU.");
        return;
    }
    const Row *faster = gpu->median_ns < cpu->median_ns ? gpu : cpu, *slower = faster == gpu ? cpu : gpu;
    Ratio ratio = ratio_of(faster, slower);
    name_runner(text, faster);
    text_append(text, ratio.is_tie ? " ties with " : " is %s as fast as ", ratio_label(ratio).text);
    name_runner(text, slower);
    double extra_ns = gpu->setup_ns - cpu->setup_ns,
           calls = ceil(extra_ns / (cpu->median_ns - gpu->median_ns));
    if (!gpu_wins(last))
        text_append(text, ", so no number of calls repays the set-up of %s.", gpu->backend);
    else if (calls > 1)
        text_append(text, "; %.0f calls repay its %s more of set-up.", calls, label_time(extra_ns).text);
    else
        text_append(text, "%s.", isnan(calls) ? "" : "; the first call repays its set-up");
    if (turn && race->count > 1)
        text_append(text, " It is ahead %s %s.", turn == race->heats ? "at every size from" : "from",
                    row_size_label(turn->gpu).text);
}

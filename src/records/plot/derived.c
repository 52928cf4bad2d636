#include "src/records/plot/figure.h"

#include "base/memory.h"
#include "src/records/params.h"
#include "src/records/race.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A share is kept where the efficiency is, and drawn under its own name. */
static const Column SHARE_COLUMN = {"share", COLUMN_NUMBER, offsetof(Row, efficiency)};

typedef struct Deriver {
    Results *rows;
    Entry *entries; /* their rows are set once none can move */
    size_t count;
} Deriver;

static void add(Deriver *deriver, const Row *row, const Column *y) {
    results_add(deriver->rows, row);
    *MEMORY_APPEND(deriver->entries, deriver->count) = (Entry){NULL, "", y};
}

/* A panel's title is its rows' workload, backend and device. */
static void add_time(Deriver *deriver, const Row *title, const Row *source, const char *series,
                     double nanoseconds) {
    Row row = *title;
    row.variant = series;
    row.size = source->size;
    row.elements = source->elements;
    row.median_ns = nanoseconds;
    if (nanoseconds > 0)
        add(deriver, &row, column_find("median_ns"));
}

static void add_race(Deriver *deriver, const Race *race) {
    Text name = {0}, outcome = {0};
    race_name(&name, race);
    const Row *first = race->heats[0].gpu;
    const Heat *turn = race_turning_point(race), *end = race->heats + race->count;
    if (turn)
        text_append(&outcome, "CUDA or OpenCL %s %s",
                    turn == race->heats ? "leads from" : "overtakes the CPU at",
                    row_size_label(turn->gpu).text);
    else
        text_append(&outcome, "the CPU leads at the largest size");
    Row title = row_empty();
    title.workload = name.data;
    title.host = first->host;
    title.backend = race_memory(first);
    title.device = "stages of the fastest end-to-end run on a device";
    for (const Heat *heat = race->heats; heat < end; heat++) {
        const Row *gpu = heat->gpu;
        add_time(deriver, &title, gpu, "upload", gpu->upload_ns);
        add_time(deriver, &title, gpu, "compute", gpu->compute_ns);
        add_time(deriver, &title, gpu, "download", gpu->download_ns);
        add_time(deriver, &title, gpu, "merge", gpu->merge_ns);
        add_time(deriver, &title, gpu, "end to end", gpu->median_ns);
    }
    title.device = outcome.data;
    for (const Heat *heat = race->heats; heat < end; heat++) {
        if (heat->cpu) {
            add_time(deriver, &title, heat->gpu, "best device, with its transfers", heat->gpu->median_ns);
            add_time(deriver, &title, heat->cpu, "best on the CPU", heat->cpu->median_ns);
        }
    }
    text_free(&name);
    text_free(&outcome);
}

static void add_device_group(Deriver *deriver, const Row *source) {
    Row row = *source;
    row.backend = "device groups";
    row.device = "efficiency";
    row.ceiling = NAN;
    if (row.efficiency > 0)
        add(deriver, &row, column_find("efficiency"));
    char *split = params_value(source->params, "split"), *rest = (char *)source->shares;
    Words devices = {0};
    words_split(&devices, split, '+');
    row.device = "each device's share";
    row.flags = "";
    for (size_t i = 0; i < devices.count && devices.count > 1 && *rest; i++) {
        Label name = label_printf("%s, device %zu (%s)", source->variant, i + 1, devices.items[i]);
        row.variant = name.text;
        row.efficiency = strtod(rest, &rest);
        add(deriver, &row, &SHARE_COLUMN);
    }
    words_free(&devices);
    free(split);
}

Entry *derived_make(const FilteredRows *filtered, Results *derived) {
    Deriver deriver = {derived};
    const Row **rows = memory_new(filtered->count, sizeof(const Row *));
    for (size_t i = 0; i < filtered->count; i++) {
        rows[i] = filtered->entries[i].row;
        if (rows[i]->status == STATUS_OK && *rows[i]->shares)
            add_device_group(&deriver, rows[i]);
    }
    size_t count;
    Race *races = races_find(rows, filtered->count, &count);
    for (size_t i = 0; i < count; i++)
        add_race(&deriver, &races[i]);
    races_free(races, count);
    free(rows);
    for (size_t i = 0; i < deriver.count; i++)
        deriver.entries[i].row = &derived->rows[i];
    return deriver.entries;
}

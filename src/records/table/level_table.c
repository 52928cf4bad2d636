#include "src/records/table/level_table.h"

#include "base/memory.h"
#include "src/records/query/grouping.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static Label figure(double value) {
    return isfinite(value) ? label_figure(value) : label_printf("-");
}

void level_table_print(TableFormat format, const Levels *levels) {
    static const char *const headings[] = {"size", "latency", "cycles", "read GB/s"};
    TableGrid grid = {format};
    grid_add_column(&grid, "level", GRID_KEY, 0);
    for (size_t i = 0; i < COUNT_OF(headings); i++)
        grid_add_column(&grid, headings[i], GRID_NUMBER, 0);
    for (const Level *level = levels->items; level < levels->items + levels->count; level++) {
        grid_add_line(&grid);
        grid_add_cell(&grid, level->name.text);
        grid_add_cell(&grid, isnan(level->bytes) ? "-" : label_bytes(level->bytes).text);
        grid_add_cell(&grid, label_time(level->latency->median_ns).text);
        grid_add_cell(&grid, figure(level->latency->cycles).text);
        grid_add_cell(&grid, figure(level->bandwidth ? level->bandwidth->rate : NAN).text);
    }
    grid_finish(&grid);
}

static bool print_sweep(TableFormat format, const RowGroup *sweep) {
    const Row **rows = memory_new(sweep->count, sizeof(const Row *)), *like = sweep->entries->row;
    for (size_t i = 0; i < sweep->count; i++)
        rows[i] = sweep->entries[i].row;
    Levels levels = levels_find(rows, sweep->count, like);
    if (levels.count) {
        Text rest = {0};
        text_append(&rest, ", %s", like->device);
        if (like->threads > 0)
            text_append(&rest, ", %s", row_threads_label(like).text);
        putchar('\n');
        grid_print_title(format, label_printf("Levels of %s:%.0f", like->backend, like->device_index).text,
                         rest.data);
        level_table_print(format, &levels);
        text_free(&rest);
    }
    free(rows);
    return levels.count;
}

void level_table_print_all(TableFormat format, const Entry entries[], size_t count) {
    RowGroup points = {0};
    bool has_latency = false, has_levels = false;
    for (const Entry *entry = entries; entry < entries + count; entry++) {
        has_latency |= row_has_flag(entry->row, FLAG_LATENCY);
        if (row_has_flag(entry->row, FLAG_LATENCY) || row_has_flag(entry->row, FLAG_BANDWIDTH))
            *MEMORY_APPEND(points.entries, points.count) = *entry;
    }
    if (has_latency) {
        Grouping sweeps = grouping_by(points.entries, points.count,
                                      "backend machine device_index threads cache label file");
        for (size_t i = 0; i < sweeps.count; i++)
            has_levels |= print_sweep(format, &sweeps.groups[i]);
        grouping_free(&sweeps);
    }
    if (has_latency && !has_levels && format == TABLE_TEXT)
        puts("\nTo find the levels and their sizes, sweep the footprint: gpubench run memory --shmoo");
    free(points.entries);
}

/* The levels of each device's memory, where its latency was swept. */
#include "src/records/report/page.h"

#include "base/memory.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_TABLES = 12 };

static bool is_point(const Row *row) {
    return row_has_flag(row, FLAG_LATENCY) || row_has_flag(row, FLAG_BANDWIDTH);
}

Levels hierarchy_find(RowGroup rows) {
    RowGroup points = rows_keep(rows, is_point);
    const Row **list = memory_new(points.count, sizeof(const Row *)), *like = NULL;
    for (size_t i = 0; i < points.count; i++) {
        list[i] = points.entries[i].row;
        like = !like || list[i]->threads > like->threads ? list[i] : like;
    }
    Levels levels = like ? levels_find(list, points.count, like) : (Levels){0};
    free(list);
    free(points.entries);
    return levels;
}

static void write_levels(const Page *page, const Levels *levels) {
    const Row *like = levels->items->latency;
    Text place = {0};
    page_append_place(&place, page, like);
    markup_write(page->file, "<h3>Levels <small>%s%s</small></h3>\n", place.data,
                 like->threads > 0 ? label_printf(", threads=%.0f", like->threads).text : "");
    page_open_table(page, "", "level|>size|>latency|~cycles|>read");
    for (const Level *level = levels->items; level < levels->items + levels->count; level++) {
        markup_write(page->file, "<tr><td>%s<td class=n>%s", level->name.text,
                     isnan(level->bytes) ? "" : label_bytes(level->bytes).text);
        page_time_cell(page, level->latency);
        markup_write(page->file, "<td class=\"n wide\">%s<td class=n>%s\n",
                     level->latency->cycles > 0 ? label_figure(level->latency->cycles).text : "",
                     level->bandwidth ? page_rate_label(level->bandwidth).text : "");
    }
    page_close_table(page);
    text_free(&place);
}

void hierarchy_write(const Page *page, const Section *section) {
    Grouping devices = grouping_by(section->timed.entries, section->timed.count, FIELDS_OF_DEVICE " threads");
    for (size_t i = 0, shown = 0; i < devices.count && shown < MOST_TABLES; i++) {
        Levels levels = hierarchy_find(devices.groups[i]);
        if (levels.count)
            write_levels(page, &levels);
        shown += levels.count > 0;
    }
    grouping_free(&devices);
}

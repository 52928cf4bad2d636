#include "src/explain/print.h"

#include "base/memory.h"
#include "base/terminal.h"
#include "src/explain/figures.h"
#include "src/records/query/naming.h"
#include "src/records/table/grid.h"

#include <math.h>
#include <stdlib.h>

static void print_title(const Entry *entry, const Words *shared) {
    const Row *row = entry->row;
    Text bold = {0}, rest = {0};
    entry_append_field(&bold, entry, "problem");
    text_append(&bold, " at %s on %s:%.0f", row_size_label(row).text, row->backend, row->device_index);
    text_append(&rest, ", %s", row->device);
    if (words_contain(shared, "threads") && row->threads > 0)
        text_append(&rest, ", %s", row_threads_label(row).text);
    if (words_contain(shared, "cache"))
        text_append(&rest, ", %s cache", row->cache);
    grid_print_title(TABLE_TEXT, bold.data, rest.data);
    text_free(&bold);
    text_free(&rest);
}

static void add_line(TableGrid *grid, const Row *row, const char *name, const Figures *figures,
                     const bool is_shown[]) {
    grid_add_line(grid);
    grid_add_cell(grid, name);
    grid_add_cell(grid,
                  row->status == STATUS_OK ? label_time(row->median_ns).text : status_name(row->status));
    for (Figure figure = 0; figure < FIGURE_COUNT; figure++) {
        if (is_shown[figure])
            grid_add_cell(grid, figures_label(figures, figure).text);
        if (is_shown[figure] && figure == FIGURE_OCCUPANCY)
            grid_add_cell(grid, *figures->occupancy_limit.text ? figures->occupancy_limit.text : "-");
    }
}

/* A figure that no rung has gets no column. */
static void print_figures(const Row rows[], const Words *names) {
    Figures *figures = memory_new(names->count, sizeof *figures);
    bool is_shown[FIGURE_COUNT] = {0};
    for (size_t i = 0; i < names->count; i++)
        figures[i] = figures_decode(rows[i].counters);
    TableGrid grid = {TABLE_TEXT};
    grid_add_column(&grid, "variant", GRID_KEY, 0);
    grid_add_column(&grid, "time", GRID_NUMBER, 0);
    for (Figure figure = 0; figure < FIGURE_COUNT; figure++) {
        for (size_t i = 0; i < names->count && figure_kinds[figure].heading; i++)
            is_shown[figure] |= isfinite(figures[i].of[figure]);
        if (is_shown[figure])
            grid_add_column(&grid, figure_kinds[figure].heading, GRID_NUMBER, 0)->is_joined =
                figure == FIGURE_TRAFFIC || figure == FIGURE_IPC;
        if (is_shown[figure] && figure == FIGURE_OCCUPANCY)
            grid_add_column(&grid, "capped by", GRID_WORD, 0)->is_joined = true;
    }
    for (size_t i = 0; i < names->count; i++)
        add_line(&grid, &rows[i], names->items[i], &figures[i], is_shown);
    grid_finish(&grid);
    free(figures);
}

static void print_sentences(const Row rows[], const Words *names) {
    Words notes = {0};
    putchar('\n');
    for (size_t i = 0; i < names->count; i++) {
        const Row *row = &rows[i];
        Text text = {0};
        Words warnings = {0};
        text_append(&text, "%s: ", names->items[i]);
        if (row->status != STATUS_OK)
            text_append(&text, "%s: %s", status_name(row->status), row->reason);
        else if (*row->reason)
            words_split(&warnings, row->reason, ';');
        text_append(&text, "%s", row->explanation);
        for (char **warning = warnings.items; warning && warning < warnings.items + warnings.count; warning++)
            text_append(&text, " [%zu]", 1 + words_intern(&notes, *warning + (**warning == ' ')));
        grid_print_sentence(TABLE_TEXT, text.data, NULL);
        words_free(&warnings);
        text_free(&text);
    }
    for (size_t i = 0; i < notes.count; i++) {
        Text text = {0};
        text_append(&text, "[%zu] %s", i + 1, notes.items[i]);
        grid_print_sentence(TABLE_TEXT, text.data, TERMINAL_DIM);
        text_free(&text);
    }
    words_free(&notes);
}

void explain_print(const Row rows[], size_t count) {
    Entry *entries = memory_new(count, sizeof *entries);
    for (size_t i = 0; i < count; i++)
        entries[i] = (Entry){&rows[i], ""};
    Naming naming =
        naming_make(entries, count, "problem variant size backend machine device_index split label file");
    Words names = {0};
    for (size_t i = 0; i < count; i++) {
        Text name = {0};
        text_append(&name, "%s", rows[i].variant);
        naming_append_briefly(&name, &entries[i], &naming.varying, " ");
        words_add(&names, name.data);
        text_free(&name);
    }
    print_title(entries, &naming.shared);
    print_figures(rows, &names);
    print_sentences(rows, &names);
    words_free(&names);
    naming_free(&naming);
    free(entries);
}

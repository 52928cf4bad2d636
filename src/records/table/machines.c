/* Machines, or runs, side by side: a geometric mean for each workload. */
#include "src/records/table/table.h"

#include "base/memory.h"
#include "src/records/table/figures.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Gives each entry the same case on the first machine that has its backend. */
static void compare_with_first(const RowGroup *backend) {
    Against against = {0};
    char *machine = entry_field(backend->entries, "machine");
    words_add(&against.fields, "machine");
    words_add(&against.values, machine);
    against_resolve(&against, backend->entries, backend->count, backend->entries, backend->count);
    against_free(&against);
    free(machine);
}

/* Keeps the entries whose `against` is another row. */
static RowGroup find_compared(const FilteredRows *filtered, bool has_against) {
    RowGroup compared = {0};
    Grouping backends = grouping_by(filtered->entries, filtered->count, "backend");
    for (const RowGroup *backend = backends.groups; backend < backends.groups + backends.count; backend++) {
        if (!has_against && !row_is_split(backend->entries->row))
            compare_with_first(backend);
        for (const Entry *entry = backend->entries; entry < backend->entries + backend->count; entry++)
            if (entry->against != entry->row && isfinite(entry_speedup(entry).value))
                *MEMORY_APPEND(compared.entries, compared.count) = *entry;
    }
    grouping_free(&backends);
    return compared;
}

static void add_line(TableGrid *grid, const RowGroup *group, bool names_file) {
    double lowest = INFINITY, highest = 0;
    for (size_t i = 0; i < group->count; i++) {
        lowest = fmin(lowest, entry_speedup(&group->entries[i]).value);
        highest = fmax(highest, entry_speedup(&group->entries[i]).value);
    }
    Text run = {0};
    naming_append_field(&run, group->entries, "machine", ", ");
    naming_append_field(&run, group->entries, "label", ", ");
    if (names_file)
        naming_append_field(&run, group->entries, "file", ", ");
    grid_add_line(grid);
    grid_add_cell(grid, text_string(&run));
    grid_add_cell(grid, group->entries->row->workload);
    grid_add_cell(grid, label_printf("%zu", group->count).text);
    grid_add_cell(grid, figure_ratio(entries_mean_speedup(group->entries, group->count, NULL)).text);
    grid_add_cell(grid, figure_ratio((Ratio){lowest, NAN}).text);
    grid_add_cell(grid, figure_ratio((Ratio){highest, NAN}).text);
    text_free(&run);
}

static void print_backend(TableFormat format, const RowGroup *rows, const char *against, bool names_file) {
    Text title = {0};
    text_append(&title, "Speed-up over %s", against ? against : "");
    if (!against)
        entry_append_field(&title, &(Entry){rows->entries->against, ""}, "machine");
    putchar('\n');
    grid_print_title(format, title.data, label_printf(", on %s", rows->entries->row->backend).text);
    TableGrid grid = {format};
    static const char *const headings[] = {"machine",        "workload", "cases",
                                           "geometric mean", "lowest",   "highest"};
    for (size_t i = 0; i < COUNT_OF(headings); i++)
        grid_add_column(&grid, headings[i], i > 1 ? GRID_NUMBER : GRID_KEY, 0);
    Grouping lines = grouping_by(rows->entries, rows->count,
                                 names_file ? "machine label file workload" : "machine label workload");
    for (size_t i = 0; i < lines.count; i++)
        add_line(&grid, &lines.groups[i], names_file);
    grid_finish(&grid);
    grouping_free(&lines);
    text_free(&title);
}

void machines_print(TableFormat format, const FilteredRows *filtered, const char *against) {
    Against parsed = {0};
    bool compares =
        !against || (against_parse(against, &parsed, &(Error){0}) && against_is_another_run(&parsed));
    against_free(&parsed);
    if (!compares)
        return;
    RowGroup compared = find_compared(filtered, against);
    size_t kept = 0;
    for (size_t i = 0; i < compared.count; i++) {
        const Row *row = compared.entries[i].row, *other = compared.entries[i].against;
        if (against || strcmp(row->host, other->host) != 0 || strcmp(row->device, other->device) != 0)
            compared.entries[kept++] = compared.entries[i];
    }
    Naming naming = naming_make(filtered->entries, filtered->count, NULL);
    bool names_file = words_contain(&naming.varying, "file");
    Grouping backends = grouping_by(compared.entries, kept, "backend");
    for (size_t i = 0; i < backends.count; i++)
        print_backend(format, &backends.groups[i], against, names_file);
    grouping_free(&backends);
    naming_free(&naming);
    free(compared.entries);
}

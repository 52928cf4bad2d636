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

static void add_line(TableGrid *grid, const RowGroup *group) {
    double lowest = INFINITY, highest = 0;
    for (size_t i = 0; i < group->count; i++) {
        lowest = fmin(lowest, entry_speedup(&group->entries[i]).value);
        highest = fmax(highest, entry_speedup(&group->entries[i]).value);
    }
    grid_add_line(grid);
    grid_add_cell(grid, group->entries->row->workload);
    grid_add_cell(grid, label_printf("%zu", group->count).text);
    grid_add_cell(grid, figure_ratio(entries_mean_speedup(group->entries, group->count, NULL)).text);
    grid_add_cell(grid, figure_ratio((Ratio){lowest, NAN}).text);
    grid_add_cell(grid, figure_ratio((Ratio){highest, NAN}).text);
}

static void print_machine(TableFormat format, const RowGroup *rows, const char *against, bool names_file) {
    Text title = {0}, rest = {0};
    naming_append_field(&title, rows->entries, "machine", ", ");
    naming_append_field(&title, rows->entries, "backend", ", ");
    naming_append_field(&title, rows->entries, "label", ", ");
    if (names_file)
        naming_append_field(&title, rows->entries, "file", ", ");
    text_append(&rest, ", against %s", against ? against : "");
    if (!against)
        entry_append_field(&rest, &(Entry){rows->entries->against, ""}, "machine");
    putchar('\n');
    grid_print_title(format, text_string(&title), rest.data);
    TableGrid grid = {format};
    static const char *const headings[] = {"workload", "cases", "geometric mean", "lowest", "highest"};
    for (size_t i = 0; i < COUNT_OF(headings); i++)
        grid_add_column(&grid, headings[i], i ? GRID_NUMBER : GRID_KEY, 0);
    Grouping workloads = grouping_by(rows->entries, rows->count, "workload");
    for (size_t i = 0; i < workloads.count; i++)
        add_line(&grid, &workloads.groups[i]);
    grid_finish(&grid);
    grouping_free(&workloads);
    text_free(&title);
    text_free(&rest);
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
    Grouping machines = grouping_by(compared.entries, kept,
                                    names_file ? "machine backend label file" : "machine backend label");
    for (size_t i = 0; i < machines.count; i++)
        print_machine(format, &machines.groups[i], against, names_file);
    grouping_free(&machines);
    naming_free(&naming);
    free(compared.entries);
}

#include "src/records/table/table.h"

#include "src/records/table/level_table.h"
#include "src/records/table/section.h"

#include <stdio.h>
#include <string.h>

/* A node's tests are no ladder, and have their own table. */
static bool drop_checks(FilteredRows *filtered, Error *error) {
    size_t kept = 0;
    for (size_t i = 0; i < filtered->count; i++)
        if (!row_is_check(filtered->entries[i].row))
            filtered->entries[kept++] = filtered->entries[i];
    if (kept && kept < filtered->count)
        fputs("gpubench: note: the rows of node checks are left out; 'gpubench check FILE...' prints them\n",
              stderr);
    filtered->count = kept;
    return kept ||
           error_set(error, ERROR_USAGE,
                     "these are the rows of a node check; print them with 'gpubench check FILE...', or as a "
                     "pivot such as --rows=host --columns=variant --value=rate");
}

static bool check_ladders(const FilteredRows *filtered, Error *error) {
    Grouping ladders = grouping_by(filtered->entries, filtered->count, FIELDS_OF_SECTION " size file");
    for (size_t i = 0; i < ladders.count; i++)
        if (ladders.groups[i].count > LADDER_LIMIT)
            error_set(
                error, ERROR_USAGE,
                "one problem has more than %d rows at one size; choose some with --where, or make a pivot",
                LADDER_LIMIT);
    grouping_free(&ladders);
    return error_ok(error);
}

static void print_sections(const TableRequest *request, FilteredRows *filtered, Error *error) {
    if (!drop_checks(filtered, error))
        return;
    filtered->count = entries_drop_repeats(filtered->entries, filtered->count, "");
    if (!check_ladders(filtered, error))
        return;
    Naming naming = naming_make(filtered->entries, filtered->count, NULL);
    Section section = {request->format, request->against, words_contain(&naming.varying, "host"),
                       words_contain(&naming.varying, "file")};
    Grouping sections = grouping_by(filtered->entries, filtered->count,
                                    section.names_file ? FIELDS_OF_SECTION " file" : FIELDS_OF_SECTION);
    for (RowGroup *group = sections.groups; group < sections.groups + sections.count; group++) {
        Grouping sizes = grouping_by(group->entries, group->count, "size");
        section_open(&section, group->entries, group->count);
        for (size_t i = 0; i < sizes.count; i++)
            section_add(&section, sizes.groups[i].entries, sizes.groups[i].count);
        section_close(&section);
        grouping_free(&sizes);
    }
    section_print_verdicts(request->format, filtered->entries, filtered->count);
    level_table_print_all(request->format, filtered->entries, filtered->count);
    machines_print(request->format, filtered, request->against);
    grouping_free(&sections);
    naming_free(&naming);
}

/* CSV has no sections, so each line says what its row is. */
static bool print_flat(const TableRequest *request, FilteredRows *filtered, Error *error) {
    TableRequest flat = *request;
    Naming naming =
        naming_make(filtered->entries, filtered->count, "workload variant backend device type size");
    words_split(&flat.rows, "workload variant backend device type size", ' ');
    for (size_t i = 0; i < naming.varying.count; i++)
        words_add(&flat.rows, naming.varying.items[i]);
    words_split(&flat.values, "status time rate unit of_peak", ' ');
    if (request->against)
        words_split(&flat.values, "step speedup", ' ');
    bool printed = pivot_print(&flat, filtered->entries, filtered->count, error);
    words_free(&flat.rows);
    words_free(&flat.values);
    naming_free(&naming);
    return printed;
}

bool table_print(const TableRequest *request, Error *error) {
    FilteredRows filtered;
    if (filtered_rows_load(&request->files, &request->where, &filtered, error) &&
        filtered_rows_check_limit(&filtered, error) &&
        (!request->against || speedups_find(&filtered, request->against, error))) {
        if (request->rows.count || request->columns.count || request->values.count ||
            request->summaries.count)
            pivot_print(request, filtered.entries, filtered.count, error);
        else if (request->format == TABLE_CSV)
            print_flat(request, &filtered, error);
        else
            print_sections(request, &filtered, error);
    }
    filtered_rows_free(&filtered);
    return error_ok(error);
}

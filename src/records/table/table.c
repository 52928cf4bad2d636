#include "src/records/table/table.h"

#include "src/records/table/level_table.h"
#include "src/records/table/section.h"

static void print_sections(const TableRequest *request, FilteredRows *filtered) {
    filtered->count = entries_drop_repeats(filtered->entries, filtered->count, "");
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
            print_sections(request, &filtered);
    }
    filtered_rows_free(&filtered);
    return error_ok(error);
}

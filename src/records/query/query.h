/* The one way to filter, group, name and compare rows, for run's table, `table`, `plot`, `trend` and
 * `report`.
 *
 * An Entry is a row and the file that it came from. Everything here takes an array of entries, and addresses
 * their values by the name of a field (fields.h). For example, each problem's ladder with its speed-ups:
 *
 *     FilteredRows rows;
 *     filtered_rows_load(files, where, &rows, error);                            filtered_rows.h
 *     speedups_find(&rows, "cpu/naive", error);                                  speedup.h
 *     steps_find(rows.entries, rows.count);
 *     Grouping ladders = grouping_by(rows.entries, rows.count, "problem size");  grouping.h
 *     for (each RowGroup of ladders) {
 *         Naming naming = naming_make(group->entries, group->count, NULL);       naming.h
 *         heading: naming_append(&text, group->entries, &naming.shared, ", ");
 *         a line:  naming_append(&text, entry, &naming.varying, " "), entry_speedup(entry), entry_step(entry)
 *     }
 *
 * All of it takes time linear in the rows. Text comes back as the file had it: escape it with markup.h. */
#pragma once

#include "src/records/query/catalogue.h"
#include "src/records/query/filtered_rows.h"
#include "src/records/query/grouping.h"
#include "src/records/query/naming.h"
#include "src/records/query/speedup.h"

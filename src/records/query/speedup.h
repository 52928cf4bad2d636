/* Which row another is compared with: the --against row, the rung below, or a library. ratio.h has the
 * arithmetic, the uncertainty and the geometric mean. */
#pragma once

#include "src/records/query/filtered_rows.h"
#include "src/records/ratio.h"

/* A parsed --against: VARIANT, BACKEND/VARIANT, or FIELD=VALUE, any of which may go on with /FIELD=VALUE.
 * Starts zeroed. A program may also add to the two lists itself, as "host" and "node1". */
typedef struct Against {
    Words fields, values;
} Against;

/* Failure is ERROR_USAGE. Free it either way. */
bool against_parse(const char *text, Against *against, Error *error);
void against_free(Against *against);
/* Whether it names a machine or a run (file, label, date, version or driver). */
bool against_is_another_run(const Against *against);

/* Sets each entry's `against` to a row of `pool`, which may be the entries themselves, or to NULL.
 *
 * That row has the values that were named; the variant `library` is any library. Unless they were named, it
 * has the entry's problem, size, variant and backend too, and its machine unless a backend or another run was
 * named. Of such rows it is the nearest: by machine, then pipeline, cache, threads, block, method, label,
 * file and place among a file's repeats. Of equally near ones it is the fastest.
 *
 * There is none if that row is not `ok`, or if it is of the same backend and has another pipeline, cache or
 * thread count that was not asked for. Two machines' largest thread counts are taken as the same. */
void against_resolve(const Against *against, const Entry pool[], size_t pool_count, Entry entries[],
                     size_t count);
/* All three steps, for the rows that --where kept, over all that were read. Fails too if no entry gets one.
 */
bool speedups_find(FilteredRows *filtered, const char *against, Error *error);

/* The most rows of one problem and size on one device that are compared with each other. */
enum { LADDER_LIMIT = 2000 };

/* Sets each entry's `below` to the `ok` rung under it on its ladder, at the same size, on the same device and
 * with the same settings. A step back is passed over. A library, or a rung of the user's, has none. */
void steps_find(Entry entries[], size_t count);
/* For each entry, the fastest `ok` library that ran the same problem in the same conditions, or NULL. The
 * caller frees the list. */
const Row **libraries_find(const Entry entries[], size_t count);

/* NAN unless both rows are `ok`. A row against itself is 1, with no margin. */
Ratio entry_speedup(const Entry *entry);
Ratio entry_step(const Entry *entry);
/* The geometric mean of the entries' speed-ups; `known` (may be NULL) gets how many had one. */
Ratio entries_mean_speedup(const Entry entries[], size_t count, size_t *known);

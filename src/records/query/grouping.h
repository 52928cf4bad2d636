/* Entries that agree in some fields. */
#pragma once

#include "src/records/query/fields.h"

/* Fields for grouping_by. One case, on whatever machine; and the cases that one ladder has at one size. */
#define FIELDS_OF_CASE "problem size variant backend device_index threads block pipeline cache method"
#define FIELDS_OF_LADDER "problem size backend machine device_index threads pipeline cache"
/* Rows whose times compare, so that one may stand as the library or the neighbour of another. */
#define FIELDS_OF_CONDITIONS                                                                                 \
    FIELDS_OF_LADDER " label file chunk streams host-memory order drive params.shares split ranks"

typedef struct RowGroup {
    Entry *entries; /* copies, in the order that they were given */
    size_t count;
} RowGroup;

typedef struct Grouping {
    RowGroup *groups; /* in the order of their first entries */
    size_t count;
    size_t *group_of; /* for each entry that was given, the index of its group */
} Grouping;

/* `fields` has spaces between them. With none, all the entries are one group. */
Grouping grouping_by(const Entry entries[], size_t count, const char *fields);
Grouping grouping_by_words(const Entry entries[], size_t count, const Words *fields);
void grouping_free(Grouping *grouping);

/* Where a file has a case more than once, keeps its last row, or the last that was wrong or failed, and warns
 * on stderr. Rows that differ in `fields` (which may be "") are no repeats. Gives the new count. */
size_t entries_drop_repeats(Entry entries[], size_t count, const char *fields);
/* The points of a node check's timeline differ only in elapsed_s, and would pass for repeats. This drops
 * them, unless that is among `fields` or there are no other rows. Gives the new count. */
size_t entries_drop_timeline(Entry entries[], size_t count, const char *fields);

/* How many groups there would be. */
size_t grouping_count(const Entry entries[], size_t count, const Words *fields);
/* The `group_of` alone, which the caller frees. `group_count` may be NULL. */
size_t *grouping_number(const Entry entries[], size_t count, const Words *fields, size_t *group_count);

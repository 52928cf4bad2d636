/* Keeps one row of each case: of a history the newest, and of mere repeats the most useful. */
#include "src/records/report/page.h"

#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

/* Whether the second row is a later look at the same machine, and not a look at another. Rented runners have
 * a new name each time, so for them the label or the date must tell. */
static bool follows(const Row *earlier, const Row *later) {
    static const double NIGHT_S = 12 * 3600;
    return strcmp(earlier->device, later->device) == 0 &&
           (strcmp(earlier->host, later->host) == 0 || strcmp(earlier->label, later->label) != 0 ||
            row_seconds(later) - row_seconds(earlier) > NIGHT_S);
}

/* A quarter of the cases ran at least three times. */
bool snapshot_is_history(const Trend *trend) {
    size_t historic = 0;
    for (const CaseTrend *own = trend->cases; own < trend->cases + trend->count; own++) {
        size_t links = 0;
        for (size_t at = 1; at < own->count; at++)
            links += follows(own->timed[at - 1].entry->row, own->timed[at].entry->row);
        historic += links >= 2;
    }
    return historic && 4 * historic >= trend->count;
}

RowGroup snapshot_of_history(const Trend *trend) {
    RowGroup newest = {0};
    for (const CaseTrend *own = trend->cases; own < trend->cases + trend->count; own++)
        *MEMORY_APPEND(newest.entries, newest.count) = *own->track->visits[own->track->count - 1].entry;
    return newest;
}

/* A row that has another as its --against row wins; then one from `explain`; then the one from the fullest
 * ladder, since ratios mean most within one run. */
static size_t merit_of(RowGroup rows, const Grouping *ladders, size_t at) {
    const Entry *entry = &rows.entries[at];
    size_t rank = 2U * (entry->against && entry->against != entry->row) + (*entry->row->explanation != '\0');
    return rank * rows.count + ladders->groups[ladders->group_of[at]].count;
}

/* Of equal merit, the newest wins. A time never hides a failure. */
RowGroup snapshot_of_repeats(RowGroup rows) {
    Grouping cases = grouping_by(rows.entries, rows.count, "case machine status"),
             ladders = grouping_by(rows.entries, rows.count, FIELDS_OF_LADDER " file label");
    size_t *best = memory_new(cases.count, sizeof *best); /* 1 more than an index */
    for (size_t i = 0; i < rows.count; i++) {
        size_t *known = &best[cases.group_of[i]], merit = merit_of(rows, &ladders, i),
               rival = *known ? merit_of(rows, &ladders, *known - 1) : 0;
        if (merit > rival || (merit == rival && !(row_seconds(rows.entries[i].row) <
                                                  row_seconds(rows.entries[*known - 1].row))))
            *known = i + 1;
    }
    RowGroup kept = {0};
    for (size_t i = 0; i < rows.count; i++)
        if (best[cases.group_of[i]] == i + 1)
            *MEMORY_APPEND(kept.entries, kept.count) = rows.entries[i];
    free(best);
    grouping_free(&cases);
    grouping_free(&ladders);
    return kept;
}

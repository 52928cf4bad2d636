/* The rows that a row is compared with on its own device: the rung below, and a library. */
#include "src/records/query/speedup.h"

#include "base/memory.h"
#include "src/records/query/catalogue.h"
#include "src/records/query/grouping.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A row without a block size, or without any method, is the rung below those with one too. */
static bool can_bear(const Entry *lower, const Entry *upper) {
    char *mine = entry_field(lower, "method"), *theirs = entry_field(upper, "method");
    bool bears = (isnan(lower->row->block) || lower->row->block == upper->row->block) &&
                 (!*mine || strcmp(mine, theirs) == 0);
    free(mine);
    free(theirs);
    return bears;
}

static bool is_rung(const Row *row) {
    return !*row->library && !row_has_flag(row, FLAG_ADDED) && !row_has_flag(row, FLAG_IMPORTED);
}

/* Where this build does not know a rung, as with a workload in a user's file, the rungs are taken in the
 * order that they ran, which is from the foot up. */
static Rung *find_rungs(const RowGroup *ladder) {
    Rung *rungs = memory_new(ladder->count, sizeof *rungs);
    bool knows_all = true;
    for (size_t i = 0; i < ladder->count; i++) {
        rungs[i] = catalogue_rung(ladder->entries[i].row);
        knows_all &= rungs[i].position || !is_rung(ladder->entries[i].row);
    }
    Words variants = {0};
    for (size_t i = 0; i < ladder->count && !knows_all; i++)
        if (is_rung(ladder->entries[i].row))
            rungs[i].position = (int)words_intern(&variants, ladder->entries[i].row->variant) + 1;
    words_free(&variants);
    return rungs;
}

static void link_rungs(const RowGroup *ladder) {
    Rung *rungs = find_rungs(ladder);
    for (size_t i = 0; i < ladder->count; i++) {
        Entry *entry = &ladder->entries[i];
        int highest = 1;
        entry->below = NULL;
        for (size_t j = 0; rungs[i].position > 1 && j < ladder->count; j++) {
            if (rungs[j].position >= highest && rungs[j].position < rungs[i].position && !rungs[j].is_aside &&
                row_is_timed(ladder->entries[j].row) && can_bear(&ladder->entries[j], entry)) {
                highest = rungs[j].position;
                entry->below = ladder->entries[j].row;
            }
        }
    }
    free(rungs);
}

void steps_find(Entry entries[], size_t count) {
    Grouping ladders = grouping_by(entries, count, FIELDS_OF_LADDER " label file");
    for (size_t i = 0; i < ladders.count; i++)
        if (ladders.groups[i].count <= LADDER_LIMIT)
            link_rungs(&ladders.groups[i]);
    for (size_t i = count; i-- > 0;) {
        RowGroup *ladder = &ladders.groups[ladders.group_of[i]];
        entries[i].below = ladder->entries[--ladder->count].below;
    }
    grouping_free(&ladders);
}

Ratio entry_step(const Entry *entry) {
    return ratio_of(row_is_timed(entry->row) ? entry->row : NULL, entry->below);
}

const Row **libraries_find(const Entry entries[], size_t count) {
    Grouping alike = grouping_by(entries, count, FIELDS_OF_CONDITIONS);
    const Row **fastest = memory_new(alike.count, sizeof(const Row *)),
              **found = memory_new(count, sizeof(const Row *));
    for (size_t i = 0; i < count; i++) {
        const Row *row = entries[i].row, **best = &fastest[alike.group_of[i]];
        if (*row->library && row_is_timed(row) && (!*best || row->median_ns < (*best)->median_ns))
            *best = row;
    }
    for (size_t i = 0; i < count; i++)
        found[i] = fastest[alike.group_of[i]];
    free(fastest);
    grouping_free(&alike);
    return found;
}

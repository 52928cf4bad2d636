/* The one case that stands for a workload, and how it stands against its library. */
#include "src/records/report/page.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MERITS = 11 };

/* Speed comes last, so the headline is the plain case at its largest, and not the most flattering one. */
const Entry *headline_choose(RowGroup timed) {
    Grouping problems = grouping_by(timed.entries, timed.count, "problem");
    const Row **libraries = libraries_find(timed.entries, timed.count);
    const Entry *best = NULL;
    double best_merits[MERITS];
    for (size_t i = 0; i < timed.count; i++) {
        const Row *row = timed.entries[i].row;
        const double merits[MERITS] = {!*row->pipeline,
                                       row_has_flag(row, FLAG_TUNED),
                                       strcmp(row->device_kind, "gpu") == 0,
                                       timed.entries[i].against != NULL,
                                       !*row->params && isnan(row->block),
                                       (double)problems.groups[problems.group_of[i]].count,
                                       row->of_peak > 0 && strcmp(row->device_kind, "gpu") == 0,
                                       libraries[i] != NULL,
                                       timed.entries[i].below != NULL,
                                       fmax(row->elements, 0),
                                       -row->median_ns};
        size_t at = 0;
        while (best && at + 1 < MERITS && merits[at] == best_merits[at])
            at++;
        if (!best || merits[at] > best_merits[at]) {
            best = &timed.entries[i];
            memcpy(best_merits, merits, sizeof merits);
        }
    }
    free(libraries);
    grouping_free(&problems);
    return best;
}

static const Row *below_of(RowGroup timed, const Row *row) {
    for (size_t i = 0; i < timed.count; i++)
        if (timed.entries[i].row == row)
            return timed.entries[i].below;
    return NULL;
}

static const Row *find_foot(RowGroup timed, const Row *below) {
    while (below && below_of(timed, below))
        below = below_of(timed, below);
    return below;
}

Standing headline_standing(const Section *section, const Entry *entry) {
    RowGroup timed = section->timed;
    size_t own = (size_t)(entry - timed.entries);
    const Row **libraries = libraries_find(timed.entries, timed.count);
    Standing standing = {entry, *entry->row->library ? NULL : libraries[own],
                         entry->against ? entry->against : find_foot(timed, entry->below)};
    Grouping devices = grouping_by(timed.entries, timed.count, FIELDS_OF_DEVICE);
    RatioMean mean = {0};
    for (size_t i = 0; i < timed.count; i++) {
        const Row *row = timed.entries[i].row;
        if (devices.group_of[i] != devices.group_of[own] || !libraries[i] || !row_has_flag(row, FLAG_TUNED) ||
            *row->pipeline)
            continue;
        Ratio ratio = ratio_of(row, libraries[i]);
        ratio_mean_add(&mean, ratio);
        if (!standing.worst || ratio.value < standing.worst_ratio.value) {
            standing.worst = &timed.entries[i];
            standing.worst_ratio = ratio;
        }
    }
    standing.mean = ratio_mean(mean);
    standing.compared = mean.count;
    grouping_free(&devices);
    free(libraries);
    return standing;
}

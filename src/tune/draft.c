/* Makes a table's entry from what the search has measured. */
#include "src/tune/search.h"

#include "base/memory.h"

#include <stdlib.h>

/* Below these, a fit would say more about the noise than about the device. */
enum { LEAST_FITTED_SIZES = 4, LEAST_CANDIDATE_SIZES = 3 };
/* How far past the measured extents the costs reach. */
static const double REACH = 4;

static void add_costs(const Search *search, size_t least_sizes, TuningEntry *entry) {
    for (size_t c = CANDIDATE_AUTO + 1; c < search->trials.candidates.count; c++)
        if (search->candidates[c].times >= least_sizes)
            *MEMORY_APPEND(entry->costs, entry->cost_count) =
                (ConfigCosts){label_printf("%s", search->trials.candidates.items[c]), search->fit.costs[c]};
}

static TuningEntry empty_entry(const Target *target) {
    return tuning_entry_for(&target->group->problem, target->group->device, target->one.variant);
}

TuningEntry draft_all_costs(const Search *search) {
    TuningEntry entry = empty_entry(search->target);
    if (search->fit.model)
        add_costs(search, 0, &entry);
    return entry;
}

void draft_update(Search *search) {
    const Trials *trials = &search->trials;
    TuningEntry *old = &search->result.entry, entry = empty_entry(search->target);
    entry.rejected = old->rejected;
    old->rejected = (Words){0};
    tuning_entry_free(old);
    size_t fitted_sizes = 0;
    for (const Trial *trial = trials->items; trial < trials->items + trials->count; trial++) {
        Shape size = trial->problem.shape;
        fitted_sizes += !trial->is_given;
        size_t winner = ranges_winner(trials, trial);
        if (trial->is_given && winner != CANDIDATE_AUTO && trial->measurements[winner].ns > 0)
            *MEMORY_APPEND(entry.choices, entry.choice_count) =
                (Choice){{size, size}, memory_copy_string(trials->candidates.items[winner])};
        if (!entry.rejected.count) /* or other sizes might get a rejected configuration */
            entry.cost_sizes = ranges_around(entry.cost_sizes, size, REACH);
    }
    if (search->fit.model && fitted_sizes >= LEAST_FITTED_SIZES)
        add_costs(search, LEAST_CANDIDATE_SIZES, &entry);
    else
        ranges_add(trials, &entry);
    snprintf(entry.origin, sizeof entry.origin, "tune, %zu size%s; gpubench %s; %s", trials->count,
             plural(trials->count), GPUBENCH_VERSION, search->target->group->device->driver);
    search->result.entry = entry;
    search->result.sizes = trials->count;
}

/* Turns the trials into ranges of sizes, for a variant that has no cost model. */
#include "src/tune/tune.h"

#include "base/memory.h"

#include <stdlib.h>

/* As logarithms of a ratio of times: what a candidate must gain over the usual one at a size, and what a new
 * range must gain over all its sizes. A smaller gain may be noise, as may one under a few times the
 * finalists' mean shift. */
static const double LEAST_GAIN = 0.02, LEAST_RANGE_GAIN = 0.05, SHIFTS = 3;
/* How far past the measured sizes the choices reach. */
static const double REACH = 4, BOX_REACH = 1.5;

SizeRange ranges_around(SizeRange range, Shape size, double factor) {
    if (!range.from.rank)
        range = (SizeRange){size, size};
    for (int i = 0; i < size.rank && size.rank == range.from.rank; i++) {
        double extent = (double)size.extent[i];
        range.from.extent[i] = size_max(size_min(range.from.extent[i], (uint64_t)ceil(extent / factor)), 1);
        range.to.extent[i] = size_max(range.to.extent[i], (uint64_t)fmax(extent * factor, 1));
    }
    return range;
}

static double loss(const Trial *trial, size_t candidate) {
    double ns = trial->measurements[candidate].ns;
    return ns > 0 ? log(ns) + (candidate == trial->usual ? 0 : LEAST_GAIN) : INFINITY;
}

size_t ranges_winner(const Trials *trials, const Trial *trial) {
    size_t best = trial->usual;
    for (size_t c = 0; c < trials->candidates.count; c++)
        best = loss(trial, c) < loss(trial, best) ? c : best;
    return best;
}

static void add_choice(const Trials *trials, size_t candidate, SizeRange sizes, TuningEntry *entry) {
    if (candidate != CANDIDATE_AUTO)
        *MEMORY_APPEND(entry->choices, entry->choice_count) =
            (Choice){sizes, memory_copy_string(trials->candidates.items[candidate])};
}

static int by_size(const void *left, const void *right) {
    uint64_t a = ((const Trial *)left)->problem.shape.extent[0],
             b = ((const Trial *)right)->problem.shape.extent[0];
    return (a > b) - (a < b);
}

static size_t least_of(const double values[], size_t count) {
    size_t least = 0;
    for (size_t i = 0; i < count; i++)
        least = values[i] < values[least] ? i : least;
    return least;
}

/* The candidate for each trial that makes the least total loss, by Viterbi's algorithm. */
static size_t *best_path(const Trials *trials, const Trial sorted[], size_t count) {
    size_t candidates = trials->candidates.count;
    double change = fmax(LEAST_RANGE_GAIN, SHIFTS * trials->shift_sum / fmax(trials->shifts, 1));
    double *totals = memory_new(count * candidates, sizeof *totals);
    for (size_t i = 0; i < count; i++) {
        const double *before = totals + (i ? i - 1 : 0) * candidates;
        double after_change = before[least_of(before, candidates)] + change;
        for (size_t c = 0; c < candidates; c++)
            totals[i * candidates + c] = (i ? fmin(before[c], after_change) : 0) + loss(&sorted[i], c);
    }
    size_t *path = memory_new(count, sizeof *path);
    for (size_t i = count; i-- > 0;) {
        const double *here = totals + i * candidates;
        size_t best = least_of(here, candidates);
        path[i] = i + 1 < count && here[path[i + 1]] <= here[best] + change ? path[i + 1] : best;
    }
    free(totals);
    return path;
}

/* The last size for candidate `a`, between a trial that chose it and the next, which chose `b`: where their
 * times cross on log-log axes, or else half way. */
static uint64_t crossing(const Trial *low, size_t a, size_t b) {
    const Trial *high = low + 1;
    double lead = loss(low, b) - loss(low, a), lag = loss(high, a) - loss(high, b);
    double place = lead > 0 && lag > 0 && isfinite(lead + lag) ? lead / (lead + lag) : 0.5;
    double from = fmax((double)low->problem.shape.extent[0], 1), to = (double)high->problem.shape.extent[0];
    return (uint64_t)fmin(from * pow(to / from, place), to - 1);
}

static void add_intervals(const Trials *trials, const Trial sorted[], size_t count, TuningEntry *entry) {
    size_t *path = best_path(trials, sorted, count);
    SizeRange all = ranges_around((SizeRange){0}, sorted[0].problem.shape, REACH);
    all = ranges_around(all, sorted[count - 1].problem.shape, REACH);
    /* Past the ends the variant's own rule decides, and it knows nothing of rejections. */
    if (entry->rejected.count)
        all = (SizeRange){0};
    for (size_t i = 0; i + 1 < count; i++) {
        if (path[i] != path[i + 1]) {
            uint64_t last = crossing(&sorted[i], path[i], path[i + 1]);
            add_choice(trials, path[i], (SizeRange){all.from, {1, {last}}}, entry);
            all.from = (Shape){1, {last + 1}};
        }
    }
    add_choice(trials, path[count - 1], all, entry);
    free(path);
}

void ranges_add(const Trials *trials, TuningEntry *entry) {
    Trial *line = NULL;
    size_t count = 0;
    for (const Trial *trial = trials->items; trial < trials->items + trials->count; trial++) {
        size_t winner = ranges_winner(trials, trial);
        if (trial->measurements[winner].ns <= 0)
            continue;
        if (trial->problem.shape.rank == 1)
            *MEMORY_APPEND(line, count) = *trial;
        else
            add_choice(trials, winner, ranges_around((SizeRange){0}, trial->problem.shape, BOX_REACH), entry);
    }
    if (count) {
        qsort(line, count, sizeof *line, by_size);
        add_intervals(trials, line, count, entry);
    }
    free(line);
}

#include "src/explain/sentence.h"

#include "src/explain/limits.h"
#include "src/records/ratio.h"

#include <math.h>

/* A change under this share explains nothing. */
static const double LEAST_CHANGE = 0.1;

/* A figure whose change can explain a step. */
typedef struct Cost {
    Figure figure;
    const char *noun;
    /* It counts only where this figure is at least `least` in one of the two rungs. */
    Figure weight;
    double least;
    bool is_good;     /* more of it is better */
    bool is_indirect; /* it may be no cause, so it is named only where no counted cost changed */
} Cost;

static const Cost costs[] = {
    {FIGURE_SECTORS_PER_REQUEST, "sectors a request", FIGURE_SECTORS_PER_REQUEST, 6},
    {FIGURE_BANK_CONFLICTS, "bank conflicts", FIGURE_CONFLICT_SHARE, 0.02},
    {FIGURE_LOCAL_SHARE, "accesses to local memory", FIGURE_LOCAL_SHARE, 0.1},
    {FIGURE_TENSOR_BUSY, "tensor-core use", FIGURE_TENSOR_BUSY, 0.03, true},
    {FIGURE_INSTRUCTIONS, "instructions", FIGURE_INSTRUCTIONS, 0},
    {FIGURE_ACTIVE_THREADS, "active threads a warp", FIGURE_ACTIVE_THREADS, 0, true},
    {FIGURE_MEMORY_BYTES, "memory traffic", FIGURE_TRAFFIC, 1.5},
    {FIGURE_BRANCH_MISSES, "mispredicted branches", FIGURE_BRANCH_SHARE, 0.05},
    {FIGURE_L1_MISSES, "L1 misses", FIGURE_L1_MISSES, 1000},
    {FIGURE_REQUESTS, "requests to device memory", FIGURE_LOAD_WAIT, 0.2},
    {FIGURE_LAUNCHES, "launches", FIGURE_LAUNCH_SHARE, 0.05},
    {FIGURE_BARRIER_WAIT, "time at barriers", FIGURE_BARRIER_WAIT, 0.1, .is_indirect = true},
    {FIGURE_IPC, "instructions a cycle", FIGURE_IPC, 0, true, true},
    {FIGURE_LOCAL_BYTES, "local memory a thread", FIGURE_LOCAL_BYTES, 64, .is_indirect = true},
    {FIGURE_THREADS, "threads launched", FIGURE_THREADS, 0, .is_indirect = true},
    {FIGURE_OCCUPANCY, "occupancy", FIGURE_OCCUPANCY, 0, true, true},
};

/* Wide loads take more sectors each, and are none the worse for it. */
static bool is_harmless(const Cost *cost, const Figures *from, const Figures *to) {
    return cost->figure == FIGURE_SECTORS_PER_REQUEST &&
           fmin(from->of[FIGURE_SECTORS_PER_LINE], to->of[FIGURE_SECTORS_PER_LINE]) > 2.5 &&
           fmax(from->of[cost->figure], to->of[cost->figure]) < 18;
}

/* From -1 to 1, and above 0 for an improvement; 0 if it does not count. */
static double gain_in(const Cost *cost, const Figures *from, const Figures *to) {
    double before = from->of[cost->figure], after = to->of[cost->figure];
    double gain = (before - after) / fmax(before, after) * (cost->is_good ? -1 : 1);
    bool counts =
        fmax(from->of[cost->weight], to->of[cost->weight]) >= cost->least && !is_harmless(cost, from, to);
    return counts && fabs(gain) >= LEAST_CHANGE ? gain : 0;
}

/* The cost, other than `taken`, that moved most in this direction; or NULL. */
static const Cost *find_cause(const Figures *from, const Figures *to, double direction, bool is_indirect,
                              const Cost *taken) {
    const Cost *best = NULL;
    double most = 0;
    for (const Cost *cost = costs; cost < costs + COUNT_OF(costs); cost++) {
        double gain = direction * gain_in(cost, from, to);
        if (cost != taken && cost->is_indirect == is_indirect && gain > most) {
            best = cost;
            most = gain;
        }
    }
    return best;
}

static void append_change(Text *text, const char *lead, const Cost *cost, const Figures *from,
                          const Figures *to) {
    if (cost)
        text_append(text, "%s%s %s from %s to %s", lead, cost->noun,
                    to->of[cost->figure] < from->of[cost->figure] ? "fell" : "rose",
                    figures_label(from, cost->figure).text, figures_label(to, cost->figure).text);
}

static void append_step(Text *text, const Rung *rung, const Rung *below) {
    const Figures *from = &below->figures, *to = &rung->figures;
    Ratio ratio = ratio_of(rung->row, below->row);
    double direction = ratio.value >= 1 ? 1 : -1;
    const Cost *first = find_cause(from, to, direction, false, NULL);
    const Cost *second = first ? find_cause(from, to, direction, false, first) : NULL;
    const Cost *against = find_cause(from, to, -direction, false, NULL);
    if (ratio.is_tie) {
        text_append(text, "As fast as %s", below->row->variant);
        append_change(text, ", although ", first, from, to);
        append_change(text, first ? " and " : ", although ", against, from, to);
    } else {
        text_append(text, "%.2fx as fast as %s", ratio.value, below->row->variant);
        append_change(text, ": ", first, from, to);
        append_change(text, " and ", second, from, to);
        append_change(text, ", while ", first ? NULL : find_cause(from, to, direction, true, NULL), from, to);
        append_change(text, ", although ", against, from, to);
    }
    text_append(text, ". ");
}

static void append_limit(Text *text, const Limit *limit, const Figures *figures) {
    if (limit) {
        text_append(text, "Limited by ");
        limit_describe(text, limit, figures);
        text_append(text, ".");
        return;
    }
    Figure nearest = figures->of[FIGURE_OF_ARITHMETIC] > fmax(figures->of[FIGURE_OF_MEMORY], 0)
                         ? FIGURE_OF_ARITHMETIC
                         : FIGURE_OF_MEMORY;
    if (isfinite(figures->of[nearest]))
        text_append(text, "It runs at %s of the %s ceiling. ", figures_label(figures, nearest).text,
                    nearest == FIGURE_OF_MEMORY ? "memory" : "arithmetic");
    text_append(text, "%s",
                isfinite(figures->of[FIGURE_INSTRUCTIONS]) ? "No one limit stands out."
                                                           : "Its limit needs counters.");
}

static void append_advice(Text *text, const Limit *limit, const Rung *rung, const Rung *const advisers[],
                          size_t count) {
    for (size_t i = 0; i < count; i++) {
        Ratio ratio = ratio_of(advisers[i]->row, rung->row);
        if (ratio.value > 1 && !ratio.is_tie && limit_is_absent(limit, &advisers[i]->figures)) {
            text_append(text, " The rung '%s' removes that limit: it has ", advisers[i]->row->variant);
            limit_describe_measure(text, limit, &advisers[i]->figures);
            text_append(text, ", and is %.2fx as fast.", ratio.value);
            return;
        }
    }
}

void sentence_write(Text *text, const Rung *rung, const Rung *below, const Rung *const advisers[],
                    size_t count) {
    const Limit *limit = limit_find(&rung->figures);
    if (below)
        append_step(text, rung, below);
    append_limit(text, limit, &rung->figures);
    if (limit && !limit_is_ceiling(limit))
        append_advice(text, limit, rung, advisers, count);
}

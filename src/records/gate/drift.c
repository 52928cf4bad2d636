#include "src/records/gate/drift.h"

#include "src/records/gate/estimate.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Changes and swings are natural logarithms of ratios of time. A case's swing is its slowest round over its
 * fastest. scripts/gate_rates.py measures what these constants give. */

/* The drift that a CPU is taken to have had, if nothing witnessed it. */
static const double UNWITNESSED_RATIO = 1.6;
/* Witnesses and swings catch only part of the drift, and a few cases catch less of it than many. */
static const double LEAST_GAIN = 2, GAIN_OF_ONE_CASE = 8;
/* A GPU is busy if the rounds of one case in twelve differ by more than this share. */
static const double WIDE_SHARE = 0.15;
enum { CASES_PER_WIDE_SWING = 12, FEWEST_RUNS = 3 };

/* A neighbour seldom stays for just one case. Among this many, drift is at most this much more than the
 * largest change of any other. */
enum { MANY_CASES = 12 };
static const double LONE_RATIO = 1.3;

/* The two largest values among the cases, and whose the first is. */
typedef struct Largest {
    double first, second;
    const IndexedCase *owner;
} Largest;

static void largest_add(Largest *largest, const IndexedCase *known, double value) {
    largest->second = fmax(largest->second, fmin(value, largest->first));
    largest->owner = value > largest->first ? known : largest->owner;
    largest->first = fmax(largest->first, value);
}

static double largest_but(const Largest *largest, const IndexedCase *known) {
    return largest->owner == known ? largest->second : largest->first;
}

/* What the cases of one backend show of one of the two runs. */
typedef struct Signs {
    Largest swings, changes;
    double lasting; /* the largest swing that is more than one slow round */
    size_t wide;    /* how many swings pass WIDE_SHARE */
    /* The most that any unchanged library, other case or ceiling was slower than in the other run; or NAN. */
    double libraries, ours, ceilings;
} Signs;

static bool is_same_library(const IndexedCase *known, const IndexedCase *other) {
    return *known->row->library && strcmp(known->row->library, other->row->library) == 0;
}

static void note_signs(Signs *signs, const IndexedCase *known, const IndexedCase *other, bool is_relative) {
    Extent own = estimate_extent(known->rounds, known->round_count);
    double swing = own.most - own.least, change = own.median - log(indexed_case_median(other));
    largest_add(&signs->swings, known, swing);
    largest_add(&signs->changes, known, change);
    signs->lasting = fmax(signs->lasting, own.high - own.least);
    signs->wide += swing > log1p(WIDE_SHARE);
    const Row *row = known->row, *before = other->row;
    /* A relative change has had its witness taken off already. */
    if (is_relative)
        signs->ceilings = 0;
    else if (is_same_library(known, other))
        signs->libraries = fmax(signs->libraries, change);
    else if (!*row->library)
        signs->ours = fmax(signs->ours, change);
    /* An end-to-end run's ceiling is made from its own kernels' time. */
    if (!is_relative && row->ceiling > 0 && before->ceiling > 0 && !*row->pipeline)
        signs->ceilings = fmax(signs->ceilings, log(before->ceiling / row->ceiling));
}

static double gpu_drift(const Signs signs[2], size_t count) {
    double drift = 0;
    for (int side = 0; side < 2; side++)
        if (count >= CASES_PER_WIDE_SWING && signs[side].wide >= 2 &&
            CASES_PER_WIDE_SWING * signs[side].wide >= count)
            drift += signs[side].swings.second;
    return fmin(drift, log(DRIFT_MOST_ON_GPU));
}

static void judge_gpu(Change *change, double drift) {
    if (fabs(log(change->ratio)) <= drift) {
        change->chance = 1;
        change->note = "this machine's speed swings by as much; try ab";
    } else if (drift > 0) {
        change->note = "this machine is busy; confirm with ab";
    }
}

/* The drift that other measurements vouch for, or NAN if there are none. */
static double witnessed_drift(const Signs *signs, const IndexedCase *slow, const IndexedCase *fast) {
    double by_ceilings = LEAST_GAIN * signs->ceilings, by_cases = NAN;
    /* The probes are our code, and a bad build slows them too. So a library is the better witness, though
     * not for another library, which may share its cause. */
    if (!*slow->row->library)
        by_cases = LEAST_GAIN * signs->libraries;
    else if (is_same_library(slow, fast))
        by_cases = fmax(LEAST_GAIN * signs->ours, by_ceilings);
    if (isnan(by_cases) || isnan(by_ceilings))
        return isnan(by_cases) ? by_ceilings : by_cases;
    /* Witnesses that disagree are worth no more than none. */
    return fmin(by_cases, fmax(by_ceilings, log(UNWITNESSED_RATIO)));
}

static void judge_cpu(Change *change, const Signs both[2], size_t count) {
    bool is_slower = change->ratio > 1;
    const Signs *signs = &both[is_slower];
    const IndexedCase *slow = is_slower ? change->fresh : change->base,
                      *fast = is_slower ? change->base : change->fresh;
    Extent own = estimate_extent(slow->rounds, slow->round_count);
    /* A case's own outlier must not excuse it. */
    double swing =
        fmax(largest_but(&signs->swings, slow), fmin(signs->swings.first, 4 * (own.high - own.least)));
    double witness = witnessed_drift(signs, slow, fast);
    bool is_witnessed = !isnan(witness) || change->base->run_count >= FEWEST_RUNS;
    double drift = fmax(LEAST_GAIN, GAIN_OF_ONE_CASE / sqrt((double)count)) * swing + fmax(witness, 0) +
                   log(fast->slowest_run / fast->fastest_run) + (is_witnessed ? 0 : log(UNWITNESSED_RATIO));
    if (count >= MANY_CASES && change->offset == 0)
        drift =
            fmin(drift, fmax(log(UNWITNESSED_RATIO), largest_but(&signs->changes, slow) + log(LONE_RATIO)));
    /* Threads that wait for a core are slower by any amount, and then rounds show it. */
    drift = fmax(fmin(drift, log(DRIFT_MOST_ON_CPU)), fmax(both[0].lasting, both[1].lasting));
    if (own.low - log(indexed_case_median(fast)) - (is_slower ? change->offset : -change->offset) > drift)
        return;
    change->chance = 1;
    change->note = is_witnessed ? "this machine's speed swings by as much; try ab"
                                : "no ceiling, library or history shows that the CPU was steady; try ab";
}

static void judge_backend(Change changes[], size_t count, bool is_relative) {
    Signs signs[2] = {{.libraries = NAN, NAN, NAN}, {.libraries = NAN, NAN, NAN}};
    for (const Change *change = changes; change < changes + count; change++) {
        note_signs(&signs[0], change->base, change->fresh, is_relative);
        note_signs(&signs[1], change->fresh, change->base, is_relative);
    }
    for (Change *change = changes; change < changes + count; change++) {
        if (change->chance < 1 && indexed_case_is_on_gpu(change->fresh))
            judge_gpu(change, gpu_drift(signs, count));
        else if (change->chance < 1)
            judge_cpu(change, signs, count);
    }
}

/* Those that have no ratio come last. */
static int by_backend(const void *left, const void *right) {
    const Change *a = left, *b = right;
    if (isnan(a->ratio) || isnan(b->ratio))
        return !!isnan(a->ratio) - !!isnan(b->ratio);
    const Row *one = a->fresh->row, *other = b->fresh->row;
    int order = strcmp(one->host, other->host);
    order = order ? order : strcmp(one->backend, other->backend);
    return order ? order : strcmp(one->device, other->device);
}

void drift_excuse(Comparison *comparison) {
    Change *changes = comparison->changes;
    qsort(changes, comparison->count, sizeof *changes, by_backend);
    for (size_t first = 0, end = 0; first < comparison->count && !isnan(changes[first].ratio); first = end) {
        while (end < comparison->count && by_backend(&changes[first], &changes[end]) == 0)
            end++;
        judge_backend(changes + first, end - first, comparison->is_relative);
    }
}

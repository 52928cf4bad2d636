#include "src/explain/limits.h"

#include <math.h>
#include <string.h>

struct Limit {
    /* At least 1 where the limit is there, and NAN where the figures cannot tell. */
    double (*severity)(const double of[]);
    /* Each % stands for the next of the figures. The measure takes the first. */
    const char *words, *measure;
    Figure figures[2];
    bool is_ceiling;
};

/* As fmin, except that an unknown value makes it unknown. */
static double both(double a, double b) {
    return isnan(a) || isnan(b) ? NAN : fmin(a, b);
}

static double memory_ceiling(const double of[]) {
    return of[FIGURE_OF_MEMORY] / 0.8;
}

static double arithmetic_ceiling(const double of[]) {
    return of[FIGURE_OF_ARITHMETIC] / 0.75;
}

static double launches(const double of[]) {
    return of[FIGURE_LAUNCH_SHARE] / 0.5;
}

/* Accesses that take fewer sectors a cycle than this are too rare to be the limit, however they are made. */
static const double LEAST_SECTOR_RATE = 0.1;

static double spills(const double of[]) {
    return both(of[FIGURE_LOCAL_SHARE] / 0.3,
                of[FIGURE_LOCAL_SHARE] * of[FIGURE_SECTOR_RATE] / LEAST_SECTOR_RATE);
}

/* Wide loads take many sectors too, but they use whole lines. */
static double uncoalesced(const double of[]) {
    double sectors = of[FIGURE_SECTORS_PER_REQUEST];
    return both(fmax(sectors / 18, both(sectors / 6, 2.5 / of[FIGURE_SECTORS_PER_LINE])),
                (1 - of[FIGURE_LOCAL_SHARE]) * of[FIGURE_SECTOR_RATE] / LEAST_SECTOR_RATE);
}

static double conflicts(const double of[]) {
    return of[FIGURE_CONFLICT_SHARE] / 0.25;
}

static double divergence(const double of[]) {
    return 22 / of[FIGURE_ACTIVE_THREADS];
}

static double small_grid(const double of[]) {
    return 0.5 * of[FIGURE_CORES] / of[FIGURE_BLOCKS];
}

/* A whole card starts about one block a cycle: an H200 takes 1.2 cycles for each. */
static double block_starts(const double of[]) {
    return 1.4 * of[FIGURE_BLOCKS] * of[FIGURE_CORES] / of[FIGURE_ACTIVE_CYCLES];
}

static double traffic(const double of[]) {
    return both(of[FIGURE_TRAFFIC] / 1.5, of[FIGURE_TRAFFIC] * of[FIGURE_OF_MEMORY] / 0.6);
}

static double idle_cores(const double of[]) {
    return of[FIGURE_CORES] > 1 ? 0.6 * of[FIGURE_CORES] / of[FIGURE_BUSY_CORES] : NAN;
}

static double branches(const double of[]) {
    return of[FIGURE_BRANCH_SHARE] / 0.25;
}

static double tensor_cores(const double of[]) {
    return of[FIGURE_TENSOR_BUSY] / 0.6;
}

/* Of two busy units, the busier one is the limit. */
static double issue(const double of[]) {
    return both(of[FIGURE_ISSUE_BUSY] / 0.55, of[FIGURE_ISSUE_BUSY] / fmax(of[FIGURE_L1_BUSY], 0.01));
}

static double l1_pipe(const double of[]) {
    return of[FIGURE_L1_BUSY] / 0.55;
}

static double barriers(const double of[]) {
    return both(of[FIGURE_BARRIER_WAIT] / 0.3, of[FIGURE_BARRIER_WAIT] / fmax(of[FIGURE_LOAD_WAIT], 0.01));
}

static double low_occupancy(const double of[]) {
    return both(of[FIGURE_LOAD_WAIT] / 0.3, 0.34 / of[FIGURE_OCCUPANCY]);
}

static double latency(const double of[]) {
    return of[FIGURE_LOAD_WAIT] / 0.3;
}

static double cache_misses(const double of[]) {
    return both((1 - of[FIGURE_L1_HITS]) / 0.1, 1.5 / of[FIGURE_IPC]);
}

static double instruction_count(const double of[]) {
    return of[FIGURE_IPC] / 2;
}

static double dependences(const double of[]) {
    return both(2 / of[FIGURE_IPC], of[FIGURE_L1_HITS] / 0.9);
}

/* Without counters, this is all that is known of spills. */
static double likely_spills(const double of[]) {
    return isnan(of[FIGURE_LOCAL_SHARE]) ? of[FIGURE_LOCAL_BYTES] / 64 : NAN;
}

static const Limit limits[] = {
    {memory_ceiling,
     "memory bandwidth: it runs at % of that ceiling",
     "% of the memory ceiling",
     {FIGURE_OF_MEMORY},
     true},
    {arithmetic_ceiling,
     "arithmetic: it runs at % of that ceiling",
     "% of the arithmetic ceiling",
     {FIGURE_OF_ARITHMETIC},
     true},
    {launches,
     "launch overhead: % of its time would go to as many empty launches (%)",
     "% of its time in launches",
     {FIGURE_LAUNCH_SHARE, FIGURE_LAUNCHES}},
    {spills,
     "register spills: % of its loads and stores go to local memory, % a thread",
     "% of its accesses in local memory",
     {FIGURE_LOCAL_SHARE, FIGURE_LOCAL_BYTES}},
    {uncoalesced,
     "uncoalesced accesses: a warp's request takes % sectors, where consecutive words take 4",
     "% sectors a request",
     {FIGURE_SECTORS_PER_REQUEST}},
    {conflicts,
     "bank conflicts: % of them take % of the cycles",
     "% bank conflicts",
     {FIGURE_BANK_CONFLICTS, FIGURE_CONFLICT_SHARE}},
    {small_grid, "too few blocks: % for the device's % units", "% blocks", {FIGURE_BLOCKS, FIGURE_CORES}},
    {block_starts,
     "too many blocks: the device cannot start % of them any faster, with % threads each",
     "% blocks",
     {FIGURE_BLOCKS, FIGURE_BLOCK}},
    {divergence,
     "divergence: only % of a warp's 32 threads are active",
     "% active threads a warp",
     {FIGURE_ACTIVE_THREADS}},
    {traffic,
     "memory traffic: it moves % times the least possible, %",
     "% times the least traffic",
     {FIGURE_TRAFFIC, FIGURE_MEMORY_BYTES}},
    {idle_cores,
     "cores that idle or serve other programs: it keeps only % of % busy",
     "% busy cores",
     {FIGURE_BUSY_CORES, FIGURE_CORES}},
    {branches,
     "mispredicted branches: % of them take about % of the cycles",
     "% mispredicted branches",
     {FIGURE_BRANCH_MISSES, FIGURE_BRANCH_SHARE}},
    {tensor_cores,
     "the tensor cores, which are busy in % of the cycles",
     "tensor cores busy in % of the cycles",
     {FIGURE_TENSOR_BUSY},
     true},
    {issue,
     "instruction issue: its % instructions fill % of the slots",
     "% instructions",
     {FIGURE_INSTRUCTIONS, FIGURE_ISSUE_BUSY}},
    {l1_pipe,
     "loads from L1 and shared memory, which are busy in % of the cycles",
     "L1 and shared memory busy in % of the cycles",
     {FIGURE_L1_BUSY}},
    {barriers,
     "barriers: warps spend % of their time waiting at one",
     "% of the time at barriers",
     {FIGURE_BARRIER_WAIT}},
    {low_occupancy,
     "low occupancy: at %, too few warps hide the loads, for which they wait % of the time",
     "an occupancy of %",
     {FIGURE_OCCUPANCY, FIGURE_LOAD_WAIT}},
    {latency,
     "memory latency: warps spend % of their time waiting for loads",
     "% of the time waiting for loads",
     {FIGURE_LOAD_WAIT}},
    {cache_misses,
     "cache misses: only % of loads hit L1, and % instructions finish a cycle",
     "% of loads hitting L1",
     {FIGURE_L1_HITS, FIGURE_IPC}},
    {instruction_count,
     "its number of instructions: %, at % a cycle",
     "% instructions",
     {FIGURE_INSTRUCTIONS, FIGURE_IPC}},
    {dependences,
     "instructions that wait for each other: only % finish a cycle, though % of loads hit L1",
     "% instructions a cycle",
     {FIGURE_IPC, FIGURE_L1_HITS}},
    {likely_spills,
     "register spills, it seems: each thread has % of local memory",
     "% of local memory a thread",
     {FIGURE_LOCAL_BYTES}},
};

const Limit *limit_find(const Figures *figures) {
    for (const Limit *limit = limits; limit < limits + COUNT_OF(limits); limit++)
        if (limit->severity(figures->of) >= 1)
            return limit;
    return NULL;
}

bool limit_is_absent(const Limit *limit, const Figures *figures) {
    return limit->severity(figures->of) < 1;
}

bool limit_is_ceiling(const Limit *limit) {
    return limit->is_ceiling;
}

static void fill_in(Text *text, const char *words, const Figure *figure, const Figures *figures) {
    for (const char *mark; (mark = strchr(words, '%')); words = mark + 1)
        text_append(text, "%.*s%s", (int)(mark - words), words, figures_label(figures, *figure++).text);
    text_append(text, "%s", words);
}

void limit_describe(Text *text, const Limit *limit, const Figures *figures) {
    fill_in(text, limit->words, limit->figures, figures);
    if (limit->figures[0] == FIGURE_OCCUPANCY && *figures->occupancy_limit.text)
        text_append(text, " (capped by %s)", figures->occupancy_limit.text);
}

void limit_describe_measure(Text *text, const Limit *limit, const Figures *figures) {
    fill_in(text, limit->measure, limit->figures, figures);
}

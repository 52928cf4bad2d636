/* A level is a plateau of the latency. Its size is where the latency is half way to the next plateau, since
 * half of the loads then miss it. Other work on the machine only ever adds time, so the plateaus are found
 * among the fastest samples. */
#include "src/records/levels.h"

#include "base/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const double LARGEST_START = 16 << 10, SURELY_MEMORY = 256 << 20;

/* A plateau rises by at most `flat` while the footprint grows by `span`, and lies `step` above the last. */
typedef struct Rule {
    double flat, span, step;
} Rule;

/* A CPU's levels slope, as its address translation runs out, but are far apart. A GPU's are the opposite. */
static const Rule CPU_RULE = {1.3, 1.9, 1.8}, GPU_RULE = {1.1, 1.18, 1.2};

typedef struct Curve {
    const Row **rows; /* by footprint */
    double *least_ns; /* at each footprint or a larger one, which cannot truly be faster */
    size_t count;
} Curve;

static bool differ(double a, double b) {
    return a < b || a > b;
}

static bool is_point(const Row *row, const Row *like, const char *flag) {
    return row->status == STATUS_OK && row->elements > 0 && row->median_ns > 0 && row_has_flag(row, flag) &&
           !strcmp(row->host, like->host) && !strcmp(row->backend, like->backend) &&
           !strcmp(row->device, like->device) && !strcmp(row->cache, like->cache) &&
           !differ(row->device_index, like->device_index) && !differ(row->threads, like->threads);
}

static int by_footprint(const void *left, const void *right) {
    double a = (*(const Row *const *)left)->elements, b = (*(const Row *const *)right)->elements;
    return (a > b) - (a < b);
}

/* It ends at the first gap. */
static Curve find_curve(const Row *const rows[], size_t count, const Row *like) {
    Curve curve = {0};
    for (size_t i = 0; i < count; i++)
        if (is_point(rows[i], like, FLAG_LATENCY))
            *MEMORY_APPEND(curve.rows, curve.count) = rows[i];
    if (curve.count)
        qsort(curve.rows, curve.count, sizeof(const Row *), by_footprint);
    for (size_t i = 0; i < curve.count; i++)
        if (curve.rows[i]->elements > (i ? 2 * curve.rows[i - 1]->elements : LARGEST_START))
            curve.count = i;
    curve.least_ns = memory_new(curve.count + 1, sizeof(double));
    curve.least_ns[curve.count] = INFINITY;
    for (size_t i = curve.count; i-- > 0;)
        curve.least_ns[i] =
            fmin(curve.least_ns[i + 1], fmin(curve.rows[i]->min_ns, curve.rows[i]->median_ns));
    return curve;
}

typedef struct Plateau {
    size_t first, middle, last;
} Plateau;

/* One that is too close to the last joins it, and the longer of the two stands for both. Past the caches, all
 * is one level. */
static int find_plateaus(Curve curve, Rule rule, Plateau plateaus[MOST_LEVELS]) {
    int count = 0;
    for (size_t first = 0, last; first < curve.count; first++) {
        for (last = first; curve.least_ns[last + 1] <= rule.flat * curve.least_ns[first];)
            last++;
        if (curve.rows[last]->elements < rule.span * curve.rows[first]->elements)
            continue;
        Plateau found = {first, (first + last) / 2, last}, *below = count ? &plateaus[count - 1] : NULL;
        if (below && (count == MOST_LEVELS || row_has_flag(curve.rows[below->last], FLAG_PAST_CACHES)))
            below->last = last;
        else if (below && curve.least_ns[found.middle] < rule.step * curve.least_ns[below->middle])
            *below = (Plateau){
                below->first, last - first > below->last - below->first ? found.middle : below->middle, last};
        else
            plateaus[count++] = found;
        first = last;
    }
    return count;
}

/* A larger step than this may hide a level that was too short or too noisy to be found. */
static const double LARGEST_STEP = 4.5;

static double find_size(Curve curve, Plateau plateau, Plateau next) {
    double own = curve.least_ns[plateau.middle];
    double half_way = (own + fmin(curve.least_ns[next.middle], LARGEST_STEP * own)) / 2;
    size_t last = plateau.middle;
    while (curve.least_ns[last + 1] < half_way)
        last++;
    return curve.rows[last]->elements;
}

/* The row whose median is nearest to the plateau, since other programs may have spoiled any one of them. */
static const Row *find_typical(Curve curve, Plateau plateau) {
    const Row *best = curve.rows[plateau.middle];
    double level_ns = curve.least_ns[plateau.middle];
    for (size_t i = plateau.first; i <= plateau.last; i++)
        if (fabs(curve.rows[i]->median_ns - level_ns) < fabs(best->median_ns - level_ns))
            best = curve.rows[i];
    return best;
}

/* NVIDIA's large cards have two halves of L2, and the other half is slower to reach. */
static Label name_cache(const Row *like, int index) {
    return index == 2 && strcmp(like->backend, "cuda") == 0 ? label_printf("far L2")
                                                            : label_printf("L%d", index + 1);
}

/* Half of a cache stays in it, whatever its policy. A CPU's threads each have their own, apart from the last.
 */
static double find_read_bytes(const Level *level, const Row *like, bool is_last_cache) {
    if (isnan(level->bytes))
        return level->is_memory ? INFINITY : level->last;
    double bytes = fmax(level->bytes / 2, level->first);
    return like->threads > 1 && !is_last_cache ? bytes * like->threads : bytes;
}

static const Row *find_bandwidth(const Row *const rows[], size_t count, const Row *like, const Level *level) {
    const Row *best = NULL;
    double least = level->is_memory ? level->first : level->read_bytes / 2;
    for (size_t i = 0; i < count; i++)
        if (is_point(rows[i], like, FLAG_BANDWIDTH) && rows[i]->elements <= level->read_bytes &&
            rows[i]->elements >= least && (!best || rows[i]->elements > best->elements))
            best = rows[i];
    return best;
}

Levels levels_find(const Row *const rows[], size_t count, const Row *like) {
    Curve curve = find_curve(rows, count, like);
    Plateau plateaus[MOST_LEVELS];
    Levels levels = {0};
    levels.count = find_plateaus(curve, strcmp(like->device_kind, "gpu") ? CPU_RULE : GPU_RULE, plateaus);
    for (int i = levels.count; i-- > 0;) {
        const Row *last = curve.rows[plateaus[i].last];
        bool is_top = i == levels.count - 1;
        Level *level = &levels.items[i];
        level->is_memory =
            is_top && (row_has_flag(last, FLAG_PAST_CACHES) || last->elements >= SURELY_MEMORY);
        level->name = level->is_memory ? label_printf("memory")
                      : is_top && i    ? label_printf("past %s", name_cache(like, i - 1).text)
                                       : name_cache(like, i);
        level->bytes = is_top ? NAN : find_size(curve, plateaus[i], plateaus[i + 1]);
        level->first = curve.rows[plateaus[i].first]->elements;
        level->last = last->elements;
        level->read_bytes = find_read_bytes(level, like, !is_top && level[1].is_memory);
        level->latency = find_typical(curve, plateaus[i]);
        level->bandwidth = find_bandwidth(rows, count, like, level);
    }
    free(curve.rows);
    free(curve.least_ns);
    return levels;
}

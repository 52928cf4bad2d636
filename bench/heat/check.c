/* Heat's checker. Its solver moves joules between volumes in fp64, where the variants take weighted sums. */
#include "bench/heat/heat.h"

#include "base/random.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

enum { SAMPLED = 16 };

typedef double Field[LEVELS][RINGS];

typedef struct Reference {
    uint64_t count, coolings[SAMPLED];
    Cooled cooled[SAMPLED];
    double limits[SAMPLED][MOST_SAMPLES];
    double readings[];
} Reference;

/* The area of a ring's end, and the height of a level. */
static double ring_area(const Cylinder *cylinder, int ring) {
    double gap = cylinder->radius / (RINGS - 1);
    return M_PI * (pow(fmin((ring + 0.5) * gap, cylinder->radius), 2) - pow(fmax((ring - 0.5) * gap, 0), 2));
}

static double level_height(const Cylinder *cylinder, int level) {
    return cylinder->length / (LEVELS - 1) / (level == 0 || level == LEVELS - 1 ? 2 : 1);
}

static double between(double from, double to, double share) {
    return from * (1 - share) + to * share;
}

static double along_row(const Cylinder *cylinder, const float *row, double height) {
    double place = height / cylinder->length * (cylinder->heights - 1);
    uint32_t below = (uint32_t)place, above = (uint32_t)size_min(below + 1, cylinder->heights - 1);
    return between(row[below], row[above], place - below);
}

double heat_coefficient(const Cylinder *cylinder, const float *table, uint32_t step, double height) {
    uint32_t intervals = cylinder->times - 1, interval = 0;
    while (interval + 1 < intervals && step >= (interval + 1) * cylinder->steps / intervals)
        interval++;
    uint32_t first = interval * cylinder->steps / intervals,
             last = (interval + 1) * cylinder->steps / intervals;
    const float *early = table + (size_t)interval * cylinder->heights;
    return between(along_row(cylinder, early, height), along_row(cylinder, early + cylinder->heights, height),
                   (double)(step - first) / (last - first));
}

static double read_probe(const Cylinder *cylinder, const double *grid, uint32_t probe) {
    double out = cylinder->probe_radii[probe] / cylinder->radius * (RINGS - 1);
    double up = cylinder->probe_heights[probe] / cylinder->length * (LEVELS - 1);
    int ring = (int)fmin(out, RINGS - 2), level = (int)fmin(up, LEVELS - 2);
    const double *low = &grid[level * RINGS + ring], *high = low + RINGS;
    return between(between(low[0], low[1], out - ring), between(high[0], high[1], out - ring), up - level);
}

static void take_step(const Cylinder *cylinder, const double areas[], const float *table, uint32_t step,
                      Cooled *cooled) {
    double gap = cylinder->radius / (RINGS - 1), rise = cylinder->length / (LEVELS - 1);
    Field watts = {{0}};
    for (int level = 0; level < LEVELS; level++) {
        const double *here = cooled->grid[level];
        double h = heat_coefficient(cylinder, table, step, fmin(level * rise, cylinder->length));
        double girth = 2 * M_PI * level_height(cylinder, level);
        for (int ring = 0; ring < RINGS; ring++) {
            double outward = ring + 1 < RINGS ? cylinder->conductivity * girth * (ring + 0.5) *
                                                    (here[ring] - here[ring + 1])
                                              : 0;
            double upward = level + 1 < LEVELS ? cylinder->conductivity / rise * areas[ring] *
                                                     (here[ring] - cooled->grid[level + 1][ring])
                                               : 0;
            double wet = (ring + 1 == RINGS ? girth * ring * gap : 0) +
                         (level == 0 || level + 1 == LEVELS ? areas[ring] : 0);
            double lost = h * wet * (here[ring] - cylinder->bath);
            watts[level][ring] -= outward + upward + lost;
            watts[level][ring + (ring + 1 < RINGS)] += outward;
            watts[level + (level + 1 < LEVELS)][ring] += upward;
            cooled->joules_lost += lost * cylinder->step;
        }
    }
    for (int level = 0; level < LEVELS; level++)
        for (int ring = 0; ring < RINGS; ring++)
            cooled->grid[level][ring] +=
                watts[level][ring] * cylinder->step /
                (cylinder->heat_capacity * areas[ring] * level_height(cylinder, level));
}

/* In kelvin, after `steps` steps. Rounding in f32 can lean one way at every step, by the last bit of the
 * excess over the bath. An error then fades as that excess does, so the limit follows the grid's largest
 * excess. */
static double limit_for(const Cylinder *cylinder, double excess, uint32_t steps) {
    double least = 4 * fabs(cylinder->bath) + 0x1p-20 * fabs(cylinder->start - cylinder->bath);
    return (excess * fmax(steps, 400) + least) * 0x1p-24;
}

static double largest_excess(const Cylinder *cylinder, const Cooled *cooled) {
    double largest = 0;
    for (int cell = 0; cell < CELLS; cell++) {
        double excess = fabs(cooled->grid[cell / RINGS][cell % RINGS] - cylinder->bath);
        largest = excess > largest ? excess : largest;
    }
    return largest;
}

Cooled heat_reference(const Cylinder *cylinder, const float *table, double readings[], double limits[]) {
    Cooled cooled = {0};
    double areas[RINGS];
    for (int cell = 0; cell < CELLS; cell++) {
        cooled.grid[cell / RINGS][cell % RINGS] = cylinder->start;
        areas[cell % RINGS] = ring_area(cylinder, cell % RINGS);
    }
    for (uint32_t sample = 0, step = 0; sample < cylinder->samples; sample++) {
        for (; step < (sample + (uint64_t)1) * cylinder->steps / cylinder->samples; step++)
            take_step(cylinder, areas, table, step, &cooled);
        for (uint32_t probe = 0; probe < cylinder->probes; probe++)
            readings[sample * cylinder->probes + probe] =
                read_probe(cylinder, (const double *)cooled.grid, probe);
        if (limits)
            limits[sample] = limit_for(cylinder, largest_excess(cylinder, &cooled), step);
    }
    return cooled;
}

static bool make_reference(Problem *problem, Error *error) {
    Cylinder cylinder = cylinder_of(problem);
    uint64_t each = cylinder_readings(&cylinder), count = problem->elements;
    Reference *reference = problem->reference =
        problem_allocate(problem, sizeof(Reference) + SAMPLED * each * sizeof(double), error);
    if (!reference)
        return false;
    reference->count = size_min(count, SAMPLED);
    const uint64_t fixed[] = {0, count - 1, count / 2};
#pragma omp parallel for schedule(dynamic)
    for (uint64_t i = 0; i < reference->count; i++) {
        uint64_t cooling = count <= SAMPLED      ? i
                           : i < COUNT_OF(fixed) ? fixed[i]
                                                 : random_bits(problem->seed, i) % count;
        const float *table =
            (const float *)problem->inputs[0].data + cooling * cylinder_table_size(&cylinder);
        reference->coolings[i] = cooling;
        reference->cooled[i] =
            heat_reference(&cylinder, table, reference->readings + i * each, reference->limits[i]);
    }
    return true;
}

bool heat_make_reference(Problem *problem, Error *error) {
    return (heat_inverts(problem) ? inversion_make_reference : make_reference)(problem, error);
}

static void check_near(double got, double expected, double limit, uint64_t cooling, const char *what,
                       Verdict *verdict) {
    verdict->error = fmax(verdict->error, fabs(got - expected));
    if (!(fabs(got - expected) <= limit))
        error_set(&verdict->failure, ERROR_WRONG, "cooling %" PRIu64 " has %s of %.7g C, expected %.7g",
                  cooling, what, got, expected);
}

static void widen_grid(const Cylinder *cylinder, const float *excess, double grid[CELLS]) {
    for (int cell = 0; cell < CELLS; cell++)
        grid[cell] = excess[cell] + cylinder->bath;
}

/* Also the energy balance: the heat that the variant's grid has lost must be what crossed the surface. */
static void check_sampled(const Cylinder *cylinder, const Reference *reference, uint64_t sampled,
                          const void *const outputs[], Verdict *verdict) {
    uint64_t cooling = reference->coolings[sampled], each = cylinder_readings(cylinder);
    const Cooled *cooled = &reference->cooled[sampled];
    const double *limits = reference->limits[sampled], last_limit = limits[cylinder->samples - 1];
    for (uint64_t i = 0; i < each; i++)
        check_near(((const float *)outputs[0])[cooling * each + i], reference->readings[sampled * each + i],
                   limits[i / cylinder->probes], cooling, "a reading", verdict);
    double grid[CELLS], mean = 0, volume = M_PI * cylinder->radius * cylinder->radius * cylinder->length;
    widen_grid(cylinder, (const float *)outputs[1] + cooling * CELLS, grid);
    for (int cell = 0; cell < CELLS; cell++) {
        check_near(grid[cell], cooled->grid[cell / RINGS][cell % RINGS], last_limit, cooling,
                   "a last temperature", verdict);
        mean +=
            grid[cell] * ring_area(cylinder, cell % RINGS) * level_height(cylinder, cell / RINGS) / volume;
    }
    check_near(mean, cylinder->start - cooled->joules_lost / (cylinder->heat_capacity * volume),
               last_limit + 1e-9 * fabs(cylinder->start - cylinder->bath), cooling,
               "an energy balance, as a mean temperature,", verdict);
    if (cooling == 0)
        snprintf(verdict->answer, sizeof verdict->answer, "mean=%.1fC", mean);
}

/* What any cooling obeys: its readings lie between the start and the bath, and the last are those of its
 * grid. */
static void check_plausible(const Cylinder *cylinder, uint64_t cooling, const void *const outputs[],
                            Verdict *verdict) {
    uint32_t each = cylinder_readings(cylinder);
    const float *readings = (const float *)outputs[0] + cooling * each;
    double grid[CELLS], low = fmin(cylinder->start, cylinder->bath),
                        high = fmax(cylinder->start, cylinder->bath);
    double limit = limit_for(cylinder, high - low, cylinder->steps);
    for (uint32_t i = 0; i < each; i++)
        if (!(readings[i] >= low && readings[i] <= high))
            check_near(readings[i], readings[i] < low ? low : high, limit, cooling, "a reading", verdict);
    widen_grid(cylinder, (const float *)outputs[1] + cooling * CELLS, grid);
    for (uint32_t probe = 0; probe < cylinder->probes; probe++)
        check_near(readings[each - cylinder->probes + probe], read_probe(cylinder, grid, probe), limit,
                   cooling, "a last reading", verdict);
}

/* Whether a variant that left every cooling at its start would pass. */
static bool is_lost_in_rounding(const Cylinder *cylinder, const Reference *reference) {
    for (uint64_t i = 0; i < reference->count; i++)
        for (int cell = 0; cell < CELLS; cell++)
            if (fabs(reference->cooled[i].grid[cell / RINGS][cell % RINGS] - cylinder->start) >
                reference->limits[i][cylinder->samples - 1])
                return false;
    return true;
}

void heat_check(const Problem *problem, const void *const outputs[], Verdict *verdict) {
    Cylinder cylinder = cylinder_of(problem);
    const Reference *reference = problem->reference;
    if (heat_inverts(problem)) {
        inversion_check(problem, outputs[0], verdict);
        return;
    }
    for (uint64_t i = 0; i < reference->count; i++)
        check_sampled(&cylinder, reference, i, outputs, verdict);
    for (uint64_t cooling = 0; cooling < problem->elements && error_ok(&verdict->failure); cooling++)
        check_plausible(&cylinder, cooling, outputs, verdict);
    if (is_lost_in_rounding(&cylinder, reference))
        verdict->caveat =
            "the answer could not be verified: the cylinder cools by less than f32 may round away";
}

/* The inversion's checker. Swarms part ways at the first rounding, so there is no one right table. Its fit
 * must be what it claims, and the swarm must have searched. */
#include "bench/heat/heat.h"

#include "base/memory.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_COEFFICIENTS = MOST_HEIGHTS * MOST_TIMES };
/* Starting points whose mean fit stands for a guess's. */
enum { GUESSES = 4 };
/* What may be spent on showing that a swarm should have moved. */
enum { FOLLOWED_PARTICLES = 8, FOLLOWED_MOVES = 16 };
/* A user's curves are fitted poorly past this share of the way from the start to the bath. */
static const double POOR_FIT = 0.02;

/* In kelvin: the RMS error of a table, and how far f32 may be from that. */
typedef struct Fit {
    double rms, slack;
} Fit;

typedef struct Guesses {
    Fit first; /* the first particle's start */
    double mean_rms;
} Guesses;

static Fit fit_of(const Problem *problem, const float *table) {
    Cylinder cylinder = cylinder_of(problem);
    const float *measured = problem->inputs[0].data;
    uint32_t count = cylinder_readings(&cylinder);
    double *readings = memory_new(count, sizeof *readings), limits[MOST_SAMPLES], squares = 0, slack = 0;
    heat_reference(&cylinder, table, readings, limits);
    for (uint32_t i = 0; i < count; i++) {
        squares += (readings[i] - measured[i]) * (readings[i] - measured[i]);
        slack = fmax(slack, limits[i / cylinder.probes]);
    }
    free(readings);
    double rms = sqrt(squares / count);
    return (Fit){rms, slack + rms * count * 0x1p-24};
}

static Fit fit_at(const Problem *problem, Swarm swarm, const float position[]) {
    float table[MOST_COEFFICIENTS];
    for (uint32_t i = 0; i < swarm.dimensions; i++)
        table[i] = swarm_coefficient(swarm, position[i]);
    return fit_of(problem, table);
}

static void find_start(Swarm swarm, uint32_t particle, float position[]) {
    for (uint32_t i = 0; i < swarm.dimensions; i++)
        position[i] = swarm_random(swarm, particle * swarm.dimensions + i, 0);
}

bool inversion_make_reference(Problem *problem, Error *error) {
    Guesses *guesses = problem->reference = problem_allocate(problem, sizeof *guesses, error);
    if (!guesses)
        return false;
    Swarm swarm = heat_setup(problem).swarm;
    Fit fits[GUESSES];
#pragma omp parallel for
    for (uint32_t particle = 0; particle < GUESSES; particle++) {
        float position[MOST_COEFFICIENTS];
        find_start(swarm, particle, position);
        fits[particle] = fit_at(problem, swarm, position);
    }
    *guesses = (Guesses){fits[0]};
    for (int i = 0; i < GUESSES; i++)
        guesses->mean_rms += fits[i].rms / GUESSES;
    return true;
}

/* The particle that began at `table`, or swarm.particles if none did. */
static uint32_t particle_starting_at(Swarm swarm, const float *table) {
    for (uint32_t particle = 0; particle < swarm.particles; particle++) {
        bool is_same = true;
        for (uint32_t i = 0; i < swarm.dimensions && is_same; i++) {
            float start = swarm_coefficient(swarm, swarm_random(swarm, particle * swarm.dimensions + i, 0));
            is_same = fabsf(table[i] - start) <= 1e-6F * start;
        }
        if (is_same)
            return particle;
    }
    return swarm.particles;
}

static bool is_clearly_better(Fit a, Fit b) {
    return a.rms + a.slack < b.rms - b.slack;
}

/* Under a leader that never changes, a particle's path does not depend on the others. This follows it, by its
 * own copy of the rule, as long as no rounding could have turned it. Returns its best fit. */
static Fit follow(const Problem *problem, Swarm swarm, uint32_t particle, const float leader[], Fit goal) {
    float position[MOST_COEFFICIENTS], velocity[MOST_COEFFICIENTS], best[MOST_COEFFICIENTS];
    uint32_t first = particle * swarm.dimensions;
    uint64_t moves = size_min(problem->settings[HEAT_ITERATIONS].number - 1, FOLLOWED_MOVES);
    find_start(swarm, particle, position);
    for (uint32_t i = 0; i < swarm.dimensions; i++) {
        best[i] = position[i];
        velocity[i] = (swarm_random(swarm, first + i, 1) - position[i]) / 2;
    }
    Fit least = fit_at(problem, swarm, position);
    for (uint32_t move = 1; move <= moves && !is_clearly_better(least, goal); move++) {
        for (uint32_t i = 0; i < swarm.dimensions; i++) {
            float own = swarm_random(swarm, first + i, 2 * move),
                  social = swarm_random(swarm, first + i, 2 * move + 1);
            float next = position[i] + INERTIA * velocity[i] +
                         PULL * (own * (best[i] - position[i]) + social * (leader[i] - position[i]));
            next = next < 0 ? position[i] / 2 : next > 1 ? (position[i] + 1) / 2 : next;
            velocity[i] = next - position[i];
            position[i] = next;
        }
        Fit fit = fit_at(problem, swarm, position);
        if (is_clearly_better(fit, least)) {
            least = fit;
            memcpy(best, position, swarm.dimensions * sizeof *best);
        } else if (!is_clearly_better(least, fit)) {
            break;
        }
    }
    return least;
}

/* A short search may rightly end where its best particle began. It is wrong if another would have passed
 * that. */
static void check_moved(const Problem *problem, const float *table, Fit fit, Verdict *verdict) {
    Swarm swarm = heat_setup(problem).swarm;
    uint32_t leader = particle_starting_at(swarm, table);
    if (leader == swarm.particles)
        return;
    float position[MOST_COEFFICIENTS] = {0};
    find_start(swarm, leader, position);
    uint32_t count = (uint32_t)size_min(swarm.particles, FOLLOWED_PARTICLES);
    for (uint32_t i = 0; i < count && error_ok(&verdict->failure); i++) {
        uint32_t particle = (leader + i) % swarm.particles;
        Fit found = follow(problem, swarm, particle, position, fit);
        if (is_clearly_better(found, fit))
            error_set(&verdict->failure, ERROR_WRONG,
                      "the swarm never moved: its answer is a starting point, which fits within %.3g K, and "
                      "particle %u should have reached %.3g K",
                      fit.rms, particle, found.rms);
    }
}

/* Generated curves have an exact fit. This is how many times closer than a guess the search must come, or 0
 * if it is too short to say. An honest swarm now and then stalls in a local minimum, at about twice these
 * gains. */
static double least_gain(const Problem *problem, const Cylinder *cylinder) {
    uint64_t size = size_max(cylinder_table_size(cylinder), 12), particles = problem->elements;
    uint64_t iterations = problem->settings[HEAT_ITERATIONS].number;
    if (problem->source || problem->settings[HEAT_H].given || particles < 2 * size || iterations < 4 * size)
        return 0;
    return particles >= 4 * size && iterations >= 12 * size ? 8 : 4;
}

void inversion_check(const Problem *problem, const float *answer, Verdict *verdict) {
    Cylinder cylinder = cylinder_of(problem);
    const Guesses *guesses = problem->reference;
    uint32_t size = cylinder_table_size(&cylinder);
    for (uint32_t i = 0; i < size; i++)
        if (!(answer[i] >= 0 && answer[i] <= (float)cylinder.h_max))
            error_set(&verdict->failure, ERROR_WRONG, "coefficient %u is %g, outside the search's range", i,
                      answer[i]);
    Fit fit = fit_of(problem, answer);
    double claimed = sqrt((double)answer[size] / cylinder_readings(&cylinder));
    snprintf(verdict->answer, sizeof verdict->answer, "rms=%.3gK", fit.rms);
    verdict->error = fabs(fit.rms - claimed);
    if (!(verdict->error <= fit.slack))
        error_set(&verdict->failure, ERROR_WRONG, "the table fits within %.6g K, and claims %.6g", fit.rms,
                  claimed);
    if (is_clearly_better(guesses->first, fit))
        error_set(&verdict->failure, ERROR_WRONG,
                  "the table fits within %.6g K, and the first particle began at %.6g", fit.rms,
                  guesses->first.rms);
    if (error_ok(&verdict->failure))
        check_moved(problem, answer, fit, verdict);
    double gain = least_gain(problem, &cylinder);
    double needed = gain ? guesses->mean_rms / gain + 2 * fit.slack : INFINITY;
    if (fit.rms > needed)
        error_set(&verdict->failure, ERROR_WRONG,
                  "the swarm did not converge: it fits within %.3g K, and a search of this length comes "
                  "within %.3g K",
                  fit.rms, needed);
    if (guesses->mean_rms <= fit.slack)
        verdict->caveat = "the answer could not be verified: any table fits these curves to within rounding";
    else if (problem->source && fit.rms > POOR_FIT * fabs(cylinder.start - cylinder.bath))
        verdict->caveat =
            "the fit is poor: check the probes' places, the cylinder and --bath, or give more --iterations";
}

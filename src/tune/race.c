/* Checks and times entrants by the ordinary sampler, a round at a time, so that the caller can take them in
 * turn, drop the slow ones and stop when time is up. */
#include "src/tune/tune.h"

/* A heat samples for this long, or for about three runs if that is more. */
static const double LEAST_HEAT_NS = 1e6, MOST_HEAT_NS = 8e6;

void race_open(Race *race, Machine *machine, const Target *target, const Problem *problem) {
    race->group = *target->group;
    race->group.problem = *problem;
    race->group.unfit = NULL;
    race->group.case_count = 0;
    fixture_open(&race->fixture, machine, &race->group);
}

void race_heat(Race *race, Entrant *entrant) {
    Outcome *outcome = &entrant->outcome;
    race->group.cases = &entrant->one;
    race->group.case_count = 1;
    outcome->spent_ns = 0;
    Timing timing = {1, LEAST_HEAT_NS, fmax(MOST_HEAT_NS, 3.5 * outcome->summary.median)};
    tuning_use(entrant->table);
    sampler_rounds(&race->fixture, &race->group, timing, outcome);
    tuning_use(NULL);
    /* Disturbances only add time, and the samples are few, so the lower quartile is steadier than the median.
     */
    entrant->ns = error_ok(&outcome->failure) && outcome->round_count ? fmax(outcome->summary.q1, 1) : 0;
    if (outcome->round_count == 1) {
        entrant->first_ns = entrant->ns;
        outcome->sample_count = 0;
    }
}

void race_close(Race *race) {
    fixture_close(&race->fixture);
}

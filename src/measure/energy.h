/* The energy of one run, from the devices' counters during a steady stream of runs. */
#pragma once

#include "src/measure/fixture/fixture.h"

/* All that the devices drew, idle power included. Starts zeroed. */
typedef struct Energy {
    double joules, watts; /* 0 if unknown */
    char why_unknown[256];
} Energy;

/* The case must not have begun. Its own failure goes to `failure`. It runs for at least `least_ns`, and for
 * as long as the counters need. */
void energy_measure(Fixture *fixture, const Case *one, double least_ns, Energy *energy, Error *failure);

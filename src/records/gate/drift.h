/* How much of a change between two separate runs the machine could explain. A run's rounds follow each other
 * within a second, so they can agree closely in both files while a neighbour slows one of the runs. */
#pragma once

#include "src/records/gate/gate.h"

/* A neighbour on the other thread of a CPU core was measured to slow a loop by up to 2.46 times. */
#define DRIFT_MOST_ON_CPU 2.5
#define DRIFT_MOST_ON_GPU 1.9

/* Of the cases that have a ratio and a chance below 1, clears that chance, with a note, where drift could be
 * the cause. It reorders the changes. */
void drift_excuse(Comparison *comparison);

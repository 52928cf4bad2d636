/* Rates that a sound card of a model has been measured at, for a node that has nothing else to compare with.
 */
#pragma once

#include "src/records/row.h"

/* For the row's test, model and backend; 0 if there is none. */
double reference_rate(const Row *row);

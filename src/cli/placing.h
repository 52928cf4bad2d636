/* Where a user's rung stands on the ladder. */
#pragma once

#include "src/measure/cases.h"
#include "src/records/row.h"

/* Appends a line for each of the user's cases that passed, such as "mine at 1024: between shared and
 * registers; 0.21x ±0.01 as fast as cublas". `names` has one for each case. */
void placing_describe(Text *text, const Group *group, const Row rows[], const Words *names);

/* Where a user's own rung stands on the ladder. */
#pragma once

#include "src/records/query/fields.h"

/* Adds a sentence for each of the user's rows that ran, among those of one size. `names` has one for each. */
void placing_describe(Words *sentences, const Entry entries[], const Words *names);

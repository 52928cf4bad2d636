/* --define: the builds of a user's file. */
#pragma once

#include "src/cli/options.h"

enum { MOST_BUILDS = 256 };

/* Adds each combination of the values, such as "TILE=8 UNROLL=2"; with no --define, just "". It stops soon
 * after MOST_BUILDS. */
void defines_combine(const Arguments *arguments, Words *combinations, Error *error);

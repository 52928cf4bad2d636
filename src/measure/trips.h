/* The options that make a case a trip from host memory to host memory: from the command line to a Trip, and
 * back to text. */
#pragma once

#include "src/measure/cases.h"

bool trips_selected(const Selection *selection);
bool trips_check(Selection *selection, Error *error);
/* Lists the trips that the selection asks for on the group's devices, and gives their number. Free `*trips`.
 */
size_t trips_list(const Group *group, const Selection *selection, Trip **trips);

/* "off", "on", or "" for no trip. */
const char *trip_mode_name(TripMode mode);
/* Adds `option=value` for each choice that is off its default. */
void trip_describe(Trip trip, Words *pairs);
/* Appends the trip's words in a table, each after a space. An option with two values is named if it is on in
 * `switched`, which trip_add_switches gathers from all the trips of the table. */
void trip_label(Text *text, Trip trip, Trip switched);
void trip_add_switches(Trip *switched, Trip trip);
bool trips_equal(Trip a, Trip b);

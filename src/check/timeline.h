/* What a device did under load, as time went by. */
#pragma once

#include "src/check/course.h"
#include "src/records/row.h"

enum { TIMELINE_MOST_POINTS = 240 };

/* The time between a timeline's points. */
double timeline_period_ns(double duration_ns);
/* Gives a point's row the clock, temperature, power and flags of the readings, of which there may be none. */
void timeline_set_sensors(Row *point, const Sensors readings[], size_t count);

/* The steepest fall of the rate, from one stretch of a timeline to a later one. Each stretch counts by its
 * median, so that a passing disturbance is no fall. */
typedef struct Sag {
    double before, after; /* the two rates, which are equal if it never fell; NAN for too few points */
    double elapsed_s;     /* the middle of the later stretch */
} Sag;

Sag timeline_sag(const Row points[], size_t count);
/* The median rate of the second half, which is what the device can sustain. There is at least one point. */
double timeline_sustained_rate(const Row points[], size_t count);

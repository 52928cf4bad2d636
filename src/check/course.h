/* A run of sensor readings, in brief. */
#pragma once

#include "backends/nvml.h"

#include <stddef.h>

/* What no reading tells is 0. */
typedef struct Course {
    double clock_mhz; /* the median */
    double mean_watts;
    unsigned hottest, most_watts;
    bool capped;            /* by the power limit, at any time */
    bool is_hot, is_braked; /* for over a quarter of the time, since a healthy card is so for moments */
    PcieLink link;          /* the fastest, since a link slows down whenever it is idle */
} Course;

Course course_of(const Sensors readings[], size_t count);

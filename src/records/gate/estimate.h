/* How far two sets of rounds differ, and how surely. All is in natural logarithms of time. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef struct Estimate {
    double change, error; /* the second is the standard error; INFINITY with too few rounds */
    double freedom;       /* degrees of it */
} Estimate;

/* Welch's, for rounds that were measured apart. `grain` is the least spread that the timer lets rounds show.
 */
Estimate estimate_apart(const double base[], size_t base_count, const double fresh[], size_t fresh_count,
                        double grain);
/* For rounds that were measured in pairs. */
Estimate estimate_paired(const double base[], const double fresh[], size_t count, double grain);

/* Where one side's rounds lie. */
typedef struct Extent {
    double least, median, most;
    double low;  /* the least, but from ten rounds on without the fastest fifth */
    double high; /* the most, but from three rounds on without the slowest, which may be an outlier */
} Extent;

Extent estimate_extent(const double rounds[], size_t count);

/* The chance of a change this large in either direction, if there were none. */
double estimate_chance(Estimate estimate);
/* Half the width of the interval that misses the true change with this chance. */
double estimate_margin(Estimate estimate, double chance);

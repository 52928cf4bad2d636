/* How one row's time compares with another's, and how surely. */
#pragma once

#include "src/records/row.h"

typedef struct Ratio {
    double value;  /* NAN if a row is missing */
    double margin; /* half the width of its 95% interval; NAN if a row has too few samples to tell */
    bool is_tie;   /* the two times' intervals overlap */
} Ratio;

/* How many times as fast `row` is as `other`. Either may be NULL. A row against itself has no margin. */
Ratio ratio_of(const Row *row, const Row *other);
/* A geometric mean in the making. Starts zeroed. */
typedef struct RatioMean {
    double logarithms, squared_shares;
    size_t count;
} RatioMean;

/* An unknown ratio is left out. */
void ratio_mean_add(RatioMean *mean, Ratio ratio);
/* Its margin is that of the measurements, taken as independent: it says nothing of how the ratios differ. */
Ratio ratio_mean(RatioMean mean);

/* Such as 1.25x ±0.02, or "" if it is unknown. */
Label ratio_label(Ratio ratio);

/* How one row's time compares with another's, and how surely. */
#pragma once

#include "src/records/row.h"

typedef struct Ratio {
    double value;  /* NAN if a row is missing */
    double margin; /* half the width of its 95% interval; NAN if a row has too few samples to tell */
    bool is_tie;   /* the two times' intervals overlap */
} Ratio;

/* How many times as fast `row` is as `other`. Either may be NULL. */
Ratio ratio_of(const Row *row, const Row *other);
/* Such as 1.25x ±0.02, or "" if it is unknown. */
Label ratio_label(Ratio ratio);

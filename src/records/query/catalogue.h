/* What a results file does not say, and the program's workloads do. This layer cannot see them, so the
 * program hands over a Catalogue as it starts. Without one, and for another tool's rows, nothing is known. */
#pragma once

#include "src/records/row.h"

typedef struct Rung {
    const char *idea; /* the one thing that the variant adds to the rung below, or "" */
    bool is_aside;    /* the next rung does not build on it */
    bool is_apart;    /* it uses other arithmetic than the type names, so it is ranked apart */
    int position;     /* from 1 at the foot of its workload's ladder; 0 for a library, or if it is unknown */
} Rung;

typedef struct Catalogue {
    Rung (*rung)(const Row *row);
    const char *(*fallback)(const Row *row, const char *key);
} Catalogue;

void catalogue_install(Catalogue catalogue);

Rung catalogue_rung(const Row *row);
/* The value of a key that `params` leaves out, such as "sum" for a reduction's `op`; "" if it has no name. */
const char *catalogue_fallback(const Row *row, const char *key);

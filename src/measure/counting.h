/* `explain`'s part of the runner: it runs a timed case again with counters on, and explains the rows. */
#pragma once

#include "src/explain/figures.h"
#include "src/measure/ceilings.h"

typedef struct Counted {
    Figures figures;
    Error why_partial; /* what could not be counted, and the fix */
} Counted;

/* The case must not have begun. Its own failure goes to `failure`. */
void counting_measure(Fixture *fixture, const Case *one, Counted *counted, Error *failure);
/* Adds the case's place under each ceiling. */
void counting_place(Ceilings *ceilings, Machine *machine, const Group *group, const Case *one,
                    double median_ns, Figures *figures);
/* Fills in the rows' counters and explanations, whose strings are kept in `strings`. */
void counting_explain(const Group *group, const Counted counted[], Row rows[], Words *strings);

/* Estimates of a configuration's time, for variants whose best choice jumps about with the size, as a matrix
 * product's does with the number of tiles in its last wave.
 *
 * The variant counts what a configuration would do: multiply-adds, bytes, launches. A table gives the
 * nanoseconds that each costs, and `tune` fits those. */
#pragma once

#include "bench/config.h"

enum { COST_TERMS = 20 };

/* Terms of one resource add up. The first three resources overlap, though not wholly, so the estimate takes
 * the 2-norm of their times. The last comes on top. */
typedef enum Resource {
    RESOURCE_CORE,
    RESOURCE_LATENCY,
    RESOURCE_MEMORY,
    RESOURCE_SERIAL,
    RESOURCES
} Resource;

/* What a cost follows, when it is carried over to a card that has no table. */
typedef enum Scaling { SCALING_NONE, SCALING_ARITHMETIC, SCALING_BANDWIDTH } Scaling;

typedef struct CostTerm {
    const char *name;
    Resource resource;
    Scaling scaling;
} CostTerm;

/* A number for each of a model's terms: its count, or its cost. */
typedef struct Terms {
    double of[COST_TERMS];
} Terms;

struct CostModel {
    const CostTerm *terms;
    int term_count;
    /* The counts for candidate `index`, which the problem allows. They may depend on the costs, as when
     * those decide how to split the work. */
    Terms (*count)(int index, const Problem *problem, const DeviceInfo *device, const Terms *costs);
};

/* In nanoseconds. `shares`, unless NULL, gets each term's share of that, which is also the slope of the
 * estimate's logarithm against that of the term's cost. */
double costs_estimate(const CostModel *model, const Terms *counts, const Terms *costs, Terms *shares);

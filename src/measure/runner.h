/* The runner: measures and checks a list of cases, and hands on their rows. */
#pragma once

#include "src/measure/sampler.h"
#include "src/records/row.h"

typedef struct RunPlan {
    const CaseList *list;
    Timing timing;
    uint64_t max_memory; /* 0 for most of what is free */
    const char *output;  /* where to write the answer, or NULL */
    bool skips_ceilings;
    bool measures_energy, explains;
    size_t first_group;
    Watch *watch; /* or NULL */

    /* Called before each group, and then with a row for each of its cases. `starting` may fail cases, which
     * then do not run. `rows` returns false, with the error set, to stop. */
    void (*starting)(void *context, const Group *group, Outcome outcomes[]);
    bool (*rows)(void *context, const Group *group, const Row rows[], const Outcome outcomes[], Error *error);
    void *context;
} RunPlan;

/* A case that fails is a row, not an error. Only bad input and failed writes end the run early. */
bool runner_run(const RunPlan *plan, Error *error);

/* Prints run's rows as they come, in the table of src/records/table/section.h. */
#pragma once

#include "src/measure/runner.h"
#include "src/records/table/section.h"

typedef struct RunTable {
    const RunPlan *plan;
    Section section;
    Against against;
    bool waits;        /* some speed-ups need rows of other groups, so each workload is printed as it ends */
    Results *rows;     /* of each group, from when it is measured */
    size_t printed;    /* the groups before this one are done with */
    const Group *open; /* the first group of the open section */
} RunTable;

/* `against` may be NULL. It fails with ERROR_USAGE if no case could have a speed-up over that. Finish the
 * table in either case. */
bool run_table_start(RunTable *table, const RunPlan *plan, const char *against, Error *error);
void run_table_add(RunTable *table, const Group *group, const Row rows[]);
/* Prints what is left, and frees the table, which may be zeroed. */
void run_table_finish(RunTable *table);

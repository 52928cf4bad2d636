/* How a user's `solve` function is called for a workload. Its parameters are the context, the inputs, the
 * outputs and then the sizes. */
#pragma once

#include "bench/job.h"

enum { ENTRY_SIZES = 8 };

typedef struct UserEntry {
    const char *op; /* the value of --op that it serves; NULL where the workload has no such option */
    int inputs, outputs;
    /* Their declarations in C, where T stands for the element type and R for the result's. */
    const char *buffers, *sizes;
} UserEntry;

typedef struct UserInterface {
    const UserEntry *entries; /* the default operation's first; ends with a zeroed one */

    /* The rest is optional. */
    Type (*result_type)(const Problem *problem); /* from the type and --op; by default the element type */
    bool (*applies)(const Problem *problem);     /* by its other settings */
    void (*sizes)(const Problem *problem, uint64_t sizes[ENTRY_SIZES]); /* by default the elements */
    Span (*second_input)(Job *job); /* made once, if the port is not what users should see */
    const char *file;               /* if the workload itself is the user's, the file that describes it */
} UserInterface;

/* Finds the rule that tells the sizes at which a variant fails from those at which it passes. */
#pragma once

#include "bench/workload.h"

/* Starts zeroed, apart from the workload. */
typedef struct SizesTried {
    const Workload *workload;
    Shape *passed, *failed;
    size_t passed_count, failed_count;
} SizesTried;

/* Small sizes from 2 up, both round and awkward, as a comma list. They are enough to show most rules. */
const char *failing_sizes_to_try(const Problem *problem);

void failing_sizes_add(SizesTried *sizes, Shape shape, bool failed);
/* Appends words such as "fails at 9 of 14 sizes: only those that are not a multiple of 32", unless only one
 * size was tried. Frees the sizes. */
void failing_sizes_finish(SizesTried *sizes, Text *text);

/* Turns a variant's many failures into one short report: the smallest, and which sizes fail. */
#pragma once

#include "src/cli/options.h"
#include "src/measure/cases.h"
#include "src/records/row.h"

typedef struct Failures {
    struct Tried *tried;
    size_t count;
} Failures;

/* Starts zeroed, and hears of every case of one workload on one device. */
void failures_add(Failures *failures, const Group *group, const Case *one, const Error *failure);
/* Prints a report of each variant's wrong answers and one of its errors, and starts again. */
void failures_print(Failures *failures);

/* For `run`: the first wrong case of each of a few users' rungs. Starts zeroed. */
typedef struct Suspects {
    struct {
        const Group *group;
        const Case *one;
    } items[3];
    size_t count;
} Suspects;

void suspects_add(Suspects *suspects, const Group *group, const Case *one, const Row *row);
/* Has `verify` try each at small sizes, in another process, and prints what that says. */
void suspects_examine(const Suspects *suspects, const Arguments *arguments);

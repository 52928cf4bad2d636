/* A user's workload from the inside: what loading it (workload.c) and serving its problems (problems.c)
 * share. */
#pragma once

#include "bench/user/description.h"

typedef struct OwnWorkload {
    UserInterface interface; /* first, so that a problem's workload leads to the rest */
    Workload workload;
    Description usual; /* of the first build, at the default size */
    UserCode *builds;
    size_t build_count;
    Type types[2];
    UserEntry entries[2];
    Parameter parameters[MOST_OPTIONS + 1];
    Words choices[MOST_OPTIONS];
    Variant *variants;
    size_t variant_count;
    Words texts;
} OwnWorkload;

static inline OwnWorkload *own_of(const Workload *workload) {
    return (OwnWorkload *)workload->user;
}

/* Sets the functions of its Workload and its UserInterface. */
void described_serve_problems(OwnWorkload *own);

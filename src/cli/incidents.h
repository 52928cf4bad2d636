/* The cases that have ended a worker process: why, in plain words, and which cases are not run as a result.
 */
#pragma once

#include "src/measure/cases.h"

typedef struct Incident {
    const Group *group;
    const Case *one;
    bool is_timeout;
    Error failure;
} Incident;

/* Starts zeroed; free `items`. */
typedef struct Incidents {
    Incident *items;
    size_t count;
} Incidents;

/* How a process ended, from waitpid's status: "crashed: ...", "called exit(1)". */
void incidents_describe_ending(Text *text, int status);
/* Sets `failure` if the case must not run: it has had an incident, or the same case timed out at a size that
 * was no larger. With `gives_up`, so too if its variant has had many on this device. */
void incidents_bar(const Incidents *incidents, const Group *group, const Case *one, bool gives_up,
                   Error *failure);

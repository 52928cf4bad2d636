/* Measures each rank's link to other hosts. */
#pragma once

#include "src/check/check.h"

typedef struct HostName {
    char text[72];
} HostName;

/* Every rank calls this, with every rank's host. The hosts form a ring, and each rank exchanges messages with
 * a rank of both its neighbours. It keeps the better rate, so that with three hosts or more, a slow host does
 * not make its neighbours look slow. One rank of a host sends at a time. With one host, nothing is measured.
 */
void network_measure(const Ranks *ranks, const HostName hosts[], Network *network);

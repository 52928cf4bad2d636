/* Shares of one problem that follow each device's measured speed. */
#pragma once

#include "src/schedule/pipeline.h"

/* Runs the given shares, and gives the time of all and of each; INFINITY if they cannot run. */
typedef double BalanceTrial(void *context, const uint64_t shares[], double device_ns[]);

typedef struct Balance {
    uint64_t shares[MOST_GROUP_DEVICES]; /* units */
    /* What the whole would take on each device alone. That of a slow one is scaled up from a part. */
    double alone_ns[MOST_GROUP_DEVICES];
} Balance;

void balance_equally(Balance *balance, int devices, const Division *division);
/* Tries each device alone, then shares by speed, corrected until all finish together. Keeps the fastest that
 * it tried, which may leave devices out. */
void balance_measure(Balance *balance, int devices, const Division *division, BalanceTrial *trial,
                     void *context);

/* Brings every rank's check to the first rank as it runs. So that rank can write all the timelines, and can
 * name a host that falls silent, for which MPI would wait for ever. */
#pragma once

#include "src/check/network.h"

/* What a rank has come to. */
typedef enum RankStage { RANK_TESTING, RANK_READY, RANK_LOADED, RANK_DONE } RankStage;

/* What the first rank knows of another. */
typedef struct RelayMember {
    RankStage stage;
    double heard_ns;
    Results results; /* once it is done */
} RelayMember;

typedef struct CheckRelay {
    const Ranks *ranks;
    CheckObserver shown; /* only the first rank calls it */
    HostName *hosts;
    RelayMember *members;
    double patience_ns, sent_ns;
    Label date; /* of the rows that stand for other hosts until the end */
} CheckRelay;

/* Every rank calls each of these. If a rank says nothing for too long, the first names it and ends the job.
 */
CheckRelay check_relay_open(const Ranks *ranks, CheckObserver shown);
CheckObserver check_relay_observer(CheckRelay *relay);
/* Takes each other rank's `results` to the first rank's members. */
void check_relay_gather(CheckRelay *relay, const Results *results);
void check_relay_close(CheckRelay *relay);

/* One rank's side of a problem that is spread over all of them, in equal parts. */
#pragma once

#include "base/statistics.h"
#include "src/measure/rig.h"

typedef enum Verb {
    VERB_OPEN,
    VERB_BEGIN,
    VERB_POISON,
    VERB_FLIP,
    VERB_RUN,
    VERB_CHECKSUM,
    VERB_GUARDS,
    VERB_CHECK,
    VERB_END,
    VERB_CLOSE,
    VERB_DISMISS
} Verb;

typedef struct Order {
    Verb verb;
    size_t number; /* the group to open, the case to begin, the poison, or the bits to flip */
    /* The BEGIN_ flags; a Side; whether to check with all outputs gathered; or whether the case is spoiled.
     */
    unsigned flag;
} Order;

/* Starts zeroed, apart from the first two. */
typedef struct Spread {
    const Group *group;
    Machine *machine;

    Problem whole;
    bool holds_whole; /* if not, each rank makes and checks its own part */
    Division division;
    Part *parts; /* of the ranks that have any, which are the first */
    int part_count;
    Group own; /* this rank's part, with the rig on it */
    Rig rig;
    bool has_begun;

    /* On rank 0. */
    void *outputs[PROBLEM_PORTS];
    Piece *pieces;
    Verdict verdict;
    uint64_t checksum;                          /* of all ranks together; after opening, of the inputs */
    double setup_ns, *slowest_ns, *exchange_ns; /* the last two for each run of the case */
    size_t run_count;
} Spread;

/* Every rank calls this with the same order. Rank 0 learns of any rank's failure. */
void spread_obey(Spread *spread, Order order, Error *error);

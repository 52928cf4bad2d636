/* Who won each size of one section of the table. */
#pragma once

#include "src/measure/cases.h"
#include "src/records/row.h"

/* Consecutive sizes with one result. */
typedef struct Streak {
    Text names; /* of the winner, or of those that tied */
    bool is_tie;
    Label first, last;
} Streak;

/* Of the cases with one cache state. */
typedef struct Ranking {
    Streak *streaks;
    size_t count;
    Text margin; /* how the winner of the last size stood */
    Text apart;  /* and how a variant that is ranked apart stood against it */
} Ranking;

/* Starts zeroed. */
typedef struct Winners {
    Ranking by_cache[2];
} Winners;

/* `names` has one for each case. Sets `has_won` for a case that beat all others of its kind. */
void winners_add(Winners *winners, const Group *group, const Row rows[], const Words *names, bool has_won[]);
/* Prints the results, and frees them. Names go between `bold` and `plain`. */
void winners_finish(Winners *winners, const char *bold, const char *plain);

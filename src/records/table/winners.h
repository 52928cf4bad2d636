/* Who won each size of one section of the table. */
#pragma once

#include "src/records/query/fields.h"
#include "src/records/table/grid.h"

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
    bool is_contested; /* at some size, more than one ran */
    Text margin;       /* how the winner of the last size stood */
    Text apart;        /* and how a variant that is ranked apart stood against it */
} Ranking;

/* Starts zeroed. */
typedef struct Winners {
    Ranking by_cache[2];
} Winners;

/* Takes the rows of one size, and a name for each. Sets `has_won` for one that beat all others of its kind.
 */
void winners_add(Winners *winners, const Entry entries[], const Words *names, bool has_won[]);
/* Prints the results, where there was a contest, and frees them. */
void winners_finish(Winners *winners, TableFormat format);

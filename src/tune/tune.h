/* The tuner: measures a variant's configurations on one device, and makes an entry of a tuning table.
 *
 *     search.c   spends the time: on drawn sizes, on the user's, and last on new ones, to measure the gain
 *     sizes.c    draws the sizes
 *     trial.c    picks the candidates for one size, and their finalists
 *     race.c     checks and times configurations at one size
 *     fit.c      fits a cost model to the times, for a variant that has one
 *     ranges.c   gives each range of sizes a configuration, for the others
 *     draft.c    makes the entry from either
 *     write.c    writes the table */
#pragma once

#include "bench/tuning/tuning.h"
#include "src/measure/forecast.h"
#include "src/measure/selection.h"

#include <signal.h>

/* What one entry is made for. */
typedef struct Target {
    const Group *group; /* its device, type and settings */
    Case one;           /* the variant, with no configuration */
    const Words *only;  /* the configurations to try; NULL for all */
    Shapes given;       /* sizes that the user asked for */
    SizeRange range;    /* from which the others are drawn */
} Target;

/* A candidate's time at one size. */
typedef struct Measurement {
    double ns;    /* 0 if it has none */
    Terms counts; /* of the plan that ran, under a cost model */
} Measurement;

/* The candidates at one size. */
typedef struct Trial {
    Problem problem;
    Measurement *measurements; /* one for each candidate */
    size_t usual;              /* the candidate that runs without a table */
    double wall_ns;            /* what the trial took, apart from compiling */
    bool is_given;
} Trial;

/* The first candidate is the variant's own choice. The others are its configurations. */
enum { CANDIDATE_AUTO = 0 };

typedef struct Trials {
    Words candidates;
    Trial *items;
    size_t count;
    /* How far finalists' times moved when they were timed again: the sum of the logarithms, and their number.
     */
    double shift_sum, shifts;
} Trials;

/* ---- search.c ---- */

/* The default's time over the table's, at sizes that were not tuned on. */
typedef struct Gain {
    size_t sizes;
    double log_sum, log_squares, least, most;
} Gain;

typedef enum Ending {
    ENDING_TUNED,
    ENDING_NO_CHOICE, /* the device allows one configuration at most */
    ENDING_NO_GAIN,   /* the table was slower than the default, so it is left empty */
    ENDING_TOO_SHORT, /* too few sizes were measured */
    ENDING_LOST,      /* the device stopped working */
} Ending;

typedef struct TuneResult {
    TuningEntry entry;
    Ending ending;
    size_t sizes; /* that it was tuned on */
    Gain gain;
    Words notes;  /* for the user: each rejection, and the best at each given size */
    size_t wrong; /* configurations that gave a wrong answer */
} TuneResult;

typedef struct Tuner {
    Machine machine;
    double deadline_ns; /* by system_now_ns */
    const volatile sig_atomic_t *is_interrupted;
    /* Called before each size, and never during a sample. `draft` is the entry as it stands. */
    void (*starting)(void *context, const Target *target, Shape size, const TuneResult *draft);
    void *context;
} Tuner;

/* Compiles kernels for at most half of the time that is left. Its share for measuring is a `portion` of the
 * rest. */
TuneResult tune_search(Tuner *tuner, const Target *target, double portion);
void tune_result_free(TuneResult *result);

static inline double gain_mean(Gain gain) {
    return exp(gain.log_sum / (double)gain.sizes);
}

/* ---- sizes.c ---- */

enum { DRAWS = 2048 };

/* Sets the target's range: round its given sizes, or else that of `sweep`, which is NULL for the workload's
 * own. */
bool sizes_set_range(Target *target, const char *sweep, Error *error);
/* The target's problem at another size. False if it has none there. */
bool sizes_pose(const Target *target, Shape size, Problem *problem);
/* One size in four is kept for measuring the gain. */
bool sizes_is_held_out(Shape size);
/* The first draw is the smallest size. Any run of later ones covers the range evenly, on a log scale. */
bool sizes_draw(const Target *target, size_t number, Problem *problem);

/* ---- race.c ---- */

typedef struct Entrant {
    Case one;
    const Tuning *table; /* in force while it runs; may be NULL */
    Outcome outcome;
    double ns; /* 0 until it has a time, and after a failure */
    double first_ns;
} Entrant;

/* One problem, set up once for all its entrants. It must not move while it is open. */
typedef struct Race {
    Group group;
    Fixture fixture;
} Race;

void race_open(Race *race, Machine *machine, const Target *target, const Problem *problem);
/* The first heat checks the answer in full, and its time is only good for picking finalists. After later
 * heats, the entrant's time comes from those alone. */
void race_heat(Race *race, Entrant *entrant);
void race_close(Race *race);

/* ---- fit.c ---- */

/* Costs for each candidate, as corrections to those that the device would have without a table. */
typedef struct Fit {
    const CostModel *model;
    size_t candidates;
    Terms *priors, *costs; /* one for each candidate */
    struct Unknown *unknowns;
    size_t unknown_count;
} Fit;

/* Priors that `are_own`, since they were measured on this model of device, take more evidence to move. */
Fit fit_start(const CostModel *model, const Terms priors[], size_t candidates, bool are_own);
/* Goes on from where the last call ended. Trials may have been added since. */
void fit_improve(Fit *fit, const Trials *trials, int steps);
void fit_free(Fit *fit);

/* ---- ranges.c ---- */

/* The fastest candidate, unless the usual one is as good as that. */
size_t ranges_winner(const Trials *trials, const Trial *trial);
/* Adds choices that cover the trials' sizes, and those near them. */
void ranges_add(const Trials *trials, TuningEntry *entry);
/* From the least extents divided by `factor`, to the greatest multiplied by it. */
SizeRange ranges_around(SizeRange range, Shape size, double factor);

/* ---- write.c ---- */

/* Moves the entry into the table, in place of one for the same variant, type and settings. */
void tuning_put(Tuning *tuning, TuningEntry *entry);
/* Atomically. `draft`, unless NULL, is written as one more entry. */
bool tuning_write(const char *path, const Tuning *tuning, const TuningEntry *draft, Error *error);

/* The one place where anything is timed: rounds of samples. */
#pragma once

#include "base/statistics.h"
#include "src/measure/energy.h"

/* A median is stable once it is known to within this share. */
#define STABLE_SHARE 0.02

/* Per case, over all its rounds. */
typedef struct Timing {
    int rounds;
    double min_ns, max_ns;
    double once_ns; /* the limit for a problem that is timed once */
    bool is_traced;
    double audit_ns;  /* for checking further calls, beyond a share of the sampling time */
    bool is_profiled; /* each case is called once, for a profiler to see */
} Timing;

/* What a case's rounds have found. Starts zeroed. */
typedef struct Outcome {
    Error failure; /* ERROR_LIMIT is a skip */
    Verdict verdict;
    JobNotes notes;
    double *samples, *rounds;
    size_t sample_count, round_count;
    Summary summary; /* of all samples */
    Profile profile;
    Timeline timeline;
    double setup_ns, spent_ns;
    bool ran_out;           /* a round ended on time, not on a stable median */
    bool unheld;            /* the queue could not be held, so launch time is counted */
    bool has_broken_clock;  /* so the host's timed it */
    const char *throttling; /* by what, if the device was */
    Energy energy;
} Outcome;

/* Goes round the group's cases in turn, so that drift hits them alike. Each round prepares a case afresh,
 * warms it up, samples it, checks it (audit.h) and releases it. A case
 * drops out once it has failed or used its time. */
void sampler_rounds(Fixture *fixture, const Group *group, Timing timing, Outcome outcomes[]);
void outcome_free(Outcome *outcome);

/* A rig: one problem set up to run, on which cases are started, checked and ended in turn. The problem stays
 * on one device, or travels from host memory to host memory, or is spread over ranks; rig_kind.h has the
 * three. */
#pragma once

#include "src/measure/cases.h"
#include "src/measure/machine.h"
#include "src/schedule/balance.h"

#include <math.h>

typedef struct RigKind RigKind;

typedef struct Rig {
    const RigKind *kind;
    const Group *group;
    Machine *machine;
    Opened *opened[MOST_MEMBERS];
    int opened_count;
    Device *device; /* the first of those */
    Problem problem;
    bool is_borrowed;                   /* the problem came filled */
    const void *results[PROBLEM_PORTS]; /* the outputs on the host, after rig_check */
    Error failure;                      /* of rig_open, which every case then shares */
    void *state;                        /* the kind's own */

    /* Between rig_begin and rig_end. */
    const Case *current;
    Error fault; /* of the case, beside what is still on a device */
    double setup_ns;
    LibraryNote library;
    bool is_verifying, needs_results;

    /* Only for a problem that stays on the device. */
    Span inputs[PROBLEM_PORTS], outputs[PROBLEM_PORTS];
    Job job;
} Rig;

/* Where a case's time goes. What does not apply is NAN. */
typedef struct Profile {
    double stage_ns[STAGE_COUNT]; /* each run alone */
    double exchange_ns;           /* between ranks */
    Traffic traffic;
    Balance balance;
} Profile;

#define PROFILE_UNKNOWN ((Profile){{NAN, NAN, NAN, NAN}, NAN})

/* Makes the group's input and puts it in place. Close the rig whether or not rig->failure is set. The group
 * must outlive the rig. */
void rig_open(Rig *rig, Machine *machine, const Group *group);
void rig_close(Rig *rig);
bool rig_stays_on_device(const Rig *rig);

/* Prepares one of the group's cases. On success the devices are entered, and rig_end must follow. */
bool rig_begin(Rig *rig, const Case *one, Error *error);
bool rig_ok(const Rig *rig);
/* Fills the outputs with `byte`, so that a check cannot pass on an earlier answer. */
void rig_poison(Rig *rig, uint8_t byte);
/* Runs once and waits. Gives nanoseconds by the host's clock. */
double rig_run(Rig *rig);
/* The same, from a cold cache if the case has one. */
double rig_sample(Rig *rig);
/* Checks the last run's outputs, and the guard bytes. Failure goes to `error`; ERROR_WRONG for the answer. */
bool rig_check(Rig *rig, Verdict *verdict, Error *error);
/* May spoil the outputs. `timeline` may be NULL; it gets one run of a trip. */
Profile rig_profile(Rig *rig, Timeline *timeline);
/* Frees what the case held. Any error still on a device goes to `error`, so that it is this case's. */
bool rig_end(Rig *rig, Error *error);

/* Begins a case, checks two runs of it from different poisons, and ends it. */
bool rig_verify(Rig *rig, const Case *one, Verdict *verdict, Error *error);

/* Every rank but the first does what the first's rigs ask, until that calls rig_dismiss. */
void rig_serve(const CaseList *list, const Ranks *ranks, Machine *machine);
void rig_dismiss(const Ranks *ranks);
/* Every rank calls this first. It fails unless all have the same cases. */
bool rig_compare_lists(const CaseList *list, const Ranks *ranks, Error *error);

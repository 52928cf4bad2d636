/* A rig: one problem set up to run, on which cases are started, checked and ended in turn. The problem stays
 * on one device, or travels from host memory to host memory, or is spread over ranks; rig_kind.h has the
 * three. */
#pragma once

#include "src/measure/cases.h"
#include "src/measure/machine.h"
#include "src/schedule/balance.h"

#include <math.h>

typedef struct RigKind RigKind;

typedef enum Side { SIDE_INPUTS, SIDE_OUTPUTS } Side;

/* How a case begins. */
enum {
    BEGIN_UNTIMED = 1, /* it is only checked */
    BEGIN_ALTERED = 2, /* as after rig_alter_inputs, so that `prepare` sees other data too */
};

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
    uint64_t input_checksum;            /* as they were put in place */
    bool needs_results;                 /* rig_check must bring all of the outputs here */
    void *state;                        /* the kind's own */

    /* Between rig_begin and rig_end. */
    const Case *current;
    Error fault; /* of the case, beside what is still on a device */
    double setup_ns;
    JobNotes notes;
    bool is_untimed, has_altered_inputs;
    bool is_unheld; /* the queue cannot be held, so launch time is counted; the caller may set it */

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
/* The same, with some BEGIN_ flags. */
bool rig_begin_as(Rig *rig, const Case *one, unsigned flags, Error *error);
bool rig_ok(const Rig *rig);
/* Waits for all work on the devices, and moves the case's error, if it has one, to `error`. */
bool rig_settle(Rig *rig, Error *error);
/* Fills the outputs with `byte`, so that a check cannot pass on an earlier answer. */
void rig_poison(Rig *rig, uint8_t byte);
/* Makes the inputs other data of the same kind, in place, or makes them what they were. */
void rig_alter_inputs(Rig *rig);
/* Rewrites one side's buffers as they are, which leaves the caches as altering them would. */
void rig_touch(Rig *rig, Side side);

/* Runs once and waits. Gives nanoseconds by the host's clock. */
double rig_run(Rig *rig);
/* The same, from a cold cache if the case has one. */
double rig_run_from_cache_state(Rig *rig);
/* Times `batch` calls by the case's own clock, from a cold cache if it has one, and gives the time of one.
 * `before` may be NULL; it is called ahead of each attempt. */
double rig_sample(Rig *rig, int batch, void (*before)(Rig *rig));

/* Of the outputs, as the last run left them. It waits for that run's own queue alone. */
uint64_t rig_checksum(Rig *rig);
/* Checks the guard bytes, and that the inputs are unchanged. Failure goes to `error`. */
bool rig_inspect(Rig *rig, Error *error);
/* Checks the last run's outputs, and the guard bytes. Failure goes to `error`; ERROR_WRONG for the answer. */
bool rig_check(Rig *rig, Verdict *verdict, Error *error);
/* May spoil the outputs. `timeline` may be NULL; it gets one run of a trip. */
Profile rig_profile(Rig *rig, Timeline *timeline);
/* Frees what the case held. Any error still on a device goes to `error`, so that it is this case's. */
bool rig_end(Rig *rig, Error *error);

/* Begins a case, runs it on other data, checks two runs of it from different poisons, and ends it. */
bool rig_verify(Rig *rig, const Case *one, Verdict *verdict, Error *error);

/* Every rank but the first does what the first's rigs ask, until that calls rig_dismiss. */
void rig_serve(const CaseList *list, const Ranks *ranks, Machine *machine);
void rig_dismiss(const Ranks *ranks);
/* Every rank calls this first. It fails unless all have the same cases. */
bool rig_compare_lists(const CaseList *list, const Ranks *ranks, Error *error);

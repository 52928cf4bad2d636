/* Keeps a case that crashes, hangs or kills its device from ending `run` or `verify`.
 *
 * The command becomes a supervisor. It lists the cases, holds the files and prints the results, but runs
 * nothing. It starts the same program with the same arguments as a worker, since a CUDA context cannot be
 * forked. The worker lists the same cases, runs them and sends back the results. When it dies in a case, a
 * new worker takes over from the first result that is missing, and is told which cases to fail without
 * running.
 *
 *     Isolation isolation;
 *     isolation_start(&isolation, arguments, error);
 *     ... select_from ...
 *     isolation_keep_inputs(&isolation, &selection);
 *     ... select_cases ...
 *     switch (isolation_role(&isolation, &list, error)) ...
 *     isolation_finish(&isolation, error); */
#pragma once

#include "base/file.h"
#include "src/cli/channel.h"
#include "src/cli/options.h"
#include "src/measure/runner.h"
#include "src/measure/watch.h"

#include <sys/types.h>

/* Holds the descriptor of a worker's Briefing. */
#define WORKER_VARIABLE "GPUBENCH_WORKER"

typedef struct Position {
    size_t group, one;
} Position;

/* In memory that a supervisor shares with one worker. */
typedef struct Briefing {
    pid_t supervisor;
    int socket;
    FileCopies inputs;
    uint64_t list_hash;
    Position first; /* the first case that has no result yet */
    bool is_saved;  /* --output has been written */
    Watch watch;
} Briefing;

typedef struct Isolation {
    const Arguments *arguments;
    double timeout_ns; /* 0 keeps the command in one process */
    bool is_asked_for; /* by --timeout; otherwise only a user's variants are isolated and have a limit */
    FileCopies inputs;
    bool is_saved;      /* for the next Briefing */
    Briefing *briefing; /* NULL except in a worker */
    int socket;         /* a worker's, to its supervisor */
} Isolation;

typedef enum Role { ROLE_ALONE, ROLE_SUPERVISOR, ROLE_WORKER } Role;

/* Comes before anything that loads a user's code or prints. A worker's stdout then goes to stderr. */
void isolation_start(Isolation *isolation, const Arguments *arguments, Error *error);
/* Comes before the inputs are read, since a pipe can be read only once. */
void isolation_keep_inputs(Isolation *isolation, const Selection *selection);
/* Sets `error` in a worker whose list is not its supervisor's. */
Role isolation_role(const Isolation *isolation, const CaseList *list, Error *error);
/* A worker hands its error to the supervisor, and clears it. */
void isolation_finish(Isolation *isolation, Error *error);
uint64_t isolation_hash(const CaseList *list);

/* For a worker. The first announces a group, and sets the failure of each case that must not run. The second
 * sends the results of the next `count` cases, and frees the packet. */
void isolation_begin_group(const Isolation *isolation, const Group *group, Outcome outcomes[]);
void isolation_send_results(const Isolation *isolation, size_t count, Packet *results);

/* What a supervisor does with the workers' messages. It hears of each group and each case once, in order. */
typedef struct Listener {
    void (*starting)(void *context, const Group *group);
    /* Of the group's cases from `first` on. It sets `error` to stop. */
    void (*results)(void *context, const Group *group, size_t first, Packet *results, Error *error);
    void *context;
    bool gives_up; /* on a variant that keeps ending workers */
} Listener;

/* supervisor.c: returns when every case has a result, or on an error. No worker is left. */
void supervisor_run(const Isolation *isolation, const CaseList *list, const Listener *listener, Error *error);

/* relay.c: runner_run, in two halves. Of each outcome, plan->rows gets only the timeline. */
void relay_supervise(Isolation *isolation, const RunPlan *plan, Error *error);
void relay_work(Isolation *isolation, RunPlan plan, Error *error);

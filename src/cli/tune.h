/* What the files of `tune` share. */
#pragma once

#include "src/cli/options.h"
#include "src/cli/progress.h"
#include "src/tune/tune.h"

/* One `tune` command. */
typedef struct Session {
    const Arguments *arguments;
    const char *output; /* may be NULL for a user's code */
    Tuning table;       /* what the output held, and the entries that have been finished since */
    Tuner tuner;
    Progress progress;
    double start_ns, saved_ns;
    size_t wrong; /* candidates that gave a wrong answer */
    Error *error;
} Session;

/* tune.c. From the first call on, SIGINT, SIGTERM and SIGHUP only set the tuner's flag. */
void tune_catch_signals(void);
void tune_show_progress(Session *session, const char *activity);
/* Writes the table, with `draft` if that is not NULL. */
void tune_save(Session *session, const TuningEntry *draft);

/* tune_configurations.c: finds the best configurations of the built-in variants. */
void tune_configurations(Session *session);
/* tune_source.c: finds the best of --define and --block for a user's code. */
void tune_source(Session *session);

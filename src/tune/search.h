/* The state of one target's search, which search.c, trial.c and draft.c share. */
#pragma once

#include "src/tune/tune.h"

typedef struct Candidate {
    size_t times; /* how many sizes it has a time for */
    bool has_run;
    bool is_untried;  /* there was no time to compile it */
    Label skipped_at; /* the first size that it could not run, if there was one */
    char *skip;       /* and why */
} Candidate;

typedef struct Search {
    Tuner *tuner;
    const Target *target;
    double start_ns, portion; /* as tune_search takes it */
    double compiling_ns;      /* so far */
    Trials trials;
    Candidate *candidates;
    Fit fit; /* with no model unless the variant has one */
    Forecast forecast;
    TuneResult result;
} Search;

/* ---- search.c ---- */

/* Whether this part of the share is spent, or the search must end for another reason. */
bool search_is_over(const Search *search, double part);
/* Whether there is time to compile another candidate. */
bool search_can_compile(const Search *search);

/* ---- trial.c ---- */

/* The candidate's index in the variant's list if it is in the running here, and else CONFIG_AUTO. */
int trial_config(const Search *search, size_t candidate, const Problem *problem);
/* Adds a trial, unless nothing can run at this size or time runs out first. */
bool trial_add(Search *search, const Problem *problem, bool is_given);
/* Times the default and the table against each other, and adds the ratio to the gain. */
void trial_compare(Search *search, const Problem *problem);
void trial_reject(Search *search, size_t candidate, const char *size, const Error *failure);

/* ---- draft.c ---- */

/* Makes the result's entry from the trials so far. */
void draft_update(Search *search);
/* An entry that has the fitted costs of every candidate, and nothing else. Free its costs. */
TuningEntry draft_all_costs(const Search *search);

/* The cases in a results file, each once, with all of its rounds. */
#pragma once

#include "src/records/reader.h"

typedef struct Known {
    const Row *row; /* the gravest of the case's rows; of `ok` ones, the last */
    double *rounds; /* of all its `ok` rows, in the file's order */
    size_t round_count;
    size_t run_count;                /* those rows */
    double fastest_run, slowest_run; /* of their medians */
    const Row *skip;                 /* its last `skipped` row, or NULL */
    uint64_t hash;
} Known;

/* What tells cases apart, beyond the columns that always do. */
typedef struct Identity {
    bool has_host;
    bool has_all_threads; /* the file's largest thread count stands for "all cores" */
    bool is_one_round;    /* a row counts as one round, its median */
} Identity;

/* Borrows the rows. */
typedef struct Casebook {
    Identity identity;
    double most_threads;
    Known *cases; /* in the file's order */
    size_t count, repeats;
    size_t *slots, slot_count;
} Casebook;

bool results_have_several_hosts(const Results *results);
/* Takes time and memory linear in the rows. One case on two models of device is ERROR_USAGE. Free it either
 * way. */
bool casebook_make(Casebook *book, const char *name, const Results *results, Identity identity, Error *error);
void casebook_free(Casebook *book);
/* The case in `book` that is the same as `row` of `other`, or NULL. */
const Known *casebook_find(const Casebook *book, const Casebook *other, const Row *row);

/* Appends a stable name that no other case has, such as reduction/tuned/cuda:0/f32/1048576/op=min/cold. */
void case_name(Text *name, const Row *row, bool has_host);
/* A short form of that, without the host, for `run --only`. */
Label case_id(const Row *row);
/* Whether a shell pattern matches the whole name, or a run of its parts. */
bool case_name_matches(const char *name, const char *pattern);
double known_median(const Known *known);
bool known_is_on_gpu(const Known *known);

/* The cases in a results file, each once, with all of its rounds. */
#pragma once

#include "src/records/reader.h"

typedef struct IndexedCase {
    const Row *row; /* the gravest of the case's rows; of `ok` ones, the last */
    double *rounds; /* of all its `ok` rows, in the file's order */
    size_t round_count;
    size_t run_count;                /* those rows */
    double fastest_run, slowest_run; /* of their medians */
    const Row *skip;                 /* its last `skipped` row, or NULL */
    uint64_t hash;
} IndexedCase;

/* What tells cases apart, beyond the columns that always do. */
typedef struct Identity {
    bool has_host;
    bool has_all_threads; /* the file's largest thread count stands for "all cores" */
    bool is_one_round;    /* a row counts as one round, its median */
} Identity;

/* Borrows the rows. */
typedef struct ResultIndex {
    Identity identity;
    double most_threads;
    IndexedCase *cases; /* in the file's order */
    size_t count, repeats;
    size_t *slots, slot_count;
} ResultIndex;

bool results_have_several_hosts(const Results *results);
/* Takes time and memory linear in the rows. One case on two models of device is ERROR_USAGE. Free it either
 * way. */
bool result_index_make(ResultIndex *index, const char *name, const Results *results, Identity identity,
                       Error *error);
void result_index_free(ResultIndex *index);
/* The case in `index` that is the same as `row` of `other`, or NULL. */
const IndexedCase *result_index_find(const ResultIndex *index, const ResultIndex *other, const Row *row);

/* Appends a stable name that no other case has, such as reduction/tuned/cuda:0/f32/1048576/op=min/cold. */
void case_name(Text *name, const Row *row, bool has_host);
/* A short form of that, without the host, for `run --only`. */
Label case_id(const Row *row);
/* Whether a shell pattern matches the whole name, or a run of its parts. */
bool case_name_matches(const char *name, const char *pattern);
double indexed_case_median(const IndexedCase *known);
bool indexed_case_is_on_gpu(const IndexedCase *known);

/* The processes of an MPI job, as much as the rest of the program needs of them. src/mpi implements it. A
 * failed exchange ends the whole job. */
#pragma once

#include "base/error.h"

#include <stdint.h>

typedef struct Ranks {
    int rank, count;
    int local_rank; /* among those on this node */
    void (*barrier)(void);
    void (*broadcast)(void *data, uint64_t bytes); /* from rank 0 */
    /* Every rank's `all` gets each rank's `bytes`, which are few, in order. */
    void (*share)(const void *mine, void *all, uint64_t bytes);
    void (*send)(int to, const void *data, uint64_t bytes);
    void (*receive)(int from, void *data, uint64_t bytes);
    bool (*has_message)(int from); /* so that `receive` would not wait for one to be sent */
    void (*abort)(int status);     /* ends the whole job */
} Ranks;

/* The one that prints and writes. Without MPI, `ranks` is NULL, and the only process is the first. */
static inline bool ranks_is_first(const Ranks *ranks) {
    return !ranks || ranks->rank == 0;
}

/* Every rank calls this. If any has an error, all get one: on rank 0 the gravest, with its rank and host.
 * `ranks` may be NULL. Returns true if none had. */
bool ranks_agree(const Ranks *ranks, Error *error);

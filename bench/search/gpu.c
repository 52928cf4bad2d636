/* Launches the search's kernels, on CUDA and OpenCL alike. */
#include "bench/search/search.h"

#include "bench/fold.h"

extern const Module search_kernels_module;

enum { POSITIONS_PER_THREAD = 16, SHORTEST_ALIGNED = 7 }; /* the last as in kernels.cl */

static void prepare(Job *job, const char *name, uint32_t positions_per_thread) {
    fold_prepare(job_state(job, sizeof(Fold)), job, &search_kernels_module, name, "", job->problem->elements,
                 positions_per_thread);
}

void search_positions_prepare(Job *job) {
    prepare(job, "search_positions", POSITIONS_PER_THREAD);
}

void search_pairs_prepare(Job *job) {
    prepare(job, "search_pairs", 1);
}

void search_tuned_prepare(Job *job) {
    const char *name = search_length(job->problem) >= SHORTEST_ALIGNED ? "search_aligned" : "search_shifted";
    fold_prepare_tuned(job_state(job, sizeof(Fold)), job, &search_kernels_module, name, "",
                       job->problem->elements / 16);
}

void search_fold_run(Job *job) {
    fold_run(job->state, job, job->problem->elements);
}

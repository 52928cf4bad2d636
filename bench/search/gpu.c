/* Launches the search's kernels, on CUDA and OpenCL alike. */
#include "bench/search/search.h"

#include "bench/fold.h"

extern const Module search_ladder_module, search_tuned_module;

enum { POSITIONS_PER_THREAD = 16 };

static void prepare(Job *job, const char *name, uint32_t positions_per_thread) {
    fold_prepare(job_state(job, sizeof(Fold)), job, &search_ladder_module, name, "", job->problem->elements,
                 positions_per_thread);
}

void search_positions_prepare(Job *job) {
    prepare(job, "search_positions", POSITIONS_PER_THREAD);
}

void search_pairs_prepare(Job *job) {
    prepare(job, "search_pairs", 1);
}

void search_tuned_prepare(Job *job) {
    uint32_t length = search_length(job->problem);
    Fold *fold = job_state(job, sizeof *fold);
    fold_prepare_tuned(fold, job, &search_tuned_module,
                       length >= WINDOW_BYTES ? "search_aligned" : "search_shifted", "",
                       job->problem->elements / 16);
    /* In the worst case a thread reads its share of the text and a pattern's length more, so the share should
     * not be much the shorter. A tile has at least 32 bytes for each thread. */
    fold_widen_blocks(fold, length / 256);
}

void search_fold_run(Job *job) {
    fold_run(job->state, job, job->problem->elements);
}

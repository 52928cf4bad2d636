/* Launches WordCount's kernels, on CUDA and OpenCL alike. */
#include "bench/wordcount/wordcount.h"

#include "bench/fold.h"

extern const Module wordcount_kernels_module;

enum { PLAIN_LOADS = 16 }; /* as in kernels.cl */

void wordcount_bytes_prepare(Job *job) {
    fold_prepare(job_state(job, sizeof(Fold)), job, &wordcount_kernels_module, "count_plain", "",
                 job->problem->elements, PLAIN_LOADS);
}

void wordcount_tuned_prepare(Job *job) {
    fold_prepare_tuned(job_state(job, sizeof(Fold)), job, &wordcount_kernels_module, "count_tuned", "",
                       job->problem->elements / 16);
}

void wordcount_fold_run(Job *job) {
    fold_run(job->state, job, job->problem->elements);
}

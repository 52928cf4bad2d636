/* The sort by Highway's vqsort. It works in place, on a copy that is made untimed. */
#include "bench/sort/sort.h"

#include "bench/sort/libraries/vqsort.h"

#include <stdio.h>

#ifdef HIGHWAY_VERSION

void sort_vqsort_prepare(Job *job) {
    snprintf(job->notes.library, sizeof job->notes.library, "Highway %s", HIGHWAY_VERSION);
}

void sort_vqsort_run(Job *job) {
    vqsort_sort(job->problem->type, span_native(job->outputs[0]), job->problem->elements);
}

#else

void sort_vqsort_prepare(Job *job) {
    job_skip(job, "library missing: built without Highway; install libhwy-dev and build again");
}

void sort_vqsort_run(Job *job) {
    sort_vqsort_prepare(job);
}

#endif

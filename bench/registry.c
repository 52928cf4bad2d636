#include "bench/user/user.h"

#include <string.h>

extern const Workload fft_workload;
extern const Workload heat_workload;
extern const Workload matmul_workload;
extern const Workload memory_workload;
extern const Workload nuclei_workload;
extern const Workload reduction_workload;
extern const Workload search_workload;
extern const Workload sort_workload;
extern const Workload transfer_workload;
extern const Workload vector_workload;
extern const Workload wordcount_workload;

const Workload *const workloads[] = {
    &reduction_workload, &wordcount_workload, &fft_workload,      &sort_workload,
    &matmul_workload,    &vector_workload,    &transfer_workload, &memory_workload,
    &search_workload,    &heat_workload,      &nuclei_workload,   NULL,
};

const Workload *workload_find(const char *name) {
    for (const Workload *const *workload = workloads; *workload; workload++)
        if (strcmp((*workload)->name, name) == 0)
            return *workload;
    return NULL;
}

const char *workload_file(const Workload *workload) {
    return workload->user ? workload->user->file : NULL;
}

bool variant_applies(const Variant *variant, const Problem *problem) {
    return variant->user ? user_applies(variant->user, problem)
                         : !variant->applies || variant->applies(problem);
}

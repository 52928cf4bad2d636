/* What the sort's files share. Port 0 holds the keys, and port 1 the values of --op=pairs: each key's
 * position in the input. */
#pragma once

#include "bench/simd.h"
#include "bench/workload.h"

enum { SETTING_SORT_OP, SETTING_DISTRIBUTION };

/* Positions are 32 bits wide, with room above them for a last tile's padding. */
#define SORT_MOST_KEYS ((UINT64_C(1) << 32) - (1 << 16))

/* Two masks that turn a key's bits into its code: an unsigned number of the same rank, so that one routine
 * serves every type of a width. items.h applies them on the host, and keys.cl.h in kernels. */
typedef struct KeyOrder {
    uint32_t always;     /* what to flip in every key's top 32 bits: the sign, if it has one */
    int32_t if_negative; /* what to flip in all of a negative key: -1 for floats, else 0 */
} KeyOrder;

static inline KeyOrder sort_order(Type type) {
    return (KeyOrder){type == TYPE_U32 || type == TYPE_U64 ? 0 : 1U << 31,
                      type == TYPE_F32 || type == TYPE_F64 ? -1 : 0};
}

static inline bool sort_has_values(const Problem *problem) {
    return problem->settings[SETTING_SORT_OP].number != 0;
}

/* Worked out from the input. */
typedef struct SortReference {
    uint64_t hash;
    bool has_both_zeros; /* of floats; CUB departs from the total order there */
} SortReference;

bool sort_make_reference(Problem *problem, Error *error);
void sort_check(const Problem *problem, const void *const outputs[], Verdict *verdict);

/* generate.c: the bits of one key of the input. */
uint64_t sort_generated_key(const Problem *problem, uint64_t index);

/* files.c */
bool sort_load(Source *source, Error *error);
bool sort_save(const Problem *problem, const void *const outputs[], const char *path, Error *error);
/* How many of the sorted `keys` are NaNs with the sign bit set. Those sort first, and are reported last. */
uint64_t sort_leading_nans(const Problem *problem, const void *keys);

/* merge.c */
extern const Splitting sort_splitting;

/* Copies the input to the output, for code that sorts in place. */
void sort_copy_input(Job *job);

/* ladder/ */
void sort_bitonic_prepare(Job *job);
void sort_bitonic_run(Job *job);
void sort_tiled_prepare(Job *job);
void sort_tiled_run(Job *job);
void sort_radix_prepare(Job *job);
void sort_radix_run(Job *job);
void sort_cpu_bitonic_run(Job *job);
void sort_cpu_radix_prepare(Job *job);
void sort_cpu_radix_run(Job *job);

/* gpu/ */
extern const ConfigList sort_runs_configs, sort_onesweep_configs;
void sort_runs_prepare(Job *job);
void sort_onesweep_prepare(Job *job);

/* cpu/ */
void sort_cpu_tuned_prepare(Job *job);
void sort_cpu_tuned_run(Job *job);

/* libraries/ */
void sort_qsort_prepare(Job *job);
void sort_qsort_run(Job *job);
void sort_vqsort_prepare(Job *job);
void sort_vqsort_run(Job *job);
void sort_cub_prepare(Job *job);
void sort_cub_run(Job *job);

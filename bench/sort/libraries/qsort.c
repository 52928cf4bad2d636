/* The sort by the C library. It works in place, on a copy that is made untimed. */
#include "bench/sort/items.h"

#include "base/library.h"

#include <stdlib.h>

#define DEFINE_COMPARE(name, Key, rank)                                                                      \
    static int name(const void *left, const void *right) {                                                   \
        Key a = *(const Key *)left, b = *(const Key *)right;                                                 \
        return (rank(a) > rank(b)) - (rank(a) < rank(b));                                                    \
    }
#define TOTAL_ORDER(bits)                                                                                    \
    sort_encode((Format){sizeof(bits)}, bits, sort_order(sizeof(bits) == 4 ? TYPE_F32 : TYPE_F64))
DEFINE_COMPARE(compare_u32, uint32_t, +)
DEFINE_COMPARE(compare_i32, int32_t, +)
DEFINE_COMPARE(compare_f32, uint32_t, TOTAL_ORDER)
DEFINE_COMPARE(compare_u64, uint64_t, +)
DEFINE_COMPARE(compare_i64, int64_t, +)
DEFINE_COMPARE(compare_f64, uint64_t, TOTAL_ORDER)

void sort_qsort_prepare(Job *job) {
    library_name_libc(job->notes.library, sizeof job->notes.library);
}

void sort_qsort_run(Job *job) {
    static int (*const comparisons[TYPE_COUNT])(const void *, const void *) = {
        [TYPE_U32] = compare_u32, [TYPE_I32] = compare_i32, [TYPE_F32] = compare_f32,
        [TYPE_U64] = compare_u64, [TYPE_I64] = compare_i64, [TYPE_F64] = compare_f64};
    Type type = job->problem->type;
    qsort(span_native(job->outputs[0]), job->problem->elements, type_size(type), comparisons[type]);
}

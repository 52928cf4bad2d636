/* What the vector workload's files share. */
#pragma once

#include "bench/simd.h"
#include "bench/workload.h"

enum { SETTING_OP, SETTING_LAYOUT, SETTING_BRANCH, SETTING_REPEATS, SETTING_ACCESS, SETTING_PEER };
enum { ACCESS_LOCAL, ACCESS_PEER, ACCESS_HOST };

/* With --layout=aos the one input holds records of this many fields: a, b, and two that nothing reads. */
enum { RECORD_FIELDS = 4 };

/* c[i] starts as a[i], and is combined with b[i] `repeats` times; with -b[i] where i has the `branch` bit. */
typedef struct Formula {
    bool multiplies;
    uint32_t stride; /* from one element of a or b to the next */
    uint32_t branch, repeats;
} Formula;

Formula vector_formula(const Problem *problem);

/* In host memory. */
typedef struct Operands {
    Type type;
    Formula formula;
    const void *a, *b;
    void *c;
    bool streams; /* c is too large to stay in the cache */
} Operands;

/* From the addresses of the problem's two inputs, and of an output. */
Operands vector_operands(const Problem *problem, const void *first, const void *second, void *output);

/* Calls X(name, C type) for each element type. Integers are unsigned here, so that they wrap. */
#define VECTOR_TYPES(X) X(i32, uint32_t) X(i64, uint64_t) X(f32, float) X(f64, double)
/* The one of `name`_i32, `name`_f32 and so on that is for `type`. */
#define VECTOR_FOR(name, type)                                                                               \
    ((type) == TYPE_I32   ? name##_i32                                                                       \
     : (type) == TYPE_I64 ? name##_i64                                                                       \
     : (type) == TYPE_F32 ? name##_f32                                                                       \
                          : name##_f64)

/* Refuses a user's integers if an answer would wrap, unless --type asked for that type. */
bool vector_check_range(const Problem *problem, Error *error);
bool vector_make_reference(Problem *problem, Error *error);
void vector_check(const Problem *problem, const void *const outputs[], Verdict *verdict);

typedef void VectorRange(const Operands *operands, uint64_t begin, uint64_t end);
SIMD_DECLARE(VectorRange, vector_range);

void vector_plain_run(Job *job);
void vector_simd_run(Job *job);
void vector_plain_prepare(Job *job);
void vector_tuned_prepare(Job *job);
void vector_kernel_run(Job *job);

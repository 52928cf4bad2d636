/* The host's form of an unfinished answer: that of a thread's range, or of a part. */
#pragma once

#include "backends/dialect_host.h"
#include "bench/reduction/reduction.h"

#define HAS_FP64 1
typedef double f64;
#include "bench/reduction/totals.cl.h"

/* A variance is in `moments`. Of the rest, integers are in `whole` and floats in `real`. Only a mean uses
 * whole.high: a sum may wrap on the way to an answer that fits 64 bits. */
typedef struct Partial {
    uint64_t count;
    Wide whole;
    double real;
    Moments moments;
} Partial;

Partial reduction_join(const Problem *problem, Partial a, Partial b);
/* Writes the problem's output, and reads one back. */
void reduction_store(const Problem *problem, Partial total, void *output);
Partial reduction_load(const Problem *problem, const void *output);
/* The number that an output of a float result type stands for. */
double reduction_real_answer(const Problem *problem, const void *output);

/* What the elements of a variance are measured from. */
static inline int64_t reduction_origin(const Problem *problem, const void *data) {
    return problem->type == TYPE_I64 && reduction_op(problem) == OP_VARIANCE ? *(const int64_t *)data : 0;
}

/* simd.c. `second` is the dot product's other operand, and `count` is at least 1. */
typedef Partial RangeReducer(Type type, Op op, const void *first, const void *second, uint64_t count,
                             int64_t origin);
SIMD_DECLARE(RangeReducer, reduction_range);

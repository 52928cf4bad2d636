/* What the reduction's checker knows of an input. */
#pragma once

#include "bench/reduction/reduction.h"

#include <math.h>

typedef struct Reference {
    int64_t whole; /* for an integer result */
    double real;   /* for the others */
    double limit;  /* how far from `real` an answer may be */
    double scale;  /* what the reported error is relative to */
} Reference;

/* A number, with what rounding it has lost. */
typedef struct Sum {
    double value, lost;
} Sum;

static inline void sum_add(Sum *sum, double term) {
    double total = sum->value + term, taken = total - sum->value;
    sum->lost += (sum->value - (total - taken)) + (term - taken);
    sum->value = total;
}

/* What an op adds up: the elements, their products with `factors`, or their squared deviations. */
typedef struct Terms {
    Type type;
    uint64_t count;
    const void *elements, *factors;
    bool is_squared;
    int64_t origin; /* what i64 elements, and their mean, are measured from */
    double mean;
} Terms;

static inline double terms_deviation(const Terms *terms, uint64_t index) {
    if (terms->type == TYPE_F32 || terms->type == TYPE_F64)
        return reduction_real(terms->type, terms->elements, index) - terms->mean;
    long double element = reduction_integer(terms->type, terms->elements, index);
    return (double)(element - terms->origin) - terms->mean;
}

static inline Sum terms_at(const Terms *terms, uint64_t index) {
    if (terms->is_squared) {
        double deviation = terms_deviation(terms, index);
        return (Sum){deviation * deviation};
    }
    double element = reduction_real(terms->type, terms->elements, index);
    if (!terms->factors)
        return (Sum){element};
    double factor = reduction_real(terms->type, terms->factors, index), product = element * factor;
    return (Sum){product, terms->type == TYPE_F64 ? fma(element, factor, -product) : 0};
}

/* The sizes of the terms: their sum, their norm, and the largest. */
typedef struct Magnitudes {
    double sum, norm, largest;
} Magnitudes;

/* limit.c: how far a right answer to `problem` may be from the exact one, `answer`. */
double reduction_limit(const Problem *problem, const Terms *terms, Magnitudes magnitudes, double answer);

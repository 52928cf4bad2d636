/* What the files of the host's `tuned` share. */
#pragma once

#include "backends/threads.h"
#include "bench/matmul/matmul.h"
#include "bench/simd.h"

/* A rectangle of C for one thread to compute. */
typedef struct Share {
    Product product;
    const void *a, *b;
    void *c;
    Range rows, columns;
    /* The packed block of B is `depth` rows by `width` columns, and belongs to the thread. */
    uint64_t depth, width;
    void *packed;
} Share;

/* The packed method for one type and instruction set. */
typedef struct Packed {
    uint64_t tile_rows, tile_columns, most_depth;
    void (*multiply)(const Share *share);
} Packed;

/* Whether dot products along K beat a multiply-add for each element of A, which leaves the lanes past N idle.
 * The costs, in multiply-adds, are those of adding up a vector's lanes and of transposing an element of B. */
static inline bool matmul_suits_dots(Product product, uint64_t lanes) {
    enum { COST_OF_SUM = 4, COST_OF_TRANSPOSING = 2 };
    uint64_t m = product.m, n = product.n, k = product.k;
    return n > 1 && n < lanes && k >= lanes &&
           m * n * (k + COST_OF_SUM * lanes) + COST_OF_TRANSPOSING * n * k * lanes < m * k * lanes;
}

/* Whether a vector holds a whole row of A or of C, and there are enough rows to repay setting that up. */
static inline bool matmul_suits_points(Product product, uint64_t lanes) {
    return product.n < lanes && product.k < lanes && product.m >= 8 * lanes;
}

/* simd.c */
SIMD_DECLARE(const Packed, matmul_packed_f32);
SIMD_DECLARE(const Packed, matmul_packed_f64);

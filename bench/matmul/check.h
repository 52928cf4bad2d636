/* What the checker's files share. */
#pragma once

#include "bench/matmul/matmul.h"

typedef long double Wide;

typedef struct Entry {
    Wide value;
    Wide limit; /* on its error, but for underflow */
    Wide norm;  /* the 2-norm of its terms */
} Entry;

/* ---- rounding.c ---- */

/* How many orders of summation there are for `k` terms. Order 0 is one sum, from first to last. */
int matmul_order_count(uint64_t k);
/* An entry of C, and what rounding may do to it in that order. */
Entry matmul_entry(const Problem *problem, uint64_t row, uint64_t column, int order);

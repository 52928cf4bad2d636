/* The bulk of the load: the tuned matrix product, which gives the same bits every time. Two pairs of matrices
 * take turns and share one output, so a product that was not written cannot pass for the last. The first
 * product of each pair is checked on the host, and every later one is compared with it on the device. */
#pragma once

#include "src/check/burn/comparer.h"
#include "src/measure/cases.h"

enum { PRODUCT_DATA_SETS = 2 };

/* Matrices on the host, which are slow to make and so serve every device that takes their size. Starts
 * zeroed.
 */
typedef struct Operands {
    Problem sets[PRODUCT_DATA_SETS];
    bool is_filled;
} Operands;

void operands_free(Operands *operands);

/* It must not move once it is open. */
typedef struct Products {
    Comparer comparer;
    const char *type, *size;
    CaseList list;
    const Problem *problem;
    const Case *one;
    Job jobs[PRODUCT_DATA_SETS];
    Span inputs[PRODUCT_DATA_SETS][PROBLEM_PORTS], output, checked[PRODUCT_DATA_SETS];
    Score score; /* `where` is a product's number, from 1 */
} Products;

/* Close them whether or not this succeeds. Errors other than wrong results stay on the device. `size` is
 * NULL for the load's own. */
void products_open(Products *products, Device *device, const char *size, Operands *operands);
void products_close(Products *products);
/* The threads that device_enter needs. */
int products_threads(const Products *products);
/* Queues products and their comparisons. `flawed` is 0, or for the self-test the number of a product that is
 * to have its last bit flipped. */
void products_add(Products *products, uint64_t count, uint64_t flawed);
/* Waits for them, and updates the score. */
void products_collect(Products *products);

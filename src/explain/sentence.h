/* The words for one rung: what changed most from the rung below, and what limits it now. */
#pragma once

#include "src/explain/figures.h"
#include "src/records/row.h"

typedef struct Rung {
    const Row *row; /* measured, and right */
    Figures figures;
} Rung;

/* `below` may be NULL. Among `advisers`, from the lowest up, it names one that is faster and free of the
 * limit. */
void sentence_write(Text *text, const Rung *rung, const Rung *below, const Rung *const advisers[],
                    size_t count);

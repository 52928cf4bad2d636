/* What one block of each unit's kernel must give, worked out on the host. */
#pragma once

#include <stdint.h>

typedef enum UnitId { UNIT_TENSOR, UNIT_F32, UNIT_F64, UNIT_INTEGER, UNIT_SHARED, UNIT_COUNT } UnitId;

typedef struct BlockWork {
    uint32_t seed, steps;
    uint32_t threads; /* whole warps, for UNIT_TENSOR */
    uint32_t flaw;    /* of the first thread, in the units that the CPU backends have */
} BlockWork;

/* Writes a word for each thread. */
void unit_reference(UnitId unit, BlockWork work, uint32_t results[]);

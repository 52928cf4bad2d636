/* The memory test. Every address gets a value of its own, and all are written before any is read, so a fault
 * in addressing shows. Each value is followed by its inverse, so every bit holds both 0 and 1. */
#pragma once

#include "src/check/burn/comparer.h"

typedef enum MemoryFlawKind {
    MEMORY_SOUND,
    MEMORY_STUCK_AT_0,
    MEMORY_STUCK_AT_1,
    MEMORY_ALIASED
} MemoryFlawKind;

/* For the self-test. Addresses count from the start of the tested memory, and are multiples of 8. */
typedef struct MemoryFlaw {
    MemoryFlawKind kind;
    uint64_t address;
    uint64_t alias; /* a later address, whose writes reach `address` too */
} MemoryFlaw;

typedef struct MemoryTest {
    uint64_t bytes; /* to try for; a multiple of 16 */
    int rounds;     /* each with new values */
    MemoryFlaw flaw;
} MemoryTest;

/* Takes as much of the memory as the device will give. The score counts bytes, and `where` is the first bad
 * address. Other errors stay on the device. */
Score patterns_test(Device *device, MemoryTest test);

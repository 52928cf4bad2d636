/* Copies to and from the device while it computes, and compares what arrives. Each pair of copies takes
 * another window of one random array, which both sides hold. */
#pragma once

#include "src/check/burn/comparer.h"

typedef enum Direction { DIRECTION_UP, DIRECTION_DOWN, DIRECTION_NONE } Direction;

typedef struct Transfers {
    Comparer comparer;
    Queue *queue; /* its own */
    uint64_t bytes, shift;
    Pinned original, downloaded;
    Span resident, uploaded, expected;
    Score scores[DIRECTION_NONE]; /* they count copies; `where` is an offset in one */
} Transfers;

/* Close them whether or not this succeeds. */
void transfers_open(Transfers *transfers, Device *device);
void transfers_close(Transfers *transfers);
void transfers_start(Transfers *transfers);
/* Waits for the copies and for queue 0. For the self-test, a bit is flipped halfway through the `flawed` one.
 */
void transfers_finish(Transfers *transfers, Direction flawed);

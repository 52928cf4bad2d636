/* Short kernels that each lean on one kind of execution unit, on every multiprocessor. Their results are
 * compared with the host's, and each block notes where it ran, so a wrong one names both the unit and the
 * multiprocessor. Errors other than wrong results stay on the device. */
#pragma once

#include "base/text.h"
#include "src/check/burn/comparer.h"
#include "src/check/burn/unit_reference.h"

enum { UNIT_DATA_SETS = 8 };

typedef struct Unit {
    bool is_present;
    Kernel *kernel; /* NULL on the CPU backends */
    uint32_t steps;
    Span expected[UNIT_DATA_SETS]; /* of one block */
    Score score;                   /* counts blocks; `where` is a place */
} Unit;

/* A block's place is its multiprocessor on CUDA, and its thread on the CPU backends. */
typedef struct Units {
    Comparer comparer;
    Unit each[UNIT_COUNT];
    uint32_t blocks, threads;
    Span results, places;
} Units;

const char *unit_name(UnitId unit);

/* Close them whether or not this succeeds. */
void units_open(Units *units, Device *device);
void units_close(Units *units);
/* Runs the unit, if the device has it, on other data than the last time, and waits. `bad_place` is NO_INDEX,
 * or for the self-test the place that is to flip a bit. */
void units_run(Units *units, UnitId id, uint32_t bad_place);
/* Where the last run's last block ran. */
uint32_t units_last_place(Units *units);
/* Sets ERROR_WRONG, with the fault of each unit that has one. */
void units_find_faults(const Units *units, Error *fault);
/* Appends what has been compared. */
void units_describe(const Units *units, Text *text);

/* The regression gate: a verdict for each case of two sets of results. docs/gate.md has the rules. */
#pragma once

#include "src/records/gate/rules.h"
#include "src/records/result_index.h"

#include <stdio.h>

/* From worst to best. */
typedef enum Ruling {
    RULING_WRONG,
    RULING_ERROR,
    RULING_SLOWER,
    RULING_MISSING,
    RULING_INCONCLUSIVE,
    RULING_NEW,
    RULING_FASTER,
    RULING_SAME,
    RULING_COUNT
} Ruling;

typedef struct Change {
    const IndexedCase *base, *fresh; /* one may be NULL */
    Ruling ruling;
    bool fails;
    bool wants_rounds;       /* more of them could settle it */
    double ratio, low, high; /* of the new time to the old, with its 95% interval; or NAN */
    double chance, threshold;
    double offset; /* under --relative, the logarithm of the yardstick's ratio; else 0 */
    const char *note;
} Change;

/* Borrows the rows. */
typedef struct Comparison {
    ResultIndex base, fresh;
    Change *changes; /* the worst first */
    size_t count, tally[RULING_COUNT], failures;
    size_t compared, settled; /* cases whose times were compared; those of them that are not inconclusive */
    bool is_relative;
} Comparison;

/* Results that cannot be compared are ERROR_USAGE. Free the comparison either way. */
bool gate_compare(const Results *base, const Results *fresh, const Rules *rules, Comparison *comparison,
                  Error *error);
void comparison_free(Comparison *comparison);
const char *ruling_name(Ruling ruling);

static inline const Row *change_row(const Change *change) {
    return (change->fresh ? change->fresh : change->base)->row;
}

/* print.c */
typedef enum GateFormat { GATE_TABLE, GATE_MARKDOWN, GATE_JUNIT } GateFormat;

/* `name` may be NULL for the default. */
bool gate_read_format(const char *name, GateFormat *format, Error *error);
void gate_print(const Comparison *comparison, GateFormat format, FILE *file);
/* Sets ERROR_WRONG if any case fails, or else ERROR_SYSTEM if no times were compared. */
void gate_conclude(const Comparison *comparison, Error *error);

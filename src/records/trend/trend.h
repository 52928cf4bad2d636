/* Each case over time: its change points, and a gate on the newest run. docs/trend.md has the rules. */
#pragma once

#include "src/records/gate/gate.h"
#include "src/records/trend/history.h"
#include "src/records/trend/steps.h"

enum { TREND_DEFAULT_RECENT = 3 };

/* A host, device, driver or library that gave way to another. */
typedef struct MachineChange {
    size_t run;
    const char *field, *before, *after;
} MachineChange;

typedef struct CaseTrend {
    const Track *track;
    Text name;
    Visit *timed;              /* the visits that have a time */
    Observation *observations; /* one for each of those */
    const char **changed;      /* likewise: the field of the machine that is new there, or NULL */
    size_t count;
    Steps steps;
    Ruling ruling;    /* of the newest run; RULING_COUNT if the case has no recent time */
    const char *note; /* why, or "" */
    bool fails;
} CaseTrend;

/* Borrows the entries. */
typedef struct Trend {
    History history;
    CaseTrend *cases; /* one for each track */
    size_t count;
    MachineChange *machine_changes; /* each once */
    size_t machine_change_count;
    size_t tally[RULING_COUNT + 1], failures, outliers;
    double noise; /* of the median case, as a share; NAN with too few runs */
} Trend;

/* Of the rules, it reads the thresholds, the excused cases and `is_strict`. A slowdown fails for `recent`
 * runs. Free the trend either way. */
bool trend_make(const Entry entries[], size_t count, const Rules *rules, size_t recent, Trend *trend,
                Error *error);
void trend_free(Trend *trend);

/* Whether the machine changed along with it. */
static inline bool step_is_explained(const CaseTrend *own, const Step *step) {
    return own->observations[step->at].is_expected;
}

/* print.c */
typedef struct ChangePoint {
    const CaseTrend *own;
    const Step *step;
    size_t run;
} ChangePoint;

/* By run, and then from the worst. The caller frees the list. */
ChangePoint *trend_list_changes(const Trend *trend, size_t *count);
/* "slower" or "faster". */
const char *step_direction(const Step *step);
/* A change in time, such as +5.1%, or 3.20x for a large one. */
Label step_label(const Step *step);
/* Half the width of its interval, in the same unit, or "". */
Label step_margin_label(const Step *step);
/* Appends how many runs and cases there are, and how noisy. */
void trend_describe_span(Text *text, const Trend *trend);
/* Appends what changed in the machines at this run, such as "the host changed from 'a' to 'b'". */
void trend_describe_machines(Text *text, const Trend *trend, size_t run);
/* Appends the gate's verdict, as one sentence. */
void trend_describe_verdict(Text *text, const Trend *trend);
/* Both to stdout. */
void trend_print(const Trend *trend);
void trend_print_json(const Trend *trend);

/* Which changes count, for the gate and for trends. */
#pragma once

#include "base/text.h"
#include "src/records/row.h"

typedef struct Rules {
    const Words *thresholds; /* each PERCENT or PATTERN=PERCENT; may be NULL */
    const Words *excused;    /* patterns of cases that may be missing; may be NULL */
    bool is_strict, is_relative;
    bool is_paired; /* each row is one round, and the two sides took turns */
    int looks;      /* how often the same growing results may be judged */
} Rules;

bool gate_check_rules(const Rules *rules, Error *error);
/* The least change that counts, as a share: by the last pattern that matches, or else the last plain one. */
double gate_threshold(const Row *row, const Rules *rules, double default_percent);
/* Whether the case may be missing. */
bool gate_excuses(const Row *row, const Rules *rules);
/* A change in its time that is too small for the timer to show. */
double gate_floor_ns(const Row *row);

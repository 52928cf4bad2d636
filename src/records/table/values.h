/* What a pivot's cell holds: one value of its rows, or a summary of it. */
#pragma once

#include "src/records/query/query.h"

typedef enum ValueKind { VALUE_COLUMN, VALUE_SPEEDUP, VALUE_STEP } ValueKind;
typedef enum SummaryKind { SUMMARY_MEAN, SUMMARY_LOWEST, SUMMARY_HIGHEST, SUMMARY_COUNT } SummaryKind;

typedef struct Value {
    ValueKind kind;
    const Column *column; /* of VALUE_COLUMN */
    SummaryKind summary;
} Value;

/* From --value and --summary. Failure is ERROR_USAGE. */
bool value_parse(const char *name, const char *summary, bool has_against, Value *value, Error *error);
/* Whether it compares across problems and sizes, so that its geometric mean says something. */
bool value_is_ratio(Value value);
bool value_is_text(Value value);
/* For people; or, if `is_raw`, for programs. */
const char *value_name(Value value, bool is_raw);
const char *value_summary_name(Value value);

/* The summary over the entries that have the value, which for one entry is that entry's. */
typedef struct Reading {
    Ratio figure;      /* NAN if none has it */
    const Entry *from; /* the lowest or the highest entry; or else the last */
    size_t count;
} Reading;

Reading value_read(Value value, const Entry entries[], size_t count);
/* Appends it for people, with its unit unless that is the `stated` one. */
void value_append(Text *text, Value value, Reading reading, const char *stated);

/* From a measured case to its row. */
#pragma once

#include "src/measure/sampler.h"
#include "src/records/row.h"

typedef struct Findings {
    const Outcome *outcome;
    Timing timing;
    double ceiling;      /* or NAN */
    Error ceiling_fault; /* why it may be missing or too low */
} Findings;

/* The row's strings are kept in `strings`, or borrowed from the arguments. */
Row rows_make(const Group *group, const Case *one, const Findings *findings, Words *strings);

/* The columns that say what the case is, and where it runs. */
Row rows_identify(const Group *group, const Case *one, Words *strings);
/* What `case_id` gives for the case's row. */
Label rows_id(const Group *group, const Case *one);

Status rows_status(const Error *failure);

/* Adds `key=value`, in order of key, for each setting that is off its default. `one` may be NULL. `encoded`
 * pairs are for the params column, and percent-encoded. The others are for a command line, and leave out what
 * no option sets. */
void rows_settings(const Group *group, const Case *one, bool encoded, Words *pairs);

/* For the kinds of fixture. */
void rows_add_pair(Words *pairs, const char *key, const char *value, bool encoded);
/* Moves the text into `strings`, made printable. */
const char *rows_keep_text(Words *strings, Text *text);

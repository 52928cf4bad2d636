/* A row's values, by name. A field is a column, a key of `params`, or one of these:
 *
 *     file      the results file, less the folders that all the files share
 *     problem   what was computed, apart from its size: "reduction f32 op=max"
 *     method    the keys of `params` that say how it was computed, and not what: "chunk=4096 isa=avx2"
 *     machine   the host and the device: "node7: NVIDIA H200"
 *     timing    "end-to-end" if the time includes transfers, and otherwise "resident"
 *     case      its case_name, without the host
 *
 * A key that has a column's name, as `config` has, is the field params.KEY. */
#pragma once

#include "base/text.h"
#include "src/records/row.h"

/* Borrows all that it points to. */
typedef struct Entry {
    const Row *row;
    const char *file;   /* or "" */
    const Column *y;    /* for a row that a plot derived, the one column that it is drawn by; else NULL */
    const Row *against; /* speedups_find: what its speed-up is over, or NULL */
    const Row *below;   /* steps_find: the rung that it builds on, or NULL */
} Entry;

/* Appends a field's value as the file has it: nothing if the entry has none, or has the default. */
void entry_append_field(Text *text, const Entry *entry, const char *name);
/* The same as a string, which the caller frees. */
char *entry_field(const Entry *entry, const char *name);
/* Appends it as people read it: 2^20 for a size, 4M for a chunk, and a default by its name. */
void entry_append_label(Text *text, const Entry *entry, const char *name);
/* NAN unless the field holds a number, or a size such as 64M. */
double entry_number(const Entry *entry, const char *name);
/* Whether the field has this value, in any letter case. A size matches however it is spelled (2^20, 1M,
 * 1048576), and a default matches "" and its name. */
bool entry_matches(const Entry *entry, const char *name, const char *wanted);
/* Adds the fields for the keys of the entry's `params` that `names` lacks. */
void entry_add_keys(const Entry *entry, Words *names);

/* Whether a key of `params` is part of the method, and so not of the problem. */
bool field_is_method(const char *key);
/* Fails with ERROR_USAGE, naming `option` and the valid fields, if no entry has this one. */
bool field_check(const Entry entries[], size_t count, const char *option, const char *name, Error *error);
/* Fails in the same way, with the values that the entries have, because none has `wanted`. */
bool field_fail_no_match(const Entry entries[], size_t count, const char *option, const char *name,
                         const char *wanted, Error *error);

/* What the commands that take selectors share: from options to a Selection, and words for its cases. */
#pragma once

#include "src/cli/options.h"
#include "src/measure/selection.h"

/* The operands name the workloads; none, or `all`, is every one. Free the selection either way. */
bool select_from(const Arguments *arguments, Purpose purpose, Selection *selection, Error *error);
/* 0 if --max-memory was not given. */
uint64_t select_max_memory(const Arguments *arguments, Error *error);

/* Appends the options that select exactly this case, for a shell. */
void select_describe(Text *text, const Group *group, const Case *one);
/* The cases of --dry-run, a line each. */
void select_print_cases(const CaseList *list);

/* Lists the cases unless `error` is set, and returns true if this process is to run them. Every rank must
 * call both of these; in the second, the others work for the one that leads. */
bool select_cases(Selection *selection, CaseList *list, Error *error);
void select_finish(const Selection *selection, const CaseList *list, bool leads, bool unguarded,
                   const Error *error);

/* Sets the error that a run with these counts, indexed by Status, ends in. */
void select_conclude(const size_t counts[4], bool no_skips, Error *error);

/* list.c */
/* Its sizes, types, options and variants. */
void list_workload(const Workload *workload);
/* Appends the option with its values, and what it means. */
void list_describe(const Parameter *parameter, Text *usage, Text *help);

/* The table that `run` prints for people: a section per workload, device, type and settings. */
#pragma once

#include "src/cli/winners.h"
#include "src/records/ratio.h"

/* The settings in which a section's cases differ. Each row then names its own. */
typedef struct Swept {
    bool threads, cache, isa;
    PipelineOptions switches;
} Swept;

/* Starts zeroed, apart from `list`. */
typedef struct Table {
    const CaseList *list;
    const Group *section; /* the first group of the open section, or NULL */
    bool started, has_library;
    int size_width, variant_width;
    Words notes;
    Swept swept;
    Winners winners;
    Text overlap; /* what the pipeline did at the last size */
    Text placing; /* where the user's rungs stood */
} Table;

void table_add(Table *table, const Group *group, const Row rows[]);
/* Ends the open section, with its notes and its winner. */
void table_finish(Table *table);
/* "-" for what is unknown. */
Label table_number(double value, int decimals, const char *suffix);
/* Prints a column of ratios; or its heading, if that is not NULL. */
void table_print_ratio(const char *heading, Ratio ratio);

/* table_extras.c: the columns that end-to-end runs, device groups and ranks add to `row`, one of the group's
 * `rows`; or for NULL their headings. */
void table_print_extras(const Group *group, const Row rows[], const Row *row);
/* The GPU against the CPU, for each problem among the rows of end-to-end runs. */
void table_print_verdicts(const Row rows[], size_t count);

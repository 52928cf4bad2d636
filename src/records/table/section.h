/* The table that `run` prints as it measures, and `table` from stored rows. It has a section for each problem
 * on each device, which takes its rows one size at a time. */
#pragma once

#include "src/records/table/figures.h"
#include "src/records/table/grid.h"
#include "src/records/table/winners.h"

/* What the rows of one section have in common, apart from the file. */
#define FIELDS_OF_SECTION "problem backend machine device_index split ranks timing label"

/* Starts zeroed, apart from the first four. */
typedef struct Section {
    TableFormat format;
    const char *against; /* as --against gave it, or NULL */
    bool names_host, names_file;

    bool has_started; /* some section has been printed */
    bool is_open, has_answers, has_sizes, has_several_sizes;
    TableGrid grid;
    Words fields;  /* that name a line, after its variant */
    bool *figures; /* for each of figure_columns, whether the section has it */
    Words notes, baselines;
    Winners winners;
    Text answer, overlap; /* at the last size */
    Words placings;       /* of the user's rungs */
} Section;

/* Prints the title. `plan` has all the rows that are to come, or stand-ins for them (see FigureColumn), with
 * their `against`. */
void section_open(Section *section, Entry plan[], size_t count);
/* Takes the rows of one size. */
void section_add(Section *section, Entry entries[], size_t count);
/* Prints the notes and the winner. It does nothing if no section is open. */
void section_close(Section *section);

/* The GPU against the CPU, for each problem among the rows of end-to-end runs. */
void section_print_verdicts(TableFormat format, const Entry entries[], size_t count);

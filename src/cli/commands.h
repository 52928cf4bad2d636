/* The commands. Each sets `error` to fail; its kind is the exit code. */
#pragma once

#include "src/check/check.h"
#include "src/cli/options.h"
#include "src/measure/rehearsal.h"
#include "src/records/gate/gate.h"
#include "src/records/query/filtered_rows.h"
#include "src/records/trend/trend.h"

typedef struct Command {
    const char *name;
    unsigned bit;
    const char *operands; /* NULL if it takes none */
    const char *summary, *examples;
    void (*run)(const Arguments *arguments, Error *error);
} Command;

/* Ends with a zeroed entry. */
extern const Command commands[];

/* Sets up signals and threads; before anything else in a program. */
void commands_start(void);
/* The whole program, given the words after its name. Returns the exit code. Under MPI every rank calls it,
 * and only the first prints or fails; otherwise `ranks` is NULL. */
int commands_main(char *const words[], const Ranks *ranks);

void devices_command(const Arguments *arguments, Error *error);
void peak_command(const Arguments *arguments, Error *error);
void list_command(const Arguments *arguments, Error *error);
void run_command(const Arguments *arguments, Error *error);
void verify_command(const Arguments *arguments, Error *error);
void new_command(const Arguments *arguments, Error *error);
void tune_command(const Arguments *arguments, Error *error);
void compile_command(const Arguments *arguments, Error *error);
void report_command(const Arguments *arguments, Error *error);
void trend_command(const Arguments *arguments, Error *error);
void compare_command(const Arguments *arguments, Error *error);
void ab_command(const Arguments *arguments, Error *error);
void export_command(const Arguments *arguments, Error *error);
void manual_command(const Arguments *arguments, Error *error);
void completion_command(const Arguments *arguments, Error *error);
void check_command(const Arguments *arguments, Error *error);
void table_command(const Arguments *arguments, Error *error);
void plot_command(const Arguments *arguments, Error *error);

/* check_ranks.c: check_measure on every rank, each with its own device. The first gets all the rows, and
 * alone returns true. Every rank calls it, with an error too. */
bool check_measure_ranks(const CheckPlan *plan, const Ranks *ranks, Results *results, Error *error);

/* catalogue.c: lets the readers of results ask about rungs and defaults. */
void catalogue_start(void);

/* compile.c: compiles what the rehearsal found, with progress, and frees it. */
void compile_ahead(const Arguments *arguments, Rehearsal *rehearsal);

/* compare.c: the options that both gates take. */
Rules compare_read_rules(const Arguments *arguments, GateFormat *format, Error *error);

/* check.c: what the options expect of a fleet, with no baseline. */
Criteria check_read_criteria(const Arguments *arguments, Error *error);
/* Ends rows whose file was cut off with one that fails their last node. */
void check_mark_cut(Results *file);

/* report.c: whether the name is a page's; and the report on these rows. `trend` may be NULL. */
bool report_is_page(const char *path);
void report_write_page(const Arguments *arguments, const FilteredRows *filtered, const char *output,
                       const Trend *trend, Error *error);

/* help.c */
extern const char *const exit_meanings[ERROR_SYSTEM + 1];
Label help_usage(const Option *option);
void help_overview(void);
/* If `words` name workloads, it gives their options. */
void help_command(const Command *command, char *const words[]);

/* Flushes stdout. A failure, now or earlier, is ERROR_SYSTEM. A closed pipe is none: the rest of the output
 * is dropped, and the command goes on to finish its files and to give its exit code. */
bool stdout_flush(Error *error);
/* The same for long work whose only product is its output. A closed pipe ends that, as SIGPIPE would. */
bool stdout_flush_or_stop(Error *error);

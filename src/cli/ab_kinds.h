/* The kinds of program that `ab` runs: what each is told, and how its results come back. */
#pragma once

#include "src/records/gate/gate.h"

typedef struct Program {
    const char *title, *path;
    const char *new_path; /* of NEW, for both */
    bool is_new;
    double limit_ns; /* on one process; 0 for none */
} Program;

typedef struct ProgramKind {
    const char *name;
    bool needs_arguments;
    /* Makes the arguments of every run from those that the user gave. */
    void (*choose_arguments)(char *const given[], size_t count, Words *chosen, Error *error);
    /* One more argument, which keeps a run to the cases that want more rounds; empty if all must run. NULL
     * for a kind that has none. */
    Text (*narrow)(const Comparison *comparison);
    /* Runs one process. `command` starts with the program, and may be added to. Free the rows either way. */
    void (*run)(const Program *program, Words *command, Results *rows, Error *error);
    double usual_limit_ns; /* for programs that cannot end their own endless loops */
} ProgramKind;

/* `name` may be NULL for the default, which is also what a failure gives. Two source files
 * among the operands choose a kind of their own. */
const ProgramKind *program_kind_find(const char *name, const Words *operands, Error *error);

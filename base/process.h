/* Runs other programs, never through a shell. */
#pragma once

#include "base/error.h"
#include "base/text.h"

typedef struct ProcessResult {
    int status; /* the exit status, or 128 plus the signal that ended it */
    Text output, errors;
    bool has_timed_out;
} ProcessResult;

/* Runs arguments[0], found on the PATH, with `input` as its stdin, and waits for it. `arguments` ends with
 * NULL. A status other than 0 is no failure. ERROR_LIMIT if there is no such program, else ERROR_SYSTEM.
 * Free the result in either case. If this process ends first, by any signal, the program and its children
 * end too. They cannot read the terminal. One thread at a time may call this. */
bool process_run(const char *const arguments[], const char *input, ProcessResult *result, Error *error);
/* The same, but it ends the program and its children after `limit_ns`, unless that is 0. */
bool process_run_within(double limit_ns, const char *const arguments[], const char *input,
                        ProcessResult *result, Error *error);
void process_result_free(ProcessResult *result);

/* The file that process_run would run for `program`; empty if the PATH has none. */
Text process_find(const char *program);

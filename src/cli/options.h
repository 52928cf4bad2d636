/* The option table, which drives parsing and help (options.c), and a parsed command line (arguments.c). */
#pragma once

#include "base/text.h"
#include "src/schedule/ranks.h"

/* A bit for each command that takes options. */
enum {
    FOR_DEVICES = 1 << 0,
    FOR_PEAK = 1 << 1,
    FOR_LIST = 1 << 2,
    FOR_RUN = 1 << 3,
    FOR_VERIFY = 1 << 4,
    FOR_PLOT = 1 << 5,
    FOR_CHECK = 1 << 6,
    FOR_REPORT = 1 << 7,
    FOR_COMPARE = 1 << 8,
    FOR_AB = 1 << 9,
    FOR_EXPORT = 1 << 10,
    FOR_COMPILE = 1 << 11,
    FOR_EXPLAIN = 1 << 14,
    FOR_NEW = 1 << 25,
    FOR_TUNE = 1 << 16,
    FOR_TABLE = 1 << 20,
    FOR_TREND = 1 << 21,
};

typedef enum OptionKind {
    OPTION_FLAG,
    OPTION_VALUE,    /* given once */
    OPTION_OPTIONAL, /* a flag, or with a value */
    OPTION_REPEATED, /* each use adds one value, commas and all */
    OPTION_LIST,     /* a comma list; each use adds to it */
    OPTION_TEXTS,    /* a list to which each use adds one value, commas and all */
    OPTION_CHOICES,  /* a comma list from those in `value`; bare, all of them */
} OptionKind;

typedef struct Option {
    const char *name;
    OptionKind kind;
    unsigned commands;
    const char *value, *help;
} Option;

/* Ends with a zeroed entry. `run` and `verify` also take each workload's parameters, as lists. */
extern const Option options[];
/* Whether the command selects cases, and so takes those. */
bool options_take_parameters(unsigned bit);

typedef struct Given {
    const char *name;
    OptionKind kind;
    Words values;
} Given;

typedef struct Arguments {
    const char *command;
    unsigned bit;
    char *const *words; /* as they were given, after the command's name */
    Words operands;
    Given *given;
    size_t count;
    Words unlisted;     /* names of given options that only a workload in a file can have declared */
    size_t dashes;      /* how many operands came before `--`, if there was one */
    const Ranks *ranks; /* of the MPI job that runs the command, or NULL */
} Arguments;

/* Parses the words after the command's name. Free the result whether or not this succeeds. */
bool arguments_parse(Arguments *arguments, const char *command, unsigned bit, char *const words[],
                     Error *error);
void arguments_free(Arguments *arguments);

/* NULL if the option was not given. */
const Words *arguments_values(const Arguments *arguments, const char *name);
/* NULL if the option was not given; "" for a flag. */
const char *arguments_value(const Arguments *arguments, const char *name);
/* Reads an option in seconds, and leaves `nanoseconds` alone if it was not given. */
void arguments_seconds(const Arguments *arguments, const char *name, double *nanoseconds, Error *error);
/* Reads a whole number in [least, most], or gives `fallback`. */
int arguments_count(const Arguments *arguments, const char *name, int least, int most, int fallback,
                    Error *error);
/* The position of the option's value among `choices`, which have spaces between them; by default 0. */
int arguments_choice(const Arguments *arguments, const char *name, const char *choices, Error *error);

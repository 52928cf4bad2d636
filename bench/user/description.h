/* What the `describe` function of a user's file says of one problem. */
#pragma once

#include "bench/user/user.h"

enum { MOST_OPTIONS = ENTRY_SIZES - SHAPE_MAX_RANK };

typedef struct DescribedSize {
    const char *name;
    uint64_t on_gpus, on_cpus;
} DescribedSize;

typedef struct DescribedOption {
    const char *name, *help;
    const char *choices; /* with commas between; NULL for a number */
    uint64_t usual, least, most;
} DescribedOption;

typedef struct DescribedArray {
    const char *name;
    Type type;
    Shape shape;
    UserFunction *make;
} DescribedArray;

typedef struct DescribedRung {
    const char *name, *idea;
    const char *file; /* of a library's rung, which has no functions here */
    UserFunction *solve, *prepare;
    bool is_on_cpu;
} DescribedRung;

typedef struct Description {
    const char *summary, *item_name; /* may be NULL */
    double flops, items, bytes;
    double tolerance; /* negative if it was not set */
    DescribedSize sizes[SHAPE_MAX_RANK];
    DescribedOption options[MOST_OPTIONS];
    DescribedArray inputs[PROBLEM_PORTS], outputs[PROBLEM_PORTS];
    int size_count, option_count, input_count, output_count;
    DescribedRung *rungs;
    size_t rung_count;
    UserFunction *reference;
    const char *unmet; /* the reason of the first gpubench_require that failed, or NULL */
    Words texts;       /* owns the strings above */
} Description;

/* Calls the file's `describe`. With no problem, it sees the default size for CPUs and the default options. A
 * mistake in it, or a crash, is ERROR_USAGE. Free the description either way. */
bool description_read(const UserCode *code, const Problem *problem, Description *description, Error *error);
/* Whether they declare the same sizes, options and arrays, and, if asked, arrays of the same shapes. */
bool descriptions_agree(const Description *a, const Description *b, bool with_shapes);
void description_free(Description *description);

/* Whether the text is fit to name a rung or a workload. */
bool description_is_name(const char *text);
enum { LONGEST_NAME = 40 };

/* sizes.c: the sizes to run, sweep and verify, from the declared defaults. `verify` is short if `is_brief`.
 * The strings are kept in `texts`. */
Sizes description_sizes(const Description *description, bool is_gpu, bool is_brief, Words *texts);

/* reference.c. `numbers` are the problem's sizes and then its options. */
bool description_fill(const Description *description, const uint64_t numbers[ENTRY_SIZES], Problem *problem,
                      Error *error);
void description_check(const Description *description, const Problem *problem, const void *const outputs[],
                       Verdict *verdict);

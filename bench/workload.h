/* A workload and its ladder of variants. `list`, `--help`, `run`, `verify` and the tests all read these
 * tables, and know no workload by name. */
#pragma once

#include "bench/entry.h"
#include "bench/split.h"

typedef enum ParameterKind {
    PARAMETER_WHOLE, /* Setting.number, in [least, most] */
    PARAMETER_REAL,  /* Setting.real, in [lowest, highest] */
    PARAMETER_TEXT,  /* Setting.text, of `least` to `most` bytes; the option is repeated, not split at commas
                      */
} ParameterKind;

/* An option of the workload's own. With `choices` it is one of them, the first by default; else it is a
 * value of its `kind`, whose default the workload decides when it is not given. */
typedef struct Parameter {
    const char *name, *help;
    const char *const *choices; /* ends with NULL */
    uint64_t least, most;
    const char *fallback; /* a value's default, if it is a fixed one, so that giving it changes nothing */
    /* What `verify` and `verify --quick` sweep, as comma lists. NULL is every choice, or a value's default.
     */
    const char *verify, *verify_quick;
    ParameterKind kind;
    double lowest, highest;
    /* If set, no choice is the default: `run` sweeps this comma list, and every row names its choice. */
    const char *sweep;
    /* If set, the value is the index of a second device of the same backend (remote.h). It exists where this
     * holds for the settings before it. `run` sweeps the other devices; with none, the setting is not given.
     */
    bool (*names_peer)(const Problem *problem);
} Parameter;

enum {
    VARIANT_BLOCK = 1,      /* honours --block */
    VARIANT_ISA = 2,        /* has paths for several instruction sets, and honours --isa */
    VARIANT_HOST_TIMED = 4, /* copies to the host or waits for it, so the host's clock times it */
    VARIANT_LIBRARY = 8,    /* a peer, not our code */
    VARIANT_STEP_BACK = 16, /* slower on purpose, so it is no base for the next rung's gain */
    VARIANT_APART = 32,     /* uses other arithmetic than the type names, so it is ranked apart */
    VARIANT_TUNED = 64,     /* the top of a backend's ladder */
    VARIANT_USER = 128,     /* from a user's own file */
    VARIANT_SOURCE = 256,   /* of those, one that --source added to a ladder */
};

typedef struct UserCode UserCode;

struct Variant {
    const char *name;
    const char *idea; /* the one thing that it adds to the rung below */
    unsigned backends, flags;
    /* Untimed, and optional: asks the job for scratch and kernels, makes plans, or skips. */
    void (*prepare)(Job *job);
    /* Timed: everything needed for the answer. It runs many times for one `prepare`. */
    void (*run)(Job *job);

    /* The rest is optional. */
    bool (*applies)(const Problem *problem); /* by type and settings, never by size; false makes no row */
    void (*restore)(Job *job);               /* untimed, before each run: for code that works in place */
    void (*collect)(Job *job);               /* untimed, before the check: for an answer left on the host */
    /* Changes the demands for a variant that uses other units than the problem implies. */
    void (*adjust_work)(const Problem *problem, const DeviceInfo *device, Work *work);
    /* For code that takes seconds to prepare: the problems of `verify` that it runs, unless sizes are given.
     */
    bool (*is_verified)(const Problem *problem);
    const ConfigList *configs; /* its `prepare` honours job->config, and calls job_use_config */
    const UserCode *user;      /* of VARIANT_USER; see user/user.h */
};

/* As the command line would give them. */
typedef struct Sizes {
    const char *size, *shmoo; /* the second may be a list too */
    const char *verify, *verify_quick;
    const char *verify_huge; /* tried at the default settings only, where memory allows; may be NULL */
} Sizes;

struct Workload {
    const char *name, *summary;
    const char *size_counts;     /* workloads can share a --size only if this reads the same */
    const Type *types;           /* ends with TYPE_NONE; the first is the default. TYPE_BYTE ignores --type */
    const Parameter *parameters; /* ends with a zeroed entry */
    const Variant *variants;     /* likewise; from the lowest rung up, then libraries */
    int most_inputs;             /* --input files */

    /* From the type and the settings. CPU devices get smaller sizes. */
    Sizes (*sizes)(const Problem *problem, bool is_gpu);
    /* Reads source->paths into its arrays, and sets its shape and type. */
    bool (*load)(Source *source, Error *error);
    /* Completes the shape, and sets the elements, the ports' sizes and the work; allocates nothing. A shape
     * or input that makes no sense is ERROR_USAGE; a problem that has no answer is ERROR_LIMIT. */
    bool (*plan)(Problem *problem, Error *error);
    /* Makes or takes the input, and works out the reference. */
    bool (*fill)(Problem *problem, Error *error);
    /* `outputs` are on the host. `verdict` starts zeroed. */
    void (*check)(const Problem *problem, const void *const outputs[], Verdict *verdict);
    /* Writes a checked answer to the user's --output. NULL if there is no answer to keep. */
    bool (*save)(const Problem *problem, const void *const outputs[], const char *path, Error *error);

    /* How a problem divides into chunks; NULL if none does. */
    const Splitting *splitting;
    const UserInterface *user; /* NULL if it takes no --source */
    bool is_probe;             /* our own brief measure of the hardware: warm, and checked only once */
    bool input_leaves_size;    /* --input is not what --size counts, so the two go together */
    /* Optional: about halves the work by some setting, for forecasts, or returns false to have the size
     * halved. */
    bool (*lighten)(Problem *problem);
};

/* Ends with NULL. */
extern const Workload *const workloads[];
/* The probes behind `peak`; not in the list. */
extern const Workload ceiling_workload;

const Workload *workload_find(const char *name);
/* The user's file that describes the workload, or NULL for a built-in one. */
const char *workload_file(const Workload *workload);
/* Whether the variant makes a case of the problem, on a backend that it has. */
bool variant_applies(const Variant *variant, const Problem *problem);

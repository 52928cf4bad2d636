/* A problem: one workload's settings, size and input, the same for every variant and device. */
#pragma once

#include "base/array.h"
#include "base/text.h"

typedef struct Workload Workload;

enum { PROBLEM_PORTS = 4, PROBLEM_SETTINGS = 20 };

/* What a device can do at best in a given time. */
typedef enum Ceiling {
    CEILING_NONE,
    CEILING_READ,    /* bytes */
    CEILING_COPY,    /* bytes read plus bytes written */
    CEILING_FMA_F32, /* FLOP, as are the next seven */
    CEILING_FMA_F64,
    CEILING_TENSOR_BF16,
    CEILING_TENSOR_TF32,
    CEILING_TENSOR_F16,
    CEILING_TENSOR_E4M3,
    CEILING_TENSOR_I8,
    CEILING_TENSOR_F64,
    CEILING_UPLOAD, /* bytes over the host link, from pinned memory */
    CEILING_DOWNLOAD,
    CEILING_DUPLEX,
    CEILING_LAUNCH, /* empty launches */
    CEILING_COUNT
} Ceiling;

/* The least that any method must ask of one ceiling. */
typedef struct Demand {
    Ceiling ceiling;
    double amount;
} Demand;

/* The rate is `amount` per nanosecond, so the unit starts with G. The ceiling is that rate at the longer of
 * the two demands' times. */
typedef struct Work {
    double amount;
    const char *unit;
    Demand memory, arithmetic;
} Work;

/* One input or output buffer. */
typedef struct Port {
    uint64_t bytes;
    /* If not 0, the host holds only this much: an input repeats it, and of an output only the end is checked.
     */
    uint64_t host_bytes;
    const void *data; /* of an input, on the host */
    bool is_control;  /* an input that holds lengths or settings, which the audit must not alter */
} Port;

/* The value of one of the workload's Parameters. */
typedef struct Setting {
    uint64_t number; /* the index of a choice, or an integer */
    bool given;      /* off the default */
    double real;
    const char *text; /* outlives the problem; NULL if there is neither a value nor a default */
    bool is_explicit; /* an option set this value, even if to the default */
} Setting;

/* The user's --input files, loaded once for the whole run. */
typedef struct Source {
    Words paths;
    const char *column;
    uint64_t most_held; /* a larger file should be streamed, if the workload can: see source_load_bytes */
    const Workload *workload;
    bool is_type_given; /* by --type, which alone allows a conversion that changes a value */
    Array arrays[PROBLEM_PORTS];
    Shape shape; /* the size that they fix, as --size would give it */
    Type type;   /* the type to use unless --type asks for another */
    uint64_t hash;
} Source;

typedef struct Problem {
    const Workload *workload;
    Type type;
    Shape shape;
    Setting settings[PROBLEM_SETTINGS];
    uint64_t seed;
    const Source *source; /* NULL for generated input */
    uint64_t origin;      /* of a chunk, its first unit in the whole (split.h); for `fill` alone to read */

    /* Set by the workload's `plan`. An unused port has no bytes. */
    uint64_t elements;
    Port inputs[PROBLEM_PORTS], outputs[PROBLEM_PORTS];
    Work work;
    bool is_timed_once; /* a whole application, too long to repeat */

    /* Set by its `fill`. */
    void *reference; /* without it, `check` only describes the answer */
    void **owned;
    size_t owned_count;
} Problem;

/* What a checker found. */
typedef struct Verdict {
    char answer[128];
    double error;  /* the measured numerical error */
    Error failure; /* ERROR_WRONG, with the first wrong index and both values */
    /* A literal, for the row's warning, if the answer passed a check too weak to verify it. */
    const char *caveat;
} Verdict;

static inline uint64_t port_host_bytes(const Port *port) {
    return port->host_bytes ? port->host_bytes : port->bytes;
}

/* Bulk memory, not zeroed, that lives until problem_release. Too much is ERROR_LIMIT, and gives NULL. */
void *problem_allocate(Problem *problem, uint64_t bytes, Error *error);
/* Allocates input `port`, for the caller to fill. */
void *problem_new_input(Problem *problem, int port, Error *error);
/* Makes `array` input `port`: borrowed if it has the `type` already, else converted. */
bool problem_take_input(Problem *problem, int port, const Array *array, Type type, Error *error);
/* Frees what `fill` made. */
void problem_release(Problem *problem);

/* A `load` for workloads over the raw bytes of one file. It may map the file, so whatever reads all of the
 * input calls problem_forget on each few megabytes that it is done with. */
bool source_load_bytes(Source *source, Error *error);
void problem_forget(const Problem *problem, const void *input, uint64_t bytes);
bool problem_is_streamed(const Problem *problem);

bool settings_equal(Setting a, Setting b);
/* Whether two problems differ in nothing but size. */
bool problems_alike(const Problem *a, const Problem *b);
/* Whether they have the same size too. */
bool problems_equal(const Problem *a, const Problem *b);

/* The bytes of all ports. */
uint64_t problem_bytes(const Problem *problem);

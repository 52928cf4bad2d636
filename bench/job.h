/* A job: one variant at work on one problem on one device. It owns whatever the variant asks it for.
 *
 * Errors stick to the device, so `prepare` and `run` return nothing. Test job_ok before using a pointer that
 * a job_ call gave; spans and kernels can be passed on untested. */
#pragma once

#include "bench/config.h"

typedef struct Variant Variant;

typedef struct Cleanup {
    void (*release)(void *resource);
    void *resource;
} Cleanup;

/* Which curve of the memory hierarchy a case is a point of. */
typedef enum Hierarchy { HIERARCHY_NONE, HIERARCHY_LATENCY, HIERARCHY_BANDWIDTH } Hierarchy;

/* What a variant's `prepare` tells the row. */
typedef struct JobNotes {
    char library[128];  /* an adapter's library, with the version */
    const char *caveat; /* a literal, if the time is not the best that the library could do */
    char config[128];   /* see job_use_config */
    uint64_t repeats;   /* if not 0, a run does the problem's work this often, and its time is divided */
    double gigahertz;   /* if not 0, the device's clock, so that the time is given in cycles too */
    int patience;       /* if not 0, it is sampled this many times as long as --min-time */
    Hierarchy hierarchy;
} JobNotes;

typedef struct Job {
    const Problem *problem;
    Device *device;
    Queue *queue;
    Span inputs[PROBLEM_PORTS], outputs[PROBLEM_PORTS]; /* a variant leaves its inputs as they were */
    int threads; /* on the CPU backends: use all of them or one (see threads_pin) */
    int block;   /* the user's --block, or 0 for the variant's choice */
    Isa isa;
    int config;      /* the candidate that --config or a tuning table chose, or CONFIG_AUTO */
    bool is_untimed; /* it is only checked, so a library need not search for its fastest plan */
    void *state;     /* the variant's own */
    void (*chosen_run)(struct Job *job); /* for job_run_chosen */
    JobNotes notes;

    /* The job's own. */
    const Variant *variant;
    bool has_used_config;
    Span *buffers;
    Pinned *pins;
    Cleanup *cleanups;
    size_t buffer_count, pin_count, cleanup_count;
    const Program *last_program;
    double cached_build_ns; /* what its kernels cost when an earlier job built them */
} Job;

static inline bool job_ok(const Job *job) {
    return device_ok(job->device);
}

/* The case cannot run here, for a reason that the user will read. */
void job_skip(Job *job, const char *format, ...) PRINTF_LIKE(2);
/* Something broke: a library call, say. */
void job_fail(Job *job, const char *format, ...) PRINTF_LIKE(2);

/* Makes job->state, zeroed. Never NULL. */
void *job_state(Job *job, size_t size);
/* Device memory, filled with 0xff bytes so that nothing comes to rely on its contents. */
Span job_scratch(Job *job, uint64_t bytes);
/* Device memory holding a copy of `data`, which the caller may free at once. */
Span job_constant(Job *job, const void *data, uint64_t bytes);
void *job_pinned(Job *job, uint64_t bytes);
/* Has `release(resource)` called when the job ends; the last deferred goes first. */
void job_defer(Job *job, void (*release)(void *resource), void *resource);

/* The defines are a printf format, such as "TYPE=%s BLOCK=%d". */
Kernel *job_kernel(Job *job, const Module *module, const char *name, const char *defines, ...) PRINTF_LIKE(4);
/* For a module that takes no defines. */
Kernel *job_plain_kernel(Job *job, const Module *module, const char *name);
/* Records that a candidate of the variant's ConfigList runs. A plan of several passes may use several. */
void job_use_config(Job *job, int index);
/* The user's --block, or else the largest power of two up to `wanted` that the device and `kernel` allow.
 * `kernel` may be NULL. */
uint32_t job_block(const Job *job, const Kernel *kernel, uint32_t wanted);
/* The job's threads, or 1 if `bytes` is too little to repay waking them. */
int job_threads_for(const Job *job, uint64_t bytes);

/* The `run` of a variant whose `prepare` chooses among several ways, and sets job->chosen_run. */
void job_run_chosen(Job *job);

#define JOB_LAUNCH(job, kernel, grid, ...) QUEUE_LAUNCH((job)->queue, kernel, grid, __VA_ARGS__)

/* For the runner. `config` is the name that --config forces, or NULL. */
void job_prepare(Job *job, const Variant *variant, const char *config);
bool job_guards_intact(const Job *job);
void job_release(Job *job);

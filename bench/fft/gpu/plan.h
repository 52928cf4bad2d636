/* The GPU's `tuned`. A plan is the launches that make up a transform or the filter, on CUDA and OpenCL alike.
 *
 *     tuned.c   takes the problem one axis at a time
 *     axis.c    divides an axis into passes, and chirp.c those that have a large prime factor
 *     tile.c    chooses a pass's radices, and how a block's threads share its lines
 *     pass.c    compiles pass.cl for that, and makes its tables
 *     fused.c   makes one launch of two passes, for a large batch
 *     plan.c    gives the launches their buffers, and runs them */
#pragma once

#include "bench/fft/gpu/configs.h"
#include "bench/fft/gpu/pass.h"

/* The array that an axis reads or writes. All zeros is a plain complex one. */
typedef struct End {
    Form form;
    uint64_t columns; /* of FORM_HALF and FORM_PAIRED */
    /* Unless empty, one for each point that the array has along the axis; the rest is padding. */
    Span factors;
    bool subtracts; /* from the problem's input */
} End;

/* The transforms along the middle axis of [outer][length][inner]. */
typedef struct Axis {
    uint64_t outer, length, inner;
    bool inverse; /* and scaled by 1 / length */
    End from, to;
    /* Unless 0: the lines are rows of images of `height`, and take this radix of their columns (fold.cu.h).
     */
    uint64_t fold, height;
} Axis;

static inline uint64_t axis_points(Axis axis) {
    return axis.outer * axis.length * axis.inner;
}

/* What one pass takes of an axis. */
typedef struct Factor {
    Axis axis;
    uint64_t before; /* the product of the lengths of the passes before it */
    uint64_t length;
    Action action;
} Factor;

static inline uint64_t factor_lines(Factor factor) {
    return axis_points(factor.axis) / factor.length;
}

static inline uint64_t factor_read_stride(Factor factor) {
    return factor.axis.length / factor.length * factor.axis.inner;
}

/* The lines that a block takes, and how. stages.cl.h and pass.cl.h explain the members. */
typedef struct Tile {
    unsigned length; /* 0 if there is none. For ACTION_CONVOLVE, the padded length */
    unsigned radices[MOST_STAGES], line_threads, points;
    unsigned lines, pitch, blocks, ahead;
    bool is_staged;
    double cost; /* for a point, in about the time of a stage */
    const FftConfig *config;
} Tile;

/* One launch, with the arguments of PASS_PARAMETERS. A table that it does not need is empty. */
typedef struct Step {
    Kernel *kernel; /* a pass has none until plan_compile */
    Grid grid;
    Span from, to;
    Span roots;    /* the twiddle factors between stages (stages.cl.h), for each of its transforms */
    Span twiddles; /* those between passes (pass.cl.h), or a fold's */
    Span chirp;    /* the spectrum of the convolution's kernel, and then the chirp itself */
    Span given_factors, kept_factors;
    Span pair_roots; /* the roots of the real row's length, for FORM_PAIRED */
    Span image;
    Pass pass;
    double scale;
    uint64_t bytes; /* written */
    bool in_place;  /* `from` may be `to` */
    Factor factor;
    Tile tile; /* zeros for a pointwise kernel */
} Step;

typedef struct Plan {
    const Problem *problem;
    const DeviceInfo *device;
    Error *error;            /* ERROR_LIMIT if the device cannot run the problem */
    Job *job;                /* NULL in a dry run, which chooses the steps but makes no kernels or tables */
    const FftConfig *forced; /* by --config, for every pass that it can serve; or NULL */
    Step *steps;
    size_t step_count;
    Span input, output;
    /* Unless NULL, the kernel that takes the place of two steps, and what it needs. */
    Kernel *fused;
    Grid grid;
    Span counters;
    Rounds rounds;
} Plan;

/* ---- plan.c ---- */

/* Empty. The job owns it. */
Plan *plan_new(Job *job);
uint64_t plan_point_bytes(const Plan *plan);
uint64_t plan_table_entries(const Plan *plan, Span table);
/* Sets the error, and gives false, if kernels cannot index that many points. */
bool plan_can_index(const Plan *plan, uint64_t points);
/* These give the new step, which is valid until the next is added. The second is a kernel of pointwise.cl,
 * which writes a point for each of the pass's count. */
Step *plan_add(Plan *plan, Step step);
Step *plan_add_pointwise(Plan *plan, const char *name, uint64_t count, Pass pass);
/* A table on the device, in the problem's type, whose entries are `entry(index, context)`. */
Span plan_table(const Plan *plan, uint64_t count, Complex (*entry)(uint64_t, const void *),
                const void *context);
/* Chains the steps from `input` to `output`, through at most two scratch buffers. */
void plan_connect(Plan *plan, Span input, Span output);
/* Gets the kernels of the passes, a launch for each. */
void plan_compile(Plan *plan);
void plan_run(const Plan *plan);

/* ---- tile.c ---- */

/* The forced configuration's tile if that can serve the pass, and else the planner's own. */
Tile tile_choose(const Plan *plan, Factor factor);

/* ---- pass.c ---- */

/* The caller gives a convolution's `twiddles` and `chirp` in `step`, which is otherwise zero. */
void pass_add(Plan *plan, Factor factor, Tile tile, Step step);

/* For `step`, and for the `second` of fused.cu unless that is NULL, with `blocks` on a multiprocessor. */
Kernel *pass_kernel(const Plan *plan, const Module *module, const char *name, const Step *step,
                    const Step *second, uint64_t blocks);

/* ---- fused.c ---- */

/* Takes the place of plan_compile, if it gives true. */
bool plan_fuse(Plan *plan);

/* ---- axis.c ---- */

/* What is left of `length` without its prime factors that can be radices. */
uint64_t axis_rough_part(uint64_t length);
/* Whether a pass would have a few long lines, and so leave most of the device idle. */
bool axis_leaves_idle(const Plan *plan, Factor factor, uint64_t tile_length);
/* The passes that follow those whose lengths multiply to `before`, which took the rough part. */
void axis_add_smooth(Plan *plan, Axis axis, uint64_t before);

/* ---- chirp.c ---- */

/* Any length. */
void axis_add(Plan *plan, Axis axis);

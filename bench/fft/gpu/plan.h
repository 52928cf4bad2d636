/* The GPU's `tuned`. A plan is the launches that make up a transform or the filter, on CUDA and OpenCL alike.
 * Start at tuned.c, which hands each axis to axis_add. */
#pragma once

#include "bench/fft/gpu/configs.h"
#include "bench/fft/gpu/pass.h"

/* One launch, with the arguments of PASS_PARAMETERS. */
typedef struct Step {
    Kernel *kernel;
    Grid grid;
    Span from, to, roots, extra;
    Pass pass;
    double scale;            /* 0 is 1 */
    uint64_t bytes;          /* written */
    bool in_place;           /* `from` may be `to` */
    bool shares_kernel;      /* see in_place.c */
    const FftConfig *config; /* NULL for a pointwise kernel */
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
    Span roots; /* see tile_roots */
} Plan;

/* The transforms along the middle axis of [outer][length][inner]. */
typedef struct Axis {
    uint64_t outer, length, inner;
    bool inverse; /* and scaled by 1 / length */
    /* Unless empty, a factor for each point that the input has, before it is padded to `length`; and for each
     * that the output keeps. */
    Span given_factors, kept_factors;
} Axis;

static inline uint64_t axis_points(Axis axis) {
    return axis.outer * axis.length * axis.inner;
}

/* ---- plan.c ---- */

/* Empty. The job owns it. */
Plan *plan_new(Job *job);
/* Whether --config forces a kernel of this family. */
bool plan_forces(const Plan *plan, Family family);
/* The kernel of the problem's TYPE, with further `defines` that each start with a space. NULL in a dry run.
 */
Kernel *plan_kernel(const Plan *plan, const Module *module, const char *name, const char *defines);
/* As job_block. */
uint32_t plan_block(const Plan *plan, const Kernel *kernel, uint32_t wanted);
uint64_t plan_point_bytes(const Plan *plan);
/* Sets the error, and gives false, if kernels cannot index that many points. */
bool plan_can_index(const Plan *plan, uint64_t points);
/* These give the new step, which is valid until the next is added. The second is a kernel of pointwise.cl
 * that writes `count` complex points. */
Step *plan_add(Plan *plan, Step step);
Step *plan_add_pointwise(Plan *plan, const char *name, uint64_t count, Pass pass);
/* A mask over the first `columns` columns of the problem's spectrum. */
Step *plan_add_mask(Plan *plan, uint64_t columns, double scale);
/* A table on the device, in the problem's type, whose entries are `entry(index, context)`. */
Span plan_table(const Plan *plan, uint64_t count, Complex (*entry)(uint64_t, const void *),
                const void *context);
Span plan_joined_tables(const Plan *plan, Span first, Span second);
/* Chains the steps from `input` to `output`, through at most two scratch buffers. */
void plan_connect(Plan *plan, Span input, Span output);
void plan_run(const Plan *plan);

/* ---- tiles.c ---- */

/* A kernel of registers.cl. */
typedef struct Tile {
    TileKind kind;
    unsigned length, points, lines;
    uint64_t shared_bytes;
    const FftConfig *config;
} Tile;

/* The forced tile of `kind` for `count` lines of `length`, or else the best. Its `length` is 0 if the device
 * can run none. */
Tile tile_find(const Plan *plan, TileKind kind, uint64_t length, uint64_t count);
/* Whether one fits the device, by its size alone. This compiles nothing. */
bool tile_fits(const Plan *plan, TileKind kind, uint64_t length);
/* Completes `step`, whose pass has its count, and adds it. */
void tile_add(Plan *plan, Tile tile, Step step);

/* ---- mixed.c ---- */

/* Splits `length` into the `lengths` of that many passes. False if it has a prime factor over 13. */
bool mixed_split(uint64_t length, int passes, uint64_t lengths[]);
/* What is left of `length` without its prime factors up to 13. */
uint64_t mixed_leftover(uint64_t length);
/* Whether a block can hold that many lines. */
bool mixed_fits(const Plan *plan, uint64_t length, uint64_t lines);
/* An entry of the table that mixed.cl describes. The `radices` follow stages whose product is `before`. */
Complex mixed_root(uint64_t index, uint64_t before, uint64_t radices);
/* Completes `step`, whose pass has its count and length, and adds it. A block takes at least `lines`, if it
 * has as many threads. */
void mixed_add(Plan *plan, const char *name, uint64_t lines, Step step);

/* ---- in_place.c ---- */

enum { MOST_PRIME_RADIX = 31 };

/* As mixed_fits and mixed_add, for the kernel of in_place.cl. The pass may have a `leftover`. Every pass of
 * an axis that has factors should take the kernel that `modulates`, so that later ones find its code in the
 * cache. */
bool in_place_fits(const Plan *plan, Pass pass, uint64_t lines);
void in_place_add(Plan *plan, uint64_t lines, bool modulates, Step step);
/* 2 to 16, and the primes up to MOST_PRIME_RADIX. */
bool in_place_has_radix(uint64_t radix);
/* The threads that a line's first stage can use. */
uint64_t in_place_butterflies(Pass pass);

/* ---- short.c ---- */

/* Adds the whole axis, if short.cl has a kernel for it. */
bool short_add(Plan *plan, Axis axis);

/* ---- axis.c ---- */

/* The pass of `length` that follows passes whose lengths multiply to `before`. */
Step axis_step(const Plan *plan, Axis axis, uint64_t before, uint64_t length);
/* The fewest lines that a block of that pass should take, so that it uses whole sectors of memory. */
uint64_t axis_least_lines(const Plan *plan, Pass pass);
/* All the passes that follow those. False, with none added, if a prime factor over 13 is left or the device
 * has too little shared memory. */
bool axis_add_passes(Plan *plan, Axis axis, uint64_t before);

/* ---- split.c ---- */

enum { SPLIT_PASSES = 3 };

/* The first passes of an axis, which take all its prime factors over 13. Each is a convolution in a CHIRP
 * tile. */
typedef struct Split {
    uint64_t lengths[SPLIT_PASSES]; /* 0 past the last */
    uint64_t leftover;              /* unless 0, the first is in_place.cl's instead, with this leftover */
    double ns;                      /* of all the axis's passes; infinite if there is no way */
} Split;

Split split_fastest(const Plan *plan, Axis axis);
/* The least power of two that can convolve a line. */
uint64_t split_padded_length(uint64_t length);

/* ---- chirp.c ---- */

/* Any length. */
void axis_add(Plan *plan, Axis axis);

/* What the host code of `tuned` and `emulated` shares.
 *
 *     configs.c   lists the configurations: a kernel family, with a tile, stages and a cluster
 *     planner.c   chooses one, and how to share K among blocks
 *     estimate.c  counts the work of each plan that it weighs
 *     launch.c    queues its kernel, with the copies before it and the sum of the splits after
 *
 * Each family has a kernel file, and a .c file of the same name. Hopper's three share theirs, in hopper/. */
#pragma once

#include "bench/matmul/matmul.h"
#include "bench/tuning/costs.h"

typedef struct Family Family;

/* ---- configs.c ---- */

typedef struct Config {
    const Family *family;
    unsigned types;                  /* a bit for each Type that it multiplies */
    uint32_t tile_m, tile_n, tile_k; /* a block has tile_m x tile_n of C, and takes tile_k a K iteration */
    uint32_t threads;
    uint32_t stages;    /* tiles of A, and of B, in shared memory at once; on Hopper, as many as fit */
    uint32_t occupancy; /* blocks on a multiprocessor */
    uint32_t cluster;   /* blocks that share their loads of A, and have tiles side by side */
    bool is_stacked;    /* or else of B, with tiles one above the other */
} Config;

static inline uint32_t matmul_blocks_down(const Config *config) {
    return config->is_stacked ? config->cluster : 1;
}

static inline uint32_t matmul_blocks_across(const Config *config) {
    return config->is_stacked ? 1 : config->cluster;
}

typedef struct ConfigTable {
    const Config *configs;
    int count;
    const char *variant; /* its name in tuning tables */
} ConfigTable;

extern const ConfigTable matmul_tuned_table, matmul_emulated_table;

Label matmul_config_name(const Config *config);
bool matmul_config_allows(const Config *config, const Problem *problem, const DeviceInfo *device, Isa isa);

/* ---- operand.c ---- */

/* What a kernel asks of A or B. One that asks nothing reads the input where it lies. */
typedef struct Layout {
    bool has_vectors; /* rows are whole vectors of 16 bytes */
    bool is_transposed;
    bool is_in_pieces;        /* BF16_PIECES matrices that add up to it, one after the other */
    uint32_t height_multiple; /* unless 0 */
} Layout;

/* A or B in a Layout: `height` rows, `pitch` elements apart, with zeros past the matrix. */
typedef struct Operand {
    Span span;
    uint64_t height, pitch;

    /* How it is made from the input; no kernel if the input serves as it is, or if it is in pieces. */
    Kernel *kernel;
    Grid grid;
    Span input;
    uint64_t rows, columns;
} Operand;

/* Whether the rows of input `port` are not whole vectors of 16 bytes. */
bool matmul_is_ragged(const Job *job, int port);
bool matmul_needs_copy(const Job *job, int port, Layout layout);
Operand matmul_operand(Job *job, int port, Layout layout);
/* Queues the copy, if there is one. It belongs in the timed span. */
void matmul_operand_pack(Job *job, const Operand *operand);

/* For the kernels that multiply tf32 as the f32 that it is stored in. */
static inline const char *matmul_stored_type(const Job *job) {
    return type_macro(job->problem->type == TYPE_TF32 ? TYPE_F32 : job->problem->type);
}

/* ---- emulation.c: f32 reaches the tensor cores only as bf16 pieces ---- */

enum { BF16_PIECES = 3 };

typedef struct Emulation {
    Kernel *split, *split_scaled, *unscale;
    Span ranges; /* of the magnitudes in each row of A, then in each column of B */
} Emulation;

Emulation matmul_emulation_prepare(Job *job);
/* Fills the spans of the two Operands with pieces. It may scale rows of A and columns of B. */
void matmul_emulation_split(Job *job, const Emulation *emulation, Span a_pieces, Span b_pieces);
/* Undoes that scaling, once C is complete. */
void matmul_emulation_unscale(Job *job, const Emulation *emulation);

/* ---- planner.c ---- */

/* K is shared among `count` blocks, along the grid's y. Each but the last takes `length` of it. */
typedef struct SplitK {
    uint64_t count, length;
} SplitK;

/* A configuration applied to a problem. */
typedef struct Plan {
    const Config *config;
    Layout layouts[2];     /* of A and B */
    bool has_ragged_loads; /* it reads rows that are not whole vectors, an element at a time */
    uint32_t tile_m;       /* the configuration's, or on Hopper less */
    uint64_t tiles;
    SplitK split_k;
    uint32_t sharers; /* all the splits, if they are the blocks of a cluster; else 1 */
    uint64_t share; /* unless 0: the K iterations of the last wave that a block takes (hopper/pieces.cu.h) */
    double ns;      /* the estimate */
} Plan;

/* The configuration's best plan, at these costs. */
Plan matmul_plan_config(const Job *job, const Config *config, const Terms *costs);
/* For job->config, or else the table's best. It has no `config` if the device can run none. */
Plan matmul_plan(const Job *job, const ConfigTable *table);

/* ---- estimate.c ---- */

/* The blocks that run at once, and the clusters of `size` blocks that surely do. */
uint64_t matmul_wave(const Job *job, const Config *config);
uint64_t matmul_cluster_room(const Job *job, uint64_t size, uint64_t occupancy);
Terms matmul_count_terms(const Job *job, const Plan *plan);

extern const CostModel matmul_tuned_model, matmul_emulated_model;

/* ---- launch.c ---- */

/* A plan's kernel, with the copies that go before it and the sum of the splits that follows. */
typedef struct Launch {
    Kernel *kernel, *reduce;
    Grid grid;
    SplitK split_k;
    Operand a, b;
    Emulation emulation; /* zeroed unless they are in pieces */
    Span c;              /* one for each split of K */
} Launch;

Launch matmul_launch_prepare(Job *job, const Plan *plan, Kernel *kernel);
void matmul_launch_begin(Job *job, const Launch *launch), matmul_launch_end(Job *job, const Launch *launch);

/* Queues them all. The arguments are the kernel's. */
#define MATMUL_LAUNCH(job, launch, ...)                                                                      \
    do {                                                                                                     \
        matmul_launch_begin(job, launch);                                                                    \
        JOB_LAUNCH(job, (launch)->kernel, (launch)->grid, __VA_ARGS__);                                      \
        matmul_launch_end(job, launch);                                                                      \
    } while (0)

/* ---- The kernel families ---- */

enum { TILE_M_STEP = 16, LARGEST_CLUSTER = 8 };

struct Family {
    const char *name;
    Isa lowest_isa; /* ISA_PORTABLE if it runs on OpenCL too */
    /* A block takes one tile after another, and its loads run ahead. Its tile can be any multiple of
     * TILE_M_STEP high, and a cluster can split K. */
    bool is_hopper;
    uint64_t (*shared_bytes)(const Config *config, Type type);
    /* Optional: whether the kernel is right for this shape. */
    bool (*takes)(const Config *config, Product product);
    /* Optional: sets the plan's layouts, and whether it has ragged loads. */
    void (*describe)(const Job *job, Plan *plan);
    /* Asks for the kernels and scratch, and sets job->chosen_run. */
    void (*prepare)(Job *job, const Plan *plan);
};

extern const Family matmul_fma, matmul_narrow, matmul_gemv, matmul_mma, matmul_ffma, matmul_dmma,
    matmul_wgmma;

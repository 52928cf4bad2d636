/* What the matmul's launch code shares. */
#pragma once

#include "bench/matmul/matmul.h"

enum { SPLIT_PIECES = 3 };

/* f32 reaches the tensor cores only as bf16 pieces. */
static inline bool matmul_is_split(const Job *job) {
    return job->problem->type == TYPE_F32;
}

/* For the kernels that multiply tf32 as the f32 that it is stored in. */
static inline const char *matmul_stored_type(const Job *job) {
    return type_macro(job->problem->type == TYPE_TF32 ? TYPE_F32 : job->problem->type);
}

/* ---- gpu_operand.c ---- */

/* What a kernel asks of A or B. One that asks nothing reads the input where it lies. */
typedef struct Layout {
    bool has_vectors; /* rows are whole vectors of 16 bytes */
    bool is_transposed;
    bool is_split;            /* into SPLIT_PIECES bf16 matrices that add up to it, one after the other */
    uint32_t height_multiple; /* unless 0 */
} Layout;

/* A or B in a Layout: `height` rows, `pitch` elements apart, with zeros past the matrix. */
typedef struct Operand {
    Span span;
    uint64_t height, pitch;

    /* How it is made from the input; no kernel if the input serves as it is, or if a Splitter makes it. */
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

/* ---- gpu_split.c ---- */

typedef struct Splitter {
    Kernel *split, *split_scaled, *unscale;
    Span ranges; /* of the magnitudes in each row of A, then in each column of B */
} Splitter;

Splitter matmul_splitter(Job *job);
/* Fills the spans of the two split Operands. It may scale rows of A and columns of B. */
void matmul_split(Job *job, const Splitter *splitter, Span a_pieces, Span b_pieces);
/* Undoes that scaling, once C is complete. */
void matmul_unscale(Job *job, const Splitter *splitter);

/* ---- gpu_choice.c ---- */

/* How K is shared among a grid's BLOCK_Y. */
typedef struct Slices {
    uint64_t count, depth;
} Slices;

/* At most `wanted`, and one at least, each of whole turns of `turn` along K. */
Slices matmul_slices(const Job *job, uint64_t wanted, uint64_t turn);

/* What a kernel takes of a multiprocessor, in nanoseconds on an H200. Only their ratios matter. */
typedef struct Costs {
    double multiply; /* for a multiply-add */
    double load;     /* for an entry of A or B */
    double store;    /* for an entry of C */
    double turn;     /* the wait for a turn's loads, which resident blocks sit out together */
} Costs;

/* One define-set of one kernel, as a way to do the job's product. */
typedef struct Way {
    void (*prepare)(Job *job, const struct Way *way);
    const Module *module;
    const char *name;
    Label set;
    Costs costs;
    uint32_t height, width, depth; /* a block has that much of C, and takes `depth` of K a turn */
    uint32_t threads, resident;    /* the second counts blocks, on a multiprocessor */
    uint32_t cluster;              /* blocks, one above the other, that share their loads of B */
    bool is_persistent;            /* a block takes one tile after another, and its loads run ahead */
    uint64_t shared_bytes;         /* beyond what the kernel declares */
    Layout layouts[2];             /* of A and B */

    /* From matmul_consider. */
    uint64_t tiles;
    Slices slices;
    double ns;
} Way;

/* Puts `way` in `best`, with its best slices, if it should be faster or `best` is still zeroed. */
void matmul_consider(const Job *job, Way way, Way *best);
/* The best for `tuned`, and the best on tensor cores. They have no `prepare` if the device can run none. */
Way matmul_tuned_way(const Job *job), matmul_tensor_way(const Job *job);

/* ---- gpu_launch.c ---- */

/* A way's kernel, with the copies that go before it and the sum of the slices that follows. */
typedef struct Launch {
    Kernel *kernel, *add;
    Grid grid;
    Slices slices;
    Operand a, b;
    Splitter splitter; /* zeroed unless they are split */
    Span c;            /* one for each slice */
} Launch;

Launch matmul_launch_prepare(Job *job, const Way *way);
void matmul_launch_begin(Job *job, const Launch *launch), matmul_launch_end(Job *job, const Launch *launch);

/* Queues them all. The arguments are the kernel's. */
#define MATMUL_LAUNCH(job, launch, ...)                                                                      \
    do {                                                                                                     \
        matmul_launch_begin(job, launch);                                                                    \
        JOB_LAUNCH(job, (launch)->kernel, (launch)->grid, __VA_ARGS__);                                      \
        matmul_launch_end(job, launch);                                                                      \
    } while (0)

/* ---- A file for each kernel. These consider each define-set that the job's type and device allow. ---- */

void matmul_consider_tuned(const Job *job, Way *best);
void matmul_consider_narrow(const Job *job, Way *best);
void matmul_consider_mma(const Job *job, Way *best);
void matmul_consider_wgmma(const Job *job, Way *best);

/* Whether the device can run a kernel of mma.cu with all the shared memory that it may need. */
bool matmul_mma_fits(const Job *job);
/* A matrix times a few vectors, which has a kernel of its own. */
bool matmul_is_thin(const Job *job);
void matmul_thin_prepare(Job *job);

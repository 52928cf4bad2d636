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

/* A or B as a kernel wants it: `height` rows, `pitch` elements apart, with zeros past the matrix. */
typedef struct Operand {
    Span span;
    uint64_t height, pitch;

    /* How it is made from the input; no kernel if the input serves as it is. */
    Kernel *kernel;
    Grid grid;
    Span input;
    uint64_t rows, columns;
} Operand;

/* Whether the rows of input `port` are not whole vectors of 16 bytes. */
bool matmul_is_ragged(const Job *job, int port);
/* Input `port` as it lies. */
Operand matmul_given_operand(const Job *job, int port);
/* Input `port` or its transpose, with its rows padded to 16 bytes and their number to `height_multiple`. */
Operand matmul_operand(Job *job, int port, bool transposed, uint64_t height_multiple);
/* The same for the tensor cores. An f32 input becomes SPLIT_PIECES bf16 matrices that add up to it, one after
 * the other. */
Operand matmul_tensor_operand(Job *job, int port, bool transposed);
/* Queues the copy, if there is one. It belongs in the timed span. */
void matmul_operand_pack(Job *job, const Operand *operand);

/* ---- gpu_slices.c ---- */

/* How K is shared among a grid's BLOCK_Y. */
typedef struct Slices {
    uint64_t count, depth;
    Span parts; /* a C for each, if there are several */
    Kernel *add;
} Slices;

/* At most `wanted`, and one at least, each of whole turns of `turn` along K. */
Slices matmul_slices(const Job *job, uint64_t wanted, uint64_t turn);
/* Adds their scratch memory and their kernel. */
Slices matmul_slices_prepare(Job *job, Slices slices);
/* Where the kernel writes. */
Span matmul_slices_target(const Job *job, const Slices *slices);
/* Queues their sum, if there are several. */
void matmul_slices_add(Job *job, const Slices *slices);

/* ---- gpu_choice.c ---- */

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
    Label set;
    Costs costs;
    uint32_t height, width, depth; /* a block has that much of C, and takes `depth` of K a turn */
    uint32_t threads, resident;    /* the second counts blocks, on a multiprocessor */
    uint32_t cluster;              /* blocks, one above the other, that share their loads of B */
    bool copies[2];                /* A and B, before the product */

    /* From matmul_consider. */
    uint64_t tiles;
    Slices slices;
    double ns;
} Way;

/* Puts `way` in `best`, with its best slices, if it should be faster or `best` is still zeroed. */
void matmul_consider(const Job *job, Way way, Way *best);
/* The best for `tuned`, and the best on tensor cores. They have no `prepare` if the device can run none. */
Way matmul_tuned_way(const Job *job), matmul_tensor_way(const Job *job);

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

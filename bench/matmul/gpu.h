/* What the matmul's launch code shares. */
#pragma once

#include "bench/matmul/matmul.h"

enum { SPLIT_PIECES = 3 };

/* f32 reaches the tensor cores only as bf16 pieces. */
static inline bool matmul_is_split(const Job *job) {
    return job->problem->type == TYPE_F32;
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

/* As many as fill the device, with `tiles` blocks each. A slice is at least `least_turns` turns of `turn`
 * along K, which must repay the launch that adds them. */
Slices matmul_slices(const Job *job, uint64_t tiles, uint64_t turn, uint64_t least_turns);
/* Adds their scratch memory and their kernel. */
Slices matmul_slices_prepare(Job *job, Slices slices);
/* Where the kernel writes. */
Span matmul_slices_target(const Job *job, const Slices *slices);
/* Queues their sum, if there are several. */
void matmul_slices_add(Job *job, const Slices *slices);

/* A matrix times a few vectors. */
bool matmul_is_thin(const Job *job);
void matmul_thin_prepare(Job *job);

/* ---- gpu_mma.c and gpu_wgmma.c: the tensor cores, for CUDA alone ---- */

/* Whether the device can run a kernel of mma.cu with all the shared memory that it may need. */
bool matmul_mma_fits(const Job *job);
void matmul_mma_prepare(Job *job);

/* Whether the device has wgmma, and the product enough of its large tiles. */
bool matmul_wgmma_suits(const Job *job);
void matmul_wgmma_prepare(Job *job);

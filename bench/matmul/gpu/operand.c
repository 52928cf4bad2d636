/* Brings A and B into the layouts that the fast kernels read. */
#include "bench/matmul/gpu/gpu.h"

extern const Module matmul_gpu_pack_module;

enum { VECTOR_BYTES = 16, PACK_THREADS = 128, PACK_SQUARE = 32 };

static Operand given_operand(const Job *job, int port) {
    Product product = matmul_product(job->problem);
    bool has_k_rows = port && !matmul_has_transposed_b(job->problem->type);
    uint64_t rows = has_k_rows ? product.k
                    : port     ? product.n
                               : product.m,
             columns = has_k_rows ? product.n : product.k;
    return (Operand){job->inputs[port], rows, columns, .input = job->inputs[port], rows, columns};
}

bool matmul_is_ragged(const Job *job, int port) {
    return given_operand(job, port).columns * type_size(job->problem->type) % VECTOR_BYTES != 0;
}

bool matmul_needs_copy(const Job *job, int port, Layout layout) {
    return layout.is_in_pieces || layout.is_transposed ||
           (layout.has_vectors && matmul_is_ragged(job, port)) ||
           given_operand(job, port).rows % size_max(layout.height_multiple, 1) != 0;
}

Operand matmul_operand(Job *job, int port, Layout layout) {
    Operand operand = given_operand(job, port);
    if (!matmul_needs_copy(job, port, layout))
        return operand;
    size_t size = type_size(layout.is_in_pieces ? TYPE_BF16 : job->problem->type);
    operand.height = size_round_up(layout.is_transposed ? operand.columns : operand.rows,
                                   size_max(layout.height_multiple, 1));
    operand.pitch = size_round_up(layout.is_transposed ? operand.rows : operand.columns, VECTOR_BYTES / size);
    operand.span =
        job_scratch(job, (layout.is_in_pieces ? BF16_PIECES : 1) * operand.height * operand.pitch * size);
    if (layout.is_in_pieces)
        return operand;
    operand.kernel = job_kernel(job, &matmul_gpu_pack_module,
                                layout.is_transposed ? "matmul_transpose" : "matmul_pad", "BYTES=%zu", size);
    uint64_t blocks =
        size_divide_up(operand.height, PACK_SQUARE) * size_divide_up(operand.pitch, PACK_SQUARE);
    operand.grid = (Grid){{blocks}, {PACK_THREADS}};
    return operand;
}

void matmul_operand_pack(Job *job, const Operand *operand) {
    if (operand->kernel)
        JOB_LAUNCH(job, operand->kernel, operand->grid, ARG_SPAN(operand->input), ARG_SPAN(operand->span),
                   ARG_U64(operand->rows), ARG_U64(operand->columns), ARG_U64(operand->height),
                   ARG_U64(operand->pitch));
}

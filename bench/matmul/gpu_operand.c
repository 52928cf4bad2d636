/* Brings A and B into the layouts that the fast kernels read. */
#include "bench/matmul/gpu.h"

extern const Module matmul_pack_module, matmul_split_module;

enum { VECTOR_BYTES = 16, PACK_THREADS = 128, PACK_SQUARE = 32 };

Operand matmul_given_operand(const Job *job, int port) {
    Product product = matmul_product(job->problem);
    uint64_t rows = port ? product.k : product.m, columns = port ? product.n : product.k;
    return (Operand){job->inputs[port], rows, columns, .input = job->inputs[port], rows, columns};
}

bool matmul_is_ragged(const Job *job, int port) {
    return matmul_given_operand(job, port).columns * type_size(job->problem->type) % VECTOR_BYTES != 0;
}

Operand matmul_operand(Job *job, int port, bool transposed, uint64_t height_multiple) {
    Operand operand = matmul_given_operand(job, port);
    size_t size = type_size(job->problem->type);
    operand.height = size_round_up(transposed ? operand.columns : operand.rows, height_multiple);
    operand.pitch = size_round_up(transposed ? operand.rows : operand.columns, VECTOR_BYTES / size);
    if (!transposed && operand.height == operand.rows && operand.pitch == operand.columns)
        return operand;
    operand.span = job_scratch(job, operand.height * operand.pitch * size);
    operand.kernel = job_kernel(job, &matmul_pack_module, transposed ? "matmul_transpose" : "matmul_pad",
                                "BYTES=%zu", size);
    uint64_t squares =
        size_divide_up(operand.height, PACK_SQUARE) * size_divide_up(operand.pitch, PACK_SQUARE);
    operand.grid = (Grid){{squares}, {PACK_THREADS}};
    return operand;
}

static Operand split_operand(Job *job, int port) {
    Operand operand = matmul_given_operand(job, port);
    operand.pitch = size_round_up(operand.columns, VECTOR_BYTES / type_size(TYPE_BF16));
    uint64_t piece_bytes = operand.height * operand.pitch * type_size(TYPE_BF16);
    operand.span = job_scratch(job, SPLIT_PIECES * piece_bytes);
    operand.kernel = job_plain_kernel(job, &matmul_split_module, "matmul_split");
    operand.grid = (Grid){{size_divide_up(piece_bytes / VECTOR_BYTES, PACK_THREADS)}, {PACK_THREADS}};
    return operand;
}

Operand matmul_tensor_operand(Job *job, int port, bool transposed) {
    return matmul_is_split(job) ? split_operand(job, port) : matmul_operand(job, port, transposed, 1);
}

void matmul_operand_pack(Job *job, const Operand *operand) {
    if (operand->kernel)
        JOB_LAUNCH(job, operand->kernel, operand->grid, ARG_SPAN(operand->input), ARG_SPAN(operand->span),
                   ARG_U64(operand->rows), ARG_U64(operand->columns), ARG_U64(operand->height),
                   ARG_U64(operand->pitch));
}

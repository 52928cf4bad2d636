/* The host's rung for the types of 16 and 8 bits, which it has no arithmetic for. It is `naive`, with each
 * value widened as it is read. It shows what the tensor cores compute, on any machine. */
#include "backends/threads.h"
#include "bench/matmul/matmul.h"

static void multiply_rows(void *context, Range rows, int part) {
    (void)part;
    const Job *job = context;
    Type type = job->problem->type;
    Product product = matmul_product(job->problem);
    const void *a = span_native(job->inputs[0]), *b = span_native(job->inputs[1]);
    void *c = span_native(job->outputs[0]);
    bool is_transposed = matmul_has_transposed_b(type);
    for (uint64_t i = rows.begin; i < rows.end; i++) {
        for (uint64_t j = 0; j < product.n; j++) {
            double sum = 0;
            for (uint64_t l = 0; l < product.k; l++)
                sum += matmul_element(type, a, i * product.k + l) *
                       matmul_element(type, b, is_transposed ? j * product.k + l : l * product.n + j);
            if (type == TYPE_I8)
                ((int32_t *)c)[i * product.n + j] = (int32_t)(int64_t)sum;
            else
                ((float *)c)[i * product.n + j] = (float)sum;
        }
    }
}

void matmul_cpu_widening_run(Job *job) {
    threads_share(job->threads, matmul_product(job->problem).m, 1, multiply_rows, job);
}

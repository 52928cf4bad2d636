/* Runs the host rungs. Each thread multiplies its own rows of A with all of B. */
#include "backends/threads.h"
#include "bench/matmul/ladder/cpu/rungs.h"
#include "bench/matmul/matmul.h"

typedef struct Call {
    const Job *job;
    const HostRung *rung;
} Call;

static void multiply_rows(void *context, Range rows, int part) {
    (void)part;
    const Call *call = context;
    const Job *job = call->job;
    Product product = matmul_product(job->problem);
    uint64_t m = rows.end - rows.begin, n = product.n, k = product.k, top = rows.begin;
    const void *a = span_native(job->inputs[0]), *b = span_native(job->inputs[1]);
    void *c = span_native(job->outputs[0]);
    if (job->problem->type == TYPE_F64)
        call->rung->f64((const double *)a + top * k, b, (double *)c + top * n, m, n, k);
    else
        call->rung->f32((const float *)a + top * k, b, (float *)c + top * n, m, n, k);
}

static void share_rows(const Job *job, const HostRung *rung) {
    threads_share(job->threads, matmul_product(job->problem).m, 1, multiply_rows, &(Call){job, rung});
}

void matmul_cpu_naive_run(Job *job) {
    share_rows(job, SIMD_SELECT(matmul_naive, job->isa));
}

void matmul_cpu_reordered_run(Job *job) {
    share_rows(job, SIMD_SELECT(matmul_reordered, job->isa));
}

void matmul_cpu_blocked_run(Job *job) {
    share_rows(job, SIMD_SELECT(matmul_blocked, job->isa));
}

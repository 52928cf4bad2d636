/* The tensor ceilings' probe by cuBLAS, which may use instructions that our own probes lack. It multiplies
 * matrices of ones, so each entry of the product counts the multiply-adds that went into it. */
#include "bench/ceiling/ceiling.h"

#include "base/memory.h"
#include "bench/matmul/matmul.h"

#include <stdlib.h>

enum { LONGEST_SIDE_LOG2 = 13 };

typedef struct Probe {
    Problem problem;
    Job job;
} Probe;

static void release(void *job) {
    job_release(job);
}

static Span make_ones(Job *job, Type type, uint64_t count) {
    /* The bits of 1, whose low bytes come first on every host that CUDA has. */
    static const uint64_t bits[TYPE_COUNT] = {
        [TYPE_BF16] = 0x3f80, [TYPE_TF32] = 0x3f800000,       [TYPE_F16] = 0x3c00, [TYPE_E4M3] = 0x38,
        [TYPE_I8] = 1,        [TYPE_F64] = 0x3ff0000000000000};
    Span ones = job_scratch(job, count * type_size(type));
    queue_upload(job->queue, span_part(ones, 0, type_size(type)), &bits[type]);
    for (uint64_t done = type_size(type); done < ones.bytes; done *= 2)
        queue_copy(job->queue, span_part(ones, done, done), span_part(ones, 0, done));
    return ones;
}

void ceiling_cublas_prepare(Job *job) {
    Type type = ceiling_tensor_type(job->problem);
    if (job->isa < ISA_SM80)
        job_skip(job, "needs %s", isa_name(ISA_SM80));
    uint64_t size = job->problem->elements, side = UINT64_C(1)
                                                   << size_min(size_log2(size) / 3, LONGEST_SIDE_LOG2);
    uint64_t depth = size / side / side;
    Probe *probe = job_state(job, sizeof *probe);
    probe->problem = (Problem){.type = type, .shape = {3, {side, side, depth}}};
    Span ones = make_ones(job, type, side * depth);
    Span product = job_scratch(job, side * side * type_size(matmul_result_type(&probe->problem)));
    probe->job = (Job){&probe->problem, job->device, job->queue, {ones, ones}, {product}, .isa = job->isa};
    probe->job.is_untimed = true; /* at this size, a search for the fastest algorithm gains nothing */
    job_defer(job, release, &probe->job);
    matmul_cublas_prepare(&probe->job);
}

void ceiling_cublas_run(Job *job) {
    matmul_cublas_run(&((Probe *)job->state)->job);
}

/* The product's last row stands for all of them. */
void ceiling_cublas_collect(Job *job) {
    const Probe *probe = job->state;
    Span product = probe->job.outputs[0];
    uint64_t side = matmul_product(&probe->problem).n, row_bytes = product.bytes / side;
    void *row = memory_new(row_bytes, 1);
    queue_download(job->queue, row, span_part(product, product.bytes - row_bytes, row_bytes));
    queue_finish(job->queue);
    double sum = 0;
    for (uint64_t i = 0; i < side; i++)
        sum += matmul_element(matmul_result_type(&probe->problem), row, i);
    uint64_t count = sum >= 0 && sum <= SIZE_LIMIT ? (uint64_t)sum * side : 0;
    queue_upload(job->queue, job->outputs[0], &count);
    queue_finish(job->queue);
    free(row);
}

/* The product by CLBlast. */
#include "base/library.h"
#include "bench/matmul/matmul.h"

#include <CL/cl.h>
#include <limits.h>
#include <stdio.h>

enum { ROW_MAJOR = 101, NO_TRANSPOSE = 111, TRANSPOSE = 112, NO_LOCAL_MEMORY = -2046 };

typedef int TemporarySize(int layout, int transpose_a, int transpose_b, size_t m, size_t n, size_t k,
                          size_t a_offset, size_t a_stride, size_t b_offset, size_t b_stride, size_t c_offset,
                          size_t c_stride, cl_command_queue *queue, size_t *bytes);

#define GEMM_PARAMETERS(Real)                                                                                \
    int layout, int transpose_a, int transpose_b, size_t m, size_t n, size_t k, Real alpha, cl_mem a,        \
        size_t a_offset, size_t a_stride, cl_mem b, size_t b_offset, size_t b_stride, Real beta, cl_mem c,   \
        size_t c_offset, size_t c_stride, cl_command_queue *queue, cl_event *last, cl_mem temporary

#define GEMV_PARAMETERS(Real)                                                                                \
    int layout, int transpose, size_t rows, size_t columns, Real alpha, cl_mem matrix, size_t offset,        \
        size_t stride, cl_mem x, size_t x_offset, size_t x_step, Real beta, cl_mem y, size_t y_offset,       \
        size_t y_step, cl_command_queue *queue, cl_event *last

static struct {
    int (*clear_cache)(void);
    TemporarySize *sgemm_bytes, *dgemm_bytes;
    int (*sgemv)(GEMV_PARAMETERS(float));
    int (*dgemv)(GEMV_PARAMETERS(double));
    int (*sgemm)(GEMM_PARAMETERS(float));
    int (*dgemm)(GEMM_PARAMETERS(double));
} clblast;

static bool load(Error *error) {
    static const char *const files[] = {"libclblast.so.1", "libclblast.so", NULL};
    static const Symbol symbols[] = {
        {"CLBlastClearCache", &clblast.clear_cache},
        {"CLBlastSGemmTempBufferSize", &clblast.sgemm_bytes},
        {"CLBlastDGemmTempBufferSize", &clblast.dgemm_bytes},
        {"CLBlastSgemv", &clblast.sgemv},
        {"CLBlastDgemv", &clblast.dgemv},
        {"CLBlastSgemmWithTempBuffer", &clblast.sgemm},
        {"CLBlastDgemmWithTempBuffer", &clblast.dgemm},
        {0},
    };
    return clblast.dgemm || library_load(files, symbols, "install libclblast1", error);
}

/* CLBlast's statuses extend OpenCL's. */
static bool check(Job *job, int status) {
    if (status == CL_MEM_OBJECT_ALLOCATION_FAILURE || status == CL_OUT_OF_HOST_MEMORY)
        job_skip(job, "CLBlast: out of memory");
    else if (status == CL_INVALID_WORK_GROUP_SIZE || status == CL_INVALID_WORK_ITEM_SIZE ||
             status == NO_LOCAL_MEMORY)
        job_skip(job, "CLBlast's blocks do not fit this device");
    else if (status)
        job_fail(job, "CLBlast: error %d", status);
    return job_ok(job);
}

/* Left alone, CLBlast releases its programs at exit, after their context. */
static void release_programs(void) {
    clblast.clear_cache();
}

void matmul_clblast_prepare(Job *job) {
    Product p = matmul_product(job->problem);
    if (size_max(p.m * p.n, size_max(p.m, p.n) * p.k) > INT_MAX)
        job_skip(job, "CLBlast counts a matrix's elements in 32 bits");
    if (!job_ok(job) || !load(&job->device->error))
        return;
    job->device->on_close = release_programs;
    /* It has no call that gives its version. */
    snprintf(job->notes.library, sizeof job->notes.library, "CLBlast");
    Span *temporary = job_state(job, sizeof *temporary);
    cl_command_queue queue = queue_native(job->queue);
    TemporarySize *measure = job->problem->type == TYPE_F64 ? clblast.dgemm_bytes : clblast.sgemm_bytes;
    size_t bytes = 0;
    check(job, measure(ROW_MAJOR, NO_TRANSPOSE, NO_TRANSPOSE, p.m, p.n, p.k, 0, p.k, 0, p.n, 0, p.n, &queue,
                       &bytes));
    *temporary = job_scratch(job, bytes);
}

/* gemv multiplies the old C by 0, which keeps a NaN, so C is cleared first. */
static void enqueue_vector(Job *job) {
    Product p = matmul_product(job->problem);
    bool on_right = p.n == 1;
    cl_mem matrix = span_native(job->inputs[!on_right]), x = span_native(job->inputs[on_right]);
    cl_mem y = span_native(job->outputs[0]);
    size_t rows = on_right ? p.m : p.k, columns = on_right ? p.k : p.n;
    int transpose = on_right ? NO_TRANSPOSE : TRANSPOSE;
    queue_fill(job->queue, job->outputs[0], 0);
    cl_command_queue queue = queue_native(job->queue);
    if (job->problem->type == TYPE_F64)
        check(job, clblast.dgemv(ROW_MAJOR, transpose, rows, columns, 1, matrix, 0, columns, x, 0, 1, 0, y, 0,
                                 1, &queue, NULL));
    else
        check(job, clblast.sgemv(ROW_MAJOR, transpose, rows, columns, 1, matrix, 0, columns, x, 0, 1, 0, y, 0,
                                 1, &queue, NULL));
}

static void enqueue_matrix(Job *job) {
    const Span *scratch = job->state;
    Product p = matmul_product(job->problem);
    cl_mem a = span_native(job->inputs[0]), b = span_native(job->inputs[1]), c = span_native(job->outputs[0]);
    cl_mem temporary = scratch->bytes ? span_native(*scratch) : NULL;
    cl_command_queue queue = queue_native(job->queue);
    if (job->problem->type == TYPE_F64)
        check(job, clblast.dgemm(ROW_MAJOR, NO_TRANSPOSE, NO_TRANSPOSE, p.m, p.n, p.k, 1, a, 0, p.k, b, 0,
                                 p.n, 0, c, 0, p.n, &queue, NULL, temporary));
    else
        check(job, clblast.sgemm(ROW_MAJOR, NO_TRANSPOSE, NO_TRANSPOSE, p.m, p.n, p.k, 1, a, 0, p.k, b, 0,
                                 p.n, 0, c, 0, p.n, &queue, NULL, temporary));
}

void matmul_clblast_run(Job *job) {
    Product product = matmul_product(job->problem);
    (product.m == 1 || product.n == 1 ? enqueue_vector : enqueue_matrix)(job);
}

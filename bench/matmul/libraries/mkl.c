/* The product by Intel's oneMKL. */
#include "bench/mkl.h"
#include "bench/matmul/matmul.h"

#include <limits.h>

enum { ROW_MAJOR = 101, NO_TRANSPOSE = 111 };

static struct {
    void (*sgemm)(int layout, int transpose_a, int transpose_b, int m, int n, int k, float alpha,
                  const float *a, int a_stride, const float *b, int b_stride, float beta, float *c,
                  int c_stride);
    void (*dgemm)(int layout, int transpose_a, int transpose_b, int m, int n, int k, double alpha,
                  const double *a, int a_stride, const double *b, int b_stride, double beta, double *c,
                  int c_stride);
} mkl;

void matmul_mkl_prepare(Job *job) {
    Product product = matmul_product(job->problem);
    if (size_max(product.m, size_max(product.n, product.k)) > INT_MAX)
        job_skip(job, "MKL's usual interface counts rows and columns in 32 bits");
    mkl_start(job, (const Symbol[]){{"cblas_sgemm", &mkl.sgemm}, {"cblas_dgemm", &mkl.dgemm}, {0}});
}

void matmul_mkl_run(Job *job) {
    Product product = matmul_product(job->problem);
    int m = (int)product.m, n = (int)product.n, k = (int)product.k;
    const void *a = span_native(job->inputs[0]), *b = span_native(job->inputs[1]);
    void *c = span_native(job->outputs[0]);
    if (job->problem->type == TYPE_F64)
        mkl.dgemm(ROW_MAJOR, NO_TRANSPOSE, NO_TRANSPOSE, m, n, k, 1, a, k, b, n, 0, c, n);
    else
        mkl.sgemm(ROW_MAJOR, NO_TRANSPOSE, NO_TRANSPOSE, m, n, k, 1, a, k, b, n, 0, c, n);
}

/* What the adapters of cuBLAS and cublasLt share. */
#pragma once

#include "bench/matmul/matmul.h"

#include <library_types.h>

enum { STATUS_ALLOC_FAILED = 3, STATUS_NOT_SUPPORTED = 15, NO_TRANSPOSE = 0, TRANSPOSE = 1 };
enum { COMPUTE_32F = 68, COMPUTE_64F = 70, COMPUTE_32I = 72, COMPUTE_32F_FAST_TF32 = 77 };
/* What NVIDIA recommends for Hopper, and more than for older cards. */
enum { WORKSPACE_BYTES = 32 << 20 };

/* Skips or fails the job for a status other than 0, and tells whether it can go on. */
bool cublas_check(Job *job, int status, const char *(*describe)(int status));

int cublas_compute_type(Type type);
cudaDataType cublas_data_type(Type type);
/* 0 or 1, in the type of C. */
const void *cublas_scalar(const Problem *problem, int value);

/* The algorithms that cublasLt's heuristics offer for a job's product, the likeliest first. */
typedef struct Algorithms Algorithms;

/* Never NULL. The job owns them, and `count` may be 0. */
Algorithms *cublas_lt_find(Job *job, Span workspace, int *count);
void cublas_lt_run(Job *job, const Algorithms *algorithms, int index);

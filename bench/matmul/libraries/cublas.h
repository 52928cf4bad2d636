/* What the adapters of cuBLAS and cublasLt share. */
#pragma once

#include "bench/matmul/matmul.h"

enum { STATUS_ALLOC_FAILED = 3, STATUS_NOT_SUPPORTED = 15, NO_TRANSPOSE = 0, TRANSPOSE = 1 };
enum { COMPUTE_32F = 68, COMPUTE_64F = 70, COMPUTE_32I = 72, COMPUTE_32F_FAST_TF32 = 77 };
/* What NVIDIA recommends for Hopper, and more than for older cards. */
enum { WORKSPACE_BYTES = 32 << 20 };

/* Skips or fails the job for a status other than 0, and tells whether it can go on. */
bool cublas_check(Job *job, int status, const char *(*describe)(int status));
void cublas_note_version(Job *job, const char *name, int version);

void cublas_lt_prepare(Job *job), cublas_lt_run(Job *job);

/* The host rungs, as types.c builds them for each instruction set. */
#pragma once

#include "base/size.h"
#include "bench/simd.h"

typedef struct HostRung {
    void (*f32)(const float *a, const float *b, float *c, uint64_t m, uint64_t n, uint64_t k);
    void (*f64)(const double *a, const double *b, double *c, uint64_t m, uint64_t n, uint64_t k);
} HostRung;

SIMD_DECLARE(const HostRung, matmul_naive);
SIMD_DECLARE(const HostRung, matmul_reordered);
SIMD_DECLARE(const HostRung, matmul_blocked);

/* Builds each host rung for f32 and f64. This file is compiled once for each instruction set. */
#include "bench/matmul/ladder/cpu/rungs.h"

#define REAL float
#define TYPED(name) name##_f32
#include "bench/matmul/ladder/cpu/1_naive.h"
#include "bench/matmul/ladder/cpu/2_reordered.h"
#include "bench/matmul/ladder/cpu/3_blocked.h"
#undef REAL
#undef TYPED

#define REAL double
#define TYPED(name) name##_f64
#include "bench/matmul/ladder/cpu/1_naive.h"
#include "bench/matmul/ladder/cpu/2_reordered.h"
#include "bench/matmul/ladder/cpu/3_blocked.h"

const HostRung SIMD(matmul_naive) = {naive_f32, naive_f64};
const HostRung SIMD(matmul_reordered) = {reordered_f32, reordered_f64};
const HostRung SIMD(matmul_blocked) = {blocked_f32, blocked_f64};

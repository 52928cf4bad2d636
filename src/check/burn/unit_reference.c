#include "src/check/burn/unit_reference.h"

#include "backends/dialect_host.h"

#include <math.h>

#define HAS_FP64 1
typedef double f64;

#include "src/check/burn/units.cl.h"

enum { WARP = 32, ROWS = 16, SIDE = 8 };

/* Of an f16 that is a whole number under 2048. */
static int whole_value(u32 half) {
    int size = (int)((half & 0x3ff) | 0x400) >> (25 - (half >> 10 & 0x1f));
    return half & 0x8000 ? -size : size;
}

/* The layout of mma.m16n8k8: with y = lane / 4 and x = lane % 4 * 2, a thread holds columns x and x + 1 of
 * rows y and y + 8 of both A and the sums, and rows x and x + 1 of B's column y. */
static void add_product(const u32 hashes[WARP], u32 depth, int sums[ROWS][SIDE]) {
    int a[ROWS][SIDE], b[SIDE][SIDE];
    for (int i = 0; i < 2 * WARP; i++) {
        int lane = i / 2, y = lane / 4, x = i % SIDE, shift = i % 2 * 16;
        a[y][x] = whole_value(tensor_operand(hashes[lane], 0, depth) >> shift);
        a[y + 8][x] = whole_value(tensor_operand(hashes[lane], 1, depth) >> shift);
        b[x][y] = whole_value(tensor_operand(hashes[lane], 2, depth) >> shift);
    }
    for (int row = 0; row < ROWS; row++)
        for (int k = 0; k < SIDE; k++)
            for (int column = 0; column < SIDE; column++)
                sums[row][column] += a[row][k] * b[k][column];
}

static void tensor_warp(u32 first_key, u32 steps, u32 hashes[WARP]) {
    for (u32 lane = 0; lane < WARP; lane++)
        hashes[lane] = scramble(first_key + lane);
    for (u32 step = 0; step < steps; step++) {
        int sums[ROWS][SIDE] = {{0}};
        for (u32 depth = 0; depth < TENSOR_DEPTH; depth++)
            add_product(hashes, depth, sums);
        for (int i = 0; i < 4 * WARP; i++) {
            int lane = i / 4, sum = sums[lane / 4 + i % 4 / 2 * 8][lane % 4 * 2 + i % 2];
            hashes[lane] = tensor_fold(hashes[lane], (f32)sum);
        }
    }
}

static u32 shared_thread(BlockWork work, u32 thread) {
    u32 hash = 0;
    for (u32 pass = 0; pass < 2; pass++)
        for (u32 i = thread; i < work.steps; i += work.threads)
            hash = fold(hash, shared_word(work.seed, work.steps - 1 - i, pass));
    return hash;
}

void unit_reference(UnitId unit, BlockWork work, uint32_t results[]) {
    for (u32 thread = 0; thread < work.threads; thread++) {
        u32 key = work.seed + thread, flaw = thread ? 0 : work.flaw;
        if (unit == UNIT_F32)
            results[thread] = work_f32(key, work.steps, flaw);
        else if (unit == UNIT_F64)
            results[thread] = work_f64(key, work.steps, flaw);
        else if (unit == UNIT_INTEGER)
            results[thread] = work_integer(key, work.steps, flaw);
        else if (unit == UNIT_SHARED)
            results[thread] = shared_thread(work, thread);
        else if (thread % WARP == 0)
            tensor_warp(key, work.steps, results + thread);
    }
}

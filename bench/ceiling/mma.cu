/* The tensor ceilings by warp-level instructions. Both operands are all ones, so the accumulators add up to
 * the number of multiply-adds done. */
// cuda: 80

#include "bench/ceiling/count.cl.h"
#include "bench/ceiling/ones.cu.h"

enum { PER_THREAD = 1 << 14, CHAINS = 8 }; /* multiply-adds per thread and tile; gpu.c agrees */

/* Returns the multiply-adds that it did for each thread of the warp. */
DEVICE constexpr int per_instruction() {
#if TYPE == F64 && __CUDA_ARCH__ < 900
    return 2 * 8 * 8 * 4 / 32;
#else
    return 16 * 8 * DEPTH / 32;
#endif
}

DEVICE void multiply_add(Accumulator (&d)[4]) {
#if TYPE != F64
    asm volatile("mma.sync.aligned.m16n8" DEPTH_NAME ".row.col." SUM_TYPE "." OPERAND_TYPES "." SUM_TYPE
                 " {%0,%1,%2,%3}, {%4,%4,%4,%4}, {%4,%4}, {%0,%1,%2,%3};"
                 : SUM(d[0]), SUM(d[1]), SUM(d[2]), SUM(d[3])
                 : "r"(ONES));
#elif __CUDA_ARCH__ >= 900
    asm volatile("mma.sync.aligned.m16n8k8.row.col.f64.f64.f64.f64 {%0,%1,%2,%3}, {%4,%4,%4,%4}, {%4,%4}, "
                 "{%0,%1,%2,%3};"
                 : "+d"(d[0]), "+d"(d[1]), "+d"(d[2]), "+d"(d[3])
                 : "d"(1.0));
#else
    for (int i = 0; i < 4; i += 2)
        asm volatile("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0,%1}, {%2}, {%2}, {%0,%1};"
                     : "+d"(d[i]), "+d"(d[i + 1])
                     : "d"(1.0));
#endif
}

/* Gives what the chains have counted, and starts them again. */
DEVICE u64 empty(Accumulator (&chain)[CHAINS][4]) {
    u64 done = 0;
    UNROLL
    for (int c = 0; c < 4 * CHAINS; c++) {
        done += (u32)chain[c / 4][c % 4] - c;
        chain[c / 4][c % 4] = c;
    }
    return done;
}

KERNEL void probe_tensor(FOLD_PARAMETERS) {
    /* Each chain starts from its own number, so that the compiler cannot merge them. */
    Accumulator chain[CHAINS][4];
    for (int c = 0; c < 4 * CHAINS; c++)
        chain[c / 4][c % 4] = c;
    u32 steps =
        tiles_here(tiles, count / (PER_THREAD * THREADS_X)) * (PER_THREAD / per_instruction() / CHAINS);
    u64 done = 0;
    for (u32 step = 0; step < steps; step++) {
        UNROLL
        for (int c = 0; c < CHAINS; c++)
            multiply_add(chain[c]);
        if (TYPE == E4M3 && (step + 1) % (MOST_E4M3_COUNT / DEPTH) == 0)
            done += empty(chain);
    }
    done += empty(chain);
    FOLD_GRID(done);
}

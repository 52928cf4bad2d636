/* The tensor ceilings by warp-level instructions. Both operands are all ones, so the accumulators add up to
 * the number of multiply-adds done. */
// cuda: 80

#include "bench/ceiling/count.cl.h"

enum { PER_THREAD = 1 << 14, CHAINS = 8 }; /* multiply-adds per thread and tile; gpu.c agrees */

#if TYPE == F64
typedef f64 Accumulator;
#else
typedef f32 Accumulator;
#endif

/* Returns the multiply-adds that it did for each thread of the warp. */
DEVICE constexpr int per_instruction() {
#if TYPE == F64 && __CUDA_ARCH__ < 900
    return 2 * 8 * 8 * 4 / 32;
#else
    return 16 * 8 * (TYPE == BF16 ? 16 : 8) / 32;
#endif
}

DEVICE void multiply_add(Accumulator (&d)[4]) {
#if TYPE == BF16
    asm volatile("mma.sync.aligned.m16n8k16.row.col.f32.bf16.bf16.f32 {%0,%1,%2,%3}, {%4,%4,%4,%4}, {%4,%4}, "
                 "{%0,%1,%2,%3};"
                 : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3])
                 : "r"(0x3f803f80));
#elif TYPE == TF32
    asm volatile("mma.sync.aligned.m16n8k8.row.col.f32.tf32.tf32.f32 {%0,%1,%2,%3}, {%4,%4,%4,%4}, {%4,%4}, "
                 "{%0,%1,%2,%3};"
                 : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3])
                 : "r"(0x3f800000));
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

KERNEL void probe_tensor(FOLD_PARAMETERS) {
    /* Each chain starts from its own number, so that the compiler cannot merge them. */
    Accumulator chain[CHAINS][4];
    for (int c = 0; c < 4 * CHAINS; c++)
        chain[c / 4][c % 4] = c;
    u32 steps =
        tiles_here(tiles, count / (PER_THREAD * THREADS_X)) * (PER_THREAD / per_instruction() / CHAINS);
    for (u32 step = 0; step < steps; step++) {
        UNROLL
        for (int c = 0; c < CHAINS; c++)
            multiply_add(chain[c]);
    }
    u64 done = 0;
    for (int c = 0; c < 4 * CHAINS; c++)
        done += (u32)chain[c / 4][c % 4] - c;
    FOLD_GRID(done);
}

/* The tensor ceilings by Hopper's warp-group instructions. Both operands are all ones, so their layout does
 * not matter, and the accumulators add up to the number of multiply-adds done. */
// cuda: 90a

#include "bench/ceiling/count.cl.h"
#include "bench/ceiling/ones.cu.h"

enum {
    PER_THREAD = 1 << 14, /* multiply-adds per thread and tile; gpu.c agrees */
    ACCUMULATORS = 64,    /* of a 64 x 128 tile, over a group of 128 threads */
    B_WORDS = 128 * 32 / 4,
};

/* After the operands: add to the sums; the signs of A and B; and neither is transposed. */
#if TYPE == I8
#define FLAGS "1"
#elif DEPTH == 16
#define FLAGS "1, 1, 1, 0, 0"
#else
#define FLAGS "1, 1, 1"
#endif

#define FOUR(i) SUM(d[i]), SUM(d[(i) + 1]), SUM(d[(i) + 2]), SUM(d[(i) + 3])
#define SIXTEEN(i) FOUR(i), FOUR((i) + 4), FOUR((i) + 8), FOUR((i) + 12)

DEVICE void multiply_add(Accumulator (&d)[ACCUMULATORS], u64 operand) {
    asm volatile("wgmma.mma_async.sync.aligned.m64n128" DEPTH_NAME "." SUM_TYPE "." OPERAND_TYPES " {"
                 "%0,%1,%2,%3,%4,%5,%6,%7,%8,%9,%10,%11,%12,%13,%14,%15,%16,%17,%18,%19,%20,%21,%22,%23,"
                 "%24,%25,%26,%27,%28,%29,%30,%31,%32,%33,%34,%35,%36,%37,%38,%39,%40,%41,%42,%43,%44,"
                 "%45,%46,%47,%48,%49,%50,%51,%52,%53,%54,%55,%56,%57,%58,%59,%60,%61,%62,%63"
                 "}, %64, %64, " FLAGS ";"
                 : SIXTEEN(0), SIXTEEN(16), SIXTEEN(32), SIXTEEN(48)
                 : "l"(operand)
                 : "memory");
}

/* Gives what the accumulators have counted, and clears them. */
DEVICE u64 empty(Accumulator (&d)[ACCUMULATORS]) {
    u64 done = 0;
    UNROLL
    for (int i = 0; i < ACCUMULATORS; i++) {
        done += (u32)d[i];
        d[i] = 0;
    }
    return done;
}

KERNEL BOUNDS(256, 2) void probe_tensor(FOLD_PARAMETERS) {
    SHARED __align__(1024) u32 b[B_WORDS];
    for (u32 i = THREAD_X; i < B_WORDS; i += THREADS_X)
        b[i] = ONES;
    asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
    BARRIER();
    /* The address, then the strides between 8 x 16-byte core matrices along K and along N, in 16-byte units.
     */
    u64 descriptor = (__cvta_generic_to_shared(b) & 0x3ffff) >> 4 | 8ULL << 16 | 16ULL << 32;

    Accumulator d[ACCUMULATORS] = {};
    u64 done = 0;
    u32 left = tiles_here(tiles, count / (PER_THREAD * THREADS_X));
    NO_UNROLL
    do {
        asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
        UNROLL
        for (int step = 0; step < PER_THREAD / (ACCUMULATORS * DEPTH); step++)
            multiply_add(d, descriptor);
        asm volatile("wgmma.commit_group.sync.aligned;\n"
                     "wgmma.wait_group.sync.aligned 0;"
                     : SIXTEEN(0), SIXTEEN(16), SIXTEEN(32), SIXTEEN(48)::"memory");
        if (TYPE == E4M3 && left % (MOST_E4M3_COUNT / (PER_THREAD / ACCUMULATORS)) == 0)
            done += empty(d);
    } while (--left > 0);
    done += empty(d);
    FOLD_GRID(done);
}

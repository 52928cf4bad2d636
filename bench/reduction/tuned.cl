/* The tuned reduction. At large sizes only the loads in flight matter: each thread asks for LOADS 16-byte
 * vectors before it uses one. At small sizes only launches and round trips to memory do: see bench/fold.cl.h.
 */

#define SUM 1
#define MIN 2
#define MAX 3
#define MEAN 4
#define VARIANCE 5
#define DOT 6
#define MOMENTS 7  /* a variance, short of its last step */
#define WIDE_SUM 8 /* likewise a mean of integers */

#if TYPE == I32
typedef i32 Element;
typedef int4 Input;
#define HIGHEST 0x7fffffff
#define LOWEST (-HIGHEST - 1)
#elif TYPE == I64
typedef i64 Element;
typedef long2 Input;
#define HIGHEST 0x7fffffffffffffff
#define LOWEST (-HIGHEST - 1)
#elif TYPE == F32
typedef f32 Element;
typedef float4 Input;
#else
typedef f64 Element;
typedef double2 Input;
#endif

#ifndef HIGHEST
#define HIGHEST INFINITY
#define LOWEST (-INFINITY)
#endif

#include "bench/reduction/ops.cl.h"

#include "bench/fold.cl.h"

DEVICE Chain add_vector(Chain chain, Input x, Input y) {
    chain = chain_add(chain_add(chain, x.x, y.x), x.y, y.y);
#if TYPE == I32 || TYPE == F32
    chain = chain_add(chain_add(chain, x.z, y.z), x.w, y.w);
#endif
    return chain;
}

KERNEL void reduce_tuned(FOLD_PARAMETERS) {
    const GLOBAL Element *elements = (const GLOBAL Element *)input,
                         *others = (const GLOBAL Element *)second_input;
    const u32 lanes = sizeof(Input) / sizeof(Element);
    u64 vectors = count / lanes, index = (u64)BLOCK_X * tiles * LOADS * THREADS_X + THREAD_X;
    Partial mine = partial_none();

    NO_UNROLL
    for (u32 tile = 0; tile < tiles && index < vectors; tile++, index += LOADS * THREADS_X) {
        /* Past the end a thread reads its first vector again, unused, so that no branch parts the loads. */
        Input x[LOADS], y[LOADS];
        UNROLL
        for (u32 i = 0; i < LOADS; i++) {
            u64 at = index + i * THREADS_X < vectors ? index + i * THREADS_X : index;
            x[i] = input[at];
            y[i] = OP == DOT ? second_input[at] : x[i];
        }
        Chain chain = chain_start(mine, x[0].x, elements);
#if OP == VARIANCE || OP == MOMENTS
        /* A thread's first centre is the mean of a vector, which one outlier pulls less far than it lies. */
        if (tile == 0)
            chain.centre += add_vector(chain, x[0], y[0]).deviations / lanes;
#endif
        UNROLL
        for (u32 i = 0; i < LOADS; i++) {
            Chain longer = add_vector(chain, x[i], y[i]);
            chain = index + i * THREADS_X < vectors ? longer : chain;
        }
        mine = partial_join(mine, chain_total(chain));
    }

    if (BLOCK_X == 0) {
        NO_UNROLL
        for (u64 i = vectors * lanes + THREAD_X; i < count; i += THREADS_X) {
            Chain chain = chain_start(mine, elements[i], elements);
            mine = partial_join(mine, chain_total(chain_add(chain, elements[i], OP == DOT ? others[i] : 0)));
        }
    }
    FOLD_GRID(mine);
}

/* The arithmetic of each OP, for tuned.cl. A Chain holds one thread's total for one tile, in the cheapest
 * type that will do, and a Partial any total. Each OP defines what bench/fold.cl.h asks for, and:
 *
 *     chain_start(before, first, elements)   an empty Chain, for the tile that begins with `first`
 *     chain_add(chain, x, y)                 y is the dot product's other factor
 *     chain_total(chain)                     as a Partial */
#include "bench/reduction/totals.cl.h"

#if OP == VARIANCE || OP == MOMENTS

typedef Moments Partial;
typedef struct {
    i64 origin;
    Real centre, deviations, squares;
    u32 count;
} Chain;

#if OP == MOMENTS
typedef Moments Result;
#elif TYPE == F32
typedef f32 Result;
#else
typedef f64 Result;
#endif

DEVICE Partial partial_none(void) {
    return moments_of(0, 0, 0, 0);
}

DEVICE Partial partial_join(Partial a, Partial b) {
    return moments_join(a, b);
}

DEVICE Result partial_result(Partial total, u64 count) {
#if OP == MOMENTS
    return total;
#else
    return moments_variance(total);
#endif
}

DEVICE Real real_of(Element x, i64 origin) {
#if TYPE == I64
    return distance_from(origin, x);
#else
    return x;
#endif
}

/* A tile is taken about the mean of the thread's earlier ones. */
DEVICE Chain chain_start(Partial before, Element first, const GLOBAL Element *elements) {
    i64 origin = TYPE == I64 ? (i64)elements[0] : 0;
    Chain chain = {origin, total_value(before.count) > 0 ? before.centre : real_of(first, origin), 0, 0, 0};
    return chain;
}

DEVICE Chain chain_add(Chain chain, Element x, Element y) {
    Real deviation = real_of(x, chain.origin) - chain.centre;
    chain.deviations += deviation;
    chain.squares += deviation * deviation;
    chain.count++;
    return chain;
}

DEVICE Partial chain_total(Chain chain) {
    return moments_of(chain.centre, chain.count, chain.deviations, chain.squares);
}

#elif (OP == MEAN || OP == WIDE_SUM) && (TYPE == I32 || TYPE == I64)

typedef Wide Partial;
/* The elements' upper and lower 32 bits are summed apart, so that neither overflows. */
typedef struct {
    i64 upper, lower;
} Chain;

#if OP == WIDE_SUM
typedef Wide Result;
#else
typedef f64 Result;
#endif

DEVICE Partial partial_none(void) {
    return wide_of(0);
}

DEVICE Partial partial_join(Partial a, Partial b) {
    return wide_join(a, b);
}

DEVICE Result partial_result(Partial total, u64 count) {
#if OP == WIDE_SUM
    return total;
#else
    return wide_mean(total, count);
#endif
}

DEVICE Chain chain_start(Partial before, Element first, const GLOBAL Element *elements) {
    Chain chain = {0, 0};
    return chain;
}

DEVICE Chain chain_add(Chain chain, Element x, Element y) {
    chain.upper += TYPE == I64 ? (i64)x >> 32 : 0;
    chain.lower += TYPE == I64 ? (i64)x & 0xffffffff : x;
    return chain;
}

DEVICE Partial chain_total(Chain chain) {
    Wide upper = {(u64)chain.upper << 32, (u64)(chain.upper >> 32)};
    return wide_join(upper, wide_of(chain.lower));
}

#elif OP == MIN || OP == MAX || TYPE == I32 || TYPE == I64

/* These are exact, so one type serves throughout. A sum may wrap on the way to an answer that fits. */
#if OP == MIN || OP == MAX
typedef Element Partial;
#else
typedef u64 Partial;
#endif
typedef Partial Chain, Result;

DEVICE Partial partial_none(void) {
    return OP == MIN ? HIGHEST : OP == MAX ? LOWEST : 0;
}

DEVICE Partial partial_join(Partial a, Partial b) {
    return OP == MIN ? (b < a ? b : a) : OP == MAX ? (b > a ? b : a) : a + b;
}

DEVICE Result partial_result(Partial total, u64 count) {
    return total;
}

DEVICE Chain chain_start(Partial before, Element first, const GLOBAL Element *elements) {
    return partial_none();
}

DEVICE Chain chain_add(Chain chain, Element x, Element y) {
    return partial_join(chain, OP == DOT ? (Partial)x * (Partial)y : (Partial)x);
}

DEVICE Partial chain_total(Chain chain) {
    return chain;
}

#else

typedef Total Partial;
typedef Element Chain, Result;

DEVICE Partial partial_none(void) {
    return total_of(0);
}

DEVICE Partial partial_join(Partial a, Partial b) {
    return total_join(a, b);
}

DEVICE Result partial_result(Partial total, u64 count) {
    return OP == MEAN ? total_value(total) / count : total_value(total);
}

DEVICE Chain chain_start(Partial before, Element first, const GLOBAL Element *elements) {
    return 0;
}

DEVICE Chain chain_add(Chain chain, Element x, Element y) {
    return OP == DOT ? chain + x * y : chain + x;
}

DEVICE Partial chain_total(Chain chain) {
    return total_of(chain);
}

#endif

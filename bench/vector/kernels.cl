/* The vector workload's kernels. vector.h explains their parameters.
 *
 *     plain   an element per thread, in any layout, with or without a branch
 *     tuned   16 bytes per thread */

#if TYPE == I32
typedef u32 Element; /* so that it wraps */
#elif TYPE == I64
typedef u64 Element;
#elif TYPE == F32
typedef f32 Element;
#else
typedef f64 Element;
#endif

#define LANES (16 / sizeof(Element))

DEVICE Element repeat(Element x, Element y, u32 multiplies, u32 repeats) {
    if (multiplies) {
#pragma unroll 16
        for (u32 i = 0; i < repeats; i++)
            x *= y;
    } else {
#pragma unroll 16
        for (u32 i = 0; i < repeats; i++)
            x += y;
    }
    return x;
}

/* Records hold b right after a, and come as both `a` and `b`. */
KERNEL void vector_plain(GLOBAL Element *RESTRICT c, const GLOBAL Element *a, const GLOBAL Element *b,
                         u64 count, u32 multiplies, u32 stride, u32 branch, u32 repeats) {
    u64 i = (u64)BLOCK_X * THREADS_X + THREAD_X;
    if (i >= count)
        return;
    Element x = a[i * stride], y = b[i * stride + (stride > 1)];
    /* A warp whose threads disagree runs one side after the other, each with some threads idle. */
    if (i & branch)
        c[i] = repeat(x, -y, multiplies, repeats);
    else if (repeats > 1)
        c[i] = repeat(x, y, multiplies, repeats);
    else
        c[i] = multiplies ? x * y : x + y;
}

typedef union Lanes {
    uint4 whole;
    Element lane[LANES];
} Lanes;

KERNEL void vector_tuned(GLOBAL Element *RESTRICT c, const GLOBAL Element *RESTRICT a,
                         const GLOBAL Element *RESTRICT b, u64 count, u32 multiplies) {
    u64 index = (u64)BLOCK_X * THREADS_X + THREAD_X;
    if (index >= count / LANES) {
        for (u64 i = index * LANES; i < count; i++)
            c[i] = multiplies ? a[i] * b[i] : a[i] + b[i];
        return;
    }
    Lanes x, y;
    x.whole = ((const GLOBAL uint4 *)a)[index];
    y.whole = ((const GLOBAL uint4 *)b)[index];
    UNROLL
    for (u32 i = 0; i < LANES; i++)
        x.lane[i] = multiplies ? x.lane[i] * y.lane[i] : x.lane[i] + y.lane[i];
    ((GLOBAL uint4 *)c)[index] = x.whole;
}

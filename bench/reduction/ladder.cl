/* The classic sum kernels. Each block writes one partial sum, and the host launches again until one is left.
 *
 *     k0   interleaved pairs, picked by a modulo
 *     k1   the same pairs, on consecutive threads
 *     k2   sequential addressing
 *     k3   the first add during the load
 *     k4   the last warp unrolled
 *     k5   the block size fixed at compile time, and the tree fully unrolled
 *     k6   many elements per thread
 *
 * Without BLOCK this gives k0 to k4, and with it k5 and k6. I64 also does the later passes of I32.
 * Integers are added unsigned, since a partial sum may wrap on the way to an answer that fits. */

#if TYPE == I32
typedef i32 Element;
typedef u64 Sum;
#elif TYPE == I64
typedef i64 Element;
typedef u64 Sum;
#elif TYPE == F32
typedef f32 Element;
typedef f32 Sum;
#else
typedef f64 Element;
typedef f64 Sum;
#endif

/* A pass may take several launches, each starting at `first_block`, so no size runs into the grid's limits.
 */
#define PARAMETERS                                                                                           \
    const GLOBAL Element *input, GLOBAL Sum *output, u64 count, u64 first_block SHARED_PARAMETER(Sum, tree)

DEVICE Sum load(const GLOBAL Element *input, u64 index, u64 count) {
    return index < count ? input[index] : 0;
}

/* One level of the tree with sequential addressing. */
DEVICE void add_upper_half(LOCAL Sum *tree, u32 half_width) {
    if (THREAD_X < half_width)
        tree[THREAD_X] += tree[THREAD_X + half_width];
}

/* The levels that one warp can do alone. Threads of a warp have not run in lockstep since Volta, so the old
 * `volatile` form without barriers is a race. */
DEVICE void finish_in_warp(LOCAL Sum *tree, u32 threads) {
    if (IN_FIRST_WARP) {
        UNROLL
        for (u32 half_width = 32; half_width > 0; half_width /= 2) {
            add_upper_half(tree, half_width < threads ? half_width : 0);
            WARP_BARRIER();
        }
    }
}

#ifndef BLOCK

KERNEL void reduce_k0(PARAMETERS) {
    SHARED_OPEN(Sum, tree);
    u64 block = first_block + BLOCK_X;
    tree[THREAD_X] = load(input, block * THREADS_X + THREAD_X, count);
    for (u32 stride = 1; stride < THREADS_X; stride *= 2) {
        BARRIER();
        if (THREAD_X % (2 * stride) == 0)
            tree[THREAD_X] += tree[THREAD_X + stride];
    }
    if (THREAD_X == 0)
        output[block] = tree[0];
}

KERNEL void reduce_k1(PARAMETERS) {
    SHARED_OPEN(Sum, tree);
    u64 block = first_block + BLOCK_X;
    tree[THREAD_X] = load(input, block * THREADS_X + THREAD_X, count);
    for (u32 stride = 1; stride < THREADS_X; stride *= 2) {
        BARRIER();
        u32 left = 2 * stride * THREAD_X;
        if (left < THREADS_X)
            tree[left] += tree[left + stride];
    }
    if (THREAD_X == 0)
        output[block] = tree[0];
}

KERNEL void reduce_k2(PARAMETERS) {
    SHARED_OPEN(Sum, tree);
    u64 block = first_block + BLOCK_X;
    tree[THREAD_X] = load(input, block * THREADS_X + THREAD_X, count);
    for (u32 half_width = THREADS_X / 2; half_width > 0; half_width /= 2) {
        BARRIER();
        add_upper_half(tree, half_width);
    }
    if (THREAD_X == 0)
        output[block] = tree[0];
}

KERNEL void reduce_k3(PARAMETERS) {
    SHARED_OPEN(Sum, tree);
    u64 block = first_block + BLOCK_X, index = block * 2 * THREADS_X + THREAD_X;
    tree[THREAD_X] = load(input, index, count) + load(input, index + THREADS_X, count);
    for (u32 half_width = THREADS_X / 2; half_width > 0; half_width /= 2) {
        BARRIER();
        add_upper_half(tree, half_width);
    }
    if (THREAD_X == 0)
        output[block] = tree[0];
}

KERNEL void reduce_k4(PARAMETERS) {
    SHARED_OPEN(Sum, tree);
    u64 block = first_block + BLOCK_X, index = block * 2 * THREADS_X + THREAD_X;
    tree[THREAD_X] = load(input, index, count) + load(input, index + THREADS_X, count);
    for (u32 half_width = THREADS_X / 2; half_width > 32; half_width /= 2) {
        BARRIER();
        add_upper_half(tree, half_width);
    }
    BARRIER();
    finish_in_warp(tree, THREADS_X);
    if (THREAD_X == 0)
        output[block] = tree[0];
}

#else

DEVICE void unrolled_tree(LOCAL Sum *tree) {
    UNROLL
    for (u32 half_width = BLOCK / 2; half_width > 32; half_width /= 2) {
        BARRIER();
        add_upper_half(tree, half_width);
    }
    BARRIER();
    finish_in_warp(tree, BLOCK);
}

KERNEL void reduce_k5(PARAMETERS) {
    SHARED_OPEN(Sum, tree);
    u64 block = first_block + BLOCK_X, index = block * 2 * BLOCK + THREAD_X;
    tree[THREAD_X] = load(input, index, count) + load(input, index + BLOCK, count);
    unrolled_tree(tree);
    if (THREAD_X == 0)
        output[block] = tree[0];
}

/* Each thread first adds up `pairs` pairs of elements on its own. */
KERNEL void reduce_k6(const GLOBAL Element *input, GLOBAL Sum *output, u64 count, u64 first_block,
                      u32 pairs SHARED_PARAMETER(Sum, tree)) {
    SHARED_OPEN(Sum, tree);
    u64 block = first_block + BLOCK_X, index = block * pairs * 2 * BLOCK + THREAD_X;
    Sum sum = 0;
    for (u32 pair = 0; pair < pairs; pair++, index += 2 * BLOCK)
        sum += load(input, index, count) + load(input, index + BLOCK, count);
    tree[THREAD_X] = sum;
    unrolled_tree(tree);
    if (THREAD_X == 0)
        output[block] = tree[0];
}

#endif

/* The second kernel of split-K, for a C that has too few tiles to fill the device.
 *
 * Each BLOCK_Y of the first kernel takes a part of K, and writes its product to a C of its own. This adds
 * them in a fixed order, where atomic additions would not, so the answer repeats bit for bit. */

/* A block adds up `width` entries, so THREADS / `width` threads share the splits of each. */
KERNEL BOUNDS(THREADS, 1) void matmul_reduce_splits(GLOBAL const REAL *parts, GLOBAL REAL *RESTRICT c,
                                                    u64 entries, u32 splits, u32 width) {
    SHARED REAL sums[THREADS];
    u64 entry = (u64)BLOCK_X * width + THREAD_X % width;
    REAL sum = 0;
    AWAIT_EARLIER_KERNEL();
    if (entry < entries)
        for (u32 split = THREAD_X / width; split < splits; split += THREADS / width)
            sum += parts[split * entries + entry];
    sums[THREAD_X] = sum;
    BARRIER();
    if (THREAD_X >= width || entry >= entries)
        return;
    for (u32 other = THREAD_X + width; other < THREADS; other += width)
        sum += sums[other];
    c[entry] = sum;
}

/* Products whose C is too small or too thin for tiles to fill the device.
 *
 * K is then cut into slices, one for each BLOCK_Y, and each slice's product goes to a C of its own. They are
 * added in a fixed order, so the answer repeats bit for bit. */
#include "bench/matmul/element.cl.h"

/* gpu_launch.c and gpu_narrow.c agree. */
enum { THREADS = 128, THIN_ROWS = 4, THIN_COLUMNS = 4, THIN_LOADS = 4 };

/* A block adds up `width` entries, so THREADS / `width` threads share the slices of each. */
KERNEL BOUNDS(THREADS, 1) void matmul_add_slices(GLOBAL const Real *RESTRICT parts, GLOBAL Real *RESTRICT c,
                                                 u64 entries, u32 slices, u32 width) {
    SHARED Real sums[THREADS];
    u64 entry = (u64)BLOCK_X * width + THREAD_X % width;
    Real sum = 0;
    if (entry < entries)
        for (u32 slice = THREAD_X / width; slice < slices; slice += THREADS / width)
            sum += parts[slice * entries + entry];
    sums[THREAD_X] = sum;
    BARRIER();
    if (THREAD_X >= width || entry >= entries)
        return;
    for (u32 other = THREAD_X + width; other < THREADS; other += width)
        sum += sums[other];
    c[entry] = sum;
}

/* For a C of at most THIN_COLUMNS, where reading A is all the work. The block's threads run along THIN_ROWS
 * of its rows. */
KERNEL BOUNDS(THREADS, 1) void matmul_thin(GLOBAL const Element *RESTRICT a, GLOBAL const Element *RESTRICT b,
                                           GLOBAL Real *RESTRICT c, u64 m, u64 n, u64 k, u64 slice_depth) {
    enum { SUMS = THIN_ROWS * THIN_COLUMNS, SHARERS = THREADS / SUMS };
    SHARED Real shared[SUMS][THREADS + SHARERS];
    u64 top = (u64)BLOCK_X * THIN_ROWS, begin = BLOCK_Y * slice_depth, end = min(begin + slice_depth, k);
    Real sums[SUMS] = {0};
    for (u64 first = begin + THREAD_X; first < end; first += THIN_LOADS * THREADS) {
        Element from_a[THIN_LOADS][THIN_ROWS], from_b[THIN_LOADS][THIN_COLUMNS];
        UNROLL
        for (int i = 0; i < THIN_LOADS; i++) {
            u64 l = first + i * THREADS;
            UNROLL
            for (int y = 0; y < THIN_ROWS; y++)
                from_a[i][y] = l < end && top + y < m ? a[(top + y) * k + l] : 0;
            UNROLL
            for (int x = 0; x < THIN_COLUMNS; x++)
                from_b[i][x] = l < end && (u32)x < n ? b[l * n + x] : 0;
        }
        UNROLL
        for (int i = 0; i < THIN_LOADS * SUMS; i++)
            sums[i % SUMS] +=
                WIDEN(from_a[i / SUMS][i % SUMS / THIN_COLUMNS]) * WIDEN(from_b[i / SUMS][i % THIN_COLUMNS]);
    }
    UNROLL
    for (int i = 0; i < SUMS; i++)
        shared[i][THREAD_X] = sums[i];
    BARRIER();
    u32 mine = THREAD_X / SHARERS, sharer = THREAD_X % SHARERS;
    Real sum = 0;
    for (u32 i = sharer; i < THREADS; i += SHARERS)
        sum += shared[mine][i];
    shared[mine][sharer] = sum;
    BARRIER();
    u64 row = top + mine / THIN_COLUMNS, column = mine % THIN_COLUMNS;
    if (sharer > 0 || row >= m || column >= n)
        return;
    for (u32 i = 1; i < SHARERS; i++)
        sum += shared[mine][i];
    c[(BLOCK_Y * m + row) * n + column] = sum;
}

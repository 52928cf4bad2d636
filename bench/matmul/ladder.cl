/* The lower rungs of C = A x B, for blocks of any power of two.
 *
 *     naive       a thread per entry of C, with neighbouring threads down a column
 *     coalesced   neighbouring threads along a row, so that they read and write neighbouring addresses
 *     shared      the block copies tiles of A and B into shared memory, and reads each value many times there
 *     registers   4 x 4 entries per thread, so that eight reads of shared memory feed sixteen multiply-adds
 */

#if TYPE == F32
typedef f32 Real;
#else
typedef f64 Real;
#endif

/* gpu.c agrees. The odd pitch puts the rows of A's tile in different banks. */
enum { DEPTH = 16, A_PITCH = DEPTH + 1, SIDE = 4 };

/* A product may take several launches, each starting at `first_block`. */
#define PARAMETERS                                                                                           \
    GLOBAL const Real *RESTRICT a, GLOBAL const Real *RESTRICT b, GLOBAL Real *RESTRICT c, u64 m, u64 n,     \
        u64 k, u64 first_block

DEVICE Real row_times_column(GLOBAL const Real *row, GLOBAL const Real *column, u64 n, u64 k) {
    Real sum = 0;
    for (u64 i = 0; i < k; i++)
        sum += row[i] * column[i * n];
    return sum;
}

KERNEL void matmul_naive(PARAMETERS) {
    u64 entry = (first_block + BLOCK_X) * THREADS_X + THREAD_X, row = entry % m, column = entry / m;
    if (column < n)
        c[row * n + column] = row_times_column(a + row * k, b + column, n, k);
}

KERNEL void matmul_coalesced(PARAMETERS) {
    u64 entry = (first_block + BLOCK_X) * THREADS_X + THREAD_X, row = entry / n, column = entry % n;
    if (row < m)
        c[row * n + column] = row_times_column(a + row * k, b + column, n, k);
}

/* The block copies the `height` x `width` entries at (top, left) of a matrix, or as many as there are. What
 * is left unwritten reaches only sums that are never stored. */
DEVICE void copy_tile(LOCAL Real *tile, u32 pitch, u32 height, u32 width, GLOBAL const Real *matrix, u64 rows,
                      u64 columns, u64 top, u64 left) {
    height = rows - top < height ? (u32)(rows - top) : height;
    width = columns - left < width ? (u32)(columns - left) : width;
    for (u32 y = THREAD_Y; y < height; y += THREADS_Y)
        for (u32 x = THREAD_X; x < width; x += THREADS_X)
            tile[y * pitch + x] = matrix[(top + y) * columns + left + x];
}

KERNEL void matmul_shared(PARAMETERS SHARED_PARAMETER(Real, a_tile)) {
    SHARED_OPEN(Real, a_tile);
    u32 height = THREADS_Y, width = THREADS_X;
    LOCAL Real *b_tile = a_tile + height * A_PITCH;
    u64 block = first_block + BLOCK_X, across = (n + width - 1) / width;
    u64 top = block / across * height, left = block % across * width;
    bool inside = top + THREAD_Y < m && left + THREAD_X < n;

    Real sum = 0;
    for (u64 done = 0; done < k; done += DEPTH) {
        copy_tile(a_tile, A_PITCH, height, DEPTH, a, m, k, top, done);
        copy_tile(b_tile, width, DEPTH, width, b, k, n, done, left);
        BARRIER();
        u32 depth = !inside ? 0 : k - done < DEPTH ? (u32)(k - done) : DEPTH;
        for (u32 i = 0; i < depth; i++)
            sum += a_tile[THREAD_Y * A_PITCH + i] * b_tile[i * width + THREAD_X];
        BARRIER();
    }
    if (inside)
        c[(top + THREAD_Y) * n + left + THREAD_X] = sum;
}

/* A thread's entries lie a block's side apart, so that neighbouring threads still touch neighbours. */
KERNEL void matmul_registers(PARAMETERS SHARED_PARAMETER(Real, a_tile)) {
    SHARED_OPEN(Real, a_tile);
    u32 height = SIDE * THREADS_Y, width = SIDE * THREADS_X;
    LOCAL Real *b_tile = a_tile + height * A_PITCH;
    u64 block = first_block + BLOCK_X, across = (n + width - 1) / width;
    u64 top = block / across * height, left = block % across * width;
    bool inside = top + THREAD_Y < m && left + THREAD_X < n;

    Real sums[SIDE][SIDE] = {{0}};
    for (u64 done = 0; done < k; done += DEPTH) {
        copy_tile(a_tile, A_PITCH, height, DEPTH, a, m, k, top, done);
        copy_tile(b_tile, width, DEPTH, width, b, k, n, done, left);
        BARRIER();
        u32 depth = !inside ? 0 : k - done < DEPTH ? (u32)(k - done) : DEPTH;
        for (u32 i = 0; i < depth; i++) {
            Real from_a[SIDE], from_b[SIDE];
            UNROLL
            for (u32 j = 0; j < SIDE; j++) {
                from_a[j] = a_tile[(j * THREADS_Y + THREAD_Y) * A_PITCH + i];
                from_b[j] = b_tile[i * width + j * THREADS_X + THREAD_X];
            }
            UNROLL
            for (u32 j = 0; j < SIDE * SIDE; j++)
                sums[j / SIDE][j % SIDE] += from_a[j / SIDE] * from_b[j % SIDE];
        }
        BARRIER();
    }
    if (!inside)
        return;
    UNROLL
    for (u32 j = 0; j < SIDE * SIDE; j++) {
        u64 row = top + j / SIDE * THREADS_Y + THREAD_Y, column = left + j % SIDE * THREADS_X + THREAD_X;
        if (row < m && column < n)
            c[row * n + column] = sums[j / SIDE][j % SIDE];
    }
}

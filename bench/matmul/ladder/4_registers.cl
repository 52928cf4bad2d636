/* Rung 4, `registers`: a thread computes 4 x 4 entries of C, and keeps their sums in registers.
 *
 * `shared` reads shared memory twice for each multiply-add, and that is its limit. Here a thread reads four
 * values of A and four of B, and multiplies each with each: eight reads feed sixteen multiply-adds. This is
 * register tiling. A thread's entries lie a block's side apart, so neighbouring threads still touch
 * neighbouring addresses.
 *
 * A block is 16 x 16 threads. --block changes its number of rows, so the launch sets the size of a_tile. */

enum { SIDE = 4, ACROSS = 16, TILE_N = SIDE * ACROSS, TILE_K = ACROSS };

DEVICE REAL entry_or_zero(GLOBAL const REAL *matrix, u64 rows, u64 columns, u64 row, u64 column) {
    return row < rows && column < columns ? matrix[row * columns + column] : 0;
}

KERNEL void matmul_registers(GLOBAL const REAL *RESTRICT a, GLOBAL const REAL *RESTRICT b,
                             GLOBAL REAL *RESTRICT c, u64 m, u64 n, u64 k,
                             u64 first_block SHARED_PARAMETER(REAL, a_tile)) {
    SHARED_OPEN(REAL, a_tile);
    SHARED REAL b_tile[TILE_K][TILE_N];
    u32 y = THREAD_Y, x = THREAD_X, down = THREADS_Y;
    u64 tile = first_block + BLOCK_X, tiles_across = (n + TILE_N - 1) / TILE_N;
    u64 top = tile / tiles_across * SIDE * down, left = tile % tiles_across * TILE_N;

    REAL sums[SIDE][SIDE] = {{0}};
    for (u64 done = 0; done < k; done += TILE_K) {
        for (u32 i = 0; i < SIDE; i++)
            a_tile[(i * down + y) * TILE_K + x] = entry_or_zero(a, m, k, top + i * down + y, done + x);
        NO_UNROLL
        for (u32 l = y; l < TILE_K; l += down)
            for (u32 j = 0; j < SIDE; j++)
                b_tile[l][j * ACROSS + x] = entry_or_zero(b, k, n, done + l, left + j * ACROSS + x);
        BARRIER();
        for (u32 l = 0; l < TILE_K; l++) {
            REAL from_a[SIDE], from_b[SIDE];
            for (u32 i = 0; i < SIDE; i++) {
                from_a[i] = a_tile[(i * down + y) * TILE_K + l];
                from_b[i] = b_tile[l][i * ACROSS + x];
            }
            for (u32 i = 0; i < SIDE; i++)
                for (u32 j = 0; j < SIDE; j++)
                    sums[i][j] += from_a[i] * from_b[j];
        }
        BARRIER();
    }
    for (u32 i = 0; i < SIDE; i++) {
        for (u32 j = 0; j < SIDE; j++) {
            u64 row = top + i * down + y, column = left + j * ACROSS + x;
            if (row < m && column < n)
                c[row * n + column] = sums[i][j];
        }
    }
}

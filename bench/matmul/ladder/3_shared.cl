/* Rung 3, `shared`: a block computes a tile of C, from tiles of A and B that it copies to shared memory.
 *
 * `coalesced` loads two values from device memory for each multiply-add. Here 32 multiply-adds still need 64
 * values, but a thread loads only two of them. Its neighbours load the other 62, and all are read from shared
 * memory, which is on the chip and much faster.
 *
 * The inner loop has to stay bare, or its overhead eats the gain. So TILE is a compile-time constant, which
 * lets the loop unroll, and the edges are padded with zeros, so that it tests no bounds. Nor does it have
 * bank conflicts, where threads queue for different addresses in one of shared memory's 32 banks: a warp
 * reads one address of a_tile, and neighbouring addresses of b_tile.
 *
 * A block is 32 x 32 threads. A smaller --block has fewer rows. */

enum { TILE = 32 };

KERNEL void matmul_shared(GLOBAL const REAL *RESTRICT a, GLOBAL const REAL *RESTRICT b,
                          GLOBAL REAL *RESTRICT c, u64 m, u64 n, u64 k, u64 first_block) {
    SHARED REAL a_tile[TILE][TILE], b_tile[TILE][TILE];
    u32 y = THREAD_Y, x = THREAD_X;
    u64 tile = first_block + BLOCK_X, tiles_across = (n + TILE - 1) / TILE;
    u64 row = tile / tiles_across * THREADS_Y + y, column = tile % tiles_across * TILE + x;

    REAL sum = 0;
    for (u64 done = 0; done < k; done += TILE) {
        REAL from_a = row < m && done + x < k ? a[row * k + done + x] : 0; /* arrives during the copy of B */
        NO_UNROLL
        for (u32 l = y; l < TILE; l += THREADS_Y) /* once, in a square block */
            b_tile[l][x] = done + l < k && column < n ? b[(done + l) * n + column] : 0;
        a_tile[y][x] = from_a;
        BARRIER(); /* the tiles are complete */
        for (u32 l = 0; l < TILE; l++)
            sum += a_tile[y][l] * b_tile[l][x];
        BARRIER(); /* and may now be overwritten */
    }
    if (row < m && column < n)
        c[row * n + column] = sum;
}

/* Ends a pass along the rows with the columns' first radix, FOLD, since long columns lie too few abreast in a
 * tile.
 *
 * A cluster's blocks have the rows i, i + height / FOLD and so on. Each thread deals its points out among its
 * counterparts in those blocks, which do the butterflies. Result q goes to row FOLD i + q, turned by the
 * height's root to the power q i. Down the columns, the rows with one q then give bins q, q + FOLD and so on.
 */
#include "bench/blocks.cu.h"

DEVICE u32 folded_row(u32 line, u32 height) {
    return line / (height / FOLD) * height + BLOCK_X % FOLD * (height / FOLD) + line % (height / FOLD);
}

DEVICE void store_folded(const Complex *v, Complex *tile, const Ends *ends, TABLE roots, u32 t, u32 line,
                         Real scale, Real sign) {
    enum { HELD = ROUNDS(LAST_RADIX) * LAST_RADIX };
    asm volatile("fence.acq_rel.cta;" ::: "memory"); /* every block must have done with its tile */
    cluster_arrive();
    Complex turns[FOLD];
    EACH_POINT(q, FOLD)
        turns[q] = scaled(roots[q * (line % (ends->pass.height / FOLD))], scale, scale);
    u32 rank = BLOCK_X % FOLD, own = (u32)__cvta_generic_to_shared(tile + rank * THREADS + THREAD_X);
    cluster_wait();
    EACH_POINT(m, HELD)
        cluster_store(cluster_address(own, m % FOLD) + m / FOLD * FOLD * THREADS * sizeof *v, v[m].x, v[m].y);
    cluster_barrier_after_stores();
    EACH_POINT(j, (HELD + FOLD - 1) / FOLD) {
        u32 m = j * FOLD + rank, butterfly = t + m / LAST_RADIX * LINE_THREADS;
        Complex column[FOLD];
        EACH_POINT(q, FOLD)
            column[q] = (tile + THREAD_X)[(j * FOLD + q) * THREADS];
        DFT(FOLD)(column);
        Complex *first =
            ends->to + (line * FOLD * LENGTH + butterfly + m % LAST_RADIX * BUTTERFLIES(LAST_RADIX));
        if (m < HELD && butterfly < BUTTERFLIES(LAST_RADIX) && line < ends->pass.count)
            EACH_POINT(q, FOLD)
                first[q * LENGTH] = scaled(times(column[q], turns[q]), 1, sign);
    }
}

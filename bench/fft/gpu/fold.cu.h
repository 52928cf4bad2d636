/* Ends a pass along the rows with the columns' first radix, FOLD, since long columns lie too few abreast in a
 * tile.
 *
 * A cluster's blocks have the rows i, i + height / FOLD and so on. Each thread deals its points out among its
 * counterparts in those blocks, which do the butterflies. Result q goes to row FOLD i + q, turned by the
 * height's root to the power q i. Down the columns, the rows with one q then give bins q, q + FOLD and so on.
 */

DEVICE u32 folded_row(u32 line, u32 height) {
    return line / (height / FOLD) * height + BLOCK_X % FOLD * (height / FOLD) + line % (height / FOLD);
}

DEVICE void store_folded(const Complex *v, Complex *tile, const Ends *ends, TABLE roots, u32 t, u32 line,
                         Real scale, Real sign) {
    enum { HELD = ROUNDS(LAST_RADIX) * LAST_RADIX };
    /* Every block must have done with its tile. */
    asm volatile("fence.acq_rel.cta;\nbarrier.cluster.arrive.relaxed;" ::: "memory");
    Complex turns[FOLD];
    EACH_POINT(q, FOLD)
        turns[q] = scaled(roots[q * (line % (ends->pass.height / FOLD))], scale, scale);
    u32 rank = BLOCK_X % FOLD, own = (u32)__cvta_generic_to_shared(tile + rank * THREADS + THREAD_X), theirs;
    asm volatile("barrier.cluster.wait;" ::: "memory");
    EACH_POINT(m, HELD) {
        asm("mapa.shared::cluster.u32 %0, %1, %2;" : "=r"(theirs) : "r"(own), "r"(m % FOLD));
        theirs += m / FOLD * FOLD * THREADS * sizeof(Complex);
#if TYPE == F32
        asm volatile("st.shared::cluster.v2.f32 [%0], {%1,%2};" ::"r"(theirs), "f"(v[m].x), "f"(v[m].y));
#else
        asm volatile("st.shared::cluster.v2.f64 [%0], {%1,%2};" ::"r"(theirs), "d"(v[m].x), "d"(v[m].y));
#endif
    }
    asm volatile("barrier.cluster.arrive;\nbarrier.cluster.wait;" ::: "memory");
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

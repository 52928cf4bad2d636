/* in_place.cl's first stage for an odd factor that has no radix, by the transform's definition.
 *
 * Points r and leftover - r meet conjugate roots, so their sum needs only cosines and their difference sines,
 * and these give bins k and leftover - k alike. `roots` is a square, with a row for each r from 1 and a
 * column for each k from 1, in whole GROUPs. */

DEVICE void sum_bins(LOCAL Complex *bins, u32 first_bin, const GLOBAL Complex *points,
                     const LOCAL Complex *roots, u32 butterflies, Pass pass) {
    u32 radix = pass.leftover, pairs = radix / 2, step = butterflies * pass.read_stride;
    Complex total = points[0], cosines[GROUP], sines[GROUP];
    UNROLL
    for (int i = 0; i < GROUP; i++) {
        cosines[i] = total;
        sines[i] = ZERO;
    }
    NO_UNROLL
    for (u32 first = 1; first <= pairs; first += GROUP) {
        Complex low[GROUP], high[GROUP];
        UNROLL
        for (u32 r = 0; r < GROUP; r++) {
            low[r] = first + r <= pairs ? points[(first + r) * step] : ZERO;
            high[r] = first + r <= pairs ? points[(radix - first - r) * step] : ZERO;
        }
        UNROLL
        for (int r = 0; r < GROUP; r++, roots += GROUP * GROUPS(radix)) {
            Complex sum = plus(low[r], high[r]), difference = minus(low[r], high[r]);
            total = plus(total, sum);
            UNROLL
            for (int i = 0; i < GROUP; i++) {
                cosines[i] = plus(cosines[i], scaled(sum, roots[i].x, roots[i].x));
                sines[i] = plus(sines[i], scaled(difference, roots[i].y, roots[i].y));
            }
        }
    }
    /* The inverse's conjugation of the points comes out of the sums. */
    Real sign = pass.inverse ? -1 : 1;
    if (first_bin == 1)
        bins[0] = scaled(total, 1, sign);
    UNROLL
    for (u32 i = 0, k = first_bin; i < GROUP; i++, k++) {
        Complex even = scaled(cosines[i], 1, sign), odd = COMPLEX(-sign * sines[i].y, sines[i].x);
        if (k <= pairs) {
            bins[k * (butterflies | 1)] = plus(even, odd);
            bins[(radix - k) * (butterflies | 1)] = minus(even, odd);
        }
    }
}

/* The roots are first copied to just past the lines, or each row would wait out memory's latency alone. */
DEVICE void leftover_stage(LOCAL Complex *tile, const GLOBAL Complex *from,
                           const GLOBAL Complex *RESTRICT roots, Pass pass) {
    LOCAL Complex *copy = tile + pass.lines_per_block * pass.pitch;
    for (u32 i = THREAD_X; i < SUM_ROOTS(pass.leftover); i += THREADS)
        copy[i] = roots[i];
    Seat seat = seat_for(pass, pass.read_stride);
    u32 line = PASS_BLOCK * pass.lines_per_block + seat.line, start = place_of(pass, line).from;
    u32 butterflies = pass.length / pass.leftover, groups = GROUPS(pass.leftover);
    BARRIER();
    NO_UNROLL
    for (u32 i = seat.t; i < groups * butterflies && line < pass.count; i += threads_per_line(pass)) {
        u32 group = i / butterflies, j = i % butterflies;
        sum_bins(tile + seat.line * pass.pitch + j, 1 + group * GROUP, from + (start + j * pass.read_stride),
                 copy + group * GROUP, butterflies, pass);
    }
}

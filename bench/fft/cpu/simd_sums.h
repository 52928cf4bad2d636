/* Transforms a row by the definition, with a lane for each bin. That beats the other methods for a short row
 * whose length has a large prime factor. Included once for each type. */

/* Points j and length - j meet conjugate roots, so their sum needs only cosines and their difference sines.
 * Bins k and length - k then differ only in the sign of the sines. */
static void TYPED(sums)(void *context, Range range, int part) {
    const Step *step = context;
    const uint64_t length = step->in.outer, half = length / 2 + 1;
    Real(*restrict folded)[4] = (void *)TYPED(work_space)(step, range, part);
    for (uint64_t row = range.begin; row < range.end; row++) {
        const Real *restrict from = (const Real *)step->from + 2 * row * length;
        Real *restrict to = (Real *)step->to + 2 * row * length;
        for (uint64_t j = 0; j < half; j++) {
            const Real *a = from + 2 * j, *b = from + 2 * (j ? length - j : 0);
            for (int i = 0; i < 2; i++) {
                folded[j][i] = a[i] + b[i];
                folded[j][2 + i] = a[i] - b[i];
            }
        }
        const Point *roots = step->lane_roots;
        for (uint64_t first = 0; first < half; first += LANES) {
            Point even = {0}, odd = {0};
            for (uint64_t j = 0; j < half; j++, roots++) {
                even = (Point){even.re + roots->re * folded[j][0], even.im + roots->re * folded[j][1]};
                odd = (Point){odd.re - roots->im * folded[j][3], odd.im + roots->im * folded[j][2]};
            }
            Point bins = TYPED(plus)(even, odd), mirrors = TYPED(minus)(even, odd);
            for (uint64_t k = first; k < size_min(first + LANES, half); k++) {
                Real *mirror = to + 2 * (k ? length - k : 0);
                mirror[0] = mirrors.re[k - first];
                mirror[1] = mirrors.im[k - first];
                to[2 * k] = bins.re[k - first];
                to[2 * k + 1] = bins.im[k - first];
            }
        }
    }
}

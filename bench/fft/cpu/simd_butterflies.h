/* Forward transforms of a few points. Included for each type and each way to hold complex numbers in vectors,
 * which is `Number`, with its operations named by OP. */

SIMD_INLINE void OP(butterfly_2)(Number *low, Number *high, Number a, Number b) {
    *low = OP(plus)(a, b);
    *high = OP(minus)(a, b);
}

SIMD_INLINE void OP(butterfly_4)(Number out[4], const Number *in, uint64_t span) {
    Number even[2], odd[2];
    OP(butterfly_2)(&even[0], &even[1], in[0], in[2 * span]);
    OP(butterfly_2)(&odd[0], &odd[1], in[span], in[3 * span]);
    OP(butterfly_2)(&out[0], &out[2], even[0], odd[0]);
    OP(butterfly_2)(&out[1], &out[3], even[1], OP(times_minus_i)(odd[1]));
}

SIMD_INLINE void OP(butterfly_8)(Number out[8], const Number *in, uint64_t span) {
    Number even[4], odd[4];
    OP(butterfly_4)(even, in, 2 * span);
    OP(butterfly_4)(odd, in + span, 2 * span);
    odd[1] = OP(scaled)(OP(plus)(OP(times_minus_i)(odd[1]), odd[1]), (Real)M_SQRT1_2);
    odd[2] = OP(times_minus_i)(odd[2]);
    odd[3] = OP(scaled)(OP(minus)(OP(times_minus_i)(odd[3]), odd[3]), (Real)M_SQRT1_2);
    UNROLLED
    for (int q = 0; q < 4; q++)
        OP(butterfly_2)(&out[q], &out[q + 4], even[q], odd[q]);
}

SIMD_INLINE void OP(butterfly_16)(Number out[16], const Number *in, uint64_t span) {
    const Real cosine = (Real)0.92387953251128676, sine = (Real)0.38268343236508977; /* of a sixteenth turn */
    const Real cosines[4] = {1, cosine, (Real)M_SQRT1_2, sine}, sines[4] = {0, sine, (Real)M_SQRT1_2, cosine};
    Number even[8], odd[8];
    OP(butterfly_8)(even, in, 2 * span);
    OP(butterfly_8)(odd, in + span, 2 * span);
    UNROLLED
    for (int q = 0; q < 8; q++) {
        Number turned = odd[q], across = OP(times_minus_i)(turned);
        if (q == 4)
            turned = across;
        else if (q > 4)
            turned = OP(minus)(OP(scaled)(across, cosines[q - 4]), OP(scaled)(turned, sines[q - 4]));
        else if (q > 0)
            turned = OP(plus)(OP(scaled)(turned, cosines[q]), OP(scaled)(across, sines[q]));
        OP(butterfly_2)(&out[q], &out[q + 8], even[q], turned);
    }
}

/* Numbers q and radix - q meet conjugate roots, so their sum needs only cosines and their difference sines.
 * `roots` has the powers of this radix's root at every `step`th place. */
SIMD_INLINE void OP(butterfly_odd)(Number *out, const Number *in, uint64_t span, uint64_t radix,
                                   const Real *roots, uint64_t step) {
    Number sums[LARGEST_RADIX / 2], differences[LARGEST_RADIX / 2], total = in[0];
    for (uint64_t q = 1; q <= radix / 2; q++) {
        OP(butterfly_2)(&sums[q - 1], &differences[q - 1], in[q * span], in[(radix - q) * span]);
        total = OP(plus)(total, sums[q - 1]);
    }
    out[0] = total;
    for (uint64_t k = 1; k <= radix / 2; k++) {
        Number cosines = in[0], sines = {0};
        for (uint64_t q = 0, power = k; q < radix / 2; q++) {
            cosines = OP(plus)(cosines, OP(scaled)(sums[q], roots[2 * power * step]));
            sines = OP(plus)(sines, OP(scaled)(differences[q], roots[2 * power * step + 1]));
            power += power + k < radix ? k : k - radix;
        }
        OP(butterfly_2)(&out[radix - k], &out[k], cosines, OP(times_minus_i)(sines));
    }
}

SIMD_INLINE void OP(butterfly_plain)(Number *out, const Number *in, uint64_t span, uint64_t radix,
                                     const Real *roots, uint64_t step) {
    if (radix == 2)
        OP(butterfly_2)(&out[0], &out[1], in[0], in[span]);
    else if (radix == 4)
        OP(butterfly_4)(out, in, span);
    else if (radix == 8)
        OP(butterfly_8)(out, in, span);
    else if (radix == 16)
        OP(butterfly_16)(out, in, span);
    else
        OP(butterfly_odd)(out, in, span, radix, roots, step);
}

/* Good and Thomas: two radices with no common factor need no twiddle factors between them. */
SIMD_INLINE void OP(butterfly_mixed)(Number *out, const Number *in, uint64_t span, uint64_t first,
                                     uint64_t second, const Real *roots) {
    const uint64_t radix = first * second;
    Number grid[LARGEST_RADIX], column[LARGEST_RADIX], bins[LARGEST_RADIX];
    UNROLLED
    for (uint64_t q = 0; q < second; q++) {
        for (uint64_t p = 0; p < first; p++)
            column[p] = in[(first * q + second * p) % radix * span];
        OP(butterfly_plain)(grid + first * q, column, 1, first, roots, second);
    }
    UNROLLED
    for (uint64_t p = 0; p < first; p++) {
        OP(butterfly_plain)(bins, grid + p, first, second, roots, first);
        for (uint64_t q = 0; q < second; q++)
            out[first * q + p] = bins[(first * q + p) % second];
    }
}

/* A constant `radix` keeps the butterfly in registers. */
SIMD_INLINE void OP(butterfly)(Number *out, const Number *in, uint64_t span, uint64_t radix,
                               const Real *roots) {
    const uint64_t twos = radix & -radix;
    if (twos > 1 && twos < radix)
        OP(butterfly_mixed)(out, in, span, twos, radix / twos, roots);
    else if (__builtin_constant_p(radix) && (radix == 15 || radix == 21))
        OP(butterfly_mixed)(out, in, span, 3, radix / 3, roots);
    else
        OP(butterfly_plain)(out, in, span, radix, roots, 1);
}

#undef Number
#undef OP

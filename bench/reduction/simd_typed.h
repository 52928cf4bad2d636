/* simd.c's loops for one element type. It is included once per type, with these defined:
 *
 *     TYPED(name)      the name with the type's suffix
 *     ELEMENT          the type
 *     BITS             a signed integer of its size
 *     IS_INTEGER       1 or 0 */

/* What a sum is held in over a short chain, and how that joins a Partial. */
#if IS_INTEGER
#define TERM uint64_t
#define ADD(partial, term) ((partial).whole = wide_join((partial).whole, wide_of((int64_t)(term))))
#else
#define TERM ELEMENT
#define ADD(partial, term) ((partial).real += (term))
#endif
#define IS_I64 (IS_INTEGER && sizeof(ELEMENT) == 8)

enum { TYPED(LANES) = SIMD_BYTES / sizeof(ELEMENT), TYPED(PER_LINE) = SIMD_LINE / sizeof(ELEMENT) };
SIMD_VECTOR(TYPED(Elements), ELEMENT, SIMD_BYTES);
SIMD_VECTOR(TYPED(Bits), BITS, SIMD_BYTES);
SIMD_VECTOR(TYPED(Terms), TERM, SIMD_BYTES);
/* As many elements as one vector holds terms, and doubles. */
SIMD_VECTOR(TYPED(ForTerms), ELEMENT, SIMD_BYTES / sizeof(TERM) * sizeof(ELEMENT));
SIMD_VECTOR(TYPED(ForDoubles), ELEMENT, SIMD_BYTES / sizeof(double) * sizeof(ELEMENT));

SIMD_INLINE TYPED(Terms) TYPED(load_terms)(const ELEMENT *from) {
    return __builtin_convertvector(*(const TYPED(ForTerms) *)from, TYPED(Terms));
}

SIMD_INLINE Partial TYPED(sum)(const ELEMENT *x, const ELEMENT *y, uint64_t count, bool is_dot) {
    enum { LANES = SIMD_BYTES / sizeof(TERM), CHAIN = CHAIN_VECTORS * LANES };
    uint64_t length = simd_stream_length(count, sizeof(ELEMENT));
    Partial total = {count};
    for (uint64_t start = 0; start < length; start += CHAIN) {
        TYPED(Terms) sums[SIMD_STREAMS] = {0};
        for (uint64_t line = start; line < size_min(start + CHAIN, length); line += TYPED(PER_LINE)) {
            for (uint64_t s = 0, at = line; s < SIMD_STREAMS; s++, at += length) {
                simd_prefetch(x + at);
                if (is_dot)
                    simd_prefetch(y + at);
                for (uint64_t i = 0; i < TYPED(PER_LINE); i += LANES) {
                    TYPED(Terms) terms = TYPED(load_terms)(x + at + i);
                    if (is_dot)
                        terms *= TYPED(load_terms)(y + at + i);
                    sums[s] += terms;
                }
            }
        }
        for (int s = 1; s < SIMD_STREAMS; s++)
            sums[0] += sums[s];
        TERM chain = 0;
        for (int lane = 0; lane < LANES; lane++)
            chain += sums[0][lane];
        ADD(total, chain);
    }
    TERM tail = 0;
    for (uint64_t i = SIMD_STREAMS * length; i < count; i++)
        tail += is_dot ? (TERM)x[i] * (TERM)y[i] : (TERM)x[i];
    ADD(total, tail);
    return total;
}

SIMD_INLINE Partial TYPED(extreme)(const ELEMENT *x, uint64_t count, bool is_min) {
    uint64_t length = simd_stream_length(count, sizeof(ELEMENT));
    TYPED(Elements) best[SIMD_STREAMS];
    for (int s = 0; s < SIMD_STREAMS; s++)
        best[s] = x[0] - (TYPED(Elements)){0};
    for (uint64_t line = 0; line < length; line += TYPED(PER_LINE)) {
        for (uint64_t s = 0, at = line; s < SIMD_STREAMS; s++, at += length) {
            simd_prefetch(x + at);
            for (uint64_t i = 0; i < TYPED(PER_LINE); i += TYPED(LANES)) {
                TYPED(Elements) next = *(const TYPED(Elements) *)(x + at + i);
                TYPED(Bits) better = (TYPED(Bits))(is_min ? next < best[s] : next > best[s]);
                best[s] = (TYPED(Elements))((better & (TYPED(Bits))next) | (~better & (TYPED(Bits))best[s]));
            }
        }
    }
    ELEMENT found = x[0];
    for (int s = 0; s < SIMD_STREAMS; s++)
        for (int lane = 0; lane < TYPED(LANES); lane++)
            found = (is_min ? best[s][lane] < found : best[s][lane] > found) ? best[s][lane] : found;
    for (uint64_t i = SIMD_STREAMS * length; i < count; i++)
        found = (is_min ? x[i] < found : x[i] > found) ? x[i] : found;
    Partial extreme = {count};
    ADD(extreme, found);
    return extreme;
}

SIMD_INLINE double TYPED(real)(const ELEMENT *from, int64_t origin) {
    return IS_I64 ? distance_from(origin, (int64_t)*from) : (double)*from;
}

SIMD_INLINE Doubles TYPED(reals)(const ELEMENT *from, int64_t origin) {
    return IS_I64 ? distances_from(origin, (const int64_t *)from)
                  : __builtin_convertvector(*(const TYPED(ForDoubles) *)from, Doubles);
}

/* One block's moments about `centre`: elements [start, end) of each stream, and for the first the tail. */
static Moments TYPED(block)(const ELEMENT *x, uint64_t count, uint64_t start, uint64_t end, double centre,
                            int64_t origin) {
    enum { LANES = SIMD_BYTES / sizeof(double) };
    uint64_t length = simd_stream_length(count, sizeof(ELEMENT));
    Doubles sums[SIMD_STREAMS] = {0}, squares[SIMD_STREAMS] = {0};
    for (uint64_t line = start; line < end; line += TYPED(PER_LINE)) {
        for (uint64_t s = 0, at = line; s < SIMD_STREAMS; s++, at += length) {
            simd_prefetch(x + at);
            for (uint64_t i = 0; i < TYPED(PER_LINE); i += LANES) {
                Doubles deviation = TYPED(reals)(x + at + i, origin) - centre;
                sums[s] += deviation;
                squares[s] += deviation * deviation;
            }
        }
    }
    for (int s = 1; s < SIMD_STREAMS; s++) {
        sums[0] += sums[s];
        squares[0] += squares[s];
    }
    uint64_t tail = start ? 0 : count - SIMD_STREAMS * length;
    Moments block = moments_of(centre, (double)(SIMD_STREAMS * (end - start) + tail), 0, 0);
    for (int lane = 0; lane < LANES; lane++) {
        block.deviations += sums[0][lane];
        block.squares += squares[0][lane];
    }
    for (uint64_t i = count - tail; i < count; i++) {
        double deviation = TYPED(real)(x + i, origin) - centre;
        block.deviations += deviation;
        block.squares += deviation * deviation;
    }
    return block;
}

/* Each block is taken about the mean of those before it. The first has only a guess, and is taken again if
 * that was so far out that its squares would cancel. */
static Partial TYPED(variance)(const ELEMENT *x, uint64_t count, int64_t origin) {
    enum { BLOCK = 1024 };
    uint64_t length = simd_stream_length(count, sizeof(ELEMENT)), end = size_min(BLOCK, length);
    Moments total = TYPED(block)(x, count, 0, end, TYPED(real)(x + end / 2, origin), origin);
    if (moments_variance(total) * total.count < total.squares / 8)
        total = TYPED(block)(x, count, 0, end, total.centre + total.deviations / total.count, origin);
    for (uint64_t start = BLOCK; start < length; start += BLOCK)
        total = moments_join(
            total, TYPED(block)(x, count, start, size_min(start + BLOCK, length), total.centre, origin));
    return (Partial){count, .moments = total};
}

static Partial TYPED(reduce)(Op op, const ELEMENT *x, const ELEMENT *y, uint64_t count, int64_t origin) {
    switch (op) {
    case OP_MIN:
        return TYPED(extreme)(x, count, true);
    case OP_MAX:
        return TYPED(extreme)(x, count, false);
    case OP_VARIANCE:
        return TYPED(variance)(x, count, origin);
    case OP_DOT:
        return TYPED(sum)(x, y, count, true);
    default:
        return TYPED(sum)(x, y, count, false);
    }
}

#undef TYPED
#undef ELEMENT
#undef BITS
#undef TERM
#undef ADD
#undef IS_INTEGER
#undef IS_I64

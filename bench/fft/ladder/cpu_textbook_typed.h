/* Included by cpu_textbook.c once for each type, with Real and TYPED defined. */

/* `line` starts in bit-reversed order. */
static void TYPED(butterflies)(const AxisPass *pass, Real (*line)[2]) {
    Real(*roots)[2] = pass->textbook->roots, sign = pass->is_inverse ? -1 : 1;
    for (uint64_t half = 1; half < pass->length; half *= 2) {
        uint64_t step = pass->textbook->longest / (2 * half);
        for (uint64_t start = 0; start < pass->length; start += 2 * half) {
            for (uint64_t j = 0; j < half; j++) {
                Real *a = line[start + j], *b = line[start + j + half];
                Real cosine = roots[j * step][0], sine = sign * roots[j * step][1];
                Real re = b[0] * cosine - b[1] * sine, im = b[0] * sine + b[1] * cosine;
                b[0] = a[0] - re;
                b[1] = a[1] - im;
                a[0] += re;
                a[1] += im;
            }
        }
    }
}

static void TYPED(transform_lines)(void *context, Range range, int part) {
    const AxisPass *pass = context;
    const Real *from = pass->from;
    uint64_t length = pass->length, inner = pass->inner;
    Real *to = pass->to, scale = pass->is_inverse ? 1 / (Real)length : 1;
    Real(*line)[2] = (Real(*)[2])pass->textbook->lines + (uint64_t)part * length;
    for (uint64_t index = range.begin; index < range.end; index++) {
        uint64_t column = index % inner, first = (index - column) * length + column;
        for (uint64_t j = 0, at = first, reversed = 0; j < length; j++, at += inner) {
            bool stopped = pass->filters && fft_is_stopped(&pass->textbook->transform, column, j);
            line[reversed][0] = stopped ? 0 : from[pass->from_real ? at : 2 * at];
            line[reversed][1] = stopped || pass->from_real ? 0 : from[2 * at + 1];
            /* Adds one, with the carry running from the top bit down. */
            for (uint64_t bit = length / 2; bit && !((reversed ^= bit) & bit);)
                bit /= 2;
        }
        TYPED(butterflies)(pass, line);
        for (uint64_t j = 0, at = first; j < length; j++, at += inner) {
            to[pass->to_real ? at : 2 * at] = line[j][0] * scale;
            if (!pass->to_real)
                to[2 * at + 1] = line[j][1] * scale;
        }
    }
}

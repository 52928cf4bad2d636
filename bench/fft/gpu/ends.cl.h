/* Loads and stores a point of a pass. The first pass of an axis reads the Form FROM, and the last writes TO.
 *
 *     PADS, CUTS   the points are multiplied by factors, and the axis is longer than the array (see chirp.c)
 *     SUBTRACTS    what is stored is `image` less the result */

#ifndef READ /* fused.cu has its own */
#define READ(pointer) (*(pointer))
#define WRITE(pointer, value) (*(pointer) = (value))
#endif

typedef struct Ends {
    const GLOBAL Complex *from, *given_factors, *kept_factors, *pair_roots, *image;
    GLOBAL Complex *to;
    Pass pass;
} Ends;

/* Where a line lies in an array of [outer][position][column]. */
typedef struct Place {
    u32 start, stride;                    /* as indices */
    u32 outer, position, column, spacing; /* of its first point, and from one position to the next */
} Place;

DEVICE Place place_of(u32 line, u32 length, u32 stride, u32 inner) {
    u32 within = line % stride;
    Place place = {(line - within) * length + within,
                   stride,
                   line / stride,
                   within / inner,
                   within % inner,
                   stride / inner};
    return place;
}

DEVICE Complex load_bin(const Ends *ends, u32 row, u32 k) {
    return k < ends->pass.columns ? ends->from[row * ends->pass.columns + k] : ZERO;
}

DEVICE Complex load_form(const Ends *ends, Place place, u32 k) {
    u32 given = ends->pass.given, index = place.outer * given + k;
    if (FROM == FORM_REAL)
        return COMPLEX(((const GLOBAL Real *)ends->from)[index], REAL(0.0));
    if (FROM == FORM_HALF)
        return scaled(load_bin(ends, place.outer, min(k, given - k)), 1, 2 * k > given ? -1 : 1);
    if (FROM == FORM_PAIRED) { /* store_unpaired backwards, which gives twice the bin */
        Complex low = load_bin(ends, place.outer, k),
                high = conjugate(load_bin(ends, place.outer, given - k));
        Complex odd = times(minus(low, high), conjugate(ends->pair_roots[k]));
        return plus(plus(low, high), COMPLEX(-odd.y, odd.x));
    }
    bool is_wanted = FROM == FORM_COMPLEX || is_low(ends->pass.radius_squared, place.column, k, given);
    return is_wanted ? ends->from[index * ends->pass.inner + place.column] : ZERO;
}

/* Point `t + offset` of a line. The second is a constant, which a dense load can take as it is. */
DEVICE Complex load_point(const Ends *ends, Place place, u32 t, int offset) {
    if (FROM == FORM_COMPLEX && !PADS)
        return READ(READS_ACROSS ? ends->from + (place.start + (t + offset) * place.stride)
                                 : ends->from + (place.start + t) + offset);
    u32 k = place.position + (t + offset) * place.spacing;
    if (!PADS)
        return load_form(ends, place, k);
    /* Every thread loads, so that no branch parts its loads. */
    u32 last = min(k, ends->pass.given - 1);
    Complex value = times(load_form(ends, place, last), ends->given_factors[last]);
    return k == last ? value : ZERO;
}

DEVICE u32 kept_position(const Ends *ends, Place place, u32 point) {
    u32 k = place.position + point * place.spacing;
    return CUTS ? min(k, ends->pass.kept - 1) : k;
}

/* What to store for a point. All of a thread's loads come before its first store, or each would wait. */
DEVICE Complex finish_point(const Ends *ends, Place place, u32 point, Complex value) {
    u32 k = kept_position(ends, place, point), index = place.outer * ends->pass.kept + k;
    if (CUTS)
        value = times(value, ends->kept_factors[k]);
    if (!SUBTRACTS)
        return value;
    return minus(TO == FORM_REAL ? COMPLEX(((const GLOBAL Real *)ends->image)[index], REAL(0.0))
                                 : ends->image[index],
                 value);
}

DEVICE void store_point(const Ends *ends, Place place, u32 t, int offset, Complex value) {
    u32 k = place.position + (t + offset) * place.spacing, index = place.outer * ends->pass.kept + k;
    if (CUTS && k >= ends->pass.kept)
        return;
    if (TO == FORM_REAL)
        ((GLOBAL Real *)ends->to)[index] = value.x;
    else if (TO == FORM_HALF && k < ends->pass.columns)
        ends->to[place.outer * ends->pass.columns + k] = value;
    else if (TO == FORM_COMPLEX && CUTS)
        ends->to[index * ends->pass.inner + place.column] = value;
    else if (TO == FORM_COMPLEX && WRITES_ACROSS)
        WRITE(ends->to + (place.start + (t + offset) * place.stride), value);
    else if (TO == FORM_COMPLEX)
        (ends->to + (place.start + t))[offset] = value;
}

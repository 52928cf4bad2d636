/* The tuned filter's method. The answer is the input less its low frequencies, and those lie in the first
 * `columns` columns of the spectrum, so only they are stored and transformed down the image:
 *
 *     low rows      transforms two real rows as one complex line, and stores `columns` Pairs of it
 *     low columns   takes a column forward, masks it and takes it back, without leaving the chip
 *     high rows     goes back to real rows, and subtracts them from the input, which is `extra` */

/* Bins k and -k of a line. */
typedef struct __attribute__((aligned(2 * sizeof(Complex)))) Pair {
    Complex positive, negative;
} Pair;

/* A line is row y and the row this far below it. At an odd height the last line has zeros for that row. */
DEVICE u32 lines_per_image(Pass pass) {
    return (pass.height + 1) / 2;
}

/* Row y of a line, counted through the batch. */
DEVICE u32 upper_row(Pass pass, u32 line) {
    return line / lines_per_image(pass) * pass.height + line % lines_per_image(pass);
}

/* The size of bin `index`'s signed frequency. */
DEVICE u32 frequency(u32 index, u32 length) {
    return min(index, length - index);
}

DEVICE bool is_low(Pass pass, u32 fx, u32 fy) {
    return (u64)fx * fx + (u64)fy * fy < pass.radius_squared;
}

/* Two real rows a and b are transformed together as z = a + i b. These give twice their bins k from z's bins
 * k and -k, and the reverse, without the factor. */
DEVICE Complex first_of_pair(Complex positive, Complex negative) {
    return COMPLEX(positive.x + negative.x, positive.y - negative.y);
}

DEVICE Complex second_of_pair(Complex positive, Complex negative) {
    return COMPLEX(positive.y + negative.y, negative.x - positive.x);
}

DEVICE Complex positive_of_pair(Complex first, Complex second) {
    return COMPLEX(first.x - second.y, first.y + second.x);
}

DEVICE Complex negative_of_pair(Complex first, Complex second) {
    return COMPLEX(first.x + second.y, second.x - first.y);
}

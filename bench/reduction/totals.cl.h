/* Running totals that stay accurate at any length, for C and kernels alike. */
#pragma once

/* A Total is a sum of any number of Reals. Without fp64 it is two floats, the second holding what the first
 * has rounded away: one f32 stops growing near 2^24 times a term. */
#if HAS_FP64
typedef f64 Real;
typedef f64 Total;

DEVICE Total total_of(Real value) {
    return value;
}

DEVICE Real total_value(Total total) {
    return total;
}

DEVICE Total total_join(Total a, Total b) {
    return a + b;
}
#else
typedef f32 Real;
typedef struct {
    Real value, lost;
} Total;

DEVICE Total total_of(Real value) {
    Total total = {value, 0};
    return total;
}

DEVICE Real total_value(Total total) {
    return total.value;
}

/* Knuth's two-sum finds the rounding error exactly. */
DEVICE Total total_join(Total a, Total b) {
    Real sum = a.value + b.value, taken = sum - a.value;
    Real lost = (a.value - (sum - taken)) + (b.value - taken) + (a.lost + b.lost), value = sum + lost;
    Total total = {value, lost - (value - sum)};
    return total;
}
#endif

/* What a variance needs of some values: the sums of their deviations from a centre, and of the squares of
 * those. The squares do not cancel while the centre is near the values' mean. */
typedef struct {
    Real centre;
    Total count, deviations, squares;
} Moments;

DEVICE Moments moments_of(Real centre, Real count, Real deviations, Real squares) {
    Moments moments = {centre, total_of(count), total_of(deviations), total_of(squares)};
    return moments;
}

/* The same values, about another centre. */
DEVICE Moments moments_about(Moments moments, Real centre) {
    Real step = centre - moments.centre, before = total_value(moments.deviations);
    moments.centre = centre;
    moments.deviations = total_join(moments.deviations, total_of(-step * total_value(moments.count)));
    moments.squares =
        total_join(moments.squares, total_of(-step * (before + total_value(moments.deviations))));
    return moments;
}

/* The pairwise update of Chan, Golub and LeVeque: both sides move to their joint mean, and are added. Ours
 * also keeps the deviations' sum, which is what a rounded mean loses. So values far from 0 cost no accuracy,
 * and the centre needs only an f32 division. Either side may be empty. */
DEVICE Moments moments_join(Moments a, Moments b) {
    Real in_a = total_value(a.count), in_b = total_value(b.count), base = in_a < in_b ? b.centre : a.centre;
    Real excess = total_value(a.deviations) + total_value(b.deviations) + in_a * (a.centre - base) +
                  in_b * (b.centre - base);
    f32 count = (f32)(in_a + in_b);
    Real centre = base + excess * (1 / (count > 0 ? count : 1));
    a = moments_about(a, centre);
    b = moments_about(b, centre);
    a.count = total_join(a.count, b.count);
    a.deviations = total_join(a.deviations, b.deviations);
    a.squares = total_join(a.squares, b.squares);
    return a;
}

DEVICE Real moments_variance(Moments moments) {
    Real count = total_value(moments.count), deviations = total_value(moments.deviations);
    return (total_value(moments.squares) - deviations * (deviations / count)) / count;
}

/* A 128-bit integer, in two's complement. */
typedef struct {
    u64 low, high;
} Wide;

DEVICE Wide wide_of(i64 value) {
    Wide wide = {(u64)value, (u64)(value >> 63)};
    return wide;
}

DEVICE Wide wide_join(Wide a, Wide b) {
    a.low += b.low;
    a.high += b.high + (a.low < b.low);
    return a;
}

#if HAS_FP64
/* A mean past 2^53 is a whole number, so the division's remainder is exact and corrects its last bit. */
DEVICE f64 wide_mean(Wide total, u64 count) {
    f64 mean = ((f64)(i64)(total.high + (total.low >> 63)) * 0x1p64 + (f64)(i64)total.low) / (f64)count;
    if (-0x1p53 < mean && mean < 0x1p53)
        return mean;
    return mean + (f64)(i64)(total.low - (u64)(i64)(mean / 2) * 2 * count) / (f64)count;
}

/* value - origin, which may need 65 bits, rounded once. The variance of i64 values is taken of their
 * distances from the first, since f64 would round away what large ones differ by. */
DEVICE f64 distance_from(i64 origin, i64 value) {
    return (f64)((value >> 32) - (origin >> 32)) * 0x1p32 +
           (f64)((value & 0xffffffff) - (origin & 0xffffffff));
}
#endif

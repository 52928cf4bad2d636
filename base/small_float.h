/* The floating-point formats that C lacks: IEEE's f16, and the 8-bit e4m3 of the Open Compute Project. Both
 * have subnormal numbers. e4m3 has no infinity, so its top exponent holds numbers too, up to 448. */
#pragma once

#include <math.h>
#include <stdint.h>
#include <string.h>

typedef struct SmallFloat {
    int fraction_bits, bias;
    uint32_t sign, largest, nan; /* codes; a positive infinity, if there is one, follows the largest */
} SmallFloat;

#define SMALL_F16 ((SmallFloat){10, 15, 0x8000, 0x7bff, 0x7e00})
#define SMALL_E4M3 ((SmallFloat){3, 7, 0x80, 0x7e, 0x7f})

static inline double small_float_power(int exponent) {
    uint64_t bits = (uint64_t)(exponent + 1023) << 52;
    double power;
    memcpy(&power, &bits, sizeof power);
    return power;
}

static inline double small_float_decode(SmallFloat format, uint32_t code) {
    uint32_t magnitude = code & (format.sign - 1), one = 1U << format.fraction_bits;
    int exponent = (int)(magnitude / one);
    double value = magnitude <= format.largest
                       ? (magnitude % one + (exponent ? one : 0)) *
                             small_float_power((exponent ? exponent : 1) - format.bias - format.fraction_bits)
                   : magnitude % one ? NAN
                                     : INFINITY;
    return code & format.sign ? -value : value;
}

/* To nearest, ties to even. A value that is too large gives the code after the largest: infinity, or NaN. */
static inline uint32_t small_float_encode(SmallFloat format, double value) {
    if (isnan(value))
        return format.nan;
    double size = fmin(fabs(value), 0x1p20);
    int exponent = size < small_float_power(1 - format.bias) ? 1 - format.bias : ilogb(size);
    /* The steps include the leading one, so rounding up carries into the exponent. */
    uint32_t steps = (uint32_t)nearbyint(size * small_float_power(format.fraction_bits - exponent));
    uint32_t magnitude = ((uint32_t)(exponent + format.bias - 1) << format.fraction_bits) + steps;
    return (signbit(value) ? format.sign : 0) | (magnitude > format.largest ? format.largest + 1 : magnitude);
}

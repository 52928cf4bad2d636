/* The keys of --dist. */
#include "bench/sort/items.h"

#include "base/random.h"

#include <math.h>

typedef enum Distribution {
    UNIFORM,
    SORTED,
    REVERSED,
    EQUAL,
    FEW,
    SKEWED,
    ZIPF,
    NORMAL,
    NEARLY
} Distribution;

static uint64_t float_key(Type type, double value) {
    uint64_t wide;
    uint32_t narrow;
    memcpy(&narrow, &(float){(float)value}, sizeof narrow);
    memcpy(&wide, &value, sizeof wide);
    return type == TYPE_F32 ? narrow : wide;
}

/* The key that lies `fraction` / 2^64 of the way through the type's range, or through [-1, 1]. */
static uint64_t key_at(Type type, uint64_t fraction) {
    uint64_t centred = fraction ^ UINT64_C(1) << 63;
    if (type_is_float(type))
        return float_key(type,
                         (type == TYPE_F32 ? (float)(int64_t)centred : (double)(int64_t)centred) * 0x1p-63);
    return (sort_order(type).always ? centred : fraction) >> (64 - 8 * type_size(type));
}

/* The ends of each integer type; as floats, both signs of 0, the least number, 1, the greatest, infinity and
 * three NaNs. */
static uint64_t awkward_key(Type type, uint64_t choice) {
    static const uint32_t narrow[] = {0,          1,          0x3f800000, 0x7f7fffff,
                                      0x7f800000, 0x7fc00000, 0x7ffffffe, 0x7fffffff};
    static const uint64_t wide[] = {0,
                                    1,
                                    0x3ff0000000000000,
                                    0x7fefffffffffffff,
                                    0x7ff0000000000000,
                                    0x7ff8000000000000,
                                    0x7ffffffffffffffe,
                                    0x7fffffffffffffff};
    return type_size(type) == 4 ? narrow[choice % 8] | (choice & 8) << 28
                                : wide[choice % 8] | (choice & 8) << 60;
}

/* Random keys of 64 bits hardly ever agree in their high bits, so a sort that ignored the low ones would
 * pass. So keys 2k and 2k + 1 differ in bit k alone, and come in the wrong order. */
static uint64_t twin_key(const Problem *problem, uint64_t index) {
    Format format = format_of(problem);
    KeyOrder order = sort_order(problem->type);
    uint64_t key = key_at(problem->type, random_bits(problem->seed, index / 2));
    uint64_t bit = UINT64_C(1) << index / 2;
    uint64_t code = sort_encode(format, key, order);
    return sort_decode(format, index % 2 ? code & ~bit : code | bit, order);
}

/* A whole number k from 1 to 2^31 - 1, with a chance of about k^-1.2: Zipf's law, as for the ranks of words.
 */
static uint64_t zipf_key(Type type, uint64_t bits) {
    const double most = INT32_MAX, least_tail = pow(most, -0.2);
    double tail = 1 - (double)(bits >> 11) * 0x1p-53 * (1 - least_tail), square = tail * tail;
    double rank = floor(fmin(1 / (square * square * tail), most));
    return type_is_float(type) ? float_key(type, rank) : (uint64_t)rank;
}

/* By Box and Muller's method. The range is 16 deviations wide, and no draw is 7 from its middle. */
static uint64_t normal_fraction(uint64_t bits) {
    double radius = sqrt(-2 * log(((double)(bits >> 32) + 0.5) * 0x1p-32));
    double deviations = radius * cos((double)(uint32_t)bits * 0x1p-31 * M_PI);
    return ((uint64_t)(int64_t)(deviations * 0x1p60) ^ UINT64_C(1) << 63) ^ random_mix(bits) >> 52;
}

uint64_t sort_generated_key(const Problem *problem, uint64_t index) {
    Distribution distribution = (Distribution)problem->settings[SETTING_DISTRIBUTION].number;
    uint64_t bits = random_bits(problem->seed, distribution == EQUAL ? 0 : index);
    if (distribution == UNIFORM && index == problem->elements - 1) /* below the first key, so it must move */
        return twin_key(problem, 1);
    if (distribution == UNIFORM && index < 8 * type_size(problem->type)) /* for the low half of the bits */
        return twin_key(problem, index);
    if (distribution == FEW)
        return awkward_key(problem->type, bits);
    if (distribution == ZIPF)
        return zipf_key(problem->type, bits);
    if (distribution == NORMAL)
        bits = normal_fraction(bits);
    if (distribution == SKEWED)
        bits &= random_bits(bits, 0) & random_bits(bits, 1);
    if (distribution == SORTED || distribution == REVERSED ||
        (distribution == NEARLY && random_mix(bits) % 100)) {
        uint64_t step = UINT64_MAX / problem->elements;
        bits = (distribution == REVERSED ? problem->elements - 1 - index : index) * step + bits % step;
    }
    return key_at(problem->type, bits);
}

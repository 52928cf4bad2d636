/* Sizes and shapes: parsing, arithmetic and labels. */
#pragma once

#include "base/error.h"

#include <stdint.h>

enum { SHAPE_MAX_RANK = 3 };

/* No count and no shape's product passes this, so multiplying one by an element size cannot overflow. */
#define SIZE_LIMIT (UINT64_C(1) << 48)

typedef struct Shape {
    int rank;
    uint64_t extent[SHAPE_MAX_RANK];
} Shape;

/* A short string returned by value, for use inside a printf call. */
typedef struct Label {
    char text[64];
} Label;

/* Reads 1000003, 2^20, 2^20+1, 3*2^20, 1e6 or 64M (K, M, G and T are powers of 1024; B or iB may follow). */
bool size_parse(const char *text, uint64_t *value, Error *error);
/* Reads one to three such sizes with x between. */
bool shape_parse(const char *text, Shape *shape, Error *error);
/* Reads 90, 0.5s, 10m, 1.5h or 2d, as seconds. Returns false for anything else, or for more than `most`. */
bool duration_parse(const char *text, double most, double *seconds);

/* The product of the extents, or UINT64_MAX past SIZE_LIMIT. */
uint64_t shape_elements(Shape shape);

Label label_printf(const char *format, ...) PRINTF_LIKE(1);
Label label_shape(Shape shape);       /* 1048576, 512x512 */
Label label_shape_short(Shape shape); /* 2^20, 512x512 */
Label label_bytes(double bytes);      /* 1.5 GiB */
Label label_time(double nanoseconds); /* 21.3 us */
Label label_figure(double value);     /* at least three digits, and no exponent */

static inline uint64_t size_min(uint64_t a, uint64_t b) {
    return a < b ? a : b;
}

static inline uint64_t size_max(uint64_t a, uint64_t b) {
    return a > b ? a : b;
}

static inline uint64_t size_divide_up(uint64_t value, uint64_t divisor) {
    return (value + divisor - 1) / divisor;
}

static inline uint64_t size_round_up(uint64_t value, uint64_t multiple) {
    return size_divide_up(value, multiple) * multiple;
}

static inline bool size_is_power_of_two(uint64_t value) {
    return value && !(value & (value - 1));
}

/* Rounded down; `value` is not 0. */
static inline int size_log2(uint64_t value) {
    return 63 - __builtin_clzll(value);
}

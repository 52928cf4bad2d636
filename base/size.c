#include "base/size.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Saturates just past the limit, so that callers test once, at the end. */
static uint64_t multiply(uint64_t a, uint64_t b) {
    uint64_t product;
    return __builtin_mul_overflow(a, b, &product) || product > SIZE_LIMIT ? SIZE_LIMIT + 1 : product;
}

static uint64_t power(uint64_t base, uint64_t exponent) {
    uint64_t value = 1;
    for (uint64_t i = 0; i < size_min(exponent, 64); i++)
        value = multiply(value, base);
    return value;
}

static bool accept(const char **cursor, char wanted) {
    if (tolower((unsigned char)**cursor) != wanted)
        return false;
    ++*cursor;
    return true;
}

static bool read_digits(const char **cursor, uint64_t *value) {
    const char *start = *cursor;
    for (*value = 0; isdigit((unsigned char)**cursor); ++*cursor)
        *value = multiply(*value, 10) + (uint64_t)(**cursor - '0');
    return *cursor != start;
}

static bool read_factor(const char **cursor, uint64_t *value) {
    if (!read_digits(cursor, value))
        return false;
    bool is_power = accept(cursor, '^');
    if (is_power || accept(cursor, 'e')) {
        uint64_t exponent;
        if (!read_digits(cursor, &exponent))
            return false;
        *value = is_power ? power(*value, exponent) : multiply(*value, power(10, exponent));
        return true;
    }
    static const char prefixes[] = "kmgt";
    for (uint64_t i = 0; prefixes[i]; i++) {
        if (accept(cursor, prefixes[i])) {
            *value = multiply(*value, power(1024, i + 1));
            bool binary = accept(cursor, 'i');
            return accept(cursor, 'b') || !binary;
        }
    }
    return true;
}

static bool read_size(const char **cursor, uint64_t *value) {
    if (!read_factor(cursor, value))
        return false;
    uint64_t other;
    if (accept(cursor, '*')) {
        if (!read_factor(cursor, &other))
            return false;
        *value = multiply(*value, other);
    }
    bool adds = accept(cursor, '+');
    if (!adds && !accept(cursor, '-'))
        return true;
    if (!read_digits(cursor, &other) || (!adds && other > *value))
        return false;
    if (*value <= SIZE_LIMIT)
        *value = adds ? *value + other : *value - other;
    return true;
}

bool shape_parse(const char *text, Shape *shape, Error *error) {
    *shape = (Shape){0};
    const char *cursor = text;
    bool valid, too_large = false;
    do {
        uint64_t *extent = &shape->extent[shape->rank++];
        valid = read_size(&cursor, extent);
        too_large |= *extent > SIZE_LIMIT;
    } while (valid && shape->rank < SHAPE_MAX_RANK && accept(&cursor, 'x'));
    if (!valid || *cursor)
        return error_set(error, ERROR_USAGE, "'%s' is not a size; write it like 1000003, 2^20 or 64M", text);
    if (too_large || shape_elements(*shape) > SIZE_LIMIT)
        return error_set(error, ERROR_USAGE, "size '%s' is past the limit of 2^48", text);
    return true;
}

bool size_parse(const char *text, uint64_t *value, Error *error) {
    Shape shape;
    if (!shape_parse(text, &shape, error))
        return false;
    *value = shape.extent[0];
    return shape.rank == 1 || error_set(error, ERROR_USAGE, "'%s' is a shape; give one number", text);
}

bool duration_parse(const char *text, double most, double *seconds) {
    static const char letters[] = "smhd";
    static const double scales[] = {1, 60, 3600, 86400};
    char *end;
    double number = strtod(text, &end);
    const char *letter = strchr(letters, *end ? *end : 's');
    *seconds = letter ? number * scales[letter - letters] : 0;
    return end != text && letter && !(*end && end[1]) && *seconds >= 0 && *seconds <= most;
}

uint64_t shape_elements(Shape shape) {
    uint64_t product = 1;
    for (int i = 0; i < shape.rank; i++)
        product = multiply(product, shape.extent[i]);
    return product > SIZE_LIMIT ? UINT64_MAX : product;
}

Label label_printf(const char *format, ...) {
    Label label;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(label.text, sizeof label.text, format, arguments);
    va_end(arguments);
    return label;
}

Label label_shape(Shape shape) {
    Label label = {{0}};
    for (int i = 0; i < shape.rank; i++)
        label = label_printf("%s%s%" PRIu64, label.text, i ? "x" : "", shape.extent[i]);
    return label;
}

Label label_shape_short(Shape shape) {
    if (shape.rank == 1 && shape.extent[0] >= 1024 && size_is_power_of_two(shape.extent[0]))
        return label_printf("2^%d", size_log2(shape.extent[0]));
    return label_shape(shape);
}

Label label_figure(double value) {
    int decimals = 0;
    for (double limit = 99.95; value > 0 && value < limit && decimals < 9; limit /= 10)
        decimals++;
    return label_printf("%.*f", decimals, value);
}

Label label_bytes(double bytes) {
    static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB", "PiB"};
    size_t unit = 0;
    for (; bytes >= 1024 && unit + 1 < COUNT_OF(units); unit++)
        bytes /= 1024;
    return label_printf("%.*f %s", bytes < 100 && bytes != (double)(int)bytes, bytes, units[unit]);
}

Label label_time(double nanoseconds) {
    static const char *const units[] = {"ns", "us", "ms", "s"};
    size_t unit = 0;
    for (; nanoseconds >= 999.5 && unit + 1 < COUNT_OF(units); unit++)
        nanoseconds /= 1000;
    return label_printf("%s %s", label_figure(nanoseconds).text, units[unit]);
}

#include "bench/numbers.h"

#include "bench/workload.h"

#include <inttypes.h>

/* The index of the first integer that f64 would round, or the count. */
static uint64_t first_rounded(const Array *array) {
    uint64_t count = array_values(array);
    for (uint64_t i = 0; i < count && (array->type == TYPE_I64 || array->type == TYPE_U64); i++) {
        uint64_t bits = ((const uint64_t *)array->data)[i];
        uint64_t magnitude = array->type == TYPE_I64 && bits >> 63 ? -bits : bits;
        if (magnitude >> 53 && magnitude >> __builtin_ctzll(magnitude) >> 53)
            return i;
    }
    return count;
}

/* Floats stay floats, and integers take no float narrower than f64, whatever their values. */
static bool holds(Type type, const Array *array) {
    if (type == TYPE_F64)
        return first_rounded(array) == array_values(array);
    if (type_is_float(type) || type_is_float(array->type))
        return type == array->type;
    return array_fits(array, type);
}

static bool is_usable(Type type, const Source *source) {
    const Type *offered = source->workload->types;
    while (*offered && *offered != type)
        offered++;
    bool usable = *offered == type;
    for (size_t i = 0; i < source->paths.count && usable; i++)
        usable = holds(type, &source->arrays[i]);
    return usable;
}

bool numbers_check_f64(const Source *source, Error *error) {
    size_t file = 0;
    while (file < source->paths.count && holds(TYPE_F64, &source->arrays[file]))
        file++;
    if (source->is_type_given || file == source->paths.count)
        return true;
    const Array *array = &source->arrays[file];
    uint64_t index = first_rounded(array), bits = ((const uint64_t *)array->data)[index];
    Label value =
        array->type == TYPE_I64 ? label_printf("%" PRId64, (int64_t)bits) : label_printf("%" PRIu64, bits);
    return error_set(error, ERROR_USAGE,
                     "no type of this workload holds the input exactly: f64 would round %s, number %" PRIu64
                     " of %s; add --type=f64 to allow that",
                     value.text, index + 1, file_name(source->paths.items[file]));
}

/* Text has no type, and NumPy's integers are 64 bits wide by default; so the values decide. */
static bool choose_type(Source *source, Error *error) {
    static const Type narrowest_first[] = {TYPE_I32, TYPE_I64, TYPE_F32, TYPE_F64};
    for (size_t i = 0; i < COUNT_OF(narrowest_first); i++) {
        source->type = narrowest_first[i];
        if (is_usable(source->type, source))
            return true;
    }
    return numbers_check_f64(source, error);
}

bool numbers_load(Source *source, Error *error) {
    for (size_t i = 0; i < source->paths.count; i++) {
        const char *path = source->paths.items[i];
        Array *array = &source->arrays[i];
        if (!array_read(path, source->column, array, error))
            return false;
        if (array->is_complex)
            return error_set(error, ERROR_USAGE, "%s holds complex numbers; this workload takes real ones",
                             path);
        uint64_t count = shape_elements(array->shape);
        if (i && count != source->shape.extent[0])
            return error_set(error, ERROR_USAGE,
                             "%s has %" PRIu64 " numbers and %s has %" PRIu64 "; the two need equal lengths",
                             source->paths.items[0], source->shape.extent[0], path, count);
        source->shape = (Shape){1, {count}};
    }
    return choose_type(source, error);
}

/* The sort's --input and --output. The variants sort floats in IEEE 754's total order, which tells apart the
 * two zeros and the NaNs, and starts with the NaNs whose sign bit is set. The saved answer has NumPy's order:
 * every NaN is last, and zeros and NaNs each count as equal. */
#include "bench/sort/items.h"

#include <math.h>
#include <stdlib.h>

/* Text has no type, so its integers take the narrowest that holds them all. */
static Type type_for(const Array *array) {
    static const Type narrowest_first[] = {TYPE_U32, TYPE_I32, TYPE_U64};
    for (size_t i = 0; !array->typed && !type_is_float(array->type) && i < COUNT_OF(narrowest_first); i++)
        if (array_fits(array, narrowest_first[i]))
            return narrowest_first[i];
    return array->type;
}

bool sort_load(Source *source, Error *error) {
    const char *path = source->paths.items[0];
    Array *array = &source->arrays[0];
    if (!array_read(path, source->column, array, error))
        return false;
    if (array->is_complex)
        return error_set(error, ERROR_USAGE, "%s holds complex numbers, which have no order", path);
    source->shape = (Shape){1, {shape_elements(array->shape)}};
    source->type = type_for(array);
    return true;
}

uint64_t sort_leading_nans(const Problem *problem, const void *keys) {
    Format format = format_of(problem);
    uint64_t count = 0;
    while (type_is_float(problem->type) && count < problem->elements &&
           isnan(sort_float_value(format, items_key(format, (Items){(void *)keys}, count))))
        count++;
    return count;
}

static bool save_keys(const Problem *problem, const char *sorted, const char *path, Error *error) {
    Array keys = {.type = problem->type, .shape = problem->shape, .data = (void *)sorted};
    uint64_t nan_bytes = sort_leading_nans(problem, sorted) * type_size(keys.type);
    uint64_t other_bytes = problem->outputs[0].bytes - nan_bytes;
    if (nan_bytes && array_allocate(&keys, error)) {
        memcpy(keys.data, sorted + nan_bytes, other_bytes);
        memcpy((char *)keys.data + other_bytes, sorted, nan_bytes);
    }
    bool is_saved = error_ok(error) && array_write(path, &keys, error);
    array_free(&keys);
    return is_saved;
}

/* A row of the saved pairs, as f64 for float keys and as an integer for the others. */
typedef struct SavedPair {
    union {
        double real;
        uint64_t whole;
    } key, position;
} SavedPair;

static int compare_positions(const void *left, const void *right) {
    double a = ((const SavedPair *)left)->position.real, b = ((const SavedPair *)right)->position.real;
    return (a > b) - (a < b);
}

/* Puts the zeros, and the NaNs at the end, in the order that they had in the input. */
static void settle_float_ties(SavedPair *pairs, uint64_t count) {
    uint64_t nans = count, zeros = 0;
    while (nans > 0 && isnan(pairs[nans - 1].key.real))
        nans--;
    while (zeros < nans && pairs[zeros].key.real < 0)
        zeros++;
    uint64_t positives = zeros;
    while (positives < nans && pairs[positives].key.real == 0)
        positives++;
    qsort(pairs + zeros, positives - zeros, sizeof *pairs, compare_positions);
    qsort(pairs + nans, count - nans, sizeof *pairs, compare_positions);
}

/* In a type that holds both the keys and their positions exactly. */
static bool save_pairs(const Problem *problem, const void *sorted, const uint32_t *positions,
                       const char *path, Error *error) {
    uint64_t count = problem->elements, start = sort_leading_nans(problem, sorted);
    Array keys = {.type = problem->type, .shape = problem->shape, .data = (void *)sorted};
    Type type = type_is_float(keys.type) ? TYPE_F64 : keys.type == TYPE_U64 ? TYPE_U64 : TYPE_I64;
    Array wide = {0}, rows = {.type = type, .shape = {2, {count, 2}}};
    if (array_convert(&keys, type, &wide, error) && array_allocate(&rows, error)) {
        SavedPair *pairs = rows.data;
        for (uint64_t i = 0; i < count; i++) {
            SavedPair *pair = &pairs[i < start ? count - start + i : i - start];
            memcpy(&pair->key, (uint64_t *)wide.data + i, sizeof pair->key);
            if (type == TYPE_F64)
                pair->position.real = positions[i];
            else
                pair->position.whole = positions[i];
        }
        if (type == TYPE_F64)
            settle_float_ties(pairs, count);
        array_write(path, &rows, error);
    }
    array_free(&wide);
    array_free(&rows);
    return error_ok(error);
}

bool sort_save(const Problem *problem, const void *const outputs[], const char *path, Error *error) {
    return sort_has_values(problem) ? save_pairs(problem, outputs[0], outputs[1], path, error)
                                    : save_keys(problem, outputs[0], path, error);
}

/* The sort's checker. An output is right if it is in order, if equal keys have rising values, and if it holds
 * the input's items, which a sum of their hashes shows. Its order is written apart from the variants'. */
#include "bench/sort/items.h"

#include "base/random.h"

#include <float.h>
#include <inttypes.h>
#include <stdio.h>

/* IEEE 754's total order is that of a sign and a magnitude. */
static bool precedes(Type type, uint64_t a, uint64_t b) {
    switch (type) {
    case TYPE_I32:
        return (int32_t)a < (int32_t)b;
    case TYPE_I64:
        return (int64_t)a < (int64_t)b;
    case TYPE_F32:
        return (a | b) >> 31 ? a > b : a < b;
    case TYPE_F64:
        return (a | b) >> 63 ? a > b : a < b;
    default:
        return a < b;
    }
}

static Label label_key(Type type, uint64_t key) {
    if (type_is_float(type))
        return label_printf("%.*g", type == TYPE_F32 ? FLT_DECIMAL_DIG : DBL_DECIMAL_DIG,
                            sort_float_value((Format){(int)type_size(type)}, key));
    if (type == TYPE_I32 || type == TYPE_I64)
        return label_printf("%" PRId64, type == TYPE_I32 ? (int32_t)key : (int64_t)key);
    return label_printf("%" PRIu64, key);
}

static uint64_t hash_of(Item item) {
    return random_mix(random_bits(item.value, item.key));
}

bool sort_make_reference(Problem *problem, Error *error) {
    Format format = format_of(problem);
    Items input = {(void *)problem->inputs[0].data, (void *)problem->inputs[1].data};
    uint64_t hash = 0;
    bool zero = false, minus_zero = false;
#pragma omp parallel for reduction(+ : hash) reduction(| : zero, minus_zero) if (problem->elements > 1 << 16)
    for (uint64_t i = 0; i < problem->elements; i++) {
        Item item = items_get(format, input, i);
        hash += hash_of(item);
        zero |= item.key == 0;
        minus_zero |= item.key == UINT64_C(1) << (8 * format.key_size - 1);
    }
    SortReference *reference = problem->reference = problem_allocate(problem, sizeof *reference, error);
    if (reference)
        *reference = (SortReference){hash, type_is_float(problem->type) && zero && minus_zero};
    return reference != NULL;
}

static void report_disorder(Type type, uint64_t index, Item before, Item item, Error *error) {
    if (before.key == item.key)
        error_set(error, ERROR_WRONG,
                  "not stable: at index %" PRIu64 ", key %s has value %" PRIu32 " after value %" PRIu32,
                  index, label_key(type, item.key).text, item.value, before.value);
    else
        error_set(error, ERROR_WRONG, "out of order: at index %" PRIu64 ", %s comes after %s", index,
                  label_key(type, item.key).text, label_key(type, before.key).text);
}

/* In the order of the saved answer. */
static void describe(const Problem *problem, Items output, Verdict *verdict) {
    uint64_t count = problem->elements, start = sort_leading_nans(problem, output.keys);
    uint64_t ranks[] = {0, count / 2, count - 1};
    Label keys[COUNT_OF(ranks)];
    for (size_t i = 0; i < COUNT_OF(ranks); i++)
        keys[i] = label_key(problem->type, items_key(format_of(problem), output, (start + ranks[i]) % count));
    snprintf(verdict->answer, sizeof verdict->answer, "first=%.24s middle=%.24s last=%.24s", keys[0].text,
             keys[1].text, keys[2].text);
}

void sort_check(const Problem *problem, const void *const outputs[], Verdict *verdict) {
    Type type = problem->type;
    Format format = format_of(problem);
    Items output = {(void *)outputs[0], (void *)outputs[1]};
    uint64_t count = problem->elements, hash = 0, wrong = UINT64_MAX;
#pragma omp parallel for reduction(+ : hash) reduction(min : wrong) if (count > 1 << 16)
    for (uint64_t i = 0; i < count; i++) {
        Item item = items_get(format, output, i), before = items_get(format, output, i - (i > 0));
        hash += hash_of(item);
        if (precedes(type, item.key, before.key) || (item.key == before.key && item.value < before.value))
            wrong = size_min(wrong, i);
    }
    if (count)
        describe(problem, output, verdict);
    uint64_t expected = ((const SortReference *)problem->reference)->hash;
    if (wrong < count)
        report_disorder(type, wrong, items_get(format, output, wrong - 1), items_get(format, output, wrong),
                        &verdict->failure);
    else if (hash != expected)
        error_set(&verdict->failure, ERROR_WRONG,
                  "in order, but not the input's %s: their hash is %016" PRIx64 ", expected %016" PRIx64,
                  format.has_values ? "pairs" : "keys", hash, expected);
}

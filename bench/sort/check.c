/* The sort's checker. An output is right if it is in order, if equal keys have rising values, and if it holds
 * the input's items, which a sum of their hashes shows. Its order is written apart from the variants'. */
#include "bench/sort/items.h"

#include "base/memory.h"
#include "base/random.h"
#include "bench/mistakes.h"

#include <float.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

/* To find which items are wrong, the checker sorts the input itself. This many take it about a second. */
enum { MOST_EXPLAINED = 1 << 22 };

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

static int compare_items(const void *first, const void *second, void *type) {
    const Item *a = first, *b = second;
    if (a->key == b->key)
        return (a->value > b->value) - (a->value < b->value);
    return precedes(*(const Type *)type, a->key, b->key) ? -1 : 1;
}

static Label label_item(const Problem *problem, Item item) {
    Label key = label_key(problem->type, item.key);
    return sort_has_values(problem) ? label_printf("%.30s with value %" PRIu32, key.text, item.value) : key;
}

static void find_wrong_items(const Problem *problem, Items output, Error *failure) {
    Format format = format_of(problem);
    Items input = {(void *)problem->inputs[0].data, (void *)problem->inputs[1].data};
    uint64_t count = problem->elements;
    if (count > MOST_EXPLAINED || !input.keys)
        return;
    Item *sorted = memory_new(count, sizeof *sorted);
    for (uint64_t i = 0; i < count; i++)
        sorted[i] = items_get(format, input, i);
    qsort_r(sorted, count, sizeof *sorted, compare_items, &(Type){problem->type});
    Mistakes mistakes = mistakes_start((Shape){1, {count}});
    for (uint64_t i = 0; i < count; i++) {
        Item got = items_get(format, output, i);
        if (got.key != sorted[i].key)
            mistakes_add(&mistakes, i, items_from(format, output, i).keys, (size_t)format.key_size);
        else if (got.value != sorted[i].value)
            mistakes_add(&mistakes, i, &got.value, sizeof got.value);
    }
    mistakes_append(failure, "; out%s is %s, expected %s", mistakes_first_place(&mistakes).text,
                    label_item(problem, items_get(format, output, mistakes.first)).text,
                    label_item(problem, sorted[mistakes.first]).text);
    mistakes_finish(&mistakes, failure);
    free(sorted);
}

/* A radix sort that stops early leaves the keys in order by their low bits. A few could be so by chance. */
static void look_for_sorted_bits(const Problem *problem, Items output, Error *failure) {
    Format format = format_of(problem);
    for (int bits = 8 * format.key_size - 1; bits > 0; bits--) {
        uint64_t mask = (UINT64_C(1) << bits) - 1, i = 1, rises = 0;
        for (; i < problem->elements; i++) {
            uint64_t before = items_key(format, output, i - 1) & mask,
                     key = items_key(format, output, i) & mask;
            if (key < before)
                break;
            rises += key > before;
        }
        if (i >= problem->elements && rises >= 8) {
            mistakes_append(failure, "; the keys are in order by their low %d bits", bits);
            return;
        }
    }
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
        error_set(&verdict->failure, ERROR_WRONG, "in order, but not the input's %s",
                  format.has_values ? "pairs" : "keys");
    else
        return;
    find_wrong_items(problem, output, &verdict->failure);
    if (wrong < count && hash != expected)
        mistakes_append(&verdict->failure, "; some of the input is lost");
    else if (wrong < count)
        look_for_sorted_bits(problem, output, &verdict->failure);
}

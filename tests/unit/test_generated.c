/* Generated input must leave no shortcut open: an answer made without the first or last element, or in less
 * precision, is wrong. */
#include "bench/search/search.h"
#include "bench/sort/items.h"
#include "bench/vector/vector.h"
#include "bench/wordcount/wordcount.h"
#include "tests/unit/scratch.h"

#include "base/memory.h"

static Problem problem_of(const char *workload, Type type, uint64_t size, uint64_t seed) {
    return (Problem){workload_find(workload), type, {1, {size}}, .seed = seed};
}

static Setting *setting_of(Problem *problem, const char *name) {
    int index = 0;
    while (strcmp(problem->workload->parameters[index].name, name) != 0)
        index++;
    return &problem->settings[index];
}

static void fill(Problem *problem) {
    Error error = {0};
    assert_true(problem->workload->plan(problem, &error) && problem->workload->fill(problem, &error));
}

static bool passes(const Problem *problem, const void *output) {
    Verdict verdict = {0};
    problem->workload->check(problem, (const void *const[]){output, NULL}, &verdict);
    return error_ok(&verdict.failure);
}

static Problem search_problem(const char *pattern, uint64_t data, uint64_t size, uint64_t seed) {
    Problem problem = problem_of("search", TYPE_BYTE, size, seed);
    setting_of(&problem, "pattern")->text = pattern;
    setting_of(&problem, "data")->number = data;
    return problem;
}

/* Searches without that many bytes at the front and at the back. */
static bool search_passes(const Problem *problem, uint64_t front, uint64_t back) {
    Matches found = search_bytewise(problem->inputs[0].data, problem->inputs[1].data, front,
                                    search_positions(problem) - back);
    return passes(problem, &found);
}

static void assert_search_needs_both_ends(Problem problem) {
    fill(&problem);
    assert_true(search_passes(&problem, 0, 0));
    assert_false(search_passes(&problem, 0, 1));
    assert_true(problem.elements < 2 * (uint64_t)search_length(&problem) || !search_passes(&problem, 1, 0));
    problem_release(&problem);
}

static void a_search_without_either_end_is_wrong(void **state) {
    (void)state;
    char longest[LONGEST_PATTERN + 1] = {0};
    for (int i = 0; i < LONGEST_PATTERN; i++)
        longest[i] = (char)('!' + i % 89);
    const char *patterns[] = {"pipeline", "e", "aaaa", "abcabca", longest};
    for (size_t i = 0; i < COUNT_OF(patterns); i++) {
        uint64_t length = strlen(patterns[i]);
        uint64_t sizes[] = {length, length + 1, 2 * length, 2 * length + 1, 65536 + length};
        for (size_t j = 0; j < COUNT_OF(sizes); j++)
            for (uint64_t seed = 0; seed < 5; seed++)
                for (uint64_t data = 0; data < 2; data++)
                    assert_search_needs_both_ends(search_problem(patterns[i], data, sizes[j], seed));
    }
}

static void a_first_match_of_zero_is_wrong_where_it_comes_later(void **state) {
    (void)state;
    for (uint64_t data = 0; data < 2; data++) {
        Problem problem = search_problem("e", data, 9000, 1);
        setting_of(&problem, "first")->number = 4321;
        fill(&problem);
        Matches found = *(const Matches *)problem.reference;
        assert_int_equal(found.first, 4321);
        assert_false(passes(&problem, &(Matches){found.count, 0}));
        problem_release(&problem);
    }
}

static bool count_passes(const Problem *problem, uint64_t front, uint64_t back) {
    Counts counts = wordcount_bytewise(problem->inputs[0].data, front, problem->elements - back);
    return passes(problem, &counts);
}

static void a_word_count_without_either_end_is_wrong(void **state) {
    (void)state;
    for (uint64_t size = 1; size < 100; size++) {
        for (uint64_t data = 0; data < 2; data++) {
            Problem problem = problem_of("wordcount", TYPE_BYTE, size, size);
            setting_of(&problem, "data")->number = data;
            fill(&problem);
            assert_true(count_passes(&problem, 0, 0));
            assert_false(count_passes(&problem, 1, 0));
            assert_false(count_passes(&problem, 0, 1));
            problem_release(&problem);
        }
    }
}

/* An MPI rank makes only its own chunk, and the whole's ends may fall anywhere in it. */
static void chunks_of_a_text_are_made_as_in_the_whole(void **state) {
    (void)state;
    enum { SIZE = 50, CHUNK = 3 };
    Problem wholes[] = {search_problem("pipeline", 0, SIZE, 1), problem_of("wordcount", TYPE_BYTE, SIZE, 1)};
    for (Problem *whole = wholes; whole < wholes + COUNT_OF(wholes); whole++) {
        Division division;
        Error error = {0};
        fill(whole);
        assert_true(split_divide(whole, &division, &error));
        for (uint64_t first = 0; first + CHUNK <= SIZE; first++) {
            Chunk chunk;
            assert_true(split_chunk(whole, &division, first, CHUNK, &chunk, &error));
            fill(&chunk.problem);
            assert_memory_equal(chunk.problem.inputs[0].data, (const char *)whole->inputs[0].data + first,
                                chunk.problem.elements);
            problem_release(&chunk.problem);
        }
        problem_release(whole);
    }
}

/* Sorts keys [begin, end) stably, but blind to the `ignored` bits, and copies the others. */
static bool sort_passes(const Problem *problem, uint64_t begin, uint64_t end, uint64_t ignored) {
    Format format = {.key_size = format_of(problem).key_size};
    KeyOrder order = sort_order(problem->type);
    Items keys = {memory_new(problem->elements, format.key_size)};
    memcpy(keys.keys, problem->inputs[0].data, problem->inputs[0].bytes);
    for (uint64_t i = begin; i < end; i++) {
        Item item = items_get(format, keys, i);
        uint64_t place = i, code = sort_encode(format, item.key, order) | ignored;
        for (; place > begin &&
               code < (sort_encode(format, items_key(format, keys, place - 1), order) | ignored);
             place--)
            items_put(format, keys, place, items_get(format, keys, place - 1));
        items_put(format, keys, place, item);
    }
    bool passed = passes(problem, keys.keys);
    free(keys.keys);
    return passed;
}

static void a_sort_without_either_end_or_any_low_bit_is_wrong(void **state) {
    (void)state;
    enum { SIZE = 150 };
    for (const Type *type = workload_find("sort")->types; *type; type++) {
        Problem problem = problem_of("sort", *type, SIZE, 1);
        fill(&problem);
        assert_true(sort_passes(&problem, 0, SIZE, 0));
        assert_false(sort_passes(&problem, 1, SIZE, 0));
        assert_false(sort_passes(&problem, 0, SIZE - 1, 0));
        for (size_t bit = 0; bit < 4 * type_size(*type); bit++)
            assert_false(sort_passes(&problem, 0, SIZE, UINT64_C(1) << bit));
        problem_release(&problem);
    }
}

/* Rounds the elements as arithmetic in the next narrower float type would. */
static void coarsen(Type type, void *data, uint64_t count) {
    for (uint64_t i = 0; i < count; i++) {
        if (type == TYPE_I32)
            ((uint32_t *)data)[i] = (uint32_t)(int64_t)(float)((int32_t *)data)[i];
        else if (type == TYPE_I64)
            ((int64_t *)data)[i] = (int64_t)(double)((int64_t *)data)[i];
        else if (type == TYPE_F32)
            ((uint32_t *)data)[i] &= ~0U << 13;
        else
            ((double *)data)[i] = (float)((double *)data)[i];
    }
}

static void a_vector_without_either_end_or_in_less_precision_is_wrong(void **state) {
    (void)state;
    enum { SIZE = 300 };
    for (const Type *type = workload_find("vector")->types; *type; type++) {
        for (uint64_t op = 0; op < 2; op++) {
            Problem problem = problem_of("vector", *type, SIZE, 1);
            setting_of(&problem, "op")->number = op;
            fill(&problem);
            uint64_t output[SIZE], size = type_size(*type);
            for (uint64_t skipped = 0; skipped < SIZE; skipped += SIZE - 1) {
                memcpy(output, problem.reference, SIZE * size);
                assert_true(passes(&problem, output));
                memset((char *)output + skipped * size, 0xff, size);
                assert_false(passes(&problem, output));
            }
            memcpy(output, problem.reference, SIZE * size);
            coarsen(*type, output, SIZE);
            assert_false(passes(&problem, output));
            problem_release(&problem);
        }
    }
}

static void a_vector_with_a_flushed_subnormal_or_the_other_zero_is_wrong(void **state) {
    (void)state;
    Problem problem = problem_of("vector", TYPE_F32, 2, 1);
    fill(&problem);
    memcpy(problem.reference, (float[]){-0.0F, 1e-44F}, 2 * sizeof(float));
    assert_true(passes(&problem, (float[]){-0.0F, 1e-44F}));
    assert_false(passes(&problem, (float[]){0.0F, 1e-44F}));
    assert_false(passes(&problem, (float[]){-0.0F, 0}));
    problem_release(&problem);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_search_without_either_end_is_wrong),
        cmocka_unit_test(a_first_match_of_zero_is_wrong_where_it_comes_later),
        cmocka_unit_test(a_word_count_without_either_end_is_wrong),
        cmocka_unit_test(chunks_of_a_text_are_made_as_in_the_whole),
        cmocka_unit_test(a_sort_without_either_end_or_any_low_bit_is_wrong),
        cmocka_unit_test(a_vector_without_either_end_or_in_less_precision_is_wrong),
        cmocka_unit_test(a_vector_with_a_flushed_subnormal_or_the_other_zero_is_wrong),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

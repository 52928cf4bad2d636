/* Choices and configurations that only a GPU gets, on a fake device that claims to be one. */
#include "bench/sort/gpu/small.h"
#include "src/cli/commands.h"
#include "src/records/reader.h"
#include "tests/unit/fake_device.h"
#include "tests/unit/scratch.h"

#define FOLD_CONFIGS "loads4-waves4 loads4-waves1 loads4-waves16 loads2-waves4 loads8-waves4"

/* Every row of `tuned` is right, and `expected` is their configurations. `setting` may be NULL. */
static void assert_configs(char *workload, char *size, char *config, char *setting, const char *expected) {
    char *const words[] = {"run",
                           workload,
                           "--backend=opencl",
                           "--variant=tuned",
                           "--rounds=1",
                           "--min-time=0",
                           "--max-time=0.01",
                           "--no-ceilings",
                           "--cache=warm",
                           "--csv=rows.csv",
                           size,
                           config,
                           setting,
                           NULL};
    assert_int_equal(commands_main(words, NULL), 0);
    Results results = {0};
    assert_true(reader_read("rows.csv", &results, &(Error){0}));
    char found[256] = "";
    for (size_t i = 0; i < results.count; i++) {
        assert_string_equal(status_name(results.rows[i].status), "ok");
        size_t length = strlen(found);
        snprintf(found + length, sizeof found - length, "%s%s", i ? " " : "", results.rows[i].config);
    }
    assert_string_equal(found, expected);
    results_free(&results);
}

static void the_sort_chooses_its_method_by_the_size(void **state) {
    (void)state;
    const DeviceInfo h200 = {BACKEND_CUDA, .is_gpu = true, .units = 132, .max_block = 1024,
                             .shared_bytes = 227 << 10};
    static const struct {
        uint64_t count;
        const char *name;
    } choices[] = {{1, "rank"},           {2900, "rank"},         {3000, "merge-256"},
                   {20000, "merge-1024"}, {140000, "merge-4096"}, {160000, ""}};
    for (size_t i = 0; i < COUNT_OF(choices); i++) {
        Problem problem = {workload_find("sort"), TYPE_U32, .elements = choices[i].count};
        int index = sort_small_choose(&problem, &h200, 5);
        assert_string_equal(index == CONFIG_AUTO ? "" : sort_small_name(index).text, choices[i].name);
    }
}

static void the_sort_is_right_with_every_tile_that_fits(void **state) {
    (void)state;
    fake_install((Fake){.is_gpu = true, .shared_bytes = 32 << 10});
    assert_configs("sort", "--size=40001", "--config=all", "--op=pairs",
                   "merge-512 merge-1024 merge-2048 runs-256x13 runs-256x9");
    assert_configs("sort", "--size=4097", "--config=rank,merge-256,merge-4096", "--dist=few",
                   "rank merge-256 merge-4096");
}

static void folds_are_right_in_every_configuration(void **state) {
    (void)state;
    fake_install((Fake){.is_gpu = true});
    assert_configs("wordcount", "--size=1000003", "--config=all", NULL, FOLD_CONFIGS);
    assert_configs("search", "--size=1000003", "--config=all", NULL, FOLD_CONFIGS);
    assert_configs("reduction", "--size=250007", "--config=all", "--type=f32", FOLD_CONFIGS);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_sort_chooses_its_method_by_the_size),
        cmocka_unit_test(the_sort_is_right_with_every_tile_that_fits),
        cmocka_unit_test(folds_are_right_in_every_configuration),
    };
    return cmocka_run_group_tests(tests, scratch_enter, scratch_leave);
}

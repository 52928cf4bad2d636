/* `tune` on a device where one of the sort's configurations goes wrong. `rank` is the default at these sizes.
 */
#include "bench/tuning/tuning.h"
#include "src/cli/commands.h"
#include "tests/unit/fake_device.h"
#include "tests/unit/scratch.h"

/* The table then rejects `bad`, and gives every size to `good`, unless that is NULL. */
static void assert_tunes(Fake device, int status, const char *bad, const char *good) {
    char *const words[] = {
        "tune",          "sort",           "--backend=opencl", "--type=u32", "--config=rank,merge-256",
        "--shmoo=40:41", "--budget=10000", "--output=t.json",  NULL};
    remove("t.json");
    fake_install(device);
    assert_int_equal(commands_main(words, NULL), status);
    Tuning table = {0};
    assert_true(tuning_read("t.json", &table, &(Error){0}));
    assert_int_equal(table.count, 1);
    const TuningEntry *entry = table.entries;
    assert_int_equal(entry->rejected.count, 1);
    assert_string_equal(entry->rejected.items[0], bad);
    assert_int_equal(entry->choice_count, good != NULL);
    if (good) {
        assert_string_equal(entry->choices[0].config, good);
        assert_int_equal(entry->choices[0].sizes.from.rank + entry->choices[0].sizes.to.rank, 0);
    }
    tuning_free(&table);
}

static void a_wrong_default_is_rejected_and_the_table_mends_the_run(void **state) {
    (void)state;
    assert_tunes((Fake){.ignored = "rank_all"}, ERROR_WRONG, "rank", "merge-256");
    char *words[] = {"verify",          "sort",      "--backend=opencl", "--type=u32",      "--op=keys",
                     "--variant=tuned", "--size=99", "--quick",          "--tuning=t.json", NULL};
    assert_int_equal(commands_main(words, NULL), 0);
    words[COUNT_OF(words) - 2] = NULL;
    assert_int_equal(commands_main(words, NULL), ERROR_WRONG);
}

static void a_configuration_that_does_not_launch_is_rejected(void **state) {
    (void)state;
    assert_tunes((Fake){.refused = "sort_tiles"}, 0, "merge-256", "rank");
}

static void a_configuration_that_kills_the_device_is_rejected(void **state) {
    (void)state;
    assert_tunes((Fake){.faulting = "sort_tiles"}, ERROR_SYSTEM, "merge-256", NULL);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_wrong_default_is_rejected_and_the_table_mends_the_run),
        cmocka_unit_test(a_configuration_that_does_not_launch_is_rejected),
        cmocka_unit_test(a_configuration_that_kills_the_device_is_rejected),
    };
    return cmocka_run_group_tests(tests, scratch_enter, scratch_leave);
}

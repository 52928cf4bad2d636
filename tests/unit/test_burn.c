/* The burn-in's kernels on OpenCL, in the shapes that a GPU gets, and on devices that drop work. */
#include "src/check/burn/burner.h"
#include "src/check/burn/patterns.h"
#include "src/check/check.h"
#include "tests/unit/fake_device.h"
#include "tests/unit/scratch.h"

static Device *open_fake(Fake settings) {
    fake_install(settings);
    if (!backend_count(BACKEND_OPENCL, &(Error){0}))
        skip();
    return device_open(BACKEND_OPENCL, 0);
}

static void a_gpus_units_match_the_host_until_one_is_bad(void **state) {
    (void)state;
    Device *device = open_fake((Fake){.is_gpu = true, .max_block = 24, .shared_bytes = 4096});
    device->info.units = 2;
    Units units;
    units_open(&units, device);
    for (UnitId id = UNIT_F32; id < UNIT_COUNT; id++) {
        const Score *score = &units.each[id].score;
        units_run(&units, id, NO_INDEX);
        assert_string_equal(score->fault.text, "");
        units_run(&units, id, 1);
        assert_contains(score->fault.text, "32 of 64 blocks");
        assert_true(score->where == 1 && device_ok(device));
    }
    units_close(&units);
    device_close(device);
}

static void addresses_alias_across_buffers(void **state) {
    (void)state;
    Device *device = open_fake((Fake){.is_gpu = true, .max_buffer_bytes = 100000});
    Score sound = patterns_test(device, (MemoryTest){400000, 2});
    assert_true(sound.compared == 400000 && error_ok(&sound.fault));
    Score aliased = patterns_test(device, (MemoryTest){400000, 1, {MEMORY_ALIASED, 0x10008, 0x50008}});
    assert_contains(aliased.fault.text, "0x10008 of 391 KiB, holds what was written to 0x50008");
    /* It tests what it can get. */
    device->budget = 160000;
    assert_true(patterns_test(device, (MemoryTest){400000, 1}).compared == 150000 && device_ok(device));
    device_close(device);
}

static void work_that_was_dropped_does_not_pass(void **state) {
    (void)state;
    Device *device = open_fake((Fake){0});
    Operands operands = {0};
    Products products;
    products_open(&products, device, "16", &operands);
    products_add(&products, 3, 0);
    products_collect(&products);
    assert_true(products.score.compared == 3 && error_ok(&products.score.fault));
    /* The third product's answer stays in the output, and is compared as the fourth. */
    comparer_add(&products.comparer, products.output, products.checked[1]);
    products_collect(&products);
    assert_contains(products.score.fault.text, "product 4 differs");
    fake.ignored = "compare_words";
    products_add(&products, 2, 0);
    products_collect(&products);
    assert_contains(device->error.text, "made 0 of the 2 comparisons");
    products_close(&products);
    operands_free(&operands);
    device_close(device);
}

/* The self-test flips single words by uploads. */
static void drop_small_uploads(Queue *queue, Span to, const void *from) {
    if (to.bytes != sizeof(uint32_t))
        host_backend.upload(queue, to, from);
}

static void the_self_test_fails_when_a_fault_goes_unseen(void **state) {
    (void)state;
    static Backend backend;
    backend = host_backend;
    backend.upload = drop_small_uploads;
    backend_replace(BACKEND_CPU, &backend);
    char *printed = NULL;
    FILE *file = open_memstream(&printed, &(size_t){0});
    Error error = {0};
    check_self_test(&(CheckPlan){"cpu", .max_memory = 4 << 20}, file, &error);
    fclose(file);
    assert_int_equal(error.kind, ERROR_WRONG);
    assert_contains(printed, "MISSED  one flipped bit in one product");
    assert_contains(printed, "MISSED  a bit stuck at 0");
    free(printed);
}

static void rests_take_a_small_share_of_every_cycle(void **state) {
    (void)state;
    double resting = 0, count = 0;
    for (Rest rest = burner_next_rest(0, 60e9); rest.end_ns < 60e9;
         rest = burner_next_rest(rest.end_ns + 1, 60e9)) {
        resting += rest.end_ns - rest.begin_ns;
        count++;
    }
    assert_true(count == 36 && resting > 0.01 * 60e9 && resting < 0.015 * 60e9);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_gpus_units_match_the_host_until_one_is_bad),
        cmocka_unit_test(addresses_alias_across_buffers),
        cmocka_unit_test(work_that_was_dropped_does_not_pass),
        cmocka_unit_test(the_self_test_fails_when_a_fault_goes_unseen),
        cmocka_unit_test(rests_take_a_small_share_of_every_cycle),
    };
    return cmocka_run_group_tests(tests, scratch_enter, scratch_leave);
}

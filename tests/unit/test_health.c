/* What the node check makes of NVML's answers. The card is the host, under a GPU's id. */
#include "backends/backend.h"
#include "src/check/device_test.h"
#include "src/cli/commands.h"
#include "tests/unit/mock_nvml.h"
#include "tests/unit/scratch.h"

static void describe_as_card(int index, DeviceInfo *info) {
    host_backend.describe(index, info);
    snprintf(info->id, sizeof info->id, MOCK_UUID);
    info->uses_host_memory = false;
}

static void assert_judged(DeviceInfo info, Health health, const char *words) {
    Words strings = {0};
    DeviceTest tested = {info, .strings = &strings};
    Row *row = &tested.rows[TEST_ECC];
    *row = row_empty();
    row->workload = CHECK_WORKLOAD;
    row->variant = check_tests[TEST_ECC].name;
    device_test_read_sensors(&tested, NULL, 0);
    Judgement judgement = check_judge(row, 1, (Criteria){0});
    assert_contains(judgement.findings->reason, words);
    assert_int_equal(judgement.findings->health, health);
    judgement_free(&judgement);
    words_free(&strings);
}

static void each_answer_has_its_verdict(void **state) {
    (void)state;
    static const struct {
        MockCard card;
        Health health;
        const char *words;
    } cases[] = {
        {{0}, HEALTH_PASS, "no uncorrected error"},
        {{.retires_pages = true, .retired = 62}, HEALTH_PASS, "no uncorrected error"},
        {{.ecc_status = MOCK_NOT_SUPPORTED}, HEALTH_UNJUDGED, "no error counts"},
        {{.uncorrected = 3}, HEALTH_FAIL, "driver loaded: 3"},
        {{.pending = 1}, HEALTH_FAIL, "waits to be remapped"},
        {{.ecc_status = MOCK_UNKNOWN, .pending = 1}, HEALTH_FAIL, "waits to be remapped"},
        {{.failed = 1}, HEALTH_FAIL, "could not be remapped"},
        {{.retires_pages = true, .pending = 1}, HEALTH_FAIL, "waits to be retired"},
        {{.retires_pages = true, .retired = 63}, HEALTH_FAIL, "63 bad pages"},
        {{.find_status = MOCK_LOST}, HEALTH_FAIL, "lost the card"},
        {{.ecc_status = MOCK_LOST}, HEALTH_FAIL, "lost the card"},
        {{.find_status = MOCK_NOT_FOUND}, HEALTH_WARN, "MIG"},
        {{.ecc_status = MOCK_UNKNOWN}, HEALTH_WARN, "did not answer"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        mock_nvml_set(cases[i].card);
        assert_judged((DeviceInfo){BACKEND_CUDA, .id = MOCK_UUID}, cases[i].health, cases[i].words);
    }
    assert_judged((DeviceInfo){BACKEND_OPENCL, .id = "GPU-integrated", .uses_host_memory = true},
                  HEALTH_UNJUDGED, "no error counts");
}

static void a_clock_at_the_factory_power_limit_is_flagged(void **state) {
    (void)state;
    mock_nvml_set((MockCard){0});
    const Sensors readings[] = {{900, .is_capped = true}, {900}, {900, .is_capped = true, .is_hot = true}};
    for (size_t i = 0; i < COUNT_OF(readings); i++) {
        Words strings = {0};
        DeviceTest tested = {{BACKEND_CUDA, .id = MOCK_UUID}, .strings = &strings};
        tested.rows[TEST_CLOCK] = row_empty();
        device_test_read_sensors(&tested, &readings[i], 1);
        assert_string_equal(tested.rows[TEST_CLOCK].flags, i == 0 ? "power-limited" : "");
        words_free(&strings);
    }
}

static void assert_exits(MockCard card, int status) {
    mock_nvml_set(card);
    char *const live[] = {"check",           "--backend=cpu", "--duration=0.01",
                          "--max-memory=8M", "--csv=c.csv",   NULL};
    assert_int_equal(commands_main(live, NULL), status);
    assert_int_equal(commands_main((char *const[]){"check", "c.csv", NULL}, NULL), status);
}

static void the_verdict_reaches_the_exit_code_and_the_file(void **state) {
    (void)state;
    static Backend backend;
    backend = host_backend;
    backend.describe = describe_as_card;
    backend_replace(BACKEND_CPU, &backend);
    assert_exits((MockCard){.uncorrected = 1}, 1);
    assert_exits((MockCard){.find_status = MOCK_NOT_FOUND}, 0);
    Results results;
    assert_true(reader_read("c.csv", &results, &(Error){0}));
    assert_string_equal(results.rows[TEST_ECC].verdict, "warn");
    results_free(&results);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_answer_has_its_verdict),
        cmocka_unit_test(a_clock_at_the_factory_power_limit_is_flagged),
        cmocka_unit_test(the_verdict_reaches_the_exit_code_and_the_file),
    };
    return cmocka_run_group_tests(tests, scratch_enter, scratch_leave);
}

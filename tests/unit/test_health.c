/* What the node check makes of NVML's answers. The card is the host, under a GPU's id. */
#include "backends/backend.h"
#include "backends/specification.h"
#include "src/check/device_test.h"
#include "src/check/inventory.h"
#include "src/check/timeline.h"
#include "src/cli/check_relay.h"
#include "src/cli/commands.h"
#include "tests/unit/mock_nvml.h"
#include "tests/unit/scratch.h"

#include <math.h>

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
        {{.find_status = MOCK_NOT_FOUND}, HEALTH_WARN, "does not find"},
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

static void a_mig_instance_is_judged_by_its_card(void **state) {
    (void)state;
    mock_nvml_set((MockCard){.uncorrected = 2, .celsius = 61});
    DeviceInfo instance = {BACKEND_CUDA, .id = "GPU-part"}, whole = {.id = MOCK_UUID},
               other = {.id = "GPU-other"};
    nvml_name_instance(instance.id);
    nvml_name_instance(whole.id);
    nvml_name_instance(other.id);
    assert_string_equal(instance.id, MOCK_INSTANCE_UUID);
    assert_string_equal(whole.id, MOCK_UUID);
    assert_string_equal(other.id, "GPU-other");
    assert_int_equal(nvml_sensors(instance.id).celsius, 61);
    assert_judged(instance, HEALTH_FAIL, "driver loaded: 2");
}

/* One test's verdict, after one reading. The load's rate has fallen to a third. */
static Health verdict_under_load(const char *model, MockCard card, TestId test) {
    mock_nvml_set(card);
    Words strings = {0};
    DeviceTest tested = {{BACKEND_CUDA, .id = MOCK_UUID, .clock_mhz = 1980}, .strings = &strings};
    snprintf(tested.info.name, sizeof tested.info.name, "%s", model);
    for (TestId id = 0; id < TEST_COUNT; id++) {
        tested.rows[id] = row_empty();
        tested.rows[id].workload = CHECK_WORKLOAD;
        tested.rows[id].variant = check_tests[id].name;
    }
    tested.rows[TEST_LOAD].rate = 1;
    tested.rows[TEST_LOAD].ceiling = 3;
    Sensors reading = nvml_sensors(MOCK_UUID);
    device_test_read_sensors(&tested, &reading, 1);
    Judgement judgement = check_judge(&tested.rows[test], 1, (Criteria){0});
    Health health = judgement.findings->health;
    judgement_free(&judgement);
    words_free(&strings);
    return health;
}

static void eight_lanes_suit_only_the_cards_that_are_made_for_them(void **state) {
    (void)state;
    assert_int_equal(verdict_under_load("Tesla T4", (MockCard){.lanes = 8}, TEST_PCIE), HEALTH_PASS);
    assert_int_equal(verdict_under_load("NVIDIA A10G", (MockCard){.lanes = 8}, TEST_PCIE), HEALTH_PASS);
    assert_int_equal(verdict_under_load("Tesla T4", (MockCard){.lanes = 16}, TEST_PCIE), HEALTH_PASS);
    assert_int_equal(verdict_under_load("Tesla T4", (MockCard){.lanes = 4}, TEST_PCIE), HEALTH_WARN);
    assert_int_equal(verdict_under_load("NVIDIA H200", (MockCard){.lanes = 8}, TEST_PCIE), HEALTH_WARN);
}

static void a_lowered_power_limit_is_no_fault(void **state) {
    (void)state;
    MockCard card = {.watt_limit = 250, .clock_mhz = 800, .throttle_reasons = MOCK_POWER_CAP};
    assert_int_equal(verdict_under_load("", card, TEST_CLOCK), HEALTH_PASS);
    assert_int_equal(verdict_under_load("", card, TEST_LOAD), HEALTH_PASS);
    card.throttle_reasons |= MOCK_THERMAL;
    assert_int_equal(verdict_under_load("", card, TEST_CLOCK), HEALTH_FAIL);
    card.watt_limit = 700;
    assert_int_equal(verdict_under_load("", card, TEST_LOAD), HEALTH_WARN);
}

static void only_known_discrete_cards_have_a_specification(void **state) {
    (void)state;
    Specification h200 = specification_of(&(DeviceInfo){.capability = 90, .units = 132},
                                          (CardReport){1980000, 3201000, 6016, 2});
    assert_true(round(h200.memory) == 4814 && round(h200.f32) == 66908 && round(h200.f64) == 33454);
    /* GB10, Orin, an integrated GPU of a known design, and a card of an unknown one. */
    const DeviceInfo others[] = {{.capability = 121, .uses_host_memory = true},
                                 {.capability = 87, .uses_host_memory = true},
                                 {.capability = 120, .uses_host_memory = true},
                                 {.capability = 130}};
    for (size_t i = 0; i < COUNT_OF(others); i++) {
        DeviceInfo card = others[i];
        card.units = 48;
        Specification found = specification_of(&card, (CardReport){2418000, 8533000, 256, 64});
        assert_true(found.memory == 0 && found.f32 == 0 && found.f64 == 0);
    }
}

static Sag sag_of(size_t count, size_t slow_from, size_t slow_to) {
    static Row points[TIMELINE_MOST_POINTS];
    for (size_t i = 0; i < count; i++)
        points[i] = (Row){.elapsed_s = 15.0 * (double)(i + 1),
                          .rate = !i                              ? 130
                                  : i >= slow_from && i < slow_to ? 60
                                                                  : 100};
    return timeline_sag(points, count);
}

static void a_lasting_fall_is_a_sag_wherever_it_is(void **state) {
    (void)state;
    /* An hour's load that falls after ten minutes, for good or for five minutes, or only in its last three.
     */
    const size_t falls[][2] = {{40, 240}, {40, 60}, {228, 240}};
    for (size_t i = 0; i < COUNT_OF(falls); i++) {
        Sag sag = sag_of(240, falls[i][0], falls[i][1]);
        assert_true(sag.before == 100 && sag.after == 60);
        assert_in_range(sag.elapsed_s, 15 * falls[i][0], 15 * falls[i][0] + 60);
    }
    /* Neither the first point, nor a blip, nor a slow start. */
    assert_true(sag_of(10, 0, 0).after == 100 && sag_of(240, 100, 102).after == 100);
    Sag rise = sag_of(240, 1, 100);
    assert_true(rise.after == rise.before && isnan(sag_of(6, 0, 0).before));
}

/* The devices of CUDA, and of OpenCL. Each list ends with one that has no name. */
static const DeviceInfo *listed[2];

static int count_listed(const DeviceInfo *list) {
    int count = 0;
    while (*list[count].name)
        count++;
    return count;
}

static int count_cuda(Error *why) {
    (void)why;
    return count_listed(listed[0]);
}

static int count_opencl(Error *why) {
    (void)why;
    return count_listed(listed[1]);
}

static void describe_listed(int index, DeviceInfo *info) {
    BackendId backend = info->backend;
    *info = listed[backend == BACKEND_OPENCL][index];
    info->backend = backend;
    info->index = index;
}

static void install(const DeviceInfo *cuda, const DeviceInfo *opencl) {
    static const Backend backends[] = {{count_cuda, describe_listed}, {count_opencl, describe_listed}};
    listed[0] = cuda;
    listed[1] = opencl;
    backend_replace(BACKEND_CUDA, &backends[0]);
    backend_replace(BACKEND_OPENCL, &backends[1]);
}

#define LIST(...) ((const DeviceInfo[]){__VA_ARGS__, {0}})
#define GPU(...)                                                                                             \
    { .name = "Card", .is_gpu = true, __VA_ARGS__ }

static void assert_counts(const char *backend, size_t devices, size_t cards, bool has_only_integrated) {
    Inventory found = {0};
    assert_true(inventory_take(&(CheckPlan){backend}, &found, &(Error){0}));
    assert_int_equal(found.count, devices);
    assert_int_equal(found.cards, cards);
    assert_int_equal(found.has_only_integrated, has_only_integrated);
    inventory_free(&found);
}

static void nothing_stands_in_for_a_lost_card(void **state) {
    (void)state;
    const DeviceInfo none = {0}, cpu = {.name = "CPU", .platform = 9};
    const DeviceInfo cuda = GPU(.id = "GPU-a", .vendor = VENDOR_NVIDIA, .capability = 90);
    const DeviceInfo twin = GPU(.id = "GPU-a", .vendor = VENDOR_NVIDIA, .platform = 1);
    const DeviceInfo nameless = GPU(.vendor = VENDOR_NVIDIA, .platform = 2);
    const DeviceInfo integrated = GPU(.vendor = 0x8086, .platform = 3, .uses_host_memory = true);
    const DeviceInfo rocm = GPU(.vendor = 0x1002, .platform = 4), mesa = GPU(.vendor = 0x1002, .platform = 5);
    install(LIST(cuda), LIST(twin, nameless, integrated, cpu));
    assert_counts(NULL, 1, 1, false);
    assert_counts("opencl", 4, 1, false);
    install(LIST(cuda), LIST(mesa, rocm, rocm));
    assert_counts(NULL, 3, 3, false);
    install(&none, LIST(integrated, cpu));
    assert_counts(NULL, 1, 1, true);
    assert_counts("opencl", 2, 1, false);
    install(LIST(GPU(.vendor = VENDOR_NVIDIA, .capability = 121, .uses_host_memory = true)), &none);
    assert_counts(NULL, 1, 1, false);
}

static void an_old_card_takes_opencl_or_is_skipped(void **state) {
    (void)state;
    const DeviceInfo none = {0}, v100 = GPU(.id = MOCK_UUID, .vendor = VENDOR_NVIDIA, .capability = 70);
    install(LIST(v100), LIST(GPU(.id = MOCK_UUID, .vendor = VENDOR_NVIDIA, .platform = 1)));
    Inventory found = {0};
    assert_true(inventory_take(&(CheckPlan){0}, &found, &(Error){0}));
    assert_true(found.count == 1 && found.devices->backend == BACKEND_OPENCL);
    inventory_free(&found);

    install(LIST(v100), &none);
    mock_nvml_set((MockCard){.retires_pages = true});
    Results results = {0};
    assert_true(check_measure(&(CheckPlan){.expected = 1}, &results, &(Error){0}));
    Judgement judgement = check_judge(results.rows, results.count, (Criteria){0});
    assert_int_equal(judgement_verdict(&judgement), HEALTH_WARN);
    assert_contains(judgement.findings[TEST_LOAD].reason, "7.0 is under 7.5");
    judgement_free(&judgement);
    results_free(&results);
}

static void assert_exits(MockCard card, int status) {
    mock_nvml_set(card);
    char *const live[] = {"check",           "--backend=cpu", "--duration=0.01",
                          "--max-memory=8M", "--csv=c.csv",   NULL};
    assert_int_equal(commands_main(live, NULL), status);
    assert_int_equal(commands_main((char *const[]){"check", "c.csv", NULL}, NULL), status);
}

static Backend card_backend;

static Results read_check(void) {
    Results results;
    assert_true(reader_read("c.csv", &results, &(Error){0}));
    return results;
}

static const Row *find_row(const Results *results, TestId test) {
    const Row *row = results->rows;
    while (test_of(row) != test)
        row++;
    return row;
}

static void the_verdict_reaches_the_exit_code_and_the_file(void **state) {
    (void)state;
    card_backend = host_backend;
    card_backend.describe = describe_as_card;
    backend_replace(BACKEND_CPU, &card_backend);
    assert_exits((MockCard){.uncorrected = 1}, 1);
    assert_exits((MockCard){.find_status = MOCK_NOT_FOUND}, 0);
    Results results = read_check();
    assert_string_equal(find_row(&results, TEST_ECC)->verdict, "warn");
    results_free(&results);
}

/* Only the load's copies use a second queue. */
static void spoil_download(Queue *queue, void *to, Span from) {
    host_backend.download(queue, to, from);
    if (queue != device_queue(queue->device, 0))
        ((uint8_t *)to)[from.bytes - 1] ^= 0x10;
}

static void a_corruption_reaches_the_verdict_and_the_timeline(void **state) {
    (void)state;
    card_backend.download = spoil_download;
    assert_exits((MockCard){0}, 1);
    Results results = read_check();
    const Row *last = &results.rows[results.count - 1];
    assert_contains(find_row(&results, TEST_TRANSFERS)->reason, "download 1 arrived changed");
    assert_string_equal(find_row(&results, TEST_UNITS)->verdict, "pass");
    assert_true(row_is_timeline(last) && last->status == STATUS_WRONG);
    results_free(&results);
}

static void describe_with_display(int index, DeviceInfo *info) {
    host_backend.describe(index, info);
    info->has_watchdog = true;
}

static void a_display_keeps_a_slow_case_from_running(void **state) {
    (void)state;
    card_backend = host_backend;
    card_backend.describe = describe_with_display;
    backend_replace(BACKEND_CPU, &card_backend);
    char *const words[] = {"run",         "matmul",           "--backend=cpu", "--variant=naive",
                           "--size=8192", "--max-time=86400", "--no-ceilings", "--csv=slow.csv",
                           NULL};
    assert_int_equal(commands_main(words, NULL), ERROR_SYSTEM);
    Results results;
    assert_true(reader_read("slow.csv", &results, &(Error){0}));
    assert_contains(results.rows->reason, "drives a display");
    results_free(&results);
}

static void a_point_has_its_sensors(void **state) {
    (void)state;
    mock_nvml_set(
        (MockCard){.clock_mhz = 1500, .celsius = 80, .watts = 600, .throttle_reasons = MOCK_THERMAL});
    const Sensors readings[] = {nvml_sensors(MOCK_UUID), {1400, 70, 700, .is_capped = true}, {900, 75, 650}};
    Row point = row_empty();
    timeline_set_sensors(&point, readings, COUNT_OF(readings));
    assert_true(point.clock_mhz == 1400 && point.celsius == 80 && point.watts == 650);
    assert_string_equal(point.flags, "power-limited hot");
}

/* The first of two ranks, whose other never sends anything. */
static int abort_status;

static void share_hosts(const void *mine, void *all, uint64_t bytes) {
    memcpy(all, mine, bytes);
    ((HostName *)all)[1] = (HostName){"far"};
}

static bool has_no_message(int from) {
    (void)from;
    return false;
}

static void note_abort(int status) {
    abort_status = status;
}

static void keep_row(void *results, const Row *row) {
    results_add(results, row);
}

static void ignore_progress(void *context, const char *doing, double left_ns) {
    (void)context, (void)doing, (void)left_ns;
}

static void a_silent_host_is_named(void **state) {
    (void)state;
    Ranks ranks = {0, 2, .share = share_hosts, .has_message = has_no_message, .abort = note_abort};
    Results file = {0};
    CheckRelay relay = check_relay_open(&ranks, (CheckObserver){&file, ignore_progress, keep_row});
    CheckObserver observer = check_relay_observer(&relay);
    relay.patience_ns = 1e15;
    observer.tell(observer.context, "", 0);
    assert_true(file.count == 1 && !abort_status);
    relay.members[1].heard_ns -= 2e15;
    observer.tell(observer.context, "", 0);
    assert_true(file.count == 2 && abort_status == 1);
    assert_string_equal(file.rows[1].host, "far");
    assert_contains(file.rows[1].reason, "rank 1 on far has not answered");
    check_relay_close(&relay);
    results_free(&file);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_answer_has_its_verdict),
        cmocka_unit_test(a_clock_at_the_factory_power_limit_is_flagged),
        cmocka_unit_test(a_mig_instance_is_judged_by_its_card),
        cmocka_unit_test(eight_lanes_suit_only_the_cards_that_are_made_for_them),
        cmocka_unit_test(a_lowered_power_limit_is_no_fault),
        cmocka_unit_test(only_known_discrete_cards_have_a_specification),
        cmocka_unit_test(a_lasting_fall_is_a_sag_wherever_it_is),
        cmocka_unit_test(a_silent_host_is_named),
        cmocka_unit_test(a_point_has_its_sensors),
        cmocka_unit_test(the_verdict_reaches_the_exit_code_and_the_file),
        cmocka_unit_test(a_corruption_reaches_the_verdict_and_the_timeline),
        cmocka_unit_test(a_display_keeps_a_slow_case_from_running),
        cmocka_unit_test(nothing_stands_in_for_a_lost_card),
        cmocka_unit_test(an_old_card_takes_opencl_or_is_skipped),
    };
    return cmocka_run_group_tests(tests, scratch_enter, scratch_leave);
}

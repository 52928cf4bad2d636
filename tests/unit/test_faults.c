/* The whole program, on a fake device. */
#include "src/cli/commands.h"
#include "src/cli/isolation.h"
#include "src/records/reader.h"
#include "tests/unit/fake_device.h"
#include "tests/unit/scratch.h"

#include <math.h>

static Results results;

#define GPUBENCH(...) commands_main((char *const[]){__VA_ARGS__, NULL}, NULL)

/* A run that measures nothing would leave the last run's file as it was. */
static void start_run(Fake settings) {
    fake_install(settings);
    remove("rows.csv");
}

/* Runs the reduction on the fake device, with too little memory for ceilings, and reads its rows. */
static void run_reduction(Fake settings, int status, char *first, char *second) {
    start_run(settings);
    assert_int_equal(GPUBENCH("run", "reduction", "--backend=opencl", "--rounds=2", "--min-time=0",
                              "--max-time=0.2", "--max-memory=8M", "--csv=rows.csv", first, second),
                     status);
    results_free(&results);
    assert_true(reader_read("rows.csv", &results, &(Error){0}));
}

static void assert_row(size_t index, Status status, const char *reason) {
    assert_in_range(index, 0, results.count - 1);
    const Row *row = &results.rows[index];
    assert_string_equal(status_name(row->status), status_name(status));
    assert_contains(row->reason, reason);
    assert_int_equal(isnan(row->median_ns) != 0, status != STATUS_OK);
}

static void a_refused_launch_is_charged_to_its_own_case(void **state) {
    (void)state;
    run_reduction((Fake){.refused = "reduce_k1"}, 3, "--size=5000", "--kernel=0,1,2");
    assert_row(0, STATUS_OK, "");
    assert_row(1, STATUS_ERROR, "launch refused");
    assert_row(2, STATUS_OK, "");
}

static void a_failed_build_shows_the_log(void **state) {
    (void)state;
    run_reduction((Fake){.unbuildable = "bench/reduction/ladder.cl"}, 3, "--size=5000", "--variant=k0,tuned");
    assert_row(0, STATUS_ERROR, "undeclared_name");
    assert_row(1, STATUS_OK, "");
}

static void a_kernel_that_does_nothing_cannot_pass_on_an_earlier_answer(void **state) {
    (void)state;
    run_reduction((Fake){.ignored = "reduce_k1"}, 1, "--size=200", "--kernel=0,1");
    assert_row(0, STATUS_OK, "");
    assert_row(1, STATUS_WRONG, "expected");
    assert_int_equal(
        GPUBENCH("verify", "reduction", "--backend=opencl", "--size=200", "--kernel=1", "--block=256"), 1);
}

static void an_overrun_is_caught_and_does_not_spoil_the_next_case(void **state) {
    (void)state;
    run_reduction((Fake){.overrunning = "reduce_k0"}, 1, "--size=5000", "--kernel=0,1");
    assert_row(0, STATUS_WRONG, "outside a buffer");
    assert_row(1, STATUS_OK, "");
}

static void a_lost_device_skips_the_rest_and_names_the_culprit(void **state) {
    (void)state;
    run_reduction((Fake){.faulting = "reduce_k1"}, 3, "--size=5000,6000", "--kernel=0,1,2");
    assert_row(0, STATUS_OK, "");
    assert_row(1, STATUS_ERROR, "illegal address");
    for (size_t i = 2; i < 6; i++)
        assert_row(i, STATUS_SKIPPED, "lost in reduction k1 at size 5000");
}

static const Fake LOSES_DEVICE = {.faulting = "reduce_k1"};

static void a_new_worker_process_has_the_lost_device_back(void **state) {
    (void)state;
    start_run(LOSES_DEVICE);
    assert_int_equal(GPUBENCH("run", "reduction", "--backend=opencl", "--rounds=1", "--min-time=0",
                              "--no-ceilings", "--csv=rows.csv", "--size=5000", "--kernel=0,1,2",
                              "--timeout=100"),
                     3);
    results_free(&results);
    assert_true(reader_read("rows.csv", &results, &(Error){0}));
    assert_row(0, STATUS_OK, "");
    assert_row(1, STATUS_ERROR, "killed the device's context: illegal address");
    assert_row(2, STATUS_OK, "");
}

static void limits_are_skips_and_the_sweep_goes_on(void **state) {
    (void)state;
    run_reduction((Fake){.max_buffer_bytes = 1 << 16}, 0, "--size=2^15,2^14", "--kernel=2");
    assert_row(0, STATUS_SKIPPED, "largest is 64 KiB");
    assert_row(1, STATUS_OK, "");
    run_reduction((Fake){.kernel_max_block = 64}, 0, "--size=5000", "--block=128,64");
    assert_row(0, STATUS_SKIPPED, "limit of 64");
    assert_row(1, STATUS_OK, "");
    run_reduction((Fake){.shared_bytes = 512}, 3, "--size=5000", "--kernel=2");
    assert_row(0, STATUS_SKIPPED, "shared memory");
    run_reduction((Fake){.no_fp64 = true}, 3, "--size=5000", "--type=f64");
    assert_row(0, STATUS_SKIPPED, "no fp64");
}

static void rows_report_what_the_timer_read(void **state) {
    (void)state;
    run_reduction((Fake){.run_ns = 2500, .cannot_hold = true}, 0, "--size=5000", "--kernel=2");
    assert_row(0, STATUS_OK, "launch time is included");
    const Row *row = &results.rows[0];
    assert_true(row->median_ns == 2500 && row->min_ns == 2500 && row->rate == 8);
    assert_string_equal(row->rounds_ns, "2500.00 2500.00");
}

static void a_broken_timer_gives_way_to_the_hosts_clock(void **state) {
    (void)state;
    run_reduction((Fake){.run_ns = 1, .has_broken_timer = true}, 0, "--size=5000", "--kernel=2");
    assert_row(0, STATUS_OK, "the device's timer is broken");
    assert_true(results.rows[0].min_ns > 1);
}

/* The case takes no time at all by the fake timer, while the probes run on the host. */
static void a_ceiling_that_is_beaten_is_not_shown(void **state) {
    (void)state;
    run_reduction((Fake){.run_ns = 0.01}, 0, "--size=5000", "--kernel=2");
    assert_row(0, STATUS_OK, "no ceiling");
    assert_true(isnan(results.rows[0].ceiling) && isnan(results.rows[0].of_peak));
}

static void equal_times_tie(void **state) {
    (void)state;
    fake_install((Fake){.run_ns = 2500});
    fflush(stdout);
    int terminal = dup(STDOUT_FILENO);
    FILE *table = fopen("table.txt", "w+");
    dup2(fileno(table), STDOUT_FILENO);
    int status = GPUBENCH("run", "reduction", "--backend=opencl", "--kernel=1,2", "--size=5000",
                          "--min-time=0", "--no-ceilings");
    dup2(terminal, STDOUT_FILENO);
    close(terminal);
    char text[4096] = {0};
    rewind(table);
    assert_true(status == 0 && fread(text, 1, sizeof text - 1, table) > 0);
    assert_contains(text, "Winner: a tie (k1, k2)\n");
    fclose(table);
}

static void run_end_to_end(Fake settings, int status) {
    start_run(settings);
    assert_int_equal(GPUBENCH("run", "reduction", "--backend=opencl", "--kernel=1,2", "--size=9000",
                              "--pipeline=on", "--chunk=4K", "--host-memory=pageable", "--rounds=1",
                              "--min-time=0", "--no-ceilings", "--csv=rows.csv"),
                     status);
    results_free(&results);
    assert_true(reader_read("rows.csv", &results, &(Error){0}));
}

static void an_error_in_the_middle_of_a_pipeline_ends_its_case_alone(void **state) {
    (void)state;
    run_end_to_end((Fake){.refused = "reduce_k1", .spared_launches = 7}, 3);
    assert_row(0, STATUS_ERROR, "launch refused");
    assert_row(1, STATUS_OK, "");
    run_end_to_end((Fake){.faulting = "reduce_k1", .spared_launches = 7}, 3);
    assert_row(0, STATUS_ERROR, "illegal address");
    assert_row(1, STATUS_SKIPPED, "lost in reduction k1");
    run_end_to_end((Fake){.ignored = "reduce_k1", .spared_launches = 7}, 1);
    assert_row(0, STATUS_WRONG, "expected");
}

static void a_missing_platform_matters_only_when_named(void **state) {
    (void)state;
    fake_install((Fake){.absent = true});
    assert_int_equal(GPUBENCH("verify", "wordcount", "--quick", "--backend=opencl"), 3);
    assert_int_equal(GPUBENCH("verify", "wordcount", "--quick"), 0);
}

int main(int argc, char *argv[]) {
    if (getenv(WORKER_VARIABLE) && argc > 0) {
        fake_install(LOSES_DEVICE);
        return commands_main(argv + 1, NULL);
    }
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_refused_launch_is_charged_to_its_own_case),
        cmocka_unit_test(a_failed_build_shows_the_log),
        cmocka_unit_test(a_kernel_that_does_nothing_cannot_pass_on_an_earlier_answer),
        cmocka_unit_test(an_overrun_is_caught_and_does_not_spoil_the_next_case),
        cmocka_unit_test(a_lost_device_skips_the_rest_and_names_the_culprit),
        cmocka_unit_test(a_new_worker_process_has_the_lost_device_back),
        cmocka_unit_test(limits_are_skips_and_the_sweep_goes_on),
        cmocka_unit_test(rows_report_what_the_timer_read),
        cmocka_unit_test(a_broken_timer_gives_way_to_the_hosts_clock),
        cmocka_unit_test(a_ceiling_that_is_beaten_is_not_shown),
        cmocka_unit_test(equal_times_tie),
        cmocka_unit_test(an_error_in_the_middle_of_a_pipeline_ends_its_case_alone),
        cmocka_unit_test(a_missing_platform_matters_only_when_named),
    };
    int failures = cmocka_run_group_tests(tests, scratch_enter, scratch_leave);
    results_free(&results);
    return failures;
}

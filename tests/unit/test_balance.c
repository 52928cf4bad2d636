/* Shares for modelled devices, whose times follow from their speed and a fixed cost. */
#include "base/random.h"
#include "src/measure/fixture/steps.h"
#include "src/schedule/balance.h"
#include "tests/unit/scratch.h"

#include <math.h>

typedef struct Models {
    int count;
    double unit_ns[MOST_GROUP_DEVICES], fixed_ns[MOST_GROUP_DEVICES];
    uint64_t most_units; /* that fit on one, or 0 */
    double spent_ns;
} Models;

static double run_models(void *context, const uint64_t shares[], double device_ns[]) {
    Models *models = context;
    double total = 0;
    for (int i = 0; i < models->count; i++) {
        if (models->most_units && shares[i] > models->most_units)
            return INFINITY;
        device_ns[i] = shares[i] ? models->fixed_ns[i] + (double)shares[i] * models->unit_ns[i] : 0;
        total = fmax(total, device_ns[i]);
    }
    models->spent_ns += total;
    return total;
}

static double balanced_ns(Models *models, uint64_t units, Balance *balance) {
    balance_measure(balance, models->count, &(Division){units, .grain = 512}, run_models, models);
    uint64_t given = 0;
    for (int i = 0; i < models->count; i++)
        given += balance->shares[i];
    assert_int_equal(given, units);
    return run_models(models, balance->shares, (double[MOST_GROUP_DEVICES]){0});
}

static void speeds_of_one_to_four_come_near_the_ideal(void **state) {
    (void)state;
    Balance balance;
    assert_true(balanced_ns(&(Models){2, {4000, 1000}}, 10000, &balance) < 1.02 * 8e6);
    assert_true(fabs(balance.alone_ns[0] / 40e6 - 1) < 0.01 && fabs(balance.alone_ns[1] / 10e6 - 1) < 0.01);
}

static void a_device_that_cannot_help_is_left_out_and_hardly_tried(void **state) {
    (void)state;
    Balance balance;
    Models models = {2, {1e4, 1e7}, {0, 1e8}};
    assert_true(balanced_ns(&models, 8192, &balance) == 8192e4);
    assert_true(balance.shares[1] == 0 && models.spent_ns < 8192e7 / 20);
}

static void a_problem_that_fits_only_across_devices_is_shared(void **state) {
    (void)state;
    Balance balance;
    assert_true(isfinite(balanced_ns(&(Models){2, {1000, 9000}, .most_units = 600}, 1000, &balance)));
}

static void no_group_is_slower_than_its_best_device(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < 500; seed++) {
        Models models = {2 + (int)(seed % 4)};
        uint64_t units = (uint64_t)exp(7 + 7 * random_signed(seed, 0));
        double best_ns = INFINITY, speed = 0;
        for (int i = 0; i < models.count; i++) {
            models.unit_ns[i] = exp(4 + 2 * random_signed(seed, 1 + (uint64_t)i));
            models.fixed_ns[i] = seed % 2 ? exp(9 + 4 * random_signed(seed, 9 + (uint64_t)i)) : 0;
            best_ns = fmin(best_ns, models.fixed_ns[i] + (double)units * models.unit_ns[i]);
            speed += 1 / models.unit_ns[i];
        }
        Balance balance;
        double nanoseconds = balanced_ns(&models, units, &balance);
        assert_true(nanoseconds <= best_ns);
        assert_true(seed % 2 || units < 2000 || nanoseconds < 1.1 * (double)units / speed);
    }
}

/* Alone the devices take 12 ms and 4 ms, so at best they take 3 ms together. */
static void rows_give_speed_up_and_efficiency(void **state) {
    (void)state;
    static const struct {
        uint64_t shares[2];
        double median_ns, speedup, efficiency;
        const char *text;
    } cases[] = {
        {{25, 75}, 3e6, 4.0 / 3, 1, "0.25 0.75"},
        {{50, 50}, 6e6, 2.0 / 3, 0.5, "0.5 0.5"},
        /* A device that does all the work is its own baseline, whatever its trial took. */
        {{0, 100}, 6e6, 1, 2.0 / 3, "0 1"},
    };
    const Group group = {.device_group = &(DeviceGroup){.count = 2}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Profile profile = {.balance = {{cases[i].shares[0], cases[i].shares[1]}, {12e6, 4e6}}};
        Row row = {.median_ns = cases[i].median_ns};
        Words strings = {0};
        device_group_kind.complete_row(&group, &profile, &row, &strings);
        assert_true(fabs(row.speedup - cases[i].speedup) < 1e-9);
        assert_true(fabs(row.efficiency - cases[i].efficiency) < 1e-9);
        assert_string_equal(row.shares, cases[i].text);
        words_free(&strings);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(speeds_of_one_to_four_come_near_the_ideal),
        cmocka_unit_test(a_device_that_cannot_help_is_left_out_and_hardly_tried),
        cmocka_unit_test(a_problem_that_fits_only_across_devices_is_shared),
        cmocka_unit_test(no_group_is_slower_than_its_best_device),
        cmocka_unit_test(rows_give_speed_up_and_efficiency),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* Energy, from a stand-in for NVML and from a folder laid out as RAPL's is. */
#include "backends/meter.h"
#include "src/cli/commands.h"
#include "src/cli/select.h"
#include "src/measure/energy.h"
#include "tests/unit/mock_nvml.h"
#include "tests/unit/scratch.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static void put(int zone, const char *name, const char *text) {
    mkdir(label_printf("intel-rapl:%d", zone).text, 0700);
    FILE *file = fopen(label_printf("intel-rapl:%d/%s", zone, name).text, "w");
    assert_non_null(file);
    fprintf(file, "%s\n", text);
    assert_int_equal(fclose(file), 0);
}

static void packages_add_up_and_wrap_round(void **state) {
    (void)state;
    setenv("GPUBENCH_POWERCAP", ".", 1);
    const DeviceInfo host = {0};
    Meter meter;
    Error error = {0};
    assert_false(meter_open(&meter, &host, &error));
    assert_non_null(strstr(error.text, "no RAPL"));
    const char *const names[] = {"package-0", "psys", "package-1"};
    for (int zone = 0; zone < 3; zone++) {
        put(zone, "name", names[zone]);
        put(zone, "max_energy_range_uj", "10000000");
        put(zone, "energy_uj", "7000000");
    }
    assert_true(meter_open(&meter, &host, &(Error){0}));
    put(0, "energy_uj", "9000000");
    put(1, "energy_uj", "9900000");
    put(2, "energy_uj", "1000000");
    assert_float_equal(meter_read(&meter), 2 + 4, 1e-6);
    put(2, "energy_uj", "broken");
    assert_true(isnan(meter_read(&meter)));
    meter_close(&meter);
    assert_false(meter_open(&meter, &host, &(Error){0}));
}

/* The host does the work, under the name of the stand-in's card. */
static Energy measure_on_card(unsigned watts) {
    Arguments arguments = {0};
    Selection selection;
    CaseList list = {0};
    Machine machine = {0};
    Error error = {0};
    char *const words[] = {"reduction", "--backend=cpu", "--variant=plain", "--size=4096", NULL};
    assert_true(arguments_parse(&arguments, "run", FOR_RUN, words, &error));
    assert_true(select_from(&arguments, PURPOSE_RUN, &selection, &error));
    assert_true(cases_list(&selection, &list, &error));
    list.devices->is_gpu = true;
    snprintf(list.devices->id, sizeof list.devices->id, MOCK_UUID);
    mock_nvml_set((MockCard){.watts = watts});
    Fixture fixture;
    Energy energy = {0};
    fixture_open(&fixture, &machine, list.groups);
    energy_measure(&fixture, list.groups->cases, 0, &energy, &error);
    assert_true(error_ok(&error));
    fixture_close(&fixture);
    machine_close(&machine);
    cases_free(&list);
    selection_free(&selection);
    arguments_free(&arguments);
    return energy;
}

/* The limits are wide enough for a loaded machine, and still catch a wrong unit or a batch taken for a run.
 */
static void a_cards_power_is_found_between_its_steps(void **state) {
    (void)state;
    Energy energy = measure_on_card(300);
    assert_in_range(energy.watts, 100, 900);
    assert_in_range(1e9 * energy.joules / energy.watts, 20, 2e6);
    energy = measure_on_card(0);
    assert_true(energy.watts == 0 && strstr(energy.why_unknown, "no energy counter"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(packages_add_up_and_wrap_round),
        cmocka_unit_test(a_cards_power_is_found_between_its_steps),
    };
    commands_start();
    return cmocka_run_group_tests(tests, scratch_enter, scratch_leave);
}

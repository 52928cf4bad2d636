/* One device while it is checked. */
#pragma once

#include "backends/nvml.h"
#include "src/check/tests.h"
#include "src/measure/sampler.h"

typedef struct DeviceTest {
    DeviceInfo info;
    Machine *machine;
    Words *strings; /* keeps the rows' text */
    Row rows[TEST_COUNT];
} DeviceTest;

const char *device_test_keep(DeviceTest *tested, const char *string);
/* Gives the test's row the status and the reason of `failure`, which may be none. Returns true for none. */
bool device_test_settle(DeviceTest *tested, TestId test, const Error *failure);
/* Lists the workload's tuned variant at one size on the device, as the only case of the only group. `type` is
 * NULL for the default. Free the list whether or not this succeeds. */
bool device_test_plan(const DeviceTest *tested, const char *workload, const char *type, const char *size,
                      CaseList *list, Error *error);

/* alone.c: the tests from TEST_ANSWERS to TEST_DOWNLOAD. */
void device_test_alone(DeviceTest *tested);
/* load.c: the rest, on all the devices at once. */
void device_test_under_load(DeviceTest tested_devices[], size_t count, double duration_ns);

/* sensors.c: fills the rows that rest on readings taken under load. There may be none. */
void device_test_read_sensors(DeviceTest *tested, const Sensors readings[], size_t count);
